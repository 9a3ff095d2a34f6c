# An agent's job that roomscan passes: the agent holds one GitHub token, and reaches no other key.
name: review

on: pull_request

jobs:
  review:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: anthropics/claude-code-action@v1
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
          github_token: ${{ github.token }} # or it fetches an App token that writes contents
          prompt: Review this pull request.
          claude_args: --disallowedTools "Bash(aws:*)"
