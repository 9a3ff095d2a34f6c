"""A variable that holds a found key's secret is a place of that key, whatever its name."""

import json

import pytest

from rooms import places

GRANT_DEV = '[[grant]]\nservice = "aws"\nprofile = "dev"\n'


def ids(report):
    return [(key.id, key.former_ids, key.label) for key in report.keys]


@pytest.mark.parametrize("value", ["{}", "--region eu --sk={} -v"])
@pytest.mark.parametrize("origin", ["env", "store"])
def test_it_is_a_place_of_the_key_and_changes_no_id(room, origin, value):
    if origin == "env":
        key_id, secret = room.mint.aws()
        room.env.update(AWS_ACCESS_KEY_ID=key_id, AWS_SECRET_ACCESS_KEY=secret)
    else:
        _, secret = room.aws_profiles("prod")["prod"]
    before = room.audit()
    room.env["A_SK"] = value.format(secret)
    after = room.audit()
    assert places(after) == [("aws", [*places(before)[0][1], "$A_SK"])]
    assert ids(after) == ids(before)
    assert [each.id for each in after.findings] == [each.id for each in before.findings]
    commands = [each for step in after.plan for each in step.commands]
    assert any(each.startswith("unset ") and "A_SK" in each for each in commands)


@pytest.mark.parametrize(
    ("password", "env", "is_place"),
    [
        ("Winter#2031", {"X": "Winter#2031"}, True),
        ("Winter#2031", {"X": "since Winter#2031"}, False),
        ("deploy2031", {"USER": "deploy2031", "X": "deploy2031"}, False),
        ("x7kq2mz9vw4j", {"USER": "x7kq2mz9vw4j", "X": "/home/x7kq2mz9vw4j"}, False),
        ("shop-production", {"X": "shop-production"}, False),
        ("ab12", {"X": "ab12"}, False),
    ],
)
def test_a_password_that_may_be_equal_by_chance_is_no_copy(room, password, env, is_place):
    room.write("~/.pgpass", f"db.corp.test:5432:shop:app:{password}\n")
    room.env.update(env)
    assert places(room.audit()) == [("postgres", ["~/.pgpass:1", *["$X"] * is_place])]


def test_a_variable_with_its_own_host_is_no_place_of_another_hosts_key(room):
    _, password = room.mint.aws()
    password = password.replace("/", "a").replace("+", "b")
    room.write("~/.pgpass", f"prod.corp.test:5432:shop:app:{password}\n")
    room.env["DATABASE_URL"] = f"postgres://app:{password}@dev.corp.test/shop"
    assert sorted(at for _, at in places(room.audit())) == [["$DATABASE_URL"], ["~/.pgpass:1"]]


def test_fix_removes_it_and_a_closed_home_does_not_pass_while_it_is_set(room):
    _, secret = room.aws_profiles("prod")["prod"]
    room.write(".claude/settings.json", {})
    assert room.run("fix", "--yes").returncode == 0
    room.env["S3_SK"] = secret
    assert room.audit().verdict == "fail"
    result = room.run("fix", "--yes")
    assert (result.returncode, "S3_SK" in result.stdout) == (0, True)


@pytest.mark.parametrize("granted_later", [False, True])
def test_a_granted_keys_file_stays_open_though_a_variable_has_its_secret(room, granted_later):
    _, room.env["S3_SK"] = room.aws_profiles("dev")["dev"]
    room.write("~/.netrc", f"machine github.com login me password {room.mint.github()}\n")
    room.write(".claude/settings.json", {})
    deny = '[[deny]]\nservice = "github"\n'
    if granted_later:
        secret = room.env.pop("S3_SK")
        room.policy(deny)
        assert room.run("fix", "--yes").returncode == 0
        room.env["S3_SK"] = secret
    room.policy(GRANT_DEV + deny)
    assert room.run("fix", "--yes").returncode == 0
    settings = json.loads((room.tree / ".claude/settings.local.json").read_text())
    assert "~/.aws/credentials" in settings["sandbox"]["filesystem"]["allowRead"]
