"""A grant names one identity, whatever is later written beside it."""

import base64

import pytest


def generated(room):
    return room.mint("{{alnum:24}}")


def granted_lines(room):
    report = room.audit()
    granted = {key for _, key in report.granted}
    return sorted(key.locations[0].line for key in report.keys if key.id in granted)


def grant(room, place):
    result = room.run("grant", place)
    assert result.returncode == 0, result.stderr


def test_a_variable_s_grant_leaves_out_another_user_in_a_comment(room):
    line = "DATABASE_URL=postgres://{}:{}@db.corp.test/x\n"
    own = line.format("ro", generated(room))
    grant(room, room.write(".env", own))
    room.write(".env", own + "#" + line.format("admin", generated(room)))
    assert (granted_lines(room), room.audit().verdict) == ([1], "fail")


@pytest.mark.parametrize("start", ["", "# "])
def test_a_variable_s_grant_leaves_out_a_second_value_and_follows_a_rotation(room, start):
    own = f"GH_TOKEN={room.mint.github()}\n"
    room.write(".env", own)
    grant(room, ".env:GH_TOKEN")
    room.write(".env", f"{start}GH_TOKEN={room.mint.github()}\n{own}")
    assert (granted_lines(room), room.audit().verdict) == ([2], "fail")
    room.write(".env", f"GH_TOKEN={room.mint.github()}\n")
    assert granted_lines(room) == [1]


def test_with_no_id_a_variable_on_two_lines_grants_neither(room):
    room.policy('[[grant]]\nservice = "github"\nfile = ".env"\nprofile = "GH_TOKEN"\n')
    own = f"GH_TOKEN={room.mint.github()}\n"
    room.write(".env", own)
    assert granted_lines(room) == [1]
    room.write(".env", f"{own}# GH_TOKEN={room.mint.github()}\n")
    assert (granted_lines(room), room.audit().verdict) == ([], "fail")


@pytest.mark.parametrize(
    ("path", "entry"),
    [("c.yml", "{}:\n  password: {}\n"), ("c.py", '# {}\nlogin(password="{}")\n')],
)
def test_a_grant_stays_with_its_key_when_a_namesake_comes_or_goes(room, path, entry):
    dev, stage, prod = (entry.format(name, generated(room)) for name in ("dev", "stage", "prod"))
    room.write(path, dev + stage)
    grant(room, f"{path}:2")
    for text, lines in ((prod + dev + stage, [4]), (prod + stage, []), (dev, [2]), (stage, [])):
        room.write(path, text)
        assert granted_lines(room) == lines


@pytest.mark.parametrize(
    ("path", "entry"),
    [
        ("c.yml", "{0}:\n  password: Blue-{0}-harbour7\n"),
        ("c.ini", "[{0}]\npassword = Blue-{0}-harbour7\n"),
        ("c.js", "const {0} = {{\n  password: 'Blue-{0}-harbour7' }}\n"),
    ],
)
def test_a_chosen_password_s_grant_stays_with_its_section(room, path, entry):
    dev, stage, prod = map(entry.format, ("dev", "stage", "prod"))
    room.write(path, dev + stage)
    grant(room, f"{path}:2")
    changes = ((prod + dev + stage, [4]), (prod + dev, [4]), (stage + prod, []), (dev, [2]))
    for text, lines in changes:
        room.write(path, text)
        assert granted_lines(room) == lines


def test_among_chosen_passwords_of_one_section_a_new_one_leaves_none_granted(room):
    entry = "# {0}\npassword: Blue-{0}-harbour7\n"
    dev, stage, prod = map(entry.format, ("dev", "stage", "prod"))
    room.write("c.yml", dev + stage)
    grant(room, "c.yml:2")
    assert granted_lines(room) == [2]
    room.write("c.yml", prod + dev + stage)
    assert (granted_lines(room), len(room.audit().keys)) == ([], 3)


def docker_file(*entries):
    return '{"auths": {' + ",\n".join(entries) + "}}"


def docker_entry(address, password):
    return f'"{address}": {{"auth": "{base64.b64encode(f"me:{password}".encode()).decode()}"}}'


def as_lines(*entries):
    return "\n".join(entries) + "\n"


ADDRESSED = {
    "~/.docker/config.json": (docker_file, docker_entry, "a.corp.test", "a.corp.test:5000"),
    "~/.pgpass": (as_lines, "db.corp.test:{}:app:{}".format, "5432:dev", "5433:prod"),
    "~/.npmrc": (as_lines, "//git.corp.test/projects/{}/npm/:_authToken={}".format, "1", "2"),
    "~/.git-credentials": (as_lines, "https://me:{1}@a.corp.test{0}".format, "", "%3a8443"),
    "~/.netrc": (as_lines, "machine a.corp.test login me {} password {}".format, "", "port 81"),
}


@pytest.mark.parametrize("path", ADDRESSED)
@pytest.mark.parametrize("order", [1, -1])
def test_another_entry_for_the_host_is_not_granted_and_ungrants_nothing(room, path, order):
    file_of, entry, *addresses = ADDRESSED[path]
    own, other = addresses[::order]
    grant(room, room.write(path, file_of(entry(own, generated(room)))))
    added = entry(other, generated(room))
    room.write(path, file_of(added, entry(own, generated(room))))
    assert (granted_lines(room), room.audit().verdict) == ([2], "fail")
    room.write(path, file_of(added))
    assert granted_lines(room) == []


def test_with_no_address_a_user_at_two_ports_grants_neither(room):
    room.policy('[[grant]]\nservice = "docker"\nprofile = "me"\nhost = "a.corp.test"\n')
    entries = [docker_entry(f"a.corp.test{port}", generated(room)) for port in ("", ":5000")]
    room.write("~/.docker/config.json", docker_file(entries[0]))
    assert granted_lines(room) == [1]
    room.write("~/.docker/config.json", docker_file(*entries))
    assert granted_lines(room) == []


def test_a_token_in_a_registry_s_path_is_not_written_to_the_policy(room):
    text = f"//npm.corp.test/{generated(room)}/me/:_authToken={generated(room)}\n"
    grant(room, room.write("~/.npmrc", text))
    room.assert_no_secret((room.tree / "roomscan.local.toml").read_text())
    assert granted_lines(room) == [1]


@pytest.mark.parametrize(
    "other",
    [
        "other.corp.test/mcp",
        "mcp.notion.com/mcp",
        "mcp.linear.app:8443/mcp",
        "mcp.linear.app/admin/mcp",
        "mcp.linear.app/mcp?project=other",
    ],
)
def test_a_server_s_login_leaves_out_a_namesake_at_another_address(room, other):
    own = "https://mcp.linear.app/mcp"
    room.write(".claude/settings.json", {})
    room.write(".mcp.json", {"mcpServers": {"linear": {"type": "http", "url": own}}})
    logins = {
        f"linear|{index}": {
            "serverName": "linear",
            "serverUrl": url,
            "accessToken": generated(room),
            "refreshToken": generated(room),
        }
        for index, url in enumerate(("https://MCP.linear.app:443/mcp/", f"https://{other}"))
    }
    room.write("~/.claude/.credentials.json", {"mcpOAuth": logins})
    assert (granted_lines(room), len(room.audit().keys)) == ([6], 2)
