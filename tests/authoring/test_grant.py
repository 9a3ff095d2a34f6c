import json
import tomllib
from collections import defaultdict

import full_home
import pytest

from roomscan.agents.files import Files
from roomscan.agents.policy import load
from roomscan.authoring.grant import grant
from roomscan.authoring.naming import Asked, is_personal, naming
from roomscan.authoring.policy_file import PolicyFiles
from roomscan.link.scene import Scene
from roomscan.model import Agent, InputError
from roomscan.system.machine import Machine


def grants(room, name="roomscan.toml"):
    return tomllib.loads((room.tree / name).read_text())["grant"]


def test_a_grant_is_written_once_by_a_name_that_outlives_the_key(room):
    room.soots({"job": ["toolbox"], "other": []})
    room.policy("# ours\n")
    room.aws_profiles("readonly")
    (finding,) = (each for each in room.audit().findings if each.key)
    assert room.run("grant", finding.id, "--agent", "job").returncode == 0
    assert "already" in room.run("grant", finding.key, "--agent", "job").stdout
    expected = {"agent": "job", "service": "aws", "profile": "readonly", "account": "210987654321"}
    assert grants(room) == [expected | {"stored_in": "~/.aws/credentials", "only": finding.key}]
    room.aws_profiles("readonly")
    assert [agent for agent, _ in room.audit().granted] == ["job"]


def test_a_key_is_named_by_its_place(room):
    room.aws_profiles("readonly", "admin")
    room.write("svc/.env", f"A={room.mint.stripe()}\nB={room.mint.github()}\n")
    several = room.run("grant", room.home / ".aws/credentials")
    assert (several.returncode, several.stderr.count("k-")) == (2, 2)
    assert room.run("grant", "~/.aws/credentials:readonly", "svc/.env:2").returncode == 0
    report = room.audit()
    granted = [key for key in report.keys if ("default", key.id) in report.granted]
    assert {str(key.locations[0]) for key in granted} == {"~/.aws/credentials:2", "svc/.env:2"}


def test_one_of_two_keys_in_a_file_is_granted_alone(room):
    room.write(".env", f"A={room.mint.github()}\nB={room.mint.github()}\n")
    first = room.audit().keys[0].id
    room.run("grant", first)
    assert room.audit().granted == (("default", first),)


def test_from_a_subfolder_it_goes_to_the_policy_above(room):
    room.policy("")
    room.commit()
    room.write("svc/.env", f"A={room.mint.github()}\n")
    room.run("grant", room.audit().keys[0].id, cwd=room.tree / "svc")
    key_id = room.audit().keys[0].id
    assert grants(room) == [
        {"service": "github", "file": "svc/.env", "profile": "A", "only": key_id}
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["k-0123456789ab"], "no key has the id"),
        (["{secret}"], "never the key itself"),
        (["{id}", "--agent", "nobody"], "unknown agent"),
        (["{id}", "--local", "--policy", "p.toml"], "not both"),
    ],
)
def test_a_refusal_writes_nothing(room, arguments, message):
    room.env["GH_TOKEN"] = room.mint.github()
    values = {"id": room.audit().keys[0].id, "secret": room.env["GH_TOKEN"]}
    result = room.run("grant", *(each.format(**values) for each in arguments))
    assert (result.returncode, message in result.stderr) == (2, True)
    assert list(room.tree.iterdir()) == []


def test_every_key_of_the_full_home_can_be_granted_and_no_person_is_named(room):
    full_home.lay_out(room.home, room.mint)
    keys = [key for key in room.audit(plan=False).keys if not key.expired]
    policy = PolicyFiles.find(Machine(str(room.tree), str(room.home), {}, 0))
    fields = {key: naming(Asked(key), keys, policy) for key in keys}
    assert [key.label for key in keys if not fields[key]] == []
    shared = {
        value
        for key in keys
        if not is_personal(key, fields[key], policy)
        for name, value in fields[key].items()
        if name not in ("stored_in", "only") and not (name == "key" and key.pointer)
    }
    assert "admin" in shared
    assert shared.isdisjoint(["ana", "ana-admin", "ada", "bob", "id_ed25519", "ana@acme.test"])
    assert "osxkeychain" not in shared
    assert not any(value.startswith(("~", "/", "k-")) for value in shared)


