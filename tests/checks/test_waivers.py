"""What a waiver goes on covering as the room changes, and what it does not."""

import json
import tomllib

import pytest

from roomscan import InputError
from roomscan.checks import run
from roomscan.checks.waivers import Waivers
from roomscan.link.scene import Scene
from roomscan.model import Place, Waiver, make_id

DENY = '[[deny]]\nservice = "github"\n'


def agents(**powers):
    return "".join(f"[agent.{name}]\npowers = {held}\n" for name, held in powers.items())


def bare_waiver(room, agents=()):
    [finding] = [each for each in room.audit(agents=agents).findings if each.key]
    return f'[[accept]]\nid = "{finding.id}"\nreason = "known"\n'


def written_waiver(room, agents=()):
    [finding] = [each for each in room.audit(agents=agents).findings if each.key]
    chosen = [word for name in agents for word in ("--agent", name)]
    assert room.run("accept", finding.id, "--reason", "known", *chosen).returncode == 0
    text = (room.tree / "roomscan.toml").read_text()
    return text[text.index("[[accept]]") :]


@pytest.fixture(params=[bare_waiver, written_waiver])
def waiver(request):
    """Makes a waiver for the room's one key: with only an id, and as `accept` writes it."""
    return request.param


def is_covered(room, **options):
    report = room.audit(**options)
    covered = not any(finding.key for finding in report.findings)
    assert [each.state for each in report.waivers] == ["used" if covered else "unused"]
    return covered


SHELL, READER = ["read", "host-shell"], ["read"]


@pytest.mark.parametrize(
    ("graver", "milder"),
    [
        ((DENY + agents(a=SHELL), "notes.txt"), (agents(a=SHELL), "notes.txt")),
        ((DENY + agents(a=SHELL), "~/.bashrc"), (agents(a=SHELL), "~/.bashrc")),
        ((agents(a=SHELL), "notes.txt"), (agents(a=SHELL), "~/.bashrc")),
        ((agents(a=SHELL), "notes.txt"), (agents(a=READER), "notes.txt")),
        ((agents(a=SHELL), "notes.txt"), (agents(a=["read", "sandboxed-shell"]), "notes.txt")),
        ((agents(a=SHELL, b=READER), "notes.txt"), (agents(a=READER, b=READER), "notes.txt")),
    ],
)
@pytest.mark.parametrize("gets_milder", [True, False])
def test_a_waiver_covers_a_milder_finding_and_no_graver_one(
    room, waiver, graver, milder, gets_milder
):
    (policy, path), (new_policy, new_path) = (graver, milder) if gets_milder else (milder, graver)
    room.policy(policy)
    file = room.write(path, token := room.mint.github())
    room.policy(new_policy + waiver(room))
    file.unlink()
    room.write(new_path, token)
    assert is_covered(room) == gets_milder


def test_a_waiver_for_several_agents_applies_to_each_alone(room, waiver):
    policy = agents(a=SHELL, b=READER, c=SHELL)
    room.policy(policy)
    room.write("~/.bashrc", room.mint.github())
    room.policy(policy + waiver(room))
    assert is_covered(room, agents=["a"])


def test_a_waiver_for_one_agent_covers_no_other(room, waiver):
    policy = agents(a=SHELL, b=SHELL)
    room.policy(policy)
    room.write("~/.bashrc", room.mint.github())
    room.policy(policy + waiver(room, agents=["a"]))
    assert (is_covered(room), is_covered(room, agents=["b"])) == (False, False)


def test_a_keys_waiver_holds_at_its_path_alone(room):
    token = room.mint.github()
    for path in ("a/notes.txt", "b/notes.txt"):
        room.write(path, token)
    report = room.audit()

    def open_places(*paths):
        waivers = [Waiver(report.keys[0].id, "known", Place(""), path=path) for path in paths]
        scene = Scene(report.agents, Waivers(waivers, 0).mark(report.keys))
        return [finding.location.path for finding in run(scene) if finding.key]

    assert open_places("a/notes.txt") == ["b/notes.txt"]
    assert open_places("a/notes.txt", "b/notes.txt") == []


def test_another_key_in_the_rest_of_home_voids_no_waiver(room, waiver):
    room.write(".env", f"URL=postgres://a:{room.mint.password()}@db.acme.com/shop")
    room.policy(waiver(room))
    room.write("~/old/.env", f"URL=postgres://b:{room.mint.password()}@db.acme.com/shop")
    report = room.audit()
    assert [each.state for each in report.waivers] == ["used"]
    assert [each.location.path for each in report.findings if each.key] == ["~/old/.env"]


def test_a_waiver_covers_fewer_agents_and_powers_in_a_team_of_any_size(room):
    room.policy(agents(**dict.fromkeys("abcdef", SHELL)))
    room.write("notes.txt", room.mint.github())
    accepted = written_waiver(room)
    room.policy(agents(a=READER, b=SHELL, c=READER, d=["sandboxed-shell"]) + accepted)
    assert is_covered(room)
    room.policy(agents(a=["http"]) + accepted)
    assert not is_covered(room)


def test_a_waiver_whose_fields_were_widened_by_hand_covers_nothing(room):
    room.policy(agents(a=READER))
    room.write("notes.txt", room.mint.github())
    accepted = written_waiver(room)
    room.policy(agents(a=SHELL) + accepted.replace('["read"]', '["read", "host-shell"]'))
    assert not is_covered(room)


def test_an_error_that_was_accepted_at_home_is_not_accepted_in_the_tree(room):
    room.policy(DENY)
    file = room.write("~/.bashrc", token := room.mint.github())
    written_waiver(room)
    file.unlink()
    room.write("notes.txt", token)
    assert not is_covered(room)


