import concurrent.futures
import datetime
import json
import os
import resource
import shlex
import tomllib
import zipfile

import pytest

from roomscan.authoring import rewriting
from roomscan.authoring.toml_text import with_tables

from rooms import findings

ID = "f-0123456789ab"
LATER = datetime.date(2999, 6, 30)


@pytest.fixture
def finding(room):
    room.write("notes.txt", room.mint.github())
    return room.audit().findings[0].id


def with_waiver(text, until):
    return with_tables(text, "accept", [{"id": ID, "reason": "new", "until": until}], ["id"])


def waivers(room):
    return tomllib.loads((room.tree / "roomscan.toml").read_text("utf-8-sig"))["accept"]


def terms(room):
    """Each waiver without the fields that describe its finding."""
    kept = ("id", "reason", "until")
    return [{name: each[name] for name in kept if name in each} for each in waivers(room)]


def test_an_accepted_finding_no_longer_fails(room, finding):
    result = room.run("accept", finding, finding, "--reason", "revoked", "--until", LATER)
    assert result.returncode == 0
    assert "notes.txt:1" in result.stdout
    assert terms(room) == [{"id": finding, "reason": "revoked", "until": LATER}]
    assert room.audit().verdict == "pass"


def test_a_blind_spot_is_accepted_beside_a_finding(room, finding):
    os.mkfifo(room.tree / "pipe")
    room.run("accept", finding, room.audit().blind_spots[0].id, "--reason", "known")
    assert room.audit().verdict == "pass"


def test_comments_line_endings_mark_and_mode_are_kept(room, finding):
    before = b'\xef\xbb\xbf# ours\r\n[[deny]] # why\r\nservice = "stripe"'
    file = room.write("roomscan.toml", before)
    file.chmod(0o600)
    [key] = room.audit().keys
    room.run("accept", finding, "--reason", "revoked")
    added = f"""

[[accept]]
id = "{finding}"
check = "stray-key"
severity = "error"
agents = {{default = ["read", "write", "web", "host-shell"]}}
keys = ["{key.id}"]
zone = "tree"
value = "{key.value_mark}"
reason = "revoked"
""".replace("\n", "\r\n")
    assert file.read_bytes() == before + added.encode()
    assert file.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("until", ["2001-01-01", "2998-01-01"])
def test_accepting_again_renews(room, finding, until):
    room.policy(f'[[accept]]\nid = "{finding}"\nreason = "old"\nuntil = {until}\n')
    assert room.run("accept", finding, "--reason", "new", "--until", LATER).returncode == 0
    assert terms(room) == [{"id": finding, "reason": "new", "until": LATER}]


@pytest.mark.parametrize(
    ("before", "until", "after"),
    [
        ('reason = "a # b"  # why\n', None, 'reason = "new"  # why\n'),
        ('  "reason" = """\n[[accept]]\nx"""\n', None, '  "reason" = "new"\n'),
        ('reason = "a"\n# end\n', LATER, 'reason = "new"\nuntil = 2999-06-30\n# end\n'),
        ('until = 2001-01-01\n# why\nreason = "a"\n', None, '# why\nreason = "new"\n'),
    ],
)
def test_renewing_touches_only_the_terms(before, until, after):
    around = f'[[accept]] # one\nid = "{ID}"\n{{}}\n[[deny]]\n[[accept]]\nid = "other"\n'
    assert with_waiver(around.format(before), until) == around.format(after)


def test_a_waiver_in_a_comment_is_not_renewed():
    text = with_waiver(f'# [[accept]]\n# id = "{ID}"\n', None)
    assert tomllib.loads(text) == {"accept": [{"id": ID, "reason": "new"}]}


def test_a_reason_cannot_add_settings(room, finding):
    reason = 'x"\n[[deny]]\nservice = "aws" \\ é'
    room.run("accept", finding, "--reason", reason)
    assert terms(room) == [{"id": finding, "reason": reason}]
    assert "deny" not in tomllib.loads((room.tree / "roomscan.toml").read_text())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([ID, "--reason", "fine"], f"has the id {ID}"),
        (["k-0123456789ab", "--reason", "fine"], "an ID is a finding's"),
        (["--reason", " "], "--reason is empty"),
        (["--reason", "fine", "--until", "2001-01-01"], "is in the past"),
        (["--reason", "fine", "--until", "soon"], "YYYY-MM-DD"),
        (["--reason", "fine", "--policy", "absent.toml"], "no such file"),
    ],
)
def test_a_refusal_writes_nothing(room, finding, arguments, message):
    result = room.run("accept", finding, *arguments)
    assert result.returncode == 2
    assert message in result.stderr
    assert os.listdir(room.tree) == ["notes.txt"]


