"""kubeconfig files, and the token that a pod is given."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from roomscan.keys.detect.reveal.jwt import claims_of
from roomscan.keys.found import STORE_DEFAULT, Found
from roomscan.keys.stores import logins
from roomscan.keys.stores.copying import NamedFile, StoreCopy, Wanted
from roomscan.keys.stores.document import EMBEDDED, Document, Surroundings
from roomscan.keys.stores.formats import loose
from roomscan.keys.stores.formats.structured import dump_yaml, load_json, load_yaml
from roomscan.keys.stores.kubernetes import users as kube_users
from roomscan.model import Selection, Target, UnreadableError
from roomscan.room import home
from roomscan.system import commands
from roomscan.system.letter_case import real_path

_FILE_FIELDS = ("certificate-authority", "client-certificate", "client-key", "tokenFile")


class _MergedConfig(NamedTuple):
    """What kubectl makes of some files together: the first to define a name wins."""

    current: str
    servers: dict[str, str]  # by cluster
    contexts: dict[str, dict[str, Any]]
    files: dict[str, str | None]  # by user


def parse(document: Document) -> Iterator[Found]:
    if document.store == "kubernetes-pod-token":
        yield from _pod_token(document)
        return
    for keys in _keys_by_user(document, load(document.text)):
        yield from keys


def copy(document: Document, wanted: Wanted) -> StoreCopy:
    """The granted users, with their contexts and clusters. One of those contexts is current."""
    config = load(document.text, keep_spelling=True)
    users: dict[str, dict[str, Any]] = {}
    for (name, user), keys in zip(
        _named(config, "user"), _keys_by_user(document, config), strict=True
    ):
        # A variable that a plugin is given may be granted for another use.
        if any(wanted.keeps(found) and not found.variable for found in keys):
            users.setdefault(name, user)
    # KUBECONFIG may list several files, with a user in one and its contexts in another.
    user_names = {*users, *(key.profile for key in wanted.of_service("kubernetes"))}
    view = _view([(None, config)])
    contexts = {
        name: context
        for name, context in view.contexts.items()
        if loose.text(context.get("user")) in user_names
    }
    unused = _cluster_names(view.contexts) - _cluster_names(contexts)
    clusters = {
        name: each for name, each in first_of_each(config, "cluster").items() if name not in unused
    }
    current = view.current
    if current in view.contexts and current not in contexts:
        current = next(iter(contexts), "")
    kept: dict[str, Any] = {"apiVersion": "v1", "kind": "Config", "current-context": current}
    for kind, entries in (("cluster", clusters), ("context", contexts), ("user", users)):
        kept[f"{kind}s"] = [{"name": name, kind: entry} for name, entry in entries.items()]
    files = (
        loose.text(entry.get(field))
        for entry in (*clusters.values(), *users.values())
        for field in _FILE_FIELDS
    )
    content = dump_yaml(wanted.edits().applied_to(kept))
    return StoreCopy(content, [NamedFile(path) for path in files if path])


def _cluster_names(contexts: dict[str, dict[str, Any]]) -> set[str]:
    return {loose.text(context.get("cluster")) for context in contexts.values()}


def first_of_each(config: dict[str, Any], kind: str) -> dict[str, dict[str, Any]]:
    """The entries by name. Of two with one name, kubectl reads the first."""
    entries: dict[str, dict[str, Any]] = {}
    for name, entry in _named(config, kind):
        entries.setdefault(name, entry)
    return entries


def _keys_by_user(document: Document, config: dict[str, Any]) -> Iterator[Iterator[Found]]:
    """The keys of each entry of `users`, in the file's order."""
    source = document.source
    own = _view([(source.file, config)])
    merged = document.room.once(_live_view) if source.live else own
    own_contexts, merged_contexts = _contexts_by_user(own), _contexts_by_user(merged)
    seen: set[str] = set()
    for name, user in _named(config, "user"):
        wins = name not in seen and merged.files.get(name) == source.file
        seen.add(name)
        contexts = (merged_contexts if wins else own_contexts).get(name, [])
        # A user whose contexts all lose still opens the clusters that its own file names.
        servers = _servers(merged if wins else own, contexts) or _servers(
            own, own_contexts.get(name)
        )
        hosts = [host for each in servers if (host := logins.split_url(each).host)]
        entry = _KubeUser(
            name,
            hosts,
            Selection(
                live=wins,
                names=tuple(contexts),
                precedence=STORE_DEFAULT if merged.current in contexts else None,
                logout=_kubectl_config("delete-user", name, source.path),
                make_default=_use_context(contexts, document),
                # Clusters may share a host, and differ only in their port or path.
                address=" ".join(sorted({*filter(None, map(logins.address, servers))})) or None,
            ),
        )
        yield _user(user, entry, document, " ".join(sorted(set(hosts))) or name)