LOGIN = "DB_HOST=db.corp.test\nDB_PASSWORD={}\n"


def accept_the_file(room):
    assert room.run("accept", "--under", ".env", "--reason", "known").returncode == 0


@pytest.mark.parametrize("accept", [written_waiver, accept_the_file])
@pytest.mark.parametrize("first", ["Summer2024", "{{alnum:24}}"])
def test_a_waiver_ends_when_a_generated_value_takes_the_place(room, accept, first):
    room.write(".env", LOGIN.format(room.mint(first) if "{" in first else first))
    accept(room)
    assert is_covered(room)
    room.write(".env", LOGIN.format(room.mint("{{alnum:24}}")))
    assert not is_covered(room)
    accept(room)
    assert is_covered(room)


def test_a_waiver_holds_nothing_of_a_weak_value(room):
    written = set()
    for password in ("Summer2024", "Winter1999"):
        room.policy("")
        room.write(".env", LOGIN.format(password))
        written.add(written_waiver(room))
        assert make_id("k", password) not in repr(room.audit())
    [text] = written
    assert tomllib.loads(text)["accept"][0]["value"] == "guessable"


def test_a_waiver_with_only_an_id_outlives_the_value(room):
    room.write(".env", LOGIN.format("Summer2024"))
    room.policy(bare_waiver(room))
    room.write(".env", LOGIN.format(room.mint("{{alnum:24}}")))
    assert is_covered(room)


def accepted_at_its_path(room):
    [key] = room.audit().keys
    return f'[[accept]]\nkey = "{key.id}"\npath = "app.yaml"\nreason = "known"\n'


@pytest.mark.parametrize("accept", [bare_waiver, accepted_at_its_path])
def test_an_id_that_could_mean_two_keys_means_neither(room, accept):
    first, second = (f"- password: {room.mint.password()}\n" for _ in range(2))
    room.write("app.yaml", first)
    room.policy(accept(room))
    room.write("app.yaml", second + first)
    report = room.audit()
    both = tuple(sorted(key.id for key in report.keys))
    assert tuple(sorted(each.key for each in report.findings if each.key)) == both
    assert [(each.state, each.could_mean) for each in report.waivers] == [("unused", both)]
    assert " or ".join(both) in " ".join(room.run("check").stdout.split())
    assert json.loads(room.run("check", "--format", "json").stdout)["waivers"][0]["could_mean"] == [
        *both
    ]


def test_a_waiver_that_records_a_generated_value_tells_two_keys_apart(room):
    first, second = (f"- password: {room.mint('{{alnum:24}}')}\n" for _ in range(2))
    room.write("app.yaml", first)
    written_waiver(room)
    room.write("app.yaml", second + first)
    assert [each.location.line for each in room.audit().findings if each.key] == [1]


def test_an_older_value_in_history_voids_no_waiver(room):
    room.write(".env", LOGIN.format(room.mint.password()))
    room.commit()
    room.write(".env", LOGIN.format(room.mint.password()))
    room.commit()
    [key] = room.audit(history=False).keys
    room.policy(f'[[accept]]\nkey = "{key.id}"\npath = ".env"\nreason = "known"\n')
    report = room.audit(history=True)
    assert [each.state for each in report.waivers] == ["used"]
    assert sorted(each.id == key.id for each in report.keys) == [False, True]


def test_a_granted_id_that_could_mean_two_keys_grants_neither(room):
    url = "postgres://app:{}@db.corp.test/shop\n"
    room.write("a.env", "URL=" + url.format(room.mint.password()))
    [key] = room.audit().keys
    room.policy(f'[[grant]]\nservice = "postgres"\nkey = "{key.id}"\n')
    room.write("b.env", "URL=" + url.format(room.mint.password()))
    report = room.audit()
    assert report.granted == ()
    told = [each.summary for each in report.findings if each.check == "wrong-identity"]
    assert [[key.id in summary for key in report.keys] for summary in told] == [[True, True]] * 2


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ('check = "stray-key"', "needs `severity`"),
        ('check = "stray"\nseverity = "error"\nagents = {}', "unknown check"),
        ('check = "stray-key"\nseverity = "error"\nagents = {a = ["fly"]}', "unknown power"),
        ('value = "Summer2024"', "never the key itself"),
        ('value = "guessable"', "goes with"),
    ],
)
def test_faulty_fields_are_refused(room, fields, message):
    room.policy(f'[[accept]]\nid = "f-0123456789ab"\nreason = "known"\n{fields}\n')
    with pytest.raises(InputError, match=message):
        room.audit()


def test_a_waiver_covers_no_other_key_with_the_same_weak_value(room):
    for folder in "ab":
        room.write(f"{folder}/.env", "ADMIN_PASSWORD=shop\n")
    findings = [each for each in room.audit().findings if each.key]
    assert len(findings) == 2
    for accepted, other in (findings, findings[::-1]):
        room.policy("")
        assert room.run("accept", accepted.id, "--reason", "known").returncode == 0
        assert [each.id for each in room.audit().findings if each.key] == [other.id]


@pytest.mark.parametrize("selector", ['env = "A"', f'file = "a"\nkey = "k-{"0" * 12}"'])
def test_only_goes_with_no_variable_and_no_pin(room, selector):
    room.policy(f'[[grant]]\nservice = "github"\n{selector}\nonly = "k-{"0" * 12}"\n')
    with pytest.raises(InputError, match="`only` goes with `file`"):
        room.audit()
