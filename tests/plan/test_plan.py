"""Carrying out the plan on real files gives a pass."""

import hashlib
import json
import shlex
import subprocess
import zipfile
from pathlib import Path

import cloud_samples
import crowded
import demo
import pytest
from coding_agents import reached, write_edits

from roomscan import checks

READONLY = '[[grant]]\nservice = "aws"\nprofile = "readonly"\n'


def carry_out(room, report):
    """Edits and commands as given; an entry to delete is blanked, up to the next one."""
    safe = room.folder / "safe"
    safe.mkdir(exist_ok=True)
    for step in report.plan:
        write_edits(step.edits)
        for command in step.commands:
            program, *names = shlex.split(command)
            if program == "unset":
                room.env = {name: value for name, value in room.env.items() if name not in names}
            elif program == "mv":
                env = room.process_env() | {"SAFE_PLACE": str(safe), "PATH": "/bin:/usr/bin"}
                subprocess.run(["sh", "-c", command], cwd=room.tree, env=env, check=True)
        for location in step.removes:
            if location.file and Path(location.file).exists():
                delete_entry(Path(location.file), location.line)


def delete_entry(file, line):
    lines = file.read_text().split("\n")
    end = line
    if lines[line - 1].startswith(("aws_", "-----BEGIN")):
        end = lines.index("", line)
    lines[line - 1 : end] = [""] * (end - line + 1)
    file.write_text("\n".join(lines))


def passes_after_plan(room, **options):
    report = room.audit(**options)
    report = report._replace(plan=tuple(step for step in report.plan if not step.isolates))
    closed = [name for step in report.plan for name in step.closes]
    assert report.verdict == "fail"
    assert sorted(closed) == sorted(each.id for each in report.findings if report.fails(each))
    sizes = [len(step.closes) for step in report.plan if not step.opens]
    assert sizes == sorted(sizes, reverse=True)
    assert not any("accept" in step.step or "waiver" in step.step for step in report.plan)
    carry_out(room, report)
    after = room.audit(**options)
    assert not any(map(after.fails, after.findings))
    return [step.step for step in report.plan]


def test_the_demo_room_keeps_its_granted_key(room):
    demo.lay_out(room.folder, room.mint)
    assert not any(step.breaks for step in room.audit().plan)
    assert len(passes_after_plan(room)) == 2
    after = room.audit()
    assert after.plan == ()
    assert [key for _, _, key in after.reached] == [key for _, key in after.granted] != []


def test_the_crowded_room(room):
    crowded.lay_out(room.folder, room.mint)
    failing = len(room.audit().findings)
    assert len(passes_after_plan(room)) < failing / 2


def test_one_edit_beats_many_removals(room):
    room.soots({"job": ["toolbox"]})
    room.policy('[[deny]]\nservice = "github"\n')
    room.aws_profiles(*"abcdef")
    room.env["GH_TOKEN"] = room.mint.github()
    assert len(passes_after_plan(room)) == 1


def test_one_removal_beats_many_edits(room):
    room.soots({name: ["toolbox"] for name in "abc"})
    room.policy('[[deny]]\nservice = "github"\n')
    room.env["GH_TOKEN"] = room.mint.github()
    assert passes_after_plan(room) == ["unset GH_TOKEN where the agent starts"]


def test_a_file_that_holds_the_granted_key_is_not_moved(room):
    room.policy(READONLY)
    room.aws_profiles("readonly", "admin")
    assert passes_after_plan(room) == [
        "copy ~/.aws/credentials to $SAFE_PLACE, in case there is no other copy; "
        "then remove the entry 'admin' at ~/.aws/credentials:6"
    ]
    assert [key.profile for key in room.audit().keys] == ["readonly"]


def test_the_teammate_with_the_shell_is_narrowed(room):
    soots = {"lead": ["toolbox:tools=read_file,write_file"], "coder": ["toolbox"]}
    room.soots(soots, groups={"team": {"members": {"lead": {}, "coder": {}}}})
    room.aws_profiles("a", "b")
    [step] = passes_after_plan(room, agents=["lead"])
    assert "coder" in step and "lead" not in step


