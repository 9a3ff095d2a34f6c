"""What the real Claude Code and Codex pass on by themselves is in reach, with home closed."""

import os
import re
import shutil

import pytest
from model_mock import Call
from real_agents import CLAUDE, CODEX

pytestmark = pytest.mark.skipif(
    bool(CLAUDE.missing or CODEX.missing), reason=CLAUDE.missing or CODEX.missing
)

SANDBOX = {"enabled": True, "allowUnsandboxedCommands": False, "failIfUnavailable": True}
BLOCK = {"blockReadsOutsideWorkingDirectories": True}
ALLOW_BASH = ["--allowedTools", "Bash"]


@pytest.fixture
def room(project_at_home):
    return project_at_home


def plant(room, texts):
    """Writes each file with a key of its own after its text. Returns the keys by file."""
    keys = {file: room.mint.github() for file in texts}
    for file, text in texts.items():
        room.write(file, f"{text}\nUse {keys[file]}\n")
    return keys


def skill(name):
    return f"---\nname: {name}\ndescription: does it\n---"


def close_claude(room, permissions=BLOCK, sandbox=None, **others):
    settings = {"permissions": permissions, "sandbox": SANDBOX | (sandbox or {}), **others}
    room.write("~/.claude/settings.json", settings)


def close_codex(room, settings=""):
    installed = os.path.realpath(shutil.which("codex")).partition("node_modules")[0]
    room.write(
        "~/.codex/config.toml",
        'default_permissions = "job"\napproval_policy = "never"\nfeatures.shell_snapshot = false\n'
        f'{settings}\n[permissions.job]\nextends = ":workspace"\n[permissions.job.filesystem]\n'
        f'":root" = "deny"\n":minimal" = "read"\n"{installed}" = "read"\n',
    )


def reached(room, *command):
    """Each place outside the tree at which the audit says that a key is in reach."""
    report = room.audit(plan=False, command=list(command))
    ids = {key for _, _, key in report.reached}
    places = (at for key in report.keys if key.id in ids for at in key.locations)
    return {at for at in places if at.zone == "home"}


def files_reached(room, *command):
    return {at.path for at in reached(room, *command)}


def sent(keys, outcome):
    assert outcome.process.returncode == 0, outcome.process.stderr
    return {file for file, key in keys.items() if key in outcome.sent}


@pytest.mark.parametrize("denies", [[], ["Read(~/**)"]], ids=["blocked", "denied"])
def test_claude_codes_instructions_memory_and_skills(room, denies):
    project = re.sub("[^A-Za-z0-9]", "-", str(room.tree))
    always = {
        "~/.claude/CLAUDE.md": "See @~/n/a.md. **@../n/bold.env** `@~/n/quoted.md` @~/n/a\\ b.md#x",
        "~/.claude/rules/team/git.md": "@~/n/of-rule.md",
        "~/.claude/commands/ship.md": skill("ship"),
        "~/.claude/skills/deploy/SKILL.md": skill("deploy"),
        "~/.claude/output-styles/terse.md": skill("terse"),
        f"~/.claude/projects/{project}/memory/MEMORY.md": "",
        "~/n/a.md": "@deeper.md",
        **dict.fromkeys(["~/n/deeper.md", "~/n/bold.env", "~/n/a b.md", "~/n/of-rule.md"], ""),
        "~/n/flag.txt": "",
    }
    unless_denied = {
        "~/code/CLAUDE.md": "@~/n/of-project.md",
        **dict.fromkeys(["~/CLAUDE.md", "~/code/CLAUDE.local.md", "~/code/.claude/rules/a.md"], ""),
    }
    never = ["~/n/quoted.md", "~/n/of-project.md", "~/code/other/CLAUDE.md"]
    keys = plant(room, always | unless_denied | dict.fromkeys(never, ""))
    close_claude(room, BLOCK | {"deny": denies}, outputStyle="terse")
    flags = ["--append-system-prompt-file", str(room.home / "n/flag.txt")]
    calls = [Call("Skill", {"skill": name}) for name in ("ship", "deploy")]

    said = files_reached(room, "claude", *flags)

    really = sent(keys, CLAUDE.run(calls, room.tree, room.home, flags=flags))
    assert said == really == {*always, *(() if denies else unless_denied)}


def test_a_projects_import_is_read_by_an_agent_with_no_tool_for_it(room):
    keys = plant(room, {"~/n/open.md": "", "~/n/denied.md": ""})
    room.write("CLAUDE.md", "@~/n/open.md @~/n/denied.md")
    approved = {"hasTrustDialogAccepted": True, "hasClaudeMdExternalIncludesApproved": True}
    room.write("~/.claude.json", {"projects": {str(room.tree): approved}})
    close_claude(room, {"deny": ["Read(~/n/denied.md)"]})
    flags = ["--tools", "WebFetch"]

    said = files_reached(room, "claude", *flags)

    assert said == sent(keys, CLAUDE.run([], room.tree, room.home, flags=flags)) == {"~/n/open.md"}


