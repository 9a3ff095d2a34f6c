"""What passes between an agent's login file and its copy in the room."""

import base64
import json
import os

import pytest

from roomscan.isolate.logins import Carrier, Login
from roomscan.keys.copies import Copier
from roomscan.keys.copies.own_login import LoginSync
from roomscan.system import writing
from roomscan.system.machine import Machine

CLAUDE = "~/.claude/.credentials.json"


@pytest.fixture
def start(room):
    """Gives a carrier, the file outside and the file inside."""
    (room.folder / "inside").mkdir()
    folder = os.open(room.folder / "inside", os.O_RDONLY)

    def started(path, content, copy=None):
        outside = room.write(path, content)
        inside = room.write(f"../inside/{outside.name}", copy or content)
        copier = Copier(Machine(str(room.tree), str(room.home), {}, 0))
        sync = LoginSync(copier.document(str(outside), inside.read_bytes()))
        return Carrier(Login(str(outside), str(inside), sync), folder), outside, inside

    yield started
    os.close(folder)


def read(file):
    return json.loads(file.read_text())


def change(file, **members):
    file.write_text(json.dumps(read(file) | members))


def tokens(room):
    return {name: room.mint("{{alnum:60}}") for name in ("accessToken", "refreshToken")}


def server(room, name):
    return {"serverName": name, "serverUrl": f"https://{name}.acme.test/mcp", **tokens(room)}


def sign_in_to_claude(room, account):
    room.write("~/.claude.json", {"oauthAccount": {"accountUuid": account}})
    return {"claudeAiOauth": tokens(room)}


def sign_in_to_codex(room, account):
    claims = base64.urlsafe_b64encode(json.dumps({"sub": account}).encode()).decode().rstrip("=")
    fresh = {name: room.mint("{{alnum:60}}") for name in ("access_token", "refresh_token")}
    return {"tokens": fresh | {"id_token": f"e30.{claims}.a", "account_id": "one-workspace"}}


def sign_in_to_gemini(room, account):
    room.write("~/.gemini/google_accounts.json", {"active": f"{account}@acme.test"})
    return {name: room.mint("{{alnum:60}}") for name in ("access_token", "refresh_token")}


def sign_in_to_a_server(room, account):
    return {"mcpOAuth": {"a|1": server(room, "a") | {"clientId": account}}}


every_login = pytest.mark.parametrize(
    ("path", "sign_in"),
    [
        (CLAUDE, sign_in_to_claude),
        ("~/.codex/auth.json", sign_in_to_codex),
        ("~/.gemini/oauth_creds.json", sign_in_to_gemini),
        (CLAUDE, sign_in_to_a_server),
    ],
)


@every_login
def test_a_refresh_on_either_side_reaches_the_other(room, start, path, sign_in):
    carrier, outside, inside = start(path, sign_in(room, "ana"))
    for side in (outside, inside, outside):
        fresh = sign_in(room, "ana")
        change(side, **fresh)
        carrier.carry()
        assert read(inside) == read(outside) == fresh and not carrier.unsaved


@every_login
def test_another_accounts_login_stays_out_and_is_not_overwritten(room, start, path, sign_in):
    first, refreshed = sign_in(room, "ana"), sign_in(room, "ana")
    carrier, outside, inside = start(path, first)
    other = sign_in(room, "admin")
    change(outside, **other)
    carrier.carry()
    assert read(inside) == first and not carrier.unsaved
    change(inside, **refreshed)
    carrier.carry()
    assert (read(inside), read(outside)) == (refreshed, other)
    assert carrier.unsaved == str(outside)


def test_another_accounts_tokens_stay_out_while_the_first_signs_in_again(room, start):
    first = sign_in_to_claude(room, "ana")
    carrier, outside, inside = start(CLAUDE, first)
    change(outside, **sign_in_to_claude(room, "admin"))
    carrier.carry()
    again = sign_in_to_claude(room, "ana")
    change(outside, note="the account is saved, and its tokens are not yet")
    carrier.carry()
    assert read(inside) == first
    change(outside, **again)
    carrier.carry()
    assert read(inside) == again


def test_a_login_that_names_nobody_stays_out_after_a_logout(room, start):
    first = {"claudeAiOauth": tokens(room)}
    carrier, outside, inside = start(CLAUDE, first)
    for content in ({}, {"claudeAiOauth": tokens(room)}):
        room.write(CLAUDE, content)
        carrier.carry()
    assert read(inside) == first and read(outside) == content


def test_a_new_api_key_is_no_refresh(room, start):
    first = {"OPENAI_API_KEY": room.mint("sk-proj-{{alnum:100}}")}
    carrier, outside, inside = start("~/.codex/auth.json", first)
    change(outside, OPENAI_API_KEY=room.mint("sk-proj-{{alnum:100}}"))
    carrier.carry()
    assert read(inside) == first


@pytest.mark.parametrize(
    "cleared",
    [{}, None, "", {"a|1": None}, {"a|1": ""}, {"a|1": "gone"}, {"a|1": {"accessToken": ""}}],
    ids=str,
)
def test_a_refresh_beside_a_cleared_server_login_is_saved(room, start, cleared):
    ours, hidden = {"a|1": server(room, "a")}, {"b|2": server(room, "b")}
    copy = sign_in_to_claude(room, "ana") | {"mcpOAuth": ours}
    carrier, outside, inside = start(CLAUDE, copy | {"mcpOAuth": ours | hidden}, copy)
    fresh = tokens(room)
    change(inside, claudeAiOauth=fresh, mcpOAuth=cleared)
    carrier.carry()
    assert read(outside) == {"claudeAiOauth": fresh, "mcpOAuth": (cleared or {}) | hidden}
    assert not carrier.unsaved


def refuse(*_arguments):
    raise PermissionError


FAILURES = {
    "outside is broken": lambda outside, inside, patch: outside.write_text("{"),
    "outside is gone": lambda outside, inside, patch: outside.unlink(),
    "outside is read-only": lambda outside, inside, patch: patch.setattr(
        writing, "replace", refuse
    ),
    "inside is half written": lambda outside, inside, patch: inside.write_text("{"),
}


@pytest.mark.parametrize("failure", FAILURES)
def test_any_failure_to_save_is_said_until_a_later_try_works(room, start, monkeypatch, failure):
    first, fresh = sign_in_to_claude(room, "ana"), sign_in_to_claude(room, "ana")
    carrier, outside, inside = start(CLAUDE, first)
    change(inside, **fresh)
    with monkeypatch.context() as patch:
        FAILURES[failure](outside, inside, patch)
        carrier.carry()
    assert carrier.unsaved == str(outside)
    outside.write_text(json.dumps(first))
    inside.write_text(json.dumps(fresh))
    carrier.carry()
    assert read(outside) == fresh and not carrier.unsaved
