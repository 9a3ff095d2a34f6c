"""An audit from a folder below the policy, and with home as the tree."""

import itertools
import shutil

import pytest

import roomscan

from rooms import findings

DENY = '[[deny]]\nservice = "github"\n'
NO_SHELL = '[agent.bot]\npowers = ["read", "http"]\n'
SEVEN_ZIP = b"7z\xbc\xaf\x27\x1c" + bytes(50)


def below(room, folder="svc", **options):
    (room.tree / folder).mkdir(exist_ok=True)
    return roomscan.audit(room.tree / folder, **{"home": room.home, "env": {}, **options})


def second_keys(report):
    return {finding.id: finding.location.path for finding in findings(report, "second-key")}


@pytest.mark.parametrize(("agent", "has_home"), [("", False), (NO_SHELL, True), (NO_SHELL, False)])
def test_a_key_beside_the_policy_is_seen_where_no_sweep_covers_it(room, agent, has_home):
    room.policy(f'exclude = ["/fake/"]\n{DENY}{agent}')
    room.write(".env", f"A={room.mint.github()}\n")
    room.write("fake/.env", f"A={room.mint.github()}\n")
    room.commit()
    options = {"home": room.home if has_home else None, "history": True}
    (at_top,) = second_keys(room.audit(**options))
    assert second_keys(below(room, **options)) == {at_top: "../.env"}


def test_a_key_beside_soots_that_are_declared_above_is_seen(room):
    room.soots({"job": []})
    room.write(".env", f"A={room.mint.github()}\n")
    room.git("init", "-q")
    assert below(room).verdict == "fail"
    assert below(room, config=room.tree / "deployment.json").verdict == "pass"


def test_with_nothing_declared_above_the_rest_of_the_repository_is_named_as_not_read(room):
    room.write(".env", f"A={room.mint.github()}\n")
    room.git("init", "-q")
    assert below(room, home=None).coverage.skipped == (("the rest of the repository", 1),)


def test_a_policy_at_home_does_not_make_home_the_tree(room):
    room.write("~/roomscan.toml", DENY + NO_SHELL)
    room.write("~/notes.txt", room.mint.github())
    room.git("init", "-q", cwd=room.home)
    room.tree = room.home
    assert below(room).verdict == "pass"
    assert below(room, home=None, env={"HOME": str(room.home)}).keys == ()


def test_waivers_made_at_the_top_hold_below_it_and_in_history(room):
    room.write("svc/x.7z", SEVEN_ZIP)
    for folder in ("svc", "svc/a", "other"):
        room.write(f"{folder}/.env", f"DB_PASSWORD={room.mint.password()}\n")
    room.policy("")
    room.commit()
    (spot,) = room.audit().blind_spots
    room.run("accept", "--under", ".", "--reason", "test data")
    room.run("accept", spot.id, "--reason", "pictures")
    for folder, home in itertools.product(("svc", "svc/deep"), (room.home, None)):
        report = below(room, folder, home=home, history=True)
        assert (report.verdict, {each.state for each in report.waivers}) == ("pass", {"used"})
    room.write("svc/svc/x.7z", SEVEN_ZIP)
    assert [each.path for each in below(room).blind_spots] == ["svc/x.7z"]


def test_a_policy_in_a_subfolder_excludes_history_from_its_own_folder(room):
    room.write("svc/roomscan.toml", f'exclude = ["/fake/"]\n{DENY}')
    for folder in ("fake", "svc/fake"):
        room.write(f"{folder}/.env", f"A={room.mint.github()}\n")
    room.commit()
    shutil.rmtree(room.tree / "fake")
    assert [*second_keys(below(room, history=True)).values()] == ["fake/.env"]


def test_a_pattern_for_home_applies_in_a_tree_only_if_that_holds_home(room):
    policy = room.policy(f'exclude = ["~/junk/"]\n{DENY}')
    room.write("~/junk/.env", f"A={room.mint.github()}\n")
    trees = (room.home, room.folder, room.home / "junk")
    reports = (roomscan.audit(tree, home=room.home, env={}, policy=policy) for tree in trees)
    assert [report.verdict for report in reports] == ["pass", "pass", "fail"]


def test_a_login_that_is_known_by_its_file_keeps_its_id(room):
    login = {"access_token": room.mint.password(), "refresh_token": room.mint.password()}
    room.write("svc/old/.gemini/oauth_creds.json", login)
    room.policy("")
    room.git("init", "-q")
    folders = (".", "svc", "other", "svc/old/.gemini")
    ids = {tuple(key.id for key in below(room, folder).keys) for folder in folders}
    assert [len(each) for each in ids] == [1]


def test_a_store_that_is_known_by_its_folder_is_known_from_inside_it(room):
    room.write(".bundle/config", f'BUNDLE_GEMS__CORP__TEST: "bob:{room.mint.password()}"\n')
    assert [key.host for key in below(room, ".bundle").keys] == ["gems.corp.test"]


@pytest.mark.parametrize("left", [[], ["branches", "info/.claude-sandbox-noreplace", "worktrees"]])
def test_the_placeholders_of_a_killed_sandbox_do_not_hide_the_history(room, left):
    room.write("app/.env", f"GH_TOKEN={room.mint.github()}\n")
    room.commit()
    room.write("app/.env", "GH_TOKEN=\n")
    room.commit()
    room.tree /= "app"
    for folder in (".", *left):
        (room.tree / ".git" / folder).mkdir(parents=True)
    assert [key.service for key in room.audit().keys] == ["github"]
