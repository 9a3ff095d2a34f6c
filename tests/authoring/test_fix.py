import json
import re
import shlex
import shutil
import tempfile
import tomllib
from pathlib import Path

import cloud_samples
import pytest

from roomscan.authoring import fix
from roomscan.model import Edit, InputError, Step
from roomscan.system.machine import Machine

from rooms import GIT_FOLDER

SETTINGS = ".claude/settings.json"


@pytest.fixture
def failing(room):
    room.policy('[[deny]]\nservice = "github"\n')
    for name in "ab":
        room.write(f"~/.ssh/id_{name}", room.mint.private_key())
    room.write("~/.netrc", f"machine github.com login me password {room.mint.github()}\n")
    room.env["GH_TOKEN"] = room.mint.github()
    return room


def test_it_merges_with_what_is_there_and_audits_again(failing):
    own = {"model": "opus", "permissions": {"deny": ["Bash(make clean)"]}}
    text = json.dumps(own, indent=4).replace("\n", "\r\n")
    file = failing.write(SETTINGS, text.encode("utf-8-sig"))
    file.chmod(0o600)
    result = failing.run("fix", "--yes")
    assert (result.returncode, "PASS" in result.stdout) == (0, True)
    assert f"+++ {SETTINGS}\n" in result.stdout
    after = file.read_bytes()
    assert after.startswith(text[: text.index("clean") + 7].encode("utf-8-sig"))
    assert (after.count(b"\n"), file.stat().st_mode & 0o777) == (after.count(b"\r\n"), 0o600)


def test_a_null_that_voids_the_file_is_removed(failing):
    file = failing.write(SETTINGS, {"model": None})
    result = failing.run("fix", "--yes")
    assert (result.returncode, "- model = null\n" in result.stdout) == (0, True)
    assert "model" not in file.read_text()


def test_toml_keeps_its_comments(failing):
    file = failing.write("~/.codex/config.toml", '# ours\nmodel = "o3" # why\n')
    failing.policy('[agent.codex]\n[[deny]]\nservice = "github"\n')
    assert failing.run("fix", "--yes", "--global").returncode == 0
    assert file.read_text().startswith('# ours\nmodel = "o3" # why\n')
    assert len(tomllib.loads(file.read_text())) > 1


