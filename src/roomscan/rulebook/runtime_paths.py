"""Writes out the named paths of rules/runtimes.yaml, for that file and for the stores."""

import re
from typing import Any

_FROM_OWN_PATH = re.compile(r"\{(\w+)\}(.*)")
_FROM_RUNTIME = re.compile(r"\{([\w-]+)\.(\w+)\}(.*)")


def as_written(runtime: dict[str, Any], name: str) -> list[str]:
    written: str | list[str] = runtime["paths"][name]
    return [written] if isinstance(written, str) else written


def written_out(runtime: dict[str, Any], name: str) -> list[str]:
    """The paths of a name, each as `$NAME/a|~/b`. Only a last choice may start with `{other}`."""
    paths = []
    for written in as_written(runtime, name):
        *earlier, last = written.split("|")
        if reference := _FROM_OWN_PATH.fullmatch(last):
            other, rest = reference.groups()
            for start in written_out(runtime, other):
                paths.append("|".join([*earlier, *(choice + rest for choice in start.split("|"))]))
        else:
            paths.append(written)
    return paths


def in_store(store: dict[str, Any], runtimes: dict[str, Any]) -> dict[str, Any]:
    """A store's entry, with each `{runtime.name}` in its lists of places written out.

    `moved` gets the choices that start with a variable, and `paths` all that `moved` did not get.
    """
    if not any(_FROM_RUNTIME.match(each) for each in store.get("paths", ())):
        return store
    places = {
        field: [path for each in store[field] for path in _choices(each, runtimes)]
        for field in ("paths", "moved", "files")
        if field in store
    }
    if "moved" in places:
        places["moved"] = [path for path in places["moved"] if path.startswith("$")]
        places["paths"] = [path for path in places["paths"] if path not in places["moved"]]
    return store | places


def _choices(template: str, runtimes: dict[str, Any]) -> list[str]:
    """Every place that a store's template may stand for, with the defaults first."""
    reference = _FROM_RUNTIME.fullmatch(template)
    if not reference:
        return [template]
    runtime, name, rest = reference.groups()
    choices = (
        choice.replace("{project}", "*") + rest
        for path in written_out(runtimes[runtime], name)
        for choice in path.split("|")
    )
    return sorted(dict.fromkeys(choices), key=lambda choice: choice.startswith("$"))
