"""Writes docs/checks.md from rules/checks.yaml."""

from pathlib import Path

from roomscan.report import explain

PAGE = Path(__file__).with_name("checks.md")
INTRODUCTION = """\
<!-- Generated from rules/checks.yaml by docs/generate_checks.py. Edit that text, not this page. -->

# Checks

Errors fail the audit. With `--destructive`, warnings fail it too. Notes never do.
`roomscan explain CHECK` prints the same text in a terminal.

| Check | At most | Meaning |
|---|---|---|
"""
SEVERITY = """
## Severity of an ungranted key

A [sure](detection.md#evidence) second key is always an error. So is any key whose host matches a
grant or a deny. Any other guess is a warning, and any other local key a note. The severity of the
remaining keys follows where they lie and what they open. Of several places, the gravest decides.

| The key lies | It is an error if | Otherwise |
|---|---|---|
| In a file that git tracks | It has a destination, or it is generated and its file is no sample | A warning |
| Elsewhere in the tree, or in a tree that is no repository | Always | |
| At home, or in the environment | It opens a cloud or a cluster that is not on loopback | A warning |
| Only in git history | `--history` or `--destructive` is given | One warning for all |

What everyone who clones is given is most often a default or a test's data. What lies untracked in a
checkout is most often someone's own. Where git cannot say what it tracks, nothing counts as tracked.

| Term | Means | Does not include |
|---|---|---|
| Destination | A provider's shape, a credential store, a hosted vendor's name beside a generated value, an outside host, or a sign of production | A bare JWT or private key, a certificate's subject, a word such as `postgres`, a Compose host name |
| Generated | No person chose the value | `violet-anchor-biscuit`, `Summer2024` |
| Sample | A test, fixture, document, example or API schema, known by a whole word in its path from the top of the repository: `server_test.go`, `App.Core.Test/`, `.env.example`, `openapi.yaml`. `rules/samples.yaml` lists the words. | `latest_settings.py` |
| Cloud or cluster | A service with `is: cloud` in `rules/services.yaml`, such as AWS, Azure, Google Cloud, Hetzner or Kubernetes. On loopback, it counts only beside a sign of production, such as the user `prod-admin`. | A Google API key or OAuth client secret, a Bedrock API key |

Guesses and bare private keys inside installed packages fold into one note, and guesses and local
keys in the rest of home into another. A key that has expired is not reported.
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