@pytest.fixture
def outside_tmp(failing):
    """Codex opens /tmp to every command, so a home there cannot be closed as a whole."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        failing.home = Path(shutil.move(failing.home, folder)).resolve()
        yield


@pytest.mark.usefixtures("outside_tmp")
@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_a_key_that_is_granted_after_home_was_closed_is_reopened(failing, agent):
    failing.write("~/.codex/config.toml")
    failing.policy(f'[agent.{agent}]\n[[deny]]\nservice = "github"\n')
    assert failing.run("fix", "--yes", "--global").returncode == 0
    (key,) = (each.id for each in failing.audit().keys if each.profile == "id_a")
    assert failing.run(*offered(failing.run("grant", key).stdout), "-y", "--global").returncode == 0
    assert [each for _, _, each in failing.audit().reached] == [key]
    assert "no edit" in failing.run("fix", "--yes").stdout


@pytest.mark.parametrize(
    ("agent", "place"),
    [("claude-code", "$GH_TOKEN"), ("codex", "$GH_TOKEN"), ("codex", "~/.local/bin/deploy")],
)
def test_a_granted_key_that_an_earlier_fix_denied_is_said_to_stay_closed(failing, agent, place):
    script = failing.write("~/.local/bin/deploy", f"export TOKEN={failing.mint.github()}\n")
    failing.env["PATH"] = f"{script.parent}:{GIT_FOLDER}"
    failing.policy(f'[agent.{agent}]\n[[deny]]\nservice = "github"\n')
    assert "stays closed" not in failing.run("fix", "--yes", "--global").stdout
    where = f'env = "{place[1:]}"' if place.startswith("$") else f'file = "{place}"'
    failing.policy(f'[agent.{agent}]\n[[grant]]\nservice = "github"\n{where}\n')
    said = " ".join(failing.run("fix", "--yes", "--global").stdout.split())
    assert f"stays closed to {agent}, whose settings hide {place}. Remove any rule" in said


def test_settings_close_a_variable_that_two_agents_reach(room):
    room.env["GH_TOKEN"] = room.mint.github()
    room.policy('[agent.claude-code]\n[agent.codex]\n[[deny]]\nservice = "github"\n')
    result = room.run("fix", "--yes", "--global")
    assert (result.returncode, "unset" in result.stdout) == (0, False)


NETWORK = "[sandbox_workspace_write]\nnetwork_access = true\n"


def test_a_granted_key_does_not_lose_codex_s_network_in_silence(failing):
    trust = f'[projects."{failing.tree}"]\ntrust_level = "trusted"\n'
    user = failing.write("~/.codex/config.toml", trust)
    failing.policy('[agent.codex]\n[[grant]]\nservice = "github"\nenv = "GH_TOKEN"\n')
    said = " ".join(failing.run("fix", input="n").stdout.split())
    assert "set `permissions.confined-workspace.network.enabled = true`" in said
    user.write_text(NETWORK + trust)
    assert "network.enabled = true`" not in failing.run("fix", "--yes").stdout
    # Only a read-only sandbox with no network would close the warning about ungated tools.
    assert "cut off a granted key" in failing.run("fix", "--yes", "--destructive").stdout
    assert "http" in failing.audit().agents[0].powers


@pytest.mark.parametrize(("answer", "code"), [("", 1), ("n\n", 1), ("Y\n", 0)])
def test_only_a_yes_applies_it(failing, answer, code):
    failing.soots({"job": ["toolbox"]})
    before = (failing.tree / "soots/job/soot.json").read_text()
    assert failing.run("fix", input=answer).returncode == code
    assert ((failing.tree / "soots/job/soot.json").read_text() == before) == bool(code)


@pytest.mark.parametrize(
    ("flags", "answers", "is_written"),
    [
        (["--yes"], "y\n", False),
        ([], "y\n", False),
        ([], "y\ny\n", True),
        (["--global"], "n\n", False),
        (["--yes", "--global"], "", True),
    ],
)
def test_a_global_file_needs_a_yes_of_its_own(failing, flags, answers, is_written):
    shared = failing.write(SETTINGS, "{}")
    user = failing.write(f"~/{SETTINGS}", {"sandbox": {"excludedCommands": ["docker"]}})
    result = failing.run("fix", *flags, input=answers)
    assert result.stdout.index("roomscan run --isolate") < result.stdout.index("+++")
    assert result.stdout.index("can shut your other") < (result.stdout + "[y/N]").index("[y/N]")
    assert ("docker" not in user.read_text()) == is_written
    assert (shared.read_text() != "{}", result.returncode == 0) == (is_written, is_written)


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_a_key_is_not_reopened_where_only_the_user_s_settings_could(failing, agent):
    failing.write(".claude/settings.local.json", {})
    failing.write("~/.codex/config.toml", f'projects."{failing.tree}".trust_level = "untrusted"')
    failing.policy(
        f'[agent.{agent}]\n[[deny]]\nservice = "github"\n'
        '[[grant]]\nservice = "ssh"\nfile = "~/.ssh/id_a"\n'
    )
    failing.commit()
    failing.run("fix", "--yes", "--global", "--agent", agent)
    for file in (failing.home / SETTINGS, failing.home / ".codex/config.toml"):
        assert not file.exists() or "id_a" not in file.read_text()


@pytest.mark.parametrize("profile", ["sso-Dev", "readonly"])
def test_a_file_with_an_ungranted_key_is_never_opened(failing, profile):
    failing.write(SETTINGS, {})
    cloud_samples.write(failing.home, cloud_samples.aws_sso(failing.mint, ("Dev", "Admin")))
    failing.aws_profiles("readonly", "admin")
    failing.policy(f'[[grant]]\nservice = "aws"\nprofile = "{profile}"\n')
    result = failing.run("fix", "--yes", "--global")
    assert (result.returncode, "roomscan run --isolate" in result.stdout) == (1, True)
    files = (failing.home / SETTINGS, failing.tree / ".claude/settings.local.json")
    opened = "".join(file.read_text() for file in files if file.exists())
    assert "sso/cache" not in opened and "credentials" not in opened


def test_a_key_is_left_for_a_person(failing):
    failing.soots({"job": ["toolbox"]})
    file = failing.write(".env", f"A={failing.mint.stripe()}\n")
    result = failing.run("fix", "--yes")
    assert (result.returncode, file.exists(), "move .env" in result.stdout) == (1, True, True)


def prepared(room, *edits, **step):
    edits = tuple(Edit(str(room.tree / file), file, *rest) for file, *rest in edits)
    report = room.audit(plan=False)._replace(plan=(Step("a step", (), edits=edits, **step),))
    return fix.prepare(report, Machine(str(room.tree), None, {}, 0))


def test_the_diff_shows_no_line_of_the_file(room):
    room.write("s.json", json.dumps({"env": {"A": room.mint.github()}, "on": False, "l": ["x"]}))
    edits = ("s.json", ("on",), True), ("s.json", ("l",), ["x", "y"], "add")
    (change,) = prepared(room, *edits).changes.values()
    assert change.diff == ("- on = false", "+ on = true", "  l", '+   "y"')


@pytest.mark.parametrize(
    ("name", "before", "edit", "after"),
    [
        ("s.toml", 'a = 1\nold = "#" # keep\nz = 2\n', (None,), "a = 1\n# keep\nz = 2\n"),
        (
            "s.toml",
            "a = 1\n[old] # one\n# two\nb = '''\n# text'''\n# of z\n[z]\n",
            (None,),
            "a = 1\n# one\n# two\n# of z\n[z]\n",
        ),
        ("s.toml", 'old = [\n"x", # keep\n]\n', (True,), "# keep\nold = true\n"),
        (
            "s.json",
            '{\n"old": [ // keep\n"//"],\n"z": 2\n}',
            (None,),
            '{\n// keep\n"z": 2\n}',
        ),
    ],
)
def test_the_comments_of_a_setting_that_goes_stay(room, name, before, edit, after):
    room.write(name, before)
    (change,) = prepared(room, (name, ("old",), *edit)).changes.values()
    assert change.after == after


@pytest.mark.parametrize("cause", ["granted key", "touch a key", "read-only", "holds a secret"])
def test_an_unsafe_step_is_left_whole(room, cause):
    file = room.write("s.json", {"env": {"A": room.mint.github()}, "on": False})
    file.chmod(0o444 if cause == "read-only" else 0o644)
    second = {
        "touch a key": ("s.json", ("env",), None),
        "holds a secret": ("s.json", ("deny",), ["[secret]/x"], "add"),
    }.get(cause, ("s.json", ("on",), True))
    breaks = ("k-1",) * (cause == "granted key")
    result = prepared(room, ("new.json", ("on",), True), second, breaks=breaks)
    assert (result.changes, cause in result.left[0]) == ({}, True)


def test_a_file_that_changed_after_the_diff_stops_every_write(room):
    room.write("z.json", "{}")
    ready = prepared(room, ("a.json", ("on",), True), ("z.json", ("on",), True))
    room.write("z.json", '{"mine": 1}')
    with pytest.raises(InputError, match="has changed"):
        fix.carry_out(ready)
    assert [each.name for each in room.tree.iterdir()] == ["z.json"]


IN_TOOLCHAIN = "~/.nvm/versions/node/v22/lib/node_modules/acme-cli/.env"


def plant_in_toolchain(room):
    key_id, secret = room.mint.aws()
    room.write(IN_TOOLCHAIN, f"AWS_ACCESS_KEY_ID={key_id}\nAWS_SECRET_ACCESS_KEY={secret}\n")


def paths_in_reach(report):
    reached = {key for _, _, key in report.reached}
    return {at.path for key in report.keys if key.id in reached for at in key.locations}


@pytest.mark.usefixtures("outside_tmp")
@pytest.mark.parametrize("agent", ["claude-code", "codex"])
@pytest.mark.parametrize("is_there_first", [True, False])
def test_a_reopened_toolchain_is_read_whole_and_its_key_denied(failing, agent, is_there_first):
    failing.write("~/.nvm/nvm.sh", "# nvm\n")
    failing.policy(f'[agent.{agent}]\n[[deny]]\nservice = "github"\n[[deny]]\nservice = "aws"\n')
    if not is_there_first:
        assert failing.run("fix", "--yes", "--global").returncode == 0
    plant_in_toolchain(failing)
    report = failing.audit()
    assert report.verdict == "fail"
    assert (IN_TOOLCHAIN in paths_in_reach(report)) != is_there_first
    assert failing.run("fix", "--yes", "--global").returncode == 0
    assert not paths_in_reach(failing.audit(destructive=True))


def test_a_folder_that_is_reopened_by_hand_is_read_unless_the_policy_excludes_it(room):
    sandbox = {"enabled": True, "allowUnsandboxedCommands": False, "failIfUnavailable": True}
    sandbox["filesystem"] = {"allowRead": ["~/.nvm/versions/node/v22/lib"]}
    permissions = {"blockReadsOutsideWorkingDirectories": True}
    room.write(".claude/settings.local.json", {"permissions": permissions, "sandbox": sandbox})
    plant_in_toolchain(room)
    assert paths_in_reach(room.audit()) == {IN_TOOLCHAIN}
    room.policy('exclude = ["~/.nvm/**/acme-cli/"]\n')
    assert not paths_in_reach(room.audit())


def offered(output):
    """The arguments of the `roomscan fix` that a report names."""
    (command,) = re.findall(r"`(roomscan fix[^`]*)`", output)
    return shlex.split(command)[1:]


@pytest.mark.parametrize("start", ["check", "run"])
def test_the_fix_that_a_report_names_repeats_its_audit(room, start):
    env_file = room.folder / "the agent's.env"
    env_file.write_text(f"GH_TOKEN={room.mint.github()}\n")
    policy = room.write("other.toml", '[[deny]]\nservice = "github"\n')
    audit = ["--env-file", env_file.name, "--policy", f"tree/{policy.name}", "--home", "home"]
    audit += ["--no-history"]
    who = ["tree", "--agent", "claude-code"] if start == "check" else ["--dir", "tree", "claude"]
    arguments = [start, *audit, *who]
    failed = room.run(*arguments, cwd=room.folder)
    named = offered(failed.stdout + failed.stderr)
    assert "--no-history" in named
    assert room.run(*named, "--yes", cwd=room.folder).returncode == 0
    assert "GH_TOKEN" in (room.tree / SETTINGS).read_text()


def test_a_report_offers_fix_only_for_the_steps_that_it_takes(failing):
    failing.soots({"job": ["toolbox"]})
    failing.write(".env", f"A={failing.mint.stripe()}\n")
    assert "shows the edits of step 1, and" in " ".join(failing.run("check").stdout.split())
    assert "--destructive" in offered(failing.run("check", "--destructive").stdout)
    (failing.tree / "soots/job/soot.json").chmod(0o444)
    text, page = (failing.run("check", "--format", form).stdout for form in ("text", "html"))
    assert "roomscan fix" not in text + page
    assert "Make the edits of step 1 by hand" in " ".join(text.split())


def test_a_job_s_step_is_not_promised_to_fix(failing):
    job = {"runs-on": "ubuntu-latest", "permissions": {}, "steps": [{"run": "claude -p hi"}]}
    job["env"] = {"GH_TOKEN": "${{ secrets.ADMIN_TOKEN }}"}
    failing.write(".github/workflows/review.yml", {"on": "push", "jobs": {"triage": job}})
    failing.write(SETTINGS, {})
    agents = ["--agent", "claude-code", "--agent", "review.yml/triage"]
    output = failing.run("check", *agents).stdout
    assert "shows the edits of step 1, and" in " ".join(output.split())
    fixed = failing.run(*offered(output), "--yes")
    assert (fixed.returncode, "Plan: 1 step" in fixed.stdout) == (1, True)
    alone = failing.run("fix", *agents[2:], "--yes")
    assert (alone.returncode, "roomscan fix" in alone.stdout) == (1, False)


def test_it_names_the_ungranted_keys_that_stay_and_the_command_that_closes_them(room):
    room.write(SETTINGS, {})
    key_id, secret = room.mint.aws()
    room.env.update(AWS_ACCESS_KEY_ID=key_id, AWS_SECRET_ACCESS_KEY=secret)
    room.env["GH_TOKEN"] = room.mint.github()
    result = room.run("fix", "--yes")
    _, _, end = " ".join(result.stdout.split()).partition("Still in reach, and not granted")
    assert (result.returncode, "$GH_TOKEN" in end, "AWS" in end) == (0, True, False)
    _, *arguments = shlex.split(re.search("`(roomscan fix .*?)`", end)[1])
    assert "--destructive" in arguments
    assert "Still in reach" not in room.run(*arguments, "--yes").stdout
    assert "GH_TOKEN" in (room.tree / SETTINGS).read_text()
