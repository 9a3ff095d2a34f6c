"""kubeconfig users that sign in by an `exec` plugin."""

import json
import os
import shlex
from typing import Any

from roomscan.isolate.fresh.context import Context
from roomscan.isolate.fresh.outside import Outside
from roomscan.isolate.fresh.provision import (
    Answer,
    Command,
    Provision,
    RefusedError,
    Rewrite,
    StandIn,
    Supply,
    required_text,
    whole_file,
)
from roomscan.isolate.fresh.sources import gcloud
from roomscan.keys.stores.formats import loose
from roomscan.keys.stores.formats.structured import dump_yaml
from roomscan.keys.stores.formats.times import to_seconds
from roomscan.keys.stores.kubernetes import kubeconfig
from roomscan.model import Grant, Key
from roomscan.system.letter_case import real_path

_VERSION = "client.authentication.k8s.io/v1"
_STATUS_FIELDS = ("token", "clientCertificateData", "clientKeyData", "expirationTimestamp")
_CLUSTER_FIELDS = ("server", "tls-server-name", "certificate-authority-data", "proxy-url")
_EXTENSION = "client.authentication.k8s.io/exec"


def provide(context: Context, key: Key, grant: Grant) -> Provision | None:
    outside, name = context.outside, key.profile or ""
    entries = [at for at in key.locations if at.file and at.selection.live]
    entries = entries or [at for at in key.locations if at.file and at.file == grant.resolved_file]
    if not (entries and any(sign.code == "runs" for sign in key.signs)):
        return None
    config = kubeconfig.load(outside.stores.read(entries[0].file) or "")
    user = kubeconfig.first_of_each(config, "user").get(name, {})
    # A user that impersonates another signs in as an identity that is not the granted one.
    if not user.get("exec") or user.get("as"):
        return None
    file = outside.settings_file(entries[0])
    # A grant can name any file, such as one in a package or in another clone.
    if not (
        entries[0].path.startswith("~/.kube/") or entries[0] in outside.entries(key, "kubeconfig")
    ):
        why = f"{entries[0].path} is not one of your own kubeconfigs, so its plugin is not run"
        raise RefusedError(why, "Move the file to ~/.kube, or name it in KUBECONFIG.")
    env = gcloud.held_to_account(context, [s for s in context.sources(key) if s.service == "gcp"])
    supply = Supply(
        key.label,
        _command(outside, config, name, file, env),
        _read,
        context.answer_file(key),
        _cure(context, key, entries[0].selection.names),
    )
    program, *arguments = context.reader(supply.file)
    plugin = {
        "apiVersion": _VERSION,
        "command": program,
        "args": arguments,
        "interactiveMode": "Never",
    }
    return Provision(
        entries[:1],
        [supply],
        [Rewrite(file, lambda text: _with_plugin(text, name, plugin))],
        [StandIn(real_path(file), name)],
    )


def _command(
    outside: Outside, config: dict[str, Any], name: str, file: str, env: dict[str, str]
) -> Command:
    """The plugin, as client-go would start it for a program that has no terminal."""
    plugin = loose.mapping(kubeconfig.first_of_each(config, "user")[name]["exec"])
    if plugin.get("interactiveMode") == "Always":
        why = "its plugin always asks at a terminal"
        raise RefusedError(why, "Set `interactiveMode: IfAvailable`, and sign in before the run.")
    for each in loose.mappings(plugin.get("env")):
        env[loose.text(each.get("name"))] = loose.text(each.get("value"))
    spec: dict[str, Any] = {"interactive": False}
    if str(plugin.get("provideClusterInfo")).lower() == "true":
        spec["cluster"] = _cluster(config, name)
    request = {"apiVersion": plugin.get("apiVersion"), "kind": "ExecCredential", "spec": spec}
    env["KUBERNETES_EXEC_INFO"] = json.dumps(request)
    words = [loose.text(plugin.get("command")), *map(str, plugin.get("args") or ())]
    return outside.command(words, folder=os.path.dirname(file), env=env)


def _cluster(config: dict[str, Any], user: str) -> dict[str, Any]:
    """What a plugin is told of the cluster of the user's first context."""
    contexts = kubeconfig.first_of_each(config, "context").values()
    name = next((each.get("cluster") for each in contexts if each.get("user") == user), "")
    cluster = kubeconfig.first_of_each(config, "cluster").get(loose.text(name), {})
    told = {field: cluster[field] for field in _CLUSTER_FIELDS if field in cluster}
    for extension in loose.mappings(cluster.get("extensions")):
        if extension.get("name") == _EXTENSION:
            told["config"] = extension.get("extension")
    return told


def _cure(context: Context, key: Key, contexts: tuple[str, ...]) -> str:
    """A call that has the plugin sign in, or say what it needs."""
    chosen = ["--context", contexts[0]] if contexts else ["--user", key.profile or ""]
    call = f"run `{shlex.join(['kubectl', *chosen, 'auth', 'whoami'])}`"
    if sources := context.sources(key):
        return f"{call}, and sign in again as the {sources[0].label} if that fails"
    return call


def _read(output: str) -> Answer:
    status = json.loads(output)["status"]
    kept = {name: required_text(status[name]) for name in _STATUS_FIELDS if status.get(name)}
    required_text(kept.get("token") or kept.get("clientKeyData"))
    credential = {"apiVersion": _VERSION, "kind": "ExecCredential", "status": kept}
    return Answer(whole_file(json.dumps(credential)), to_seconds(kept.get("expirationTimestamp")))


def _with_plugin(text: str, name: str, plugin: dict[str, Any]) -> str:
    config = kubeconfig.load(text, keep_spelling=True)
    users = kubeconfig.first_of_each(config, "user")
    users.setdefault(name, {})["exec"] = plugin
    config["users"] = [{"name": each, "user": user} for each, user in users.items()]
    return dump_yaml(config).decode()
