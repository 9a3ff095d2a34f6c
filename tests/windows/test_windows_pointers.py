"""Files that other files and variables point to, in the spellings and places of Windows."""

import json

import pytest
from wine import PYTHON

_NO_SHELL = ["Bash", "PowerShell"]
# Wine passes on no HOME, and has a USERPROFILE of its own.
_WITH_VARIABLES = """
import json, os, runpy, sys
os.environ.update(json.loads(sys.argv.pop(1)))
runpy.run_module("roomscan", run_name="__main__")
"""


@pytest.fixture
def other(room):
    """A folder on D:, which no sweep comes to."""
    folder = room.wine.drives["D"] / room.folder.name
    folder.mkdir()
    return folder


def token_in(room, file):
    room.write(str(file), f"export GH_TOKEN={room.mint.github()}\n")


def locations(report):
    return [at for key in report["keys"] for at in key["locations"]]


def paths(report):
    return sorted(at["path"] for at in locations(report))


def report_with(room, variables, *arguments):
    start = (PYTHON, "-P", "-c", _WITH_VARIABLES, json.dumps(variables))
    home = room.wine.path(room.home)
    return json.loads(room.start(*start, "check", "--home", home, "-f", "json", *arguments).stdout)


@pytest.mark.parametrize("drive", ["/d", "//d", "/cygdrive/d", "d:", "//?/D:"])
def test_each_spelling_of_a_drive(room, other, drive):
    top = f"{drive}/{other.name}"
    token_in(room, other / "sourced.sh")
    token_in(room, other / "shared/.env")
    room.write(str(other / "id"), room.mint.private_key())
    room.aws_profiles("admin", path=str(other / "by-variable"))
    room.aws_profiles("other", path=str(other / "by-bashrc"))
    room.write("~/.bashrc", f"source {top}/sourced.sh\nexport AWS_CONFIG_FILE={top}/by-bashrc\n")
    room.write("~/.ssh/config", f"Host prod\n  IdentityFile {top}/id\n")
    folders = {"additionalDirectories": [f"{top}/shared"]}
    room.write(".claude/settings.json", {"permissions": folders})
    room.env["AWS_SHARED_CREDENTIALS_FILE"] = f"{top}/by-variable"
    names = ["by-bashrc", "by-variable", "id", "shared/.env", "sourced.sh"]
    assert paths(room.windows_report()) == [f"D:/{other.name}/{name}" for name in names]
    assert "a link to" not in room.on_windows("keys").stdout


def test_a_list_that_git_bash_parts_with_colons(room, other):
    for name in "abc":
        token_in(room, other / name)
    room.env["KUBECONFIG"] = f"/d/{other.name}/a:/d/{other.name}/b;D:\\{other.name}\\c"
    assert len(room.windows_report()["keys"]) == 3


def test_a_folder_with_one_letter_for_a_name(room):
    token_in(room, room.wine.drives["C"] / "k" / room.folder.name)
    room.write("~/.bashrc", f"source /k/{room.folder.name}\n")
    assert paths(room.windows_report()) == [f"C:/k/{room.folder.name}"]


def test_a_deny_in_git_bashs_spelling_is_not_credited(room):
    room.aws_profiles("admin")
    deny = [*_NO_SHELL, f"Read(//d//c/{room.folder.name}/home/.aws/**)"]
    room.write(".claude/settings.json", {"permissions": {"deny": deny}})
    assert room.windows_report()["verdict"] == "fail"


def test_profiles_in_a_documents_folder_that_was_moved(room, other):
    folders = [
        "~/OneDrive/Documents/WindowsPowerShell",
        "~/OneDrive - Acme/Dokumente/PowerShell",
        f"{other}/cloud/Documents/PowerShell",
        f"{other}/Documents/WindowsPowerShell",
    ]
    for number, folder in enumerate(folders):
        token_in(room, other / f"{number}.ps1")
        room.write(
            f"{folder}/profile.ps1", f". D:\\{other.name}\\{number}.ps1\r\n".encode("utf-16")
        )
    room.env["OneDrive"] = room.wine.path(other / "cloud")
    room.env["PSModulePath"] = room.wine.path(other / "Documents/WindowsPowerShell/Modules")
    assert len(room.windows_report()["keys"]) == len(folders)


@pytest.mark.parametrize("named_by", ["HOME", "HOMEDRIVE"])
def test_a_home_apart_from_the_profile(room, other, named_by):
    room.aws_profiles("admin", path=str(other / ".aws/credentials"))
    room.write(str(other / ".git-credentials"), f"https://ana:{room.mint.github()}@github.com\n")
    room.write(str(other / ".bashrc"), "source ~/.cache/work.sh\n")
    room.write(str(other / ".ssh/config"), "IdentityFile ~/.cache/id\n")
    room.write(str(other / ".cache/id"), room.mint.private_key())
    token_in(room, other / ".cache/work.sh")
    token_in(room, other / "project/.env")
    room.policy('[[grant]]\nservice = "aws"\nprofile = "admin"\n')
    variables = {"USERPROFILE": room.wine.path(room.home)} | {
        "HOME": {"HOME": room.wine.path(other)},
        "HOMEDRIVE": {"HOMEDRIVE": "D:", "HOMEPATH": f"\\{other.name}"},
    }[named_by]
    report = report_with(room, variables)
    names = [".aws/credentials", ".cache/id", ".cache/work.sh", ".git-credentials", "project/.env"]
    assert paths(report) == [f"D:/{other.name}/{name}" for name in names]
    # The AWS CLI does not look there, so that profile is not the granted one.
    assert "missing-key" in [finding["check"] for finding in report["findings"]]


def test_home_says_nothing_of_a_home_that_is_not_the_environments(room, other):
    room.aws_profiles("admin", path=str(other / ".aws/credentials"))
    assert not report_with(room, {"HOME": room.wine.path(other)})["keys"]


def test_a_variable_is_granted_in_any_letter_case(room):
    room.env["Gh_Token"] = room.mint.github()
    assert room.on_windows("grant", "gh_token").returncode == 0
    assert room.windows_report()["verdict"] == "pass"
    room.policy('[[grant]]\nservice = "github"\nenv = "gh_token"\n')
    assert room.windows_report()["verdict"] == "pass"
