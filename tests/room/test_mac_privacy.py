"""Folders that macOS closes to a terminal, and other apps' containers."""

import functools

import pytest

from roomscan.audit import inputs
from roomscan.report import text
from roomscan.system.machine import Machine

from rooms import Room, places

PRIVATE = "closed by privacy protection"
AGENT_SOCKET = "~/Library/Group Containers/2BUA8C4S2C.com.1password/t/agent.sock"


@pytest.fixture
def mac(volume, monkeypatch, request):
    monkeypatch.setattr(inputs, "Machine", functools.partial(Machine, platform="darwin"))
    return Room(volume.top, seed=request.node.nodeid)


def skipped(report, kind):
    return [place.path for place in dict(report.coverage.skipped_paths).get(kind, ())]


def says_how_to_give_access(report):
    return "System Settings > Privacy & Security" in " ".join(text.check(report).split())


def close(mac, volume, *folders):
    for folder in folders:
        volume.close_for_privacy(mac.write(f"{folder}/note.txt", "text").parent)


def test_closed_folders_are_counted_once_and_pass(mac, volume):
    close(mac, volume, "~/Documents", "~/Downloads", "~/Library/Mail")
    report = mac.audit()
    assert (report.verdict, report.blind_spots) == ("pass", ())
    assert skipped(report, PRIVATE) == ["~/Documents", "~/Downloads", "~/Library/Mail"]
    assert dict(report.coverage.skipped)[PRIVATE] == 3
    assert says_how_to_give_access(report)


def test_an_open_home_gets_no_advice(mac):
    mac.write("~/Documents/note.txt", "text")
    assert not says_how_to_give_access(mac.audit())


def by_variable(mac):
    mac.env["AWS_SHARED_CREDENTIALS_FILE"] = str(mac.home / "Documents/aws/credentials")


def by_grant(mac):
    mac.policy('[[grant]]\nservice = "aws"\nfile = "~/Documents/aws/credentials"\n')


def by_link(mac):
    (mac.home / ".aws").symlink_to("Documents/aws")


def by_link_in_the_tree(mac):
    (mac.tree / "aws").symlink_to(mac.home / "Documents/aws")


def by_start_up_file(mac):
    mac.write("~/.zshrc", "source ~/Documents/aws/credentials\n")


@pytest.mark.parametrize(
    "lead_there", [by_variable, by_grant, by_link, by_link_in_the_tree, by_start_up_file]
)
def test_a_closed_place_that_something_points_to_is_a_blind_spot(mac, volume, lead_there):
    mac.aws_profiles("admin", path="~/Documents/aws/credentials")
    lead_there(mac)
    close(mac, volume, "~/Documents")
    report = mac.audit()
    assert report.blind_spots and report.verdict != "pass"
    assert says_how_to_give_access(report)


@pytest.mark.parametrize("folder", ["~/.aws", "config"])
def test_a_closed_store_or_part_of_the_tree_is_a_blind_spot(mac, volume, folder):
    """So it is when roomscan runs in a sandbox, which gives the same error."""
    close(mac, volume, folder)
    assert [spot.path for spot in mac.audit().blind_spots] == [folder]


def test_the_same_error_on_another_system_is_a_blind_spot(volume):
    room = Room(volume.top, seed="linux")
    close(room, volume, "~/Documents")
    report = room.audit()
    assert [spot.path for spot in report.blind_spots] == ["~/Documents"]
    assert not says_how_to_give_access(report)


def test_a_destructive_audit_has_blind_spots_with_the_ids_of_any_system(mac, volume, monkeypatch):
    close(mac, volume, "~/Documents")
    report = mac.audit(destructive=True)
    assert report.verdict == "incomplete" and says_how_to_give_access(report)
    monkeypatch.undo()
    assert report.blind_spots == mac.audit(destructive=True).blind_spots


def test_containers_are_counted_and_not_listed_unless_destructive(mac, volume):
    files = ["~/Library/Containers/com.acme/Data/.env", "~/Library/Group Containers/acme/.env"]
    for file in files:
        mac.write(file, f"TOKEN={mac.mint.github()}\n")
    report = mac.audit()
    assert report.keys == ()
    assert skipped(report, "other apps' data (whole folder)") == [
        "~/Library/Containers",
        "~/Library/Group Containers",
    ]
    assert [folder for folder in volume.listed() if "acme" in str(folder)] == []
    found = [at for _, (at,) in places(mac.audit(destructive=True))]
    assert sorted(found) == [f"{file}:1" for file in files]


def test_a_store_that_a_variable_puts_in_a_container_is_read(mac):
    mac.aws_profiles("admin", path="~/Library/Containers/com.acme/credentials")
    mac.env["AWS_SHARED_CREDENTIALS_FILE"] = str(
        mac.home / "Library/Containers/com.acme/credentials"
    )
    assert [key.profile for key in mac.audit().keys] == ["admin"]


def test_a_closed_container_with_a_known_store_is_counted(mac, volume):
    container = AGENT_SOCKET.removesuffix("/t/agent.sock")
    close(mac, volume, container)
    report = mac.audit()
    assert (report.verdict, skipped(report, PRIVATE)) == ("pass", [container])
