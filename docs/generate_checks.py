"""Writes docs/checks.md from rules/checks.yaml."""

from pathlib import Path

from roomscan.report import explain

PAGE = Path(__file__).with_name("checks.md")
INTRODUCTION = """\
<!-- Generated from rules/checks.yaml by docs/generate_checks.py. Edit that text, not this page. -->

# Checks

Errors fail the audit. With `--destructive`, warnings fail it too. Notes never do.
`roomscan explain CHECK` prints the same text in a terminal.

| Check | Highest severity | Meaning |
|---|---|---|
"""
SEVERITY = """
## Severity of an ungranted key

A live Stripe key in your git-ignored `.env` is an error. A random token in a committed test fixture
is a warning, and `POSTGRES_PASSWORD=shop` in a Compose file is a note. The first rule that fits decides:

1. A key whose host matches a grant or a deny is an error.
2. A [sure](glossary.md#sure-guess-local) key that is a [second key](glossary.md#second-key) is an error.
3. A guess is a warning, and a local key is a note.
4. For any other key, the table decides. If the key is in several places, the most severe counts.

| The key is | It is an error if | Otherwise |
|---|---|---|
| In a file that git tracks | It has a destination, or it is generated and its file is not a sample | A warning |
| Elsewhere in the tree, or in a tree that is not a repository | Always | |
| At home, or in the environment | It opens a cloud, or a cluster that is not on loopback | A warning |
| Only in git history | `--history` or `--destructive` is given | One warning for all such keys |

Tracked files are judged more mildly because a committed value is usually a default or test data,
while an untracked one is usually someone's real key. If git cannot say what it tracks, nothing counts
as tracked.

| In that table | Counts | Does not count |
|---|---|---|
| [Destination](glossary.md#destination) | A vendor's token format, a credential store, a hosted vendor's name beside a generated value, an outside host, or a sign of production | A lone JWT or private key, a certificate's subject, a word such as `postgres`, a Compose host name |
| [Generated](glossary.md#weak-chosen-generated) | A random value | `violet-anchor-biscuit`, `Summer2024` |
| Sample | A test, fixture, document, example or API schema: `server_test.go`, `App.Core.Test/`, `.env.example`, `openapi.yaml`. Its path from the top of the repository must have a whole word from `rules/samples.yaml`. | `latest_settings.py` |
| Cloud or cluster | AWS, Azure, Google Cloud, Hetzner, Kubernetes, and the other services with `is: cloud` in `rules/services.yaml`. One on loopback counts only beside a sign of production, such as the user `prod-admin`. | A Google API key or OAuth client secret, a Bedrock API key |

Guesses and lone private keys inside installed packages are reported together as one note. So are
guesses and local keys in the rest of home. An expired key is not reported.
"""  # noqa: E501


def page() -> str:
    entries = explain.entries().items()
    rows = (f"| [`{name}`](#{name}) | {e['level']} | {e['title']} |\n" for name, e in entries)
    sections = (
        f"\n## {name}\n\n{e['title']}.\n\n{explain.markdown(name)}\n" for name, e in entries
    )
    return "".join([INTRODUCTION, *rows, SEVERITY, *sections])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
