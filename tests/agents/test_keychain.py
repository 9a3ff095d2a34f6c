"""On macOS, hiding the file that points to a keychain login does not hide the login."""

import importlib

import pytest
from coding_agents import reached, write_edits

from roomscan.audit import inputs

HOSTS, KEYCHAINS = "~/.config/gh/hosts.yml", "~/Library/Keychains"
POINTERS = {
    HOSTS: "github.com:\n  user: me\n",
    "~/.docker/config.json": {"auths": {"ghcr.io": {}}, "credsStore": "osxkeychain"},
    "~/.gitconfig": "[credential]\nhelper = osxkeychain\n",
    "~/.pypirc": "[pypi]\nusername = me\n",
    "~/.config/glab-cli/config.yml": "hosts:\n  gitlab.com:\n    user: me\n    use_keyring: true\n",
}


def on(platform, monkeypatch):
    def machine_for(*arguments):
        return inputs.machine_for(*arguments)._replace(platform=platform)

    monkeypatch.setattr(importlib.import_module("roomscan.audit.room"), "machine_for", machine_for)


def claude_denies(room, *paths):
    sandbox = {"enabled": True, "allowUnsandboxedCommands": False, "failIfUnavailable": True}
    permissions = {"deny": [f"Read({path})" for path in paths]}
    room.write(".claude/settings.json", {"sandbox": sandbox, "permissions": permissions})


def codex_denies(room, *paths):
    entries = "".join(f'"{path}" = "deny"\n' for path in paths)
    profile = '[permissions.job]\nextends = ":workspace"\n[permissions.job.filesystem]\n'
    room.write("~/.codex/config.toml", f'default_permissions = "job"\n{profile}{entries}')
    room.write(".codex/config.toml", "")


@pytest.mark.parametrize("denies", [claude_denies, codex_denies])
@pytest.mark.parametrize("path", POINTERS)
def test_a_login_is_hidden_only_with_the_keychains_folder(room, monkeypatch, denies, path):
    room.write(path, POINTERS[path])
    denies(room, path)
    on("linux", monkeypatch)
    assert not reached(room)
    on("darwin", monkeypatch)
    assert reached(room) == {path}
    denies(room, path, KEYCHAINS)
    assert not reached(room)


def test_a_token_in_the_file_is_hidden_with_the_file(room, monkeypatch):
    on("darwin", monkeypatch)
    room.write(HOSTS, f"github.com:\n  user: me\n  oauth_token: {room.mint.github()}\n")
    claude_denies(room, HOSTS)
    assert not reached(room)


@pytest.mark.parametrize("denies", [claude_denies, codex_denies])
def test_the_route_says_what_is_assumed_and_the_plan_closes_it(room, monkeypatch, denies):
    on("darwin", monkeypatch)
    room.write(HOSTS, POINTERS[HOSTS])
    room.policy('[[deny]]\nservice = "github"\n')
    denies(room, HOSTS)

    report = room.audit()

    (finding,) = (each for each in report.findings if each.severity == "error")
    assert f"is assumed to reach the keychain unless {KEYCHAINS} is denied" in finding.route[0]
    write_edits(edit for step in report.plan for edit in step.edits)
    after = room.audit()
    assert after.verdict == "pass"
    assert any(KEYCHAINS in each for each in after.agents[0].assumptions)