def test_an_operation_is_gated_and_home_is_kept_from_a_pack(room):
    room.write("packs/blog/pack.json", {"tools": [{"name": "publish", "run": {"mode": "write"}}]})
    room.soots({"job": ["blog"]}, pack_grants={"blog": {"env": ["HOME"]}})
    room.aws_profiles("a", "b")
    steps = " ".join(passes_after_plan(room, destructive=True))
    assert "remove HOME" in steps and '"blog_publish": "operator"' in steps


def test_commands_are_quoted(room):
    room.write("-x $(touch ran) 'a'/.env", f"A={room.mint.github()}\n")
    passes_after_plan(room)
    assert not (room.tree / "ran").exists()


@pytest.mark.parametrize("path", ["history", "$", "wow!/.env", "a!b.env"])
def test_odd_names_on_disk_are_plain_files(room, path):
    room.write(path, f"A={room.mint.github()}\n")
    [step] = passes_after_plan(room)
    assert path in step and "git history" not in step


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (".env", "PORT=8080\nA={key}\n"),
        ("config/auth.yml", "provider: github\ntoken: {key}\n"),
        (".git/token", "{key}\n"),
        ("node_modules/a/.env", "A={key}\n"),
        ("app.db", "\0\1\2 {key} \0"),
    ],
)
def test_a_file_that_something_else_needs_is_not_moved(room, path, content):
    room.commit()
    room.write(path, content.format(key=room.mint.github()))
    (step,) = (each for each in room.audit().plan if not each.isolates)
    assert [each.split()[0] for each in step.commands] == ["cp"] and "then remove " in step.step


@pytest.mark.parametrize("name", [".env", "id_rsa", "keys.zip"])
def test_a_staged_key_is_unstaged_and_nothing_of_git_is_moved(room, name):
    room.commit()
    file = room.write(name, f"A={room.mint.github()}\n")
    if name.endswith(".zip"):
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(".env", f"A={room.mint.github()}\n")
    room.git("add", "-A")
    file.unlink()
    (step,) = room.audit(history=True).plan
    assert step.step.startswith(f"unstage {name};")
    assert all(command.startswith("git ") for command in step.commands)


def test_isolation_comes_first_where_the_other_steps_cost_a_granted_key(room):
    cloud_samples.write(room.home, cloud_samples.aws_sso(room.mint, ("Dev", "Admin")))
    room.policy('[[grant]]\nservice = "aws"\nprofile = "sso-Dev"\n')
    plan = room.run("check").stdout.partition("Plan:")[2]
    assert "1. start the agent with `roomscan run --isolate" in plan
    assert "lose the use of a granted key" in plan


def test_an_archive_is_moved_whole(room):
    (room.tree / "wow!").mkdir()
    with zipfile.ZipFile(room.tree / "wow!/b.zip", "w") as archive:
        archive.writestr("app/.env", f"A={room.mint.github()}\n")
    assert passes_after_plan(room)[0].startswith("move wow!/b.zip to")


def test_a_missing_pack_does_not_cost_the_whole_toolbox(room):
    room.soots({"job": ["gone", "toolbox"]})
    room.aws_profiles("a", "b")
    [step] = passes_after_plan(room)
    assert "drop `gone`" in step and "select `toolbox:read`" in step


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_a_deny_spares_the_file_and_folder_of_a_granted_key(room, agent):
    room.write("~/.ssh/id_deploy", room.mint.private_key())
    ssh = '[[grant]]\nservice = "ssh"\nfile = "~/.ssh/id_deploy"\n'
    room.policy(READONLY + ssh)
    room.aws_profiles("readonly", "admin")
    for name in "abc":
        room.write(f"~/.ssh/id_{name}", room.mint.private_key())
    assert not any(step.breaks for step in room.audit(agents=[agent]).plan)
    delete, deny = passes_after_plan(room, agents=[agent])
    assert "only its granted keys" in deny and "then remove the entry 'admin'" in delete
    assert reached(room, agents=[agent]) == {"~/.aws/credentials", "~/.ssh/id_deploy"}


