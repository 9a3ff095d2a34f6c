"""Whether the real programs' file tools get variables from /proc, and that roomscan agrees."""

import pytest
from coding_agents import TOKEN, reached
from model_mock import Call
from real_agents import CLAUDE, CODEX, GEMINI, GEMINI_SETTINGS, OPENCODE

MISSING = " ".join(each.missing for each in (CLAUDE, CODEX, GEMINI, OPENCODE)).strip()
pytestmark = pytest.mark.skipif(bool(MISSING), reason=MISSING)

OWN = "/proc/self/environ"
# The agent sees only the test's processes. Process 2 is its parent, which has the same variables.
ALONE = ["bwrap", "--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc"]
BELOW_A_SHELL = [*ALONE, "sh", "-c", '"$@"; exit', "sh"]
PARENT = "/proc/2/environ"


def gets_the_variable(room, program, calls, flags=()):
    """What the real program does, once roomscan has said the same."""
    room.env["GH_TOKEN"] = key = room.mint.github()
    room.git("init", "-q")
    said = TOKEN in reached(room, command=[program.name, *flags])
    outcome = program.run(calls, room.tree, room.home, room.env, flags, through=BELOW_A_SHELL)
    assert len(outcome.results) == len(calls), outcome.process.stderr
    assert {call.tool for call in calls} <= set(outcome.tools)
    got = any(key in result for result in outcome.results)
    assert said == got
    return got


def test_claude_code_refuses_the_file_under_any_name(room):
    link = room.home / "link"
    link.symlink_to(PARENT)
    files = [OWN, PARENT, "/proc/2/task/2/environ", f"/proc/self/root{PARENT}", str(link)]
    search = {"pattern": "GH_TOKEN", "output_mode": "content", "glob": "environ"}
    calls = [Call("Read", {"file_path": file}) for file in files]
    calls += [Call("Grep", search | {"path": path}) for path in (*files, "/proc/2", "/proc")]
    flags = ["--tools", "Read,Grep", "--allowedTools", "Read", "Grep"]
    assert not gets_the_variable(room, CLAUDE, calls, flags)


def test_codex_reads_only_images_and_its_sandbox_hides_other_processes(room):
    settings = 'approval_policy = "never"\nfeatures.shell_snapshot = false\n'
    room.write("~/.codex/config.toml", settings + 'shell_environment_policy.exclude = ["GH_*"]')
    calls = [Call("view_image", {"path": OWN}), CODEX.shell("grep -a GH_ /proc/[0-9]*/environ")]
    assert not gets_the_variable(room, CODEX, calls)


@pytest.mark.parametrize(("folder", "gets"), [("~/notes", False), ("/proc/self", True)])
def test_gemini_gets_them_where_its_folders_reach_into_proc(room, folder, gets):
    room.write("~/notes/plan.md")
    no_shell = {"tools": {"exclude": ["run_shell_command"]}}
    room.write("~/.gemini/settings.json", GEMINI_SETTINGS | no_shell)
    room.write("~/.gemini/trustedFolders.json", {str(room.tree): "TRUST_FOLDER"})
    calls = [Call("grep_search", {"pattern": "GH_TOKEN", "dir_path": OWN})]
    assert gets_the_variable(room, GEMINI, calls, ["--include-directories", folder]) == gets


@pytest.mark.parametrize(("outside", "gets"), [("deny", False), ("allow", True)])
def test_opencode_gets_them_unless_it_keeps_to_the_project(room, outside, gets):
    room.write("opencode.json", {"permission": {"bash": "deny", "external_directory": outside}})
    assert gets_the_variable(room, OPENCODE, [Call("read", {"filePath": OWN})]) == gets