def test_a_grant_of_one_variable_in_a_file_covers_no_later_key(room):
    room.write(".env", f"JOB_KEY={room.mint.stripe()}\n")
    room.run("grant", ".env:JOB_KEY")
    room.write(".env", f"ADMIN_KEY={room.mint.stripe()}\nJOB_KEY={room.mint.stripe()}\n")
    report = room.audit()
    assert [key.locations[0].line for key in report.keys if key.id in report.holders()] == [2]


def test_exported_role_keys_are_granted_by_their_variable(room):
    full_home.lay_out(room.home, room.mint)
    [cache] = (room.home / ".aws/cli/cache").iterdir()
    keys = json.loads(cache.read_text())["Credentials"]
    room.env["AWS_ACCESS_KEY_ID"] = keys["AccessKeyId"]
    room.env["AWS_SECRET_ACCESS_KEY"] = keys["SecretAccessKey"]
    room.env["AWS_SESSION_TOKEN"] = keys["SessionToken"]
    assert "'deploy'" in room.run("grant", "AWS_ACCESS_KEY_ID").stdout
    expected = {"service": "aws", "env": "AWS_ACCESS_KEY_ID", "account": "210987654321"}
    assert grants(room) == [expected | {"principal": "deploy"}]


@pytest.mark.parametrize(
    ("word", "field", "value"),
    [
        ("readonly", "profile", "readonly"),
        ("~/.aws/credentials:2", "profile", "readonly"),
        (".env", "file", ".env"),
        ("AWS_ACCESS_KEY_ID", "env", "AWS_ACCESS_KEY_ID"),
    ],
)
def test_a_key_in_several_places_is_granted_at_the_one_that_was_named(room, word, field, value):
    key_id, secret = room.aws_profiles("readonly", "admin")["readonly"]
    room.env |= {"AWS_ACCESS_KEY_ID": key_id, "AWS_SECRET_ACCESS_KEY": secret}
    room.write(".env", "".join(f"{name}={text}\n" for name, text in room.env.items()))
    assert room.run("grant", word).returncode == 0
    assert [each[field] for each in grants(room)] == [value]


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("SSH_AUTH_SOCK", "{home}/agent.sock"),
        ("KUBECONFIG", "{home}/.kube/config"),
        ("AWS_PROFILE", "admin"),
    ],
)
def test_a_variable_that_leads_to_a_key_of_ones_own_stays_personal(room, variable, value):
    full_home.lay_out(room.home, room.mint)
    room.write("~/agent.sock")
    room.env[variable] = value.format(home=room.home)
    assert room.run("grant", variable).returncode == 0
    assert [each["env"] for each in grants(room, "roomscan.local.toml")] == [variable]
    assert not (room.tree / "roomscan.toml").exists()


def ways_to_name(key):
    yield key.id
    for at in key.locations:
        yield at.path.removeprefix("$")
        if at.file and at.line:
            yield f"{at.path}:{at.line}"
        if at.selection.live:
            yield from at.selection.names


def test_each_way_to_name_a_key_of_the_full_home_grants_that_key_alone(room, monkeypatch):
    full_home.lay_out(room.home, room.mint)
    room.env["GH_TOKEN"] = room.mint.github()
    room.policy('[agent.job]\npowers = ["host-shell"]\n')
    monkeypatch.chdir(room.tree)
    report = room.audit(plan=False, agents=["job"])
    machine = Machine(str(room.tree), str(room.home), room.env, 0)
    meant = defaultdict(set)
    for key in report.keys:
        for word in ways_to_name(key):
            meant[word].add(key.id)
    refusals = {}
    for number, (word, ids) in enumerate(meant.items()):
        file = room.folder / f"{number}.toml"
        try:
            grant([word], [], False, report, PolicyFiles.find(machine, file))
        except InputError as error:
            refusals[word] = str(error)
            continue
        [(_, written)] = load(Files(machine), str(file)).grants
        [standing] = Scene([Agent("job", "policy", grants=(written,))], report.keys).everyone
        assert [{key_id} for key_id in standing.granted] == [ids], word
    assert refusals.keys() == {word for word, ids in meant.items() if len(ids) > 1}
    assert all("keys lie there" in message for message in refusals.values())