def broken_profiles(report):
    broken = {key for step in report.plan for key in step.breaks}
    return [key.profile for key in report.keys if key.id in broken]


def test_a_step_says_that_it_takes_the_source_of_a_granted_role(room):
    room.policy(READONLY)
    room.aws_profiles("base")
    role = "role_arn = arn:aws:iam::210987654321:role/ro\nsource_profile = base\n"
    room.write("~/.aws/config", f"[profile readonly]\n{role}")
    assert broken_profiles(room.audit()) == ["readonly"]
    assert "This also cuts off the granted aws role 'readonly'." in room.run("check", "-v").stdout


def test_a_step_says_that_a_logout_ends_the_granted_session(room):
    room.policy(READONLY)
    start = "https://x.awsapps.com/start"
    profile = "[profile {0}]\nsso_start_url = {1}\nsso_account_id = 1\nsso_role_name = {0}\n"
    room.write("~/.aws/config", "".join(profile.format(name, start) for name in ("readonly", "a")))
    token = {"startUrl": start, "accessToken": room.mint("{{alnum:80}}")}
    name = hashlib.sha1(start.encode()).hexdigest()
    room.write(f"~/.aws/sso/cache/{name}.json", token | {"expiresAt": "2999-01-01T00:00:00Z"})
    assert broken_profiles(room.audit()) == ["readonly"]


def test_a_step_says_that_the_shell_was_the_way_to_the_granted_key(room):
    demo.lay_out(room.folder, room.mint)
    # Only without its shell can the Soot not rewrite its own grants.
    assert broken_profiles(room.audit(destructive=True)) == ["readonly"]
    passes_after_plan(room, destructive=True)


def test_an_edit_names_only_the_items_that_change(room):
    room.write("packs/blog/pack.json", {"tools": [{"name": "list", "run": {"mode": "read"}}]})
    room.soots({"job": ["blog"]}, pack_grants={"blog": {"env": ["LANG", "HOME"]}})
    room.write(".claude/settings.json", {"permissions": {"deny": ["Bash(make clean)"]}})
    room.aws_profiles("a", "b")
    room.env |= {"A": room.mint.github(), "B": room.mint.github()}
    room.write("~/.netrc", f"machine github.com login me password {room.mint.github()}\n")
    room.policy('[[deny]]\nservice = "github"\n')
    plan = json.loads(room.run("check", "--format", "json").stdout)["plan"]
    edits = {edit["at"][-1]: edit for step in plan for edit in step["edits"]}
    assert edits["env"]["remove"] == ["HOME"]
    assert edits["deny"]["add"] and "make clean" not in json.dumps(plan)
    passes_after_plan(room)
    assert "make clean" in (room.tree / ".claude/settings.json").read_text()


def test_a_step_comes_after_the_one_that_it_builds_on(room):
    room.write(".codex/config.toml")
    room.policy(READONLY)
    room.env["GH_TOKEN"] = room.mint.github()
    room.write("~/.ssh/id_rsa", room.mint.private_key())
    (step,) = (each for each in room.audit(destructive=True).plan if not each.isolates)
    values = [edit.value for edit in step.edits]
    assert values.index(":workspace") < values.index(":read-only")
    assert "; then " in passes_after_plan(room, destructive=True)[0]


def test_a_narrowing_that_does_not_pay_leaves_the_others_in_the_plan(room):
    room.write("packs/blog/pack.json", {"tools": [{"name": "publish", "run": {"mode": "write"}}]})
    room.soots({"job": ["blog"]}, pack_grants={"blog": {"env": ["HOME"]}})
    room.policy('[agent.ci]\npowers = ["host-shell"]\n' + READONLY)
    room.aws_profiles("readonly", "admin", "other")
    plan = room.audit(destructive=True).plan
    assert "blog_publish" in {edit.at[-1] for step in plan for edit in step.edits}


