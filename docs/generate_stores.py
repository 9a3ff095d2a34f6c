"""Writes docs/stores.md from rules/stores/."""

from pathlib import Path
from typing import Any

from roomscan import rulebook
from roomscan.keys.stores import parsers
from roomscan.room.home import BASE_FOLDERS, WINDOWS_FOLDERS

PAGE = Path(__file__).with_name("stores.md")
INTRODUCTION = """\
# Credential stores

The places where roomscan looks for keys outside the tree, and the copies that it knows anywhere. \
`python docs/generate_stores.py` writes this page from `rules/stores/`, whose \
[README](../rules/stores/README.md) says how to add a store.

A store is read both where a variable moves it and at its default, since a shell can unset the \
variable. A parsed store names each identity in it. One that cannot be parsed is a blind spot, \
and is still searched as bytes.

A backup beside a store or a copy, such as `.pgpass.bak`, `config~` or `settings (1).xml`, is read \
as its original would be. A folder on the way to a store that cannot be listed is a blind spot.

A file that a shell start-up file sources, or exports as in `export $(cat FILE)`, is read wherever \
it lies. Every branch counts, and variables, braces, wildcards and `for` loops are expanded, as is \
the first argument of a function that sources it. A path that needs a program's output, such as \
`$(brew --prefix)`, is not followed.

If such a file, or an alias in it, sets a store's variable, as in \
`export KUBECONFIG=~/work/kube` or `$env:KUBECONFIG = 'D:/work/kube'`, the store is read there \
too. Its keys do not count as the ones in effect until the variable is in the environment.

A store that can be split comes into the [isolated room](isolate.md#shared-files) as a copy with \
its granted keys alone. Any other file comes whole or not at all. Most of those hold a single key.
"""


def _codes(texts: list[str]) -> str:
    return "<br>".join("`{}`".format(text.strip().replace("|", "\\|")) for text in texts)


def _row(name: str, entry: dict[str, Any]) -> str:
    places = [*entry.get("paths", ()), *entry.get("moved", ())]
    places += [f"${prefix}…" for prefix in entry.get("variables", ())]
    copies = [_codes(entry.get("files", [])), "by content" if "content" in entry else ""]
    cells = (
        name,
        entry.get("service", "any"),
        "parsed" if entry.keys() & {"code", "format", "variable_keys"} else "bytes",
        "yes" if parsers.of_copies(entry) else "no",
        _codes(places),
        "<br>".join(filter(None, copies)),
    )
    return f"| {' | '.join(cells)} |"


def page() -> str:
    lines = [
        INTRODUCTION,
        *(
            f"- `{folder}` is {' and '.join(f'`{base}`' for base in bases)}"
            + (", on Windows." if folder in WINDOWS_FOLDERS else ".")
            for folder, bases in BASE_FOLDERS.items()
        ),
        "",
        "| Store | Service | Read as | Can be split | Places | Copies |",
        "|---|---|---|---|---|---|",
        *(_row(name, entry) for name, entry in sorted(rulebook.tables("stores").items())),
    ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
