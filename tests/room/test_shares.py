"""Links to network shares, which Wine cannot make. On Linux, `//a/b` is a local folder."""

import pytest

from roomscan.system import git_pointers, shares


@pytest.fixture(autouse=True)
def as_on_windows(monkeypatch):
    monkeypatch.setattr(shares, "_IS_WINDOWS", True)


@pytest.mark.parametrize(
    "path",
    [r"\\h\s\x", "//h/s/x", r"/\h/s\x", r"\\?\UNC\h\s\x", r"\\.\unc\h\s\x", r"\??\UNC\h\s\x"],
)
def test_each_spelling_of_a_share(path):
    assert shares.shown(shares.kept_away(path)) == "//h/s/x"
    assert shares.kept_away(path, r"\\H\S\tree") == path
    assert shares.is_stand_in(shares.kept_away(path, r"\\h\other"))


@pytest.mark.parametrize(
    ("path", "is_kept_away"),
    [
        (r"\\.\pipe\openssh-ssh-agent", False),
        (r"\\?\C:\x", False),
        (r"\\.\pipe\..\UNC\h\s", True),
        (r"\\?\GLOBALROOT\Device\Mup\h\s", True),
    ],
)
def test_devices(path, is_kept_away):
    assert shares.is_stand_in(shares.kept_away(path)) == is_kept_away


@pytest.mark.parametrize("link", ["notes", ".claude", ".claude/settings.json", "~/.aws"])
def test_a_link_to_a_share_is_a_blind_spot(room, link):
    room.aws_profiles("admin", path="../elsewhere/credentials")
    target = f"/{room.folder}/elsewhere"
    (room.folder / "between").symlink_to(target)
    file = room.write(link)
    file.unlink()
    file.symlink_to(room.folder / "between")
    report = room.audit(threads=1)
    assert not report.keys
    assert [spot.path for spot in report.blind_spots] == ["/".join(target.split("/")[:4])]


def test_a_circle_of_links_ends(room):
    (room.tree / "a").symlink_to("a")
    assert shares.kept_away(f"{room.tree}/a/x") == f"{room.tree}/a/x"


@pytest.mark.parametrize(
    ("files", "leads_to_one"),
    [
        ({".git": "gitdir: ../g\n", "../g/commondir": "../c\n", "../c/config": "path=//h/s"}, True),
        ({".git/config": "[include] path = more # own", ".git/more": "PATH=//h/s/x"}, True),
        ({".git/config": '[core]\nexcludesFile = "/\\\n/h/s/x"'}, True),
        ({".git/objects/info/alternates": "../o", ".git/o/info/alternates": '"//h/s"'}, True),
        ({".git/config": "[remote]\nurl = //h/s\n[include]\npath = ./config"}, False),
    ],
)
def test_the_paths_that_git_would_open(room, files, leads_to_one):
    for name, text in files.items():
        room.write(name, text)
    assert git_pointers.lead_to_a_share(f"{room.tree}/.git") == leads_to_one