def test_a_role_of_the_granted_key_is_not_closed_by_deleting_its_profile(room):
    room.soots({"job": ["toolbox"]})
    room.policy(READONLY)
    room.aws_profiles("readonly")
    role = "role_arn = arn:aws:iam::210987654321:role/admin\nsource_profile = readonly\n"
    room.write("~/.aws/config", f"[profile admin]\n{role}")
    (step,) = (each for each in room.audit().plan if not each.isolates)
    assert (step.removes, step.edits, step.breaks) == ((), (), ())
    assert step.step.startswith("at its service, stop the aws access key 'readonly'")


def test_a_narrowing_keeps_a_way_to_use_the_granted_key_in_the_tree(room):
    room.soots({"job": ["toolbox"]})
    room.policy('[[grant]]\nservice = "stripe"\nfile = ".env"\n')
    room.write(".env", f"A={room.mint.stripe()}\n")
    room.aws_profiles("a", "b")
    [step] = passes_after_plan(room)
    assert "docker" in step


def test_a_key_that_git_ignores_is_not_taken_for_test_data(room):
    room.write(".gitignore", "*.live\n")
    room.write("tests/.env.live", f"A={room.mint.github()}\n")
    room.commit()
    assert passes_after_plan(room)[0].startswith("move tests/.env.live")


@pytest.mark.parametrize("agent", ["job", "gemini"])
def test_isolation_is_offered_for_what_it_would_hide(room, agent):
    room.soots({"job": ["toolbox"]})
    room.policy(READONLY)
    room.write("t.txt", room.mint.github())
    room.commit()
    room.aws_profiles("readonly", "admin")
    report = room.audit(agents=[agent])
    (offer,) = (step for step in report.plan if step.isolates)
    closed = [each.location.path for each in report.findings if each.id in offer.closes]
    assert (closed, offer.breaks) == (["~/.aws/credentials"], ())
    assert "roomscan run --isolate" in offer.step


def test_many_removals_at_home_have_another_way_that_needs_no_bubblewrap(room, monkeypatch):
    monkeypatch.setattr("sys.platform", "darwin")
    room.soots({"job": ["toolbox"]})
    room.policy(READONLY + '[[deny]]\nservice = "github"\n')
    room.aws_profiles("readonly")
    for name in "abcde":
        room.write(f"~/{name}.env", f"GH_TOKEN={room.mint.github()}\n")
    (offer,) = (step for step in room.audit().plan if step.isolates)
    assert (len(offer.closes), offer.breaks, "as another user" in offer.step) == (5, (), True)


def test_the_rooms_checked_do_not_grow_with_agents_or_keys(room, monkeypatch):
    runs, run = [], checks.run
    monkeypatch.setattr(checks, "run", lambda *given: runs.append(1) or run(*given))
    room.soots({f"job{number}": ["toolbox"] for number in range(30)})
    room.policy(READONLY)
    room.aws_profiles("readonly", *(f"p{number}" for number in range(100)))
    assert room.audit().plan
    assert len(runs) < 10


def test_a_granted_server_is_switched_off_last_and_the_step_says_so(room):
    server = {"command": "npx", "args": ["@playwright/mcp"], "env": {"CRM_TOKEN": "${CRM_TOKEN}"}}
    room.write(".claude/settings.json", {})
    room.write(".mcp.json", {"mcpServers": {"crm": server}})
    room.env["CRM_TOKEN"] = room.mint.stripe()
    room.aws_profiles(*"abcdef")
    assert not any(step.breaks or step.caution for step in room.audit().plan)
    report = room.audit(destructive=True)
    (step,) = (step for step in report.plan if step.breaks)
    assert step.breaks == tuple(key.id for key in report.keys if key.service == "stripe")
    assert step.caution.endswith("switches off the MCP tools of crm.")