@pytest.mark.parametrize("kind", ["token", "the room's own", "password"])
def test_a_reason_that_holds_a_key_is_refused(room, finding, kind):
    key = {
        "token": room.mint.stripe(),
        "the room's own": room.aws_profiles("admin")["admin"][1],
        "password": f"password = '{room.mint.password()}'",
    }[kind]
    result = room.run("accept", finding, "--reason", f"{key} is harmless")
    assert result.returncode == 2
    assert "holds a key" in result.stderr
    assert os.listdir(room.tree) == ["notes.txt"]


def test_a_list_in_brackets_is_extended(room, finding):
    room.policy(f'accept = [{{id = "{ID}", reason = "inline"}}]\n')
    room.run("accept", finding, "--reason", "fine")
    assert [each["id"] for each in waivers(room)] == [ID, finding]


def test_a_full_disk_leaves_the_old_file(room, finding):
    before = "# ours\n" * 100
    file = room.policy(before)

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before), len(before)))

    result = room.run("accept", finding, "--reason", "fine", preexec_fn=fill_the_disk)
    assert (result.returncode, file.read_text()) == (2, before)
    assert sorted(os.listdir(room.tree)) == ["notes.txt", "roomscan.toml"]


def test_the_tree_and_the_policy_can_be_elsewhere(room, finding):
    policy = room.folder / "policy.toml"
    policy.touch()
    elsewhere = ["--dir", "tree", "--policy", "policy.toml"]
    room.run("accept", finding, "--reason", "fine", *elsewhere, cwd=room.folder)
    assert room.audit(policy=policy).verdict == "pass"
    assert os.listdir(room.tree) == ["notes.txt"]


def test_an_id_needs_the_options_that_showed_it(room, finding):
    room.policy('exclude = ["notes.txt"]\n')
    assert room.run("accept", finding, "--reason", "fine").returncode == 2
    assert room.run("accept", finding, "--reason", "fine", "--destructive").returncode == 0


def test_a_widened_grant_is_accepted(room):
    room.policy('[[deny]]\nservice = "stripe"\n')
    room.commit()
    room.policy("")
    (widened,) = findings(room.audit(base="HEAD"), "widened-grant")
    assert room.run("accept", widened.id, "--reason", "agreed", "--base", "HEAD").returncode == 0
    assert widened not in room.audit(base="HEAD").findings


def hook_id(room, *files):
    (committed,) = json.loads(room.run("hook", "--format", "json", *files).stdout)["findings"]
    return committed["id"]


@pytest.mark.parametrize("folder", [".", "below"])
def test_an_id_from_the_hook_goes_where_the_hook_reads(room, folder):
    room.commit()
    file = room.write("below/notes.txt", room.mint.github())
    room.git("add", "-A")
    file.write_text("only the index holds the key")
    result = room.run("accept", hook_id(room), "--reason", "revoked", cwd=room.tree / folder)
    assert result.returncode == 0
    room.git("add", "roomscan.toml")
    assert room.run("hook").returncode == 0


def test_an_id_from_the_hook_on_named_files_is_accepted_beside_the_audits(room, finding):
    room.commit()
    room.run("accept", finding, hook_id(room, "notes.txt"), "--reason", "revoked")
    assert (room.run("hook", "notes.txt").returncode, room.run("check").returncode) == (0, 0)


def test_many_at_once_lose_no_waiver(room):
    for name in "abcd":
        room.write(f"{name}.txt", room.mint.github())
    ids = [finding.id for finding in room.audit().findings]
    with concurrent.futures.ThreadPoolExecutor(len(ids)) as pool:
        results = pool.map(lambda each: room.run("accept", each, "--reason", "revoked"), ids)
    assert [result.returncode for result in results] == [0] * len(ids)
    assert sorted(each["id"] for each in waivers(room)) == sorted(ids)


