import tomllib

import full_home
import pytest

from roomscan.authoring.grant import is_personal, naming
from roomscan.authoring.policy_file import PolicyFiles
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
    assert grants(room) == [expected]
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
    assert grants(room) == [{"service": "github", "file": "svc/.env", "only": key_id}]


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
    fields = {key: naming(key, keys, policy) for key in keys}
    assert [key.label for key in keys if not fields[key]] == []
    shared = {
        value
        for key in keys
        if not is_personal(key, fields[key], policy)
        for value in fields[key].values()
    }
    assert "admin" in shared
    assert shared.isdisjoint(["ana", "ana-admin", "ada", "bob", "id_ed25519", "ana@acme.test"])
    assert not any(value.startswith(("~", "k-")) for value in shared)


def test_a_grant_of_one_variable_in_a_file_covers_no_later_key(room):
    room.write(".env", f"JOB_KEY={room.mint.stripe()}\n")
    room.run("grant", ".env:JOB_KEY")
    room.write(".env", f"ADMIN_KEY={room.mint.stripe()}\nJOB_KEY={room.mint.stripe()}\n")
    report = room.audit()
    assert [key.locations[0].line for key in report.keys if key.id in report.holders()] == [2]
