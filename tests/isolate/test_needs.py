"""A pass leaves what was granted working, names what cannot work, and is short."""

import json
import re

import pytest


def servers(room, **entries):
    room.write(".claude/settings.json", {})
    room.write(".mcp.json", {"mcpServers": entries})


def test_a_servers_script_comes_in_with_its_package_and_without_its_keys(room):
    room.write("~/mcp/notes/package.json", {})
    room.write("~/mcp/notes/lib.sh", "echo from the package\n")
    room.write("~/mcp/notes/.env", f"GITHUB_TOKEN={room.mint.github()}\n")
    script = room.write("~/mcp/notes/dist/main.sh", ". ~/mcp/notes/lib.sh\n")
    alone = room.write("~/scripts/alone.sh", "echo alone\n")
    room.write("~/scripts/other.sh")
    servers(
        room,
        notes={"command": "sh", "args": [str(script)]},
        alone={"command": "sh", "args": ["${HOME}/scripts/alone.sh"]},
    )
    result = room.shell(f"sh {script}; sh {alone}; ls ~/scripts")
    assert result.stdout == "from the package\nalone\nalone.sh\n"
    room.assert_only()


def test_each_server_that_cannot_work_is_named_in_a_pass_of_eight_lines(any_room):
    room = any_room
    names = [f"a-long-profile-name-{number}" for number in range(6)]
    room.aws_profiles(*names)
    for name in names:
        room.grant("aws", profile=name)
    servers(
        room,
        boxed={"command": "docker", "args": ["run", "-i", "image"]},
        absent={"command": "no-such-program"},
        data={"command": "sh", "args": ["--db", str(room.write("~/data/notes.db"))]},
    )
    said = room.shell("! ls ~/data 2>/dev/null").stderr
    assert said.count("\n") <= 8 and all(name in said for name in names)
    assert "boxed in .mcp.json starts a container" in said
    assert "absent in .mcp.json starts a program that is not on PATH" in said
    assert "needs ~/data/notes.db, which stays outside; add it to `[isolate] read`" in said


@pytest.mark.parametrize("variable", ["GIT_SSL_CAINFO", "PIP_CERT", "SSL_CERT_DIR"])
def test_certificate_authorities_come_in(any_room, variable):
    room, file = any_room, any_room.write("~/pki/corp.pem", "authority\n")
    link = room.write("~/hashed/README").with_name("0a1b2c3d.0")
    link.symlink_to(file)
    is_folder = variable == "SSL_CERT_DIR"
    room.env[variable] = str(link.parent if is_folder else file)
    assert room.inside("cat", link if is_folder else file).stdout == "authority\n"


def test_a_teammate_is_told_which_key_to_grant(any_room):
    room = any_room
    config = {
        "kind": "Config",
        "clusters": [{"name": "dev", "cluster": {"server": "https://dev.acme.test"}}],
        "contexts": [{"name": "dev", "context": {"cluster": "dev", "user": "bo"}}],
        "users": [{"name": "bo", "user": {"token": room.mint("{{alnum:60}}")}}],
    }
    room.write("~/.kube/config", json.dumps(config))
    room.grant("kubernetes", profile="ana")
    room.commit()
    key = re.search(r"`roomscan grant --local (k-\w+)`", room.inside("true").stderr)[1]
    room.start(room.roomscan("grant", "--local", key), check=True)
    assert "matches no key" not in room.shell("grep -q bo ~/.kube/config").stderr


def test_a_login_shell_finds_the_users_tools(any_room):
    room = any_room
    room.write("~/bin/tool", "#!/bin/sh\necho found\n").chmod(0o755)
    room.env["PATH"] += f":{room.home}/bin"
    assert room.inside("bash", "-lc", "tool").stdout == "found\n"