def test_a_writer_reads_the_file_only_once_it_has_the_lock(room):
    file = room.policy("")
    with concurrent.futures.ThreadPoolExecutor() as pool, rewriting.locked(file):
        second = pool.submit(rewriting.rewrite, file, lambda text: text + "# second\n")
        assert not concurrent.futures.wait([second], 0.2).done
        rewriting.write(file, "# first\n")
    assert file.read_text() == "# first\n# second\n"


def test_a_read_only_policy_is_refused(room, finding):
    file = room.policy("# ours\n")
    file.chmod(0o444)
    result = room.run("accept", finding, "--reason", "fine")
    assert (result.returncode, file.read_text()) == (2, "# ours\n")
    assert "read-only" in result.stderr


class TestUnder:
    @pytest.fixture
    def token(self, room):
        token = room.mint.github()
        room.write("tests/a.py", f'TOKEN = "{token}"\n')
        room.write("tests/db/.env", f"DB_PASSWORD={room.mint.password()}\n")
        room.commit()
        return token

    def test_it_holds_for_check_and_hook_and_for_a_new_agent(self, room, token):
        (step,) = room.audit().plan
        command = shlex.split(step.step.split("`")[1])
        assert command[:4] == ["roomscan", "accept", "--under", "tests/"]
        assert room.run(*command[1:-1], "test data").returncode == 0
        room.soots({"job": ["toolbox"]})
        room.write("tests/a.py", f'\n\nTOKEN = "{token}"\n')
        room.git("add", "-A")
        assert (room.audit().verdict, room.run("hook").returncode) == ("pass", 0)
        assert {waiver.state for waiver in room.audit().waivers} == {"used"}

    @pytest.mark.parametrize("path", ["tests/.env.live", "src/a.py"])
    def test_a_new_key_there_or_that_key_elsewhere_is_stopped(self, room, token, path):
        room.run("accept", "--under", "tests", "--reason", "fakes")
        room.write(path, f'A="{room.mint.github() if "tests" in path else token}"\n')
        room.git("add", "-A")
        assert (room.audit().verdict, room.run("hook").returncode) == ("fail", 1)

    def test_from_a_subfolder_it_is_written_at_the_top_and_only_once(self, room, token):
        for reason in ("old", "new"):
            room.run("accept", "--under", ".", "--reason", reason, cwd=room.tree / "tests")
        written = sorted((each["path"], each["reason"]) for each in waivers(room))
        assert written == [("tests/a.py", "new"), ("tests/db/.env", "new")]
        assert room.run("check", cwd=room.tree / "tests/db").returncode == 0

    def test_a_folder_at_home_goes_to_the_personal_file(self, room, token):
        room.aws_profiles("a", "b")
        room.run("accept", "--under", room.home / ".aws", "--reason", "mine")
        assert 'path = "~/.aws/credentials"' in (room.tree / "roomscan.local.toml").read_text()
        assert room.git("status", "--porcelain").stdout == ""
        assert {each.location.zone for each in room.audit().findings if each.key} == {"tree"}

    @pytest.mark.parametrize(("path", "message"), [("test", "no such"), (".git", "no key lies")])
    def test_a_path_with_no_key_is_refused(self, room, token, path, message):
        result = room.run("accept", "--under", path, "--reason", "fakes")
        assert (result.returncode, message in result.stderr) == (2, True)


def test_under_covers_its_folder_or_archive_and_no_namesake(room):
    for path in ("tests/a.env", "tests!old/a.env"):
        room.write(path, f"A={room.mint.github()}\n")
    with zipfile.ZipFile(room.tree / "b.zip", "w") as archive:
        archive.writestr("app/.env", f"A={room.mint.github()}\n")
    for path in ("tests", "b.zip"):
        room.run("accept", "--under", path, "--reason", "fakes")
    assert [each["path"] for each in waivers(room)] == ["tests/a.env", "b.zip!app/.env"]


def test_a_reason_that_is_not_utf_8_is_refused_as_such(room, finding):
    assert "not UTF-8" in room.run("accept", finding, "--reason", "caf\udce9").stderr
