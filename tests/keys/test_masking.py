"""A secret with no shape, wherever a person may have put it, is in no output. Names stay whole."""

import json
import tomllib

import full_home
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import roomscan
from roomscan.audit import room as unmasked
from roomscan.keys.masking import masked
from roomscan.report import explain, html, inventory, sarif, text

from mint import Mint

FORMS = ["{{alnum:28}}", "{{lower:32}}", "{{upper:32}}", "{{hex:32}}", "{{base64url:43}}"]
FORMS += ["{{hex:64}}"]

POLICY = """
exclude = ["@/"]
[agent.@]
powers = ["host-shell"]
[[grant]]
service = "github"
env = "@"
[[grant]]
service = "aws"
profile = "@"
account = "x@"
[[grant]]
service = "postgres"
file = "@"
host = "@.corp.test"
address = "@.corp.test:5432/@"
[[deny]]
host = "@.corp.test"
[[accept]]
id = "@"
reason = "was: @"
[[accept]]
key = "k-0123456789ab"
path = "@"
reason = "known"
[mcp]
trusted = ["@"]
"""


def fill_room(room, form):
    """Puts a secret of its own in each field, so that no other place gives it away as a key."""

    def filled(text):
        first, *others = text.split("@")
        return first + "".join(room.mint(form) + part for part in others)

    def password():
        return room.mint.password()

    room.policy(filled(POLICY))
    room.aws_profiles(filled("@"), filled("prod-@"))
    room.write("~/.aws/config", filled("[profile @]\ncredential_process = helper --profile @\n"))
    room.write(
        "~/.pgpass", filled("db.corp.test:5432:app:@:x\ndb.corp.test:app:@:a:b\n@:1:a:b:c\n")
    )
    room.write("~/.netrc", filled(f"machine @.corp.test login @ password {password()}\n"))
    room.write("~/.docker/config.json", filled('{"credHelpers": {"@.corp.test": "@"}}'))
    room.write(".env", filled("DB_URL=postgres://app:") + password() + "@" + filled("@.acme.com/x"))
    room.env[filled("@")] = room.mint.github()
    servers = {
        filled("@"): {"command": filled("@"), "args": ["--profile", filled("@")]},
        "docs": {"type": "http", "url": filled("https://@.corp.test/@")},
        "aws": {"command": "uvx", "args": ["awslabs.aws-api-mcp-server", "--profile", filled("@")]},
    }
    room.write(".mcp.json", {"mcpServers": servers})
    rules = {"allow": [filled("WebFetch(domain:@.corp.test)")], "deny": [filled("Read(@)")]}
    room.write(".claude/settings.json", {"permissions": rules, "defaultMode": filled("@")})
    room.write(".codex/config.toml", filled('[mcp_servers.@]\ncommand = "@"\n'))


def assert_hidden(room, output):
    """A host's name is shown in lower case, which the room's own search would miss."""
    room.assert_no_secret(output)
    assert [each for each in room.mint.minted if each.lower()[-12:] in output.lower()] == []


@pytest.mark.parametrize("form", [*FORMS, "{{hex:40}}"])
def test_a_secret_in_any_field_is_in_no_report(room, form):
    fill_room(room, form)
    report = room.audit(whole_home=True)
    outputs = [repr(report), html.check(report), sarif.check(report, room.tree)]
    outputs += [text.check(report, False, 80, True), inventory.grants(report, False, 80)]
    outputs += [inventory.keys(report, False, True, 80)]
    outputs += [explain.of_id(each.id, iter([report]), False, 80) for each in report.findings]
    assert_hidden(room, "\n".join(outputs))