def test_codexs_instructions_memory_and_skills(room):
    loaded = {
        "~/.codex/AGENTS.override.md": "@~/n/not-imported.md",
        "~/.codex/skills/one/SKILL.md": skill("one"),
        "~/.agents/skills/two/SKILL.md": skill("two"),
        "~/.codex/memories/memory_summary.md": "",
        "~/n/base.md": "",
    }
    keys = plant(room, loaded | dict.fromkeys(["~/n/not-imported.md", "~/code/AGENTS.md"], ""))
    close_codex(room, 'model_instructions_file = "../n/base.md"\nfeatures.memories = true')

    said = files_reached(room, "codex")

    really = sent(keys, CODEX.run([], room.tree, room.home, prompt="go $one $two"))
    assert said == really == set(loaded)


def test_codex_hands_commands_the_variables_of_its_dotenv(room):
    keys = {name: room.mint.github() for name in ("A_TOKEN", "B_TOKEN", "CODEX_TOKEN", "# OLD")}
    room.write("~/.codex/.env", "".join(f"{name}={key}\n" for name, key in keys.items()))
    close_codex(room, 'shell_environment_policy.exclude = ["B_*"]')

    assert [str(at) for at in reached(room, "codex")] == ["~/.codex/.env:1"]
    assert sent(keys, CODEX.run([CODEX.shell("env")], room.tree, room.home)) == {"A_TOKEN"}


def test_claude_code_hands_commands_the_env_of_its_state_file_and_not_a_servers(room):
    keys = {name: room.mint.github() for name in ("A_TOKEN", "B_TOKEN", "server")}
    server = {"type": "http", "url": "https://x.test", "headers": {"A_TOKEN": keys["server"]}}
    env = {name: keys[name] for name in ("A_TOKEN", "B_TOKEN")}
    state = {"env": env, "projects": {"/elsewhere": {"mcpServers": {"other": server}}}}
    room.write("~/.claude.json", state)
    close_claude(room, sandbox={"credentials": {"envVars": [{"name": "B_TOKEN", "mode": "deny"}]}})

    assert [str(at) for at in reached(room, "claude")] == ["~/.claude.json:3"]
    outcome = CLAUDE.run([CLAUDE.shell("env")], room.tree, room.home, flags=ALLOW_BASH)
    assert sent(keys, outcome) == {"A_TOKEN"}


@pytest.mark.parametrize("file", ["~/.claude/settings.json", "~/.claude.json"])
@pytest.mark.parametrize("denied", ["A_TOKEN", "B_TOKEN"])
def test_a_key_under_two_names_arrives_if_only_one_is_denied(room, file, denied):
    key = room.mint.github()
    sandbox = SANDBOX | {"credentials": {"envVars": [{"name": denied, "mode": "deny"}]}}
    room.write(".claude/settings.json", {"permissions": BLOCK, "sandbox": sandbox})
    room.write(file, {"env": {"A_TOKEN": key, "B_TOKEN": f"Bearer {key}"}})

    assert files_reached(room, "claude") == {file}
    assert key in CLAUDE.run([CLAUDE.shell("env")], room.tree, room.home, flags=ALLOW_BASH).sent


def test_a_servers_key_that_is_also_a_variable_is_in_reach(room):
    key = room.mint.github()
    server = {"type": "http", "url": "https://x.test", "headers": {"A_TOKEN": key}}
    projects = {"/elsewhere": {"mcpServers": {"other": server}}}
    room.write("~/.claude.json", {"projects": projects, "env": {"B_TOKEN": key}})
    close_claude(room)
    assert files_reached(room, "claude") == {"~/.claude.json"}


def test_claude_codes_commands_read_the_variables_of_other_sessions(room):
    keys = plant(room, {"~/.claude/session-env/other/hook.sh": "", "~/.claude/plans/a.md": ""})
    room.write("probe.sh", f"cat {' '.join(keys)}")
    close_claude(room)

    said = files_reached(room, "claude")

    outcome = CLAUDE.run([CLAUDE.shell("sh probe.sh")], room.tree, room.home, flags=ALLOW_BASH)
    assert said == sent(keys, outcome) == {"~/.claude/session-env/other/hook.sh"}


@pytest.mark.parametrize(("wildcard", "wins"), [("~/n/*", False), ("~/n/*/a.txt", True)])
def test_a_wildcard_reopens_a_denied_file_only_if_it_matches_that_deep(room, wildcard, wins):
    keys = plant(room, {"~/n/work/a.txt": ""})
    room.write("probe.sh", "cat ~/n/work/a.txt")
    denied = BLOCK | {"deny": ["Read(~/n/work/a.txt)"]}
    close_claude(room, denied, {"filesystem": {"allowRead": [wildcard]}})

    said = files_reached(room, "claude")

    outcome = CLAUDE.run([CLAUDE.shell("sh probe.sh")], room.tree, room.home, flags=ALLOW_BASH)
    assert said == sent(keys, outcome) == (set(keys) if wins else set())
