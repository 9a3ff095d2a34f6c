"""No path to a network share is opened.

Wine maps `\\\\host\\share` to a folder of its prefix and has no network, so nothing is contacted.
Its trace shows each path that a program asks about.
"""

import json
import re

import pytest
from wine import PYTHON, ROOMSCAN

SHARE = r"\\files\keys"
SLASHED = "//files/keys"
_ASKED = re.compile(r"(?i)\\\?\?\\\\UNC\\\\files")


@pytest.fixture
def share(room):
    """The folder that Wine serves as the share."""
    folder = room.wine.prefix / "dosdevices/unc/files/keys"
    room.aws_profiles("admin", path=str(folder / "x"))
    return folder


def traced(room, *command):
    """What a program prints, and whether it or a child asked about the share's host."""
    room.env["WINEDEBUG"] = "-all,trace+file"
    result = room.start(*command)
    return result.stdout, bool(_ASKED.search(result.stderr))


def audited(room, *arguments):
    """The report, once the audit has proved not to touch the host."""
    options = ("--home", room.wine.path(room.home), "-f", "json", *arguments)
    output, asked = traced(room, *ROOMSCAN, "check", *options)
    assert not asked
    return json.loads(output)


def unread(report):
    return [spot["path"] for spot in report["blind_spots"]]


def test_the_trace_shows_a_look_at_the_share(room, share):
    output, asked = traced(room, PYTHON, "-c", f"import os; print(os.path.exists('{SLASHED}/x'))")
    assert (output.strip(), asked) == ("True", True)


def test_each_kind_of_pointer(room, share):
    """Each names a share of its own, so that each must be reported."""
    names = """bash bashglob export git ssh sshglob mysql kube folder claude served envfile grant
        worktree appdata"""
    at = {name: f"//files/{name}" for name in names.split()}
    room.env |= {
        "AWS_SHARED_CREDENTIALS_FILE": rf"{SHARE}\x",
        "KUBECONFIG": r"C:\none;\\?\UNC\files\list\x",
        "GNUPGHOME": r"\\.\UNC\files\device\x",
        "XDG_DATA_HOME": at["appdata"],
        "CLAUDE_CONFIG_DIR": at["claude"],
    }
    room.write(
        "~/.bashrc",
        f". {at['bash']}/x\n. {at['bashglob']}/*/x\nexport AWS_CONFIG_FILE={at['export']}/x\n",
    )
    room.write("~/Documents/PowerShell/profile.ps1", r". \\files\profile\x.ps1")
    room.write("~/.gitconfig", f"[include]\npath = {at['git']}/x\n")
    room.write("~/.ssh/config", f"Include {at['sshglob']}/*\nIdentityFile {at['ssh']}/x\n")
    room.write("~/.my.cnf", f"!includedir {at['mysql']}\n")
    user = {"name": "a", "user": {"tokenFile": f"{at['kube']}/x"}}
    room.write("~/.kube/config", {"kind": "Config", "users": [user]})
    room.write(".claude/settings.json", {"permissions": {"additionalDirectories": [at["folder"]]}})
    files = {"command": "npx", "args": ["@modelcontextprotocol/server-filesystem", at["served"]]}
    other = {"command": "docker", "args": ["run", "--env-file", f"{at['envfile']}/x", "image"]}
    room.write(".mcp.json", {"mcpServers": {"files": files, "other": other}})
    room.write("vendor/copy/.git", f"gitdir: {at['worktree']}/x\n")
    room.policy(f'[[grant]]\nservice = "aws"\nfile = "{at["grant"]}/x"\n')
    report = audited(room)
    others = [SLASHED, "//files/list", "//files/device", "//files/profile"]
    on_host = [path for path in unread(report) if path.startswith("//")]
    assert on_host == sorted([*at.values(), *others])
    assert "admin" not in [key["profile"] for key in report["keys"]]


def test_files_that_an_agent_loads(room, share):
    room.write(".claude/settings.json", {})
    room.write("CLAUDE.md", "See @//files/imported/x.md\n")
    room.write(".codex/config.toml", "")
    room.write(
        "~/.codex/config.toml",
        'model_instructions_file = "//files/prompt/x"\n'
        f'project_root_markers = ["{SLASHED}/x"]\n'
        f'project_doc_fallback_filenames = ["{SLASHED}/x"]\n',
    )
    assert unread(audited(room)) == ["//files/imported", "//files/prompt"]


def test_a_share_alone_keeps_an_audit_from_passing(room, share):
    room.env["AWS_SHARED_CREDENTIALS_FILE"] = rf"{SHARE}\x"
    report = audited(room)
    assert (report["verdict"], unread(report)) == ("incomplete", [SLASHED])


def test_words_that_only_look_like_a_share(room, share):
    steps = [{"run": f"cd {SLASHED}\nbash {SLASHED}/x.sh\nbazel run {SLASHED}:all"}]
    steps += [{"uses": "anthropics/claude-code-action@v1"}]
    job = {"runs-on": "ubuntu-latest", "steps": steps}
    room.write(".github/workflows/ci.yml", {"on": "push", "jobs": {"build": job}})
    room.commit()
    room.git("remote", "add", "origin", f"{SLASHED}/repository.git")
    assert not [path for path in unread(audited(room)) if path in (SLASHED, ".git")]


def test_a_url_that_is_masked(room, share):
    mask = "from roomscan.keys.masking import holds_secret; import sys"
    url = f"https:{SLASHED}/{room.mint('{{alnum:40}}')}"
    room.env["URL"] = url
    code = f"{mask}, os; print(holds_secret(os.environ['URL']))"
    output, asked = traced(room, PYTHON, "-c", code)
    assert (output.strip(), asked) == ("True", False)


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("objects/info/alternates", f"{SLASHED}/objects\n"),
        ("commondir", SHARE),
        ("config", '[include]\npath = "\\\\\\\\files\\\\keys\\\\x"\n'),
    ],
    ids=["alternates", "commondir", "include"],
)
def test_git_is_not_started_where_it_would_open_a_share(room, share, file, text):
    room.commit()
    room.write(f".git/{file}", text)
    report = audited(room)
    assert report["verdict"] == "incomplete"
    assert any("which git would open" in spot["reason"] for spot in report["blind_spots"])


def test_the_share_that_holds_home_is_read(room, share):
    """Wine resolves such a home to a path of Linux's, so the command line cannot be used."""
    code = rf"""
from roomscan.room.home import sources
from roomscan.system.machine import Machine
machine = Machine('C:\\tree', r'{SHARE}\ana', dict(FILE='{SLASHED}/x'), 0)
print(len(list(sources(machine, '$FILE', []))))
"""
    assert room.start(PYTHON, "-c", code).stdout.strip() == "1"