def test_a_secret_in_any_field_is_in_no_output_of_any_command(room):
    fill_room(room, FORMS[0])
    room.commit()
    report = room.audit(whole_home=True)
    finding = report.findings[0].id
    before = (room.tree / "roomscan.toml").read_text()
    commands = [["check", "--format", form] for form in ("text", "json", "sarif", "html")]
    commands += [["keys", "--all"], ["grants"], ["grants", "-f", "json"], ["explain", finding]]
    commands += [["hook", ".env"], ["fix"], ["run", "--", "claude"]]
    commands += [["accept", finding, "--reason", "known"]]
    commands += [["grant", *(key.id for key in report.keys)]]
    for command in commands:
        result = room.run(*command)
        assert result.returncode in (0, 1), result.stderr
        assert_hidden(room, result.stdout + result.stderr)
    assert_hidden(room, (room.tree / "roomscan.toml").read_text().removeprefix(before))
    assert_hidden(room, (room.tree / "roomscan.local.toml").read_text())
    assert len(room.audit(whole_home=True).holders()) == len(report.keys)

    for name in ("roomscan.toml", "roomscan.local.toml"):
        (room.tree / name).unlink()
    assert room.run("init").returncode == 0
    assert_hidden(room, (room.tree / "roomscan.toml").read_text())


@pytest.mark.parametrize(
    "words",
    [
        "@",
        "--@",
        "check @",
        "check . @",
        "check --@",
        "check --agent @",
        "check --format @",
        "check --base @",
        "check --policy @",
        "check --env-file @",
        "check --output @/report",
        "check --verbose=@",
        "explain @",
        "hook @",
        "grant @",
        "grant --port @",
        "grant --trust-server @",
        "accept --under @ --reason known",
        "accept f-0123456789ab --reason @",
        "run -- @",
        "run -- claude --settings @",
        "run -- codex --profile @",
    ],
)
def test_a_secret_as_an_argument_is_not_echoed(room, words):
    room.commit()
    arguments = words.replace("@", room.mint(FORMS[0])).split()
    result = room.run(*arguments, home=len(arguments) > 1)
    assert_hidden(room, result.stdout + result.stderr)


def test_a_command_in_one_word_is_not_echoed(room):
    for password in (room.mint(FORMS[0]), "hunter2"):
        result = room.run("run", "--", f"mysql -p{password}")
        assert (result.returncode, password in result.stderr) == (127, False)


def test_an_error_of_the_api_is_masked(room):
    room.policy(room.mint('[[grant]]\nservice = "{{alnum:28}}"\nenv = "A"\n'))
    with pytest.raises(roomscan.InputError, match=r"service `\[secret\]`") as caught:
        room.audit()
    assert caught.value.__context__ is None


def test_a_name_that_holds_a_secret_is_not_written(room):
    name = room.mint(FORMS[0])
    room.write(".mcp.json", {"mcpServers": {name: {"command": "crm"}}})
    room.write(".claude/settings.json", {"enableAllProjectMcpServers": True})
    result = room.run("grant", "--trust-server", name)
    assert (result.returncode, "rename" in result.stderr) == (2, True)
    assert not (room.tree / "roomscan.toml").exists()


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.integers(),
    st.sampled_from([*FORMS, "{{base64:40}}"]),
    st.sampled_from(["@", "-p@", "--key=@", "prod-@", "@.corp.test", "'@'", "\x1b[1m@\x1b[0m"]),
)
def test_no_part_of_a_secret_is_left_in_a_longer_word(seed, form, word):
    secret = Mint(seed)(form)
    shown = masked(f"see {word.replace('@', secret)} there")
    assert not any(secret[start : start + 12] in shown for start in range(len(secret) - 11))
    assert (shown[:4], shown[-6:], shown.count("\x1b[")) == ("see ", " there", word.count("\x1b["))


@pytest.mark.parametrize(
    "name",
    [
        "k-{{hex:12}} f-{{hex:12}} {{digits:12}} i-0{{hex:16}}",
        "arn:aws:iam::210987654321:role/AWSReservedSSO_AdministratorAccess_{{hex:16}}",
        "{{HEX:32}}.gr7.us-east-1.eks.amazonaws.com shop.{{lower:12}}.eu-west-1.rds.amazonaws.com",
        "SHA256:{{base64:43}} ocid1.tenancy.oc1..{{base32-lower:60}}",
        "gke_acme-prod-4f2a_europe-west1-b_k8s-v1beta1 E2E_S3_K8S_DB_PWD Read(//**/.env*)",
    ],
)
def test_an_ordinary_name_stays_whole(name):
    text = Mint(name)(name)
    assert masked(text) == text


