"""A kubeconfig with the granted users alone, and their contexts and clusters."""

from typing import Any

from roomscan.keys.copies.portion import Copy, Portion
from roomscan.keys.stores.formats import loose
from roomscan.keys.stores.formats.structured import dump_yaml
from roomscan.keys.stores.kubernetes.kubeconfig import _load

_FILES = ("certificate-authority", "client-certificate", "client-key", "tokenFile")


def copy(text: str, portion: Portion) -> Copy:
    config = _load(text)
    users, contexts, clusters = (
        loose.mappings(config.get(field)) for field in ("users", "contexts", "clusters")
    )
    # KUBECONFIG may list several files, with a user in one and its contexts in another.
    granted = {key.profile for key in portion.of_service("kubernetes")} | portion.names
    kept = [each for each in contexts if _field(each, "context", "user") in granted]
    used = {_field(each, "context", "cluster") for each in kept}
    unused = {_field(each, "context", "cluster") for each in contexts} - used
    clusters = [each for each in clusters if _name(each) not in unused]
    # Of two users with one name, the first is the one that kubectl reads.
    by_name = {_name(each): each for each in reversed(users) if _name(each) in portion.names}
    current, names = loose.text(config.get("current-context")), [*map(_name, kept)]
    if current in map(_name, contexts) and current not in names:
        current = next(iter(names), "")
    result = {"apiVersion": "v1", "kind": "Config", "current-context": current}
    parts = {"clusters": clusters, "contexts": kept, "users": [*by_name.values()]}
    files = [
        (path, None)
        for kind in ("cluster", "user")
        for each in parts[f"{kind}s"]
        for field in _FILES
        if (path := _field(each, kind, field))
    ]
    return Copy(dump_yaml(result | parts), files)


def _name(entry: dict[str, Any]) -> str:
    return str(entry.get("name") or "")


def _field(entry: dict[str, Any], kind: str, field: str) -> str:
    return loose.text(loose.mapping(entry.get(kind)).get(field))