class _KubeUser(NamedTuple):
    """What a kubeconfig says of one user, whatever it signs in with."""

    name: str
    hosts: list[str]
    selection: Selection

    def holding(self, found: Found) -> Found:
        host, *others = self.hosts or [""]
        found = found._replace(host=host or None, profile=self.name, selection=self.selection)
        return found.linked(opens=tuple(Target("kubernetes", each) for each in others))


def _user(
    user: dict[str, Any], entry: _KubeUser, document: Document, where: str
) -> Iterator[Found]:
    target = loose.text(user.get("as"))
    handle = f"kubernetes user {entry.name} {document.source.path}"
    signs_in = False
    for found in kube_users.credentials(user, document, where):
        if found.variable:
            yield found  # a secret that a plugin is given, which may open anything
            continue
        signs_in = True
        near = found.position.near or found.secret or f"name: {entry.name}\n"
        found = entry.holding(found).placed(near=near)
        yield found.linked(handles=(handle, EMBEDDED)) if target else found
    if target and signs_in:
        groups = sorted(str(each) for each in user.get("as-groups") or ())
        yield entry.holding(
            Found(
                "kubernetes",
                "impersonation",
                principal=target,
                signs=kube_users.privilege_of(groups),
                identity=f"kubernetes {where} as {target} {groups}",
            )
            .linked(via=(handle,))
            .placed(near=f"as: {target}")
        )


def _use_context(contexts: list[str], document: Document) -> str | None:
    if not contexts:
        return None
    # Of several files, the first sets the current context, and kubectl finds that one by itself.
    has_several = os.pathsep in document.room.env.get("KUBECONFIG", "")
    return _kubectl_config(
        "use-context", contexts[0], None if has_several else document.source.path
    )


def _kubectl_config(action: str, name: str, path: str | None) -> str:
    """A command for sh, as those of all stores are."""
    command = commands.join(["kubectl", "config", action, name], "linux")
    return f"{command} --kubeconfig {commands.path(path, 'linux')}" if path else command


def load(text: str, keep_spelling: bool = False) -> dict[str, Any]:
    # JSON may be indented with tabs, which YAML forbids.
    if text.lstrip().startswith("{"):
        with contextlib.suppress(UnreadableError):
            return loose.mapping(load_json(text))
    return loose.mapping(load_yaml(text, keep_spelling))


def _named(config: dict[str, Any], kind: str) -> list[tuple[str, dict[str, Any]]]:
    entries = loose.mappings(config.get(f"{kind}s"))
    return [(str(each.get("name") or ""), loose.mapping(each.get(kind))) for each in entries]


def _view(configs: list[tuple[str | None, dict[str, Any]]]) -> _MergedConfig:
    chosen = (loose.text(config.get("current-context")) for _, config in configs)
    view = _MergedConfig(next(filter(None, chosen), ""), {}, {}, {})
    for file, config in configs:
        for name, cluster in _named(config, "cluster"):
            view.servers.setdefault(name, loose.text(cluster.get("server")))
        for name, context in _named(config, "context"):
            view.contexts.setdefault(name, context)
        for name, _ in _named(config, "user"):
            view.files.setdefault(name, file)
    return view


def _live_view(room: Surroundings) -> _MergedConfig:
    template = "$KUBECONFIG[]" if room.env.get("KUBECONFIG") else "~/.kube/config"
    configs: list[tuple[str | None, dict[str, Any]]] = []
    for base, rest in home.expand(room.machine, template):
        file = real_path(os.path.join(base, rest))
        # A broken file is reported when it is parsed itself.
        with contextlib.suppress(UnreadableError):
            config = load(room.read(file) or "")
            _view([(file, config)])
            configs.append((file, config))
    return _view(configs)


def _contexts_by_user(view: _MergedConfig) -> dict[str, list[str]]:
    contexts: dict[str, list[str]] = {}
    for name, context in view.contexts.items():
        contexts.setdefault(loose.text(context.get("user")), []).append(name)
    return contexts


def _servers(view: _MergedConfig, contexts: list[str] | None) -> list[str]:
    """The servers of these contexts, with the current context's first."""
    ordered = sorted(contexts or (), key=lambda name: name != view.current)
    clusters = (loose.text(view.contexts[name].get("cluster")) for name in ordered)
    return list(dict.fromkeys(filter(None, map(view.servers.get, clusters))))


def _pod_token(document: Document) -> Iterator[Found]:
    room, live = document.room, document.source.live
    for token in document.text.split()[:1]:
        claims = claims_of(token)
        yield (
            Found(
                "kubernetes",
                "service account token",
                token,
                host=room.env.get("KUBERNETES_SERVICE_HOST") if live else None,
                identity=f"kubernetes pod {claims.get('iss')} {claims.get('sub')}"
                if claims
                else None,
            )
            .lasting(renewable=live)  # the kubelet replaces it
            .selected(precedence=None if room.once(_live_view).current else STORE_DEFAULT)
        )
