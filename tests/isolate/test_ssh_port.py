"""A granted SSH key lets in the loopback port that its remote uses, and no other."""

import json

import pytest

LOCAL = "Host server\nHostName 127.0.0.1\n"


@pytest.mark.parametrize(
    ("url", "config", "expected"),
    [
        ("server:app.git", f"{LOCAL}Port 2222\nHost other\nHostName ::1\nPort 2223\n", [2222]),
        ("server:app.git", f"{LOCAL}Port 2222\nHost *\nPort 2223\n", [2222]),
        ("server:app.git", f"Include first\n{LOCAL}Port 2222\n", [2200]),
        ("ssh://git@server:2224/app.git", f"{LOCAL}Port 2222\n", [2224]),
        ("ssh://git@localhost:2224/app.git", "", [2224]),
        ("git@localhost:app.git", "", [22]),
        ("server:app.git", f"{LOCAL}ProxyJump bastion.acme.test\n", []),
        ("server:app.git", f"Host server\nHostName git.acme.test\n{LOCAL}", []),
    ],
)
def test_only_the_port_that_ssh_would_use_comes_in(any_room, url, config, expected):
    room = any_room
    room.write("~/.ssh/config", config)
    room.write("~/.ssh/first", "Host server\nPort 2200\n")
    key = room.home / ".ssh/id_ed25519"
    room.start(room.as_user("ssh-keygen", "-qt", "ed25519", "-N", "", "-f", key), check=True)
    room.git("init", "-q")
    room.git("remote", "add", "origin", url)
    room.grant("ssh", file="~/.ssh/id_ed25519")
    isolation = json.loads(room.check("--isolate", "-f", "json").stdout)["isolation"]
    assert [port["number"] for port in isolation["open_ports"]] == expected