def test_nothing_of_an_ordinary_room_is_masked(room):
    full_home.lay_out(room.home, room.mint)
    folder = Mint(1)("build/{{alnum:21}}")
    room.write(f"{folder}/.env", f"GH_TOKEN={room.mint.github()}\n")
    base = room.commit()
    room.policy('[agent.job]\npowers = ["host-shell"]\n[[grant]]\nservice = "aws"\nprofile = "a"\n')
    options = {"home": room.home, "env": {}, "now": 0, "base": base}
    report = roomscan.audit(room.tree, **options)
    assert report == unmasked.audit(room.tree, **options)
    assert folder in json.dumps(report.findings[0] + report.plan + report.keys, default=str)


def test_masking_changes_no_id_and_no_grant(room):
    first, second = room.mint(FORMS[0]), room.mint(FORMS[0])
    room.aws_profiles(first, second)
    room.write(".claude/settings.json", {"permissions": {room.mint(FORMS[0]): ["Bash"]}})
    room.policy(f'[[grant]]\nservice = "aws"\nprofile = "{first}"\n')

    def ids(report):
        return [each.id for each in (*report.keys, *report.findings, *report.blind_spots)]

    report, real = room.audit(), unmasked.audit(room.tree, home=room.home, env={})
    assert (ids(report), report.granted) == (ids(real), real.granted)
    assert (len(report.holders()), "[secret]" in report.blind_spots[0].reason) == (1, True)
    assert room.run("accept", report.blind_spots[0].id, "--reason", "known").returncode == 0
    assert room.audit().blind_spots == ()
    assert tomllib.loads((room.tree / "roomscan.toml").read_text())["grant"][0]["profile"] == first


def with_a_masked_variable(room):
    """Two variables to get rid of. Returns the name that looks like a secret."""
    name = "X" + room.mint(FORMS[0])
    room.env |= {name: room.mint.github(), "GH_TOKEN": room.mint.github()}
    room.policy('[[deny]]\nservice = "github"\n')
    return name


def test_only_the_command_with_a_masked_name_is_left_out(room):
    with_a_masked_variable(room)
    room.write("~/.git-credentials", f"https://me:{room.env['GH_TOKEN']}@github.com\n")
    report = room.audit()
    [step] = (each for each in report.plan if each.removes)
    [key] = (each for each in report.keys if each.locations[0].path == "$[secret]")
    assert [each.split(" --")[0] for each in step.commands] == ["unset GH_TOKEN", "mv"]
    assert f"The variable that holds the {key.label} ({key.id})" in step.caution
    assert "Type `unset [secret]` yourself" in step.caution
    assert masked(report) == report


def test_only_the_setting_with_a_masked_name_is_left_out(room):
    name = with_a_masked_variable(room)
    room.write(".claude/settings.json", {})
    [step] = (each for each in room.audit().plan if each.pieces)
    assert ("GH_TOKEN" in repr(step.pieces), "[secret]" in repr(step.pieces)) == (True, False)
    assert ".claude/settings.json, whose name is like a secret; `fix` writes" in step.caution
    assert_hidden(room, room.run("fix", "--yes").stdout)
    assert name in (room.tree / ".claude/settings.json").read_text()


@pytest.mark.parametrize("form", ["{{hex:40}}", "{{uuid}}", "~/{{alnum:28}}"])
def test_what_passes_for_a_commit_an_id_or_a_path_is_not_stored_as_a_reason(room, form):
    room.write("old.zip", b"PK\x03\x04 cut short")
    [spot] = room.audit().blind_spots
    secret = room.mint(form)
    for reason in (secret, f"it was {secret} before"):
        result = room.run("accept", spot.id, "--reason", reason)
        assert (result.returncode, secret[-12:] in result.stderr) == (2, False)
    assert not (room.tree / "roomscan.toml").exists()


@pytest.mark.parametrize("form", ["{{hex:40}}", "{{uuid}}", "Winter2031"])
def test_a_base_that_git_does_not_know_is_not_echoed(room, form):
    room.commit()
    secret = room.mint(form)
    result = room.run("check", "--base", secret)
    assert ("no such commit" in result.stderr, secret[-8:] in result.stderr) == (True, False)


