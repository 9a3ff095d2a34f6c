"""Imports Gemini CLI, Cursor, OpenCode and Copilot CLI, whose sandboxes are not credited."""

# The id of each, which is also the name of its module here.
RUNTIMES = ("gemini", "cursor", "opencode", "copilot")
