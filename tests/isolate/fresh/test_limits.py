"""What is run outside: only for a granted key, only after a pass, and nothing of the room's."""

import json
import signal

import pytest

ANSWER = """echo '{"Version": 1, "AccessKeyId": "id", "SecretAccessKey": "from-home"}'"""
READ = "sh -c \"$(sed -n 's/^credential_process = //p' ~/.aws/config)\""


def tool(laptop, file):
    """A program that answers for AWS, and records that it ran, where and with what."""
    record = laptop.room.folder / "ran"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f'#!/bin/sh\n{{ echo "$0 $*"; pwd; env; }} >> {record}\n{ANSWER}\n')
    file.chmod(0o755)
    return record


def granted_process(room, command, path="~/.aws/config"):
    room.write(path, f"[profile job]\ncredential_process = {command}\n")
    room.grant("aws", profile="job")


def refusal(room):
    result = room.check("--isolate", "--format", "json")
    findings = json.loads(result.stdout)["findings"]
    (finding,) = (each for each in findings if each["check"] == "missing-key")
    assert (result.returncode, finding["severity"]) == (1, "error")
    return finding["summary"]


def test_nothing_runs_for_a_check_a_plain_run_a_failure_or_an_ungranted_key(laptop):
    room, record = laptop.room, tool(laptop, laptop.bin / "vault")
    profiles = "[profile {0}]\ncredential_process = vault {0}\n"
    room.write("~/.aws/config", profiles.format("job"))
    room.grant("aws", profile="job")
    forecast = room.check("--isolate")
    assert forecast.returncode == 0 and "'job' (from vault)" in forecast.stderr
    assert room.start(room.roomscan("run", "--", "true")).returncode == 0
    room.write("~/.aws/config", profiles.format("job") + profiles.format("admin"))
    room.aws_profiles("leak", path="deploy/credentials")
    room.commit()
    room.inside("true", code=1)
    assert not record.exists()
    room.git("rm", "-rq", "deploy")
    room.inside("true", flags=["--no-history"])
    assert [line for line in record.read_text().split("\n") if "vault " in line] == [
        f"{laptop.bin}/vault job"
    ]


def test_the_tool_gets_no_folder_path_or_variable_that_leads_into_the_room(laptop):
    room, record = laptop.room, tool(laptop, laptop.bin / "vault")
    tool(laptop, room.tree / "bin/vault")
    room.env |= {
        "PATH": f"{room.tree}/bin:bin:.:{room.env['PATH']}",
        "BASH_ENV": f"{room.tree}/hook",
        "NODE_OPTIONS": f"--require={room.tree}/hook.js",
        "RUBYLIB": f"/usr/lib:{room.tree}",
        "VAULT_NAMESPACE": "acme",
    }
    granted_process(room, "vault job")
    assert "from-home" in room.shell(READ).stdout
    program, folder, *variables = record.read_text().splitlines()
    assert (program, folder) == (f"{laptop.bin}/vault job", "/")
    assert "VAULT_NAMESPACE=acme" in variables and str(room.tree) not in "".join(variables)


@pytest.mark.parametrize(
    "command",
    [
        "{tree}/fetch",
        "./fetch",
        "sh {tree}/fetch",
        "sh -c '. $HOME/../tree/fetch'",
        "vault --config={tree}/not-there-yet",
        "linked",
        "env linked",
        "interpreted",
        "{home}/shared/fetch",
    ],
)
def test_a_command_that_the_room_could_change_is_refused(laptop, command):
    room = laptop.room
    for file in (room.tree / "fetch", room.home / "shared/fetch", laptop.bin / "vault"):
        tool(laptop, file)
    (laptop.bin / "linked").symlink_to(room.tree / "fetch")
    laptop.script("interpreted", f"#!{room.tree}/fetch\n")
    room.policy('[isolate]\nwrite = ["~/shared"]\n')
    granted_process(room, command.format(tree=room.tree, home=room.home))
    assert "room" in refusal(room).partition("cannot work in the isolated room:")[2]