def test_a_base_that_git_knows_is_shortened(room):
    room.policy('[agent.job]\npowers = ["http"]\n')
    base = room.commit()
    room.policy('[agent.job]\npowers = ["host-shell"]\n')
    [widened] = (each for each in room.audit(base=base).findings if each.check == "widened-grant")
    assert widened.summary.startswith(f"Since {base[:12]}, ")


@pytest.mark.parametrize("form", ["{{hex:40}}", "{{uuid}}", "~/{{alnum:28}}", "~/.a/{{hex:32}}"])
@pytest.mark.parametrize(
    "policy",
    [
        'exclude = ["@"]',
        '"@" = 1',
        '[agent.job]\npowers = ["@"]',
        '[[grant]]\nservice = "@"\nenv = "A"',
        '[[grant]]\nservice = "aws"\nprofile = "@"',
        '[[grant]]\nservice = "aws"\nprofile = "a"\naccount = "@"',
        '[[grant]]\nservice = "aws"\nprofile = "a"\nagent = "@"',
        '[[grant]]\nservice = "github"\nenv = "@"',
        '[[grant]]\nservice = "github"\nfile = "@"',
        '[[grant]]\nservice = "postgres"\nenv = "A"\nhost = "@"\naddress = "@"',
        '[[deny]]\nhost = "@"',
        '[[accept]]\nid = "@"\nreason = "it was @ before"',
        '[[accept]]\nkey = "k-0123456789ab"\npath = "@"\nreason = "known"',
        '[mcp]\ntrusted = ["@"]',
    ],
)
def test_what_passes_for_a_commit_an_id_or_a_path_is_masked_in_a_policy(room, policy, form):
    secret = room.mint(form)
    room.policy(policy.replace("@", secret) + "\n")
    try:
        shown = repr(room.audit())
    except roomscan.InputError as error:
        shown = str(error)
    assert secret[-12:].lower() not in shown.lower()


def test_a_uuid_that_a_store_gives_as_an_account_stays_whole(room):
    client, tenant = Mint(1)("{{uuid}}"), Mint(2)("{{uuid}}")
    room.env |= {"AZURE_CLIENT_ID": client, "AZURE_TENANT_ID": tenant}
    room.env["AZURE_CLIENT_SECRET"] = room.mint(FORMS[0])
    [key] = room.audit().keys
    assert (key.principal, key.account) == (client, tenant)
    assert client in room.run("grant", key.id).stdout
    assert tenant in room.run("grants", "-f", "json").stdout


@pytest.mark.parametrize(
    ("line", "password"),
    [
        ("db.corp.test:app:me:@:x", "swordfish"),
        ("db.corp.test:me:@:a:b", "tulip"),
        ("@:db.corp.test:5432:app:me", "swordfish"),
        ("db.corp.test:5432:me:@:old:one", "swordfish"),
        ("db.corp.test:5432:me:@:x", "hunter2"),
        ("db.corp.test:5432:me:@:x", "Winter_2031"),
        ("db.corp.test:5432:@:a:b", "pa%ss"),
        ("@:5432:app:me:db.corp.test", "Winter2031"),
    ],
)
def test_a_password_in_the_wrong_field_of_pgpass_is_not_shown(room, line, password):
    room.write("~/.pgpass", line.replace("@", password) + "\n")
    room.policy('[[deny]]\nhost = "db.corp.test"\n')
    report = room.audit()
    [key] = report.keys
    assert report.verdict != "pass" or line.startswith("@:5432")
    assert room.run("grant", key.id).returncode == 0
    written = "".join(file.read_text() for file in room.tree.glob("roomscan*.toml"))
    assert password.lower() not in (repr(report) + written).lower()


def test_a_pgpass_name_that_is_masked_can_still_be_granted(room):
    lines = (
        f"db.corp.test:5432:{name}:{name}:{room.mint.password()}\n" for name in ("shop24", "b")
    )
    room.write("~/.pgpass", "".join(lines))
    grant = '[[grant]]\nservice = "postgres"\nfile = "~/.pgpass"\n'
    room.policy(grant + 'address = "db.corp.test:5432/shop24"\n')
    report = room.audit()
    granted = {key for _, key in report.granted}
    assert [key.principal for key in report.keys if key.id in granted] == ["[secret]"]