@pytest.mark.parametrize(
    "command",
    [
        "sh -c 'cd; ../tree/fetch'",
        "sh -c '${{NONE:-$(echo ~)}}/shared/fetch'",
        "env -C{tree} ./fetch",
        "sh {from_root}/fetch",
        "wrapper",
    ],
)
def test_a_path_that_only_the_tool_works_out_leads_to_nothing_of_the_rooms(laptop, command):
    room = laptop.room
    for file in (room.tree / "fetch", room.home / "shared/fetch"):
        record = tool(laptop, file)
    laptop.script("wrapper", f"exec {room.tree}/fetch")
    room.policy('[isolate]\nwrite = ["~/shared"]\n')
    command = command.format(tree=room.tree, from_root=room.tree.relative_to("/"))
    granted_process(room, command)
    assert "failed with status" in room.inside("true").stderr
    assert not record.exists()
    assert "from-home" in laptop.outside(f"cd /; {command}")


@pytest.mark.parametrize("way", ["variable", "link", "source"])
def test_aws_settings_that_the_room_could_change_are_refused(laptop, way):
    room = laptop.room
    for name in ("vault", "aws"):
        tool(laptop, laptop.bin / name)
    granted_process(room, "vault job", "aws-config")
    if way == "variable":
        room.env["AWS_CONFIG_FILE"] = "aws-config"
    elif way == "link":
        (room.home / ".aws").mkdir()
        (room.home / ".aws/config").symlink_to(room.tree / "aws-config")
    else:
        role = "role_arn = arn:aws:iam::210987654321:role/job\nsource_profile = base"
        source = f"credential_process = vault {room.tree}/aws-config"
        room.write("~/.aws/config", f"[profile job]\n{role}\n[profile base]\n{source}\n")
    assert "depends on aws-config" in refusal(room)


@pytest.mark.parametrize("path, why", [("k.yaml", "in the tree"), ("~/clone/k.yaml", "your own")])
def test_a_plugin_in_a_file_that_only_a_grant_names_is_refused(laptop, path, why):
    room = laptop.room
    laptop.with_clusters("dev")
    (room.home / ".kube/config").rename(room.write(path))
    room.grant("kubernetes", file=path, profile="dev")
    assert why in refusal(room)


@pytest.mark.parametrize(
    "way, why",
    [("repository", "in the tree"), ("include", "in the tree"), ("nested", "your own git config")],
)
def test_a_git_helper_that_the_room_could_choose_is_refused(laptop, way, why):
    room, helper = laptop.room, '[credential "https://git.acme.test"]\nhelper = vault\n'
    room.git("init", "-q")
    room.write("~/.gitconfig", f"[include]\npath = {room.tree}/team\n")
    if way == "repository":
        room.git("config", "credential.https://git.acme.test.helper", "vault")
    elif way == "include":
        room.write("team", helper)
    else:
        room.write("team", f"[include]\npath = {room.write('~/clone/config', helper)}\n")
    room.grant_key(profile="vault")
    assert why in refusal(room)


def test_a_tool_that_is_not_installed_is_named_before_the_start(any_room):
    granted_process(any_room, "no-such-vault job")
    assert "needs no-such-vault, which is not installed" in refusal(any_room)


def test_a_failing_tools_output_is_never_shown(laptop):
    room, secret = laptop.room, laptop.room.mint.password()
    laptop.script("vault", 'cat "$HOME/secret"; cat "$HOME/secret" >&2; exit 7')
    room.write("~/secret", secret)
    granted_process(room, "vault job")
    result = room.shell(READ, code=1)
    assert result.stderr.count("vault failed with status 7") == 2  # outside, and inside
    assert secret not in result.stdout + result.stderr


def test_what_the_room_leaves_in_the_folder_makes_roomscan_write_nowhere_else(laptop):
    room, victim = laptop.room, laptop.room.write("~/notes", "mine")
    laptop.script("vault", f'[ -e "$HOME/unlocked" ] && {ANSWER}')
    granted_process(room, "vault job")
    with laptop.session() as inside:
        inside.run(f"cd /run/roomscan; for f in *.why; do ln -sf {victim} $f; done")
        inside.run(f"ln -s {victim} ${{f%.why}}")
        room.write("~/unlocked")
        assert "from-home" in inside.run(READ)
    assert victim.read_text() == "mine"


def test_the_key_arrives_for_any_user_and_a_signal_still_ends_the_command(room):
    vault = room.write("~/vault", f"#!/bin/sh\n{ANSWER}\n")
    vault.chmod(0o755)
    granted_process(room, vault)
    assert "from-home" in room.shell(f"{READ}; kill -TERM $$", code=-signal.SIGTERM).stdout
