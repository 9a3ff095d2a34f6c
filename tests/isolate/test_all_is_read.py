"""What comes into the room has been read, whatever the sweep of home would skip."""

import json
import socket
import sys
import sysconfig

import pytest
from host import PYTHON as SYSTEM_PYTHON

NODE = "~/.nvm/versions/node/v22.11.0"
PYTHON = "~/.pyenv/versions/3.12.1"
POETRY = "~/.cache/pypoetry/virtualenvs/app-py3.12"
ELF = b"\x7fELF\2\1\1" + bytes(57)


def on_path(room, *folders):
    room.env["PATH"] += "".join(f":{room.home}{folder[1:]}" for folder in folders)


def with_tools(room):
    room.write(f"{NODE}/include/node/node.h")
    room.write(f"{NODE}/bin/node")
    room.write("~/.pyenv/shims/python")
    room.write(f"{PYTHON}/lib/python3.12/os.py")
    room.write(f"{POETRY}/pyvenv.cfg")
    room.write(f"{POETRY}/bin/python")
    room.write("~/go/bin/gopls")
    on_path(room, f"{NODE}/bin", "~/.pyenv/shims", f"{POETRY}/bin", "~/go/bin")


def report_of(room, code=0):
    result = room.check("--isolate", "--format", "json")
    assert result.returncode == code, result.stdout + result.stderr
    return json.loads(result.stdout)


def errors_of(room):
    return [each for each in report_of(room, 1)["findings"] if each["severity"] == "error"]


def test_keys_anywhere_in_a_tool_folder_are_hidden(room):
    with_tools(room)
    mint = room.mint
    deploy = room.write(f"{NODE}/bin/deploy", f"#!/bin/sh\nT={mint.github()}\necho ran\n")
    deploy.chmod(0o755)
    room.write(f"{NODE}/lib/node_modules/a/.env", mint("SERVICE_API_KEY={{alnum:32}}\n"))
    room.write(f"{PYTHON}/lib/python3.12/site-packages/a/conf.py", f'K = "{mint.stripe()}"\n')
    room.write(f"{PYTHON}/bin/release", mint("#!/bin/sh\nexport DEPLOY_TOKEN={{alnum:32}}\n"))
    room.write(f"{POETRY}/lib/python3.12/site-packages/b.py", f'K = "{mint.github()}"\n')
    room.write("~/go/bin/ship", ELF + bytes(3 << 20) + mint.github().encode() + bytes(9))
    room.write(f"{PYTHON}/bin/ship", ELF + mint.github().encode() + bytes(9))
    room.assert_only()
    assert room.inside("deploy").stdout == "ran\n"


def test_a_symbol_in_a_program_is_no_reason_to_hide_it(any_room):
    """Node has this one, which holds the shape of a Netlify token."""
    room = any_room
    with_tools(room)
    symbol = b"_ZZN4node3GetEP16uv_getaddrin" + b"fo_siP8addrinfoENKUlbbE0_clEbbE20error_and_abort"
    room.write(f"{NODE}/bin/node", ELF + symbol + bytes(9))
    assert report_of(room)["isolation"]["hidden"] == []


@pytest.mark.parametrize("folder", ["~/data", "../repository/other"])
def test_a_large_file_is_read_whatever_its_kind(any_room, folder):
    room = any_room
    room.tree = room.folder / "repository/app"
    room.policy('[isolate]\nread = ["~/data"]\n')
    room.git("init", "-q", "..")
    folder = folder.replace("repository/", "")
    for name in ("dump.bin", "film.mp4", "node_modules/a/b.js", "__pycache__/c"):
        room.write(f"{folder}/{name}", b"\0\n" * (1 << 20) + room.mint.github().encode() + b"\n")
    room.assert_only()


def test_a_mount_point_is_read(new_room):
    room = new_room("root")
    room.policy('[isolate]\nread = ["~/data"]\n')
    disk = room.write("~/data/disk/.keep").parent
    token = room.mint.github()
    script = f'mount -t tmpfs none {disk} && echo "a {token} b" > {disk}/a && exec "$@"'
    command = room.roomscan("run", "--isolate", "--", "cat", disk / "a")
    result = room.start(room.as_user("unshare", "--mount", "sh", "-c", script, "sh", *command))
    assert result.stdout == "a  b\n", result.stderr


def test_a_folder_that_cannot_be_listed_is_left_out(any_room):
    room = any_room
    room.policy('[isolate]\nread = ["~/data"]\n')
    file = room.write("~/data/closed/a", room.mint.github())
    file.parent.chmod(0o100)
    result = room.inside("cat", file, code=1)
    assert "No such file" in result.stderr
    assert "~/data/closed" in result.stderr.partition("Hidden:")[2].splitlines()[0]


def test_what_the_policy_excludes_is_hidden_all_the_same(any_room):
    room = any_room
    room.policy('exclude = ["scratch/"]\n')
    room.write("scratch/a.txt", room.mint.github())
    room.assert_only()


def test_a_hidden_value_is_looked_for_in_all_that_comes_in(any_room):
    room = any_room
    with_tools(room)
    secret = room.aws_profiles("admin")["admin"][1]
    password, in_tool = room.mint.password(), room.mint("{{alnum:32}}")
    room.write(".env", f"DB_PASSWORD={password}\n")
    room.write("~/go/bin/.env", f"SERVICE_API_KEY={in_tool}\n")
    room.env |= {"S3_SK": secret, "PROD": f"x,{password}", "THIRD": in_tool, "PLAIN": "plain"}
    room.write("notes.txt", f"first {secret}\nthen {in_tool}\n")
    room.write(f"{NODE}/lib/a.txt", f"{password}\n")
    room.assert_only()
    assert room.shell("echo $PLAIN; cat notes.txt").stdout == "plain\nfirst \nthen \n"


def test_the_first_process_does_not_keep_the_hidden_values(new_room):
    room = new_room("root")
    secret = room.aws_profiles("admin")["admin"][1]
    marker = room.env["MARKER"] = "a value that the first process does hold"
    script = """
import sys
with open("/proc/1/mem", "rb", 0) as memory:
    for line in open("/proc/1/maps"):
        span, mode = line.split()[:2]
        if mode.startswith("rw"):
            start, end = (int(each, 16) for each in span.split("-"))
            memory.seek(start)
            sys.stdout.buffer.write(memory.read(end - start))
"""
    seen = room.inside(sys.executable, "-Ic", script).stdout
    assert marker in seen
    assert secret not in seen


@pytest.mark.parametrize("name", ["OP_SESSION_acme", "BW_SESSION"])
def test_a_password_managers_session_is_a_key(any_room, name):
    room = any_room
    room.env[name] = room.mint("{{base64url:43}}")
    (key,) = room.audit().keys
    assert key.sure
    room.assert_only()


def test_a_guess_with_a_host_or_a_generated_value_is_hidden(any_room):
    room = any_room
    room.write("notes.md", f"Use postgres://admin:{room.mint.password()}@db.acme.io/app\n")
    room.write("todo.txt", room.mint("the api_key = {{alnum:32}}\n"))
    local = "Use postgres://admin:admin@localhost/app\n"
    room.write("local.md", local)
    room.assert_only()
    seen = room.inside("cat", "notes.md", "local.md").stdout
    assert seen == f"Use postgres://admin:@db.acme.io/app\n{local}"


@pytest.mark.parametrize("line", ["STRIPE_KEY={stripe}", "DB_PASSWORD={password}"])
@pytest.mark.parametrize("hidden_in", [".env", "~/go/bin/.env"])
def test_a_hidden_key_that_history_holds_fails(any_room, line, hidden_in):
    room = any_room
    with_tools(room)
    line = line.format(stripe=room.mint.stripe(), password=room.mint.password())
    room.write("notes.txt", line.partition("=")[2] + "\n")
    room.commit()
    room.git("rm", "notes.txt")
    room.commit()
    report_of(room)
    room.write(hidden_in, f"{line}\n")
    (finding,) = errors_of(room)
    assert "notes.txt:1 in commit" in finding["summary"]
    room.start(room.roomscan("accept", finding["id"], "--isolate", "--reason", "revoked"))
    report_of(room)


def test_the_history_of_a_repository_that_is_let_in_is_read(any_room):
    """It is left out if the folder is read-only."""
    room = any_room
    room.policy('[isolate]\nread = ["~/other"]\n')
    key = room.mint.stripe()
    other = room.write("~/other/a.txt", key).parent
    for step in ("init -q", "add -A", "commit -qm one", "rm a.txt", "commit -qm two"):
        room.git(*step.split(), cwd=other)
    assert report_of(room)["isolation"]["hidden"] == ["~/other/.git"]
    assert room.shell("ls -A ~/other/.git").stdout == ""
    room.policy('[isolate]\nwrite = ["~/other"]\n')
    assert len(report_of(room)["keys"]) == 1
    room.write(".env", f"STRIPE_KEY={key}\n")
    (finding,) = errors_of(room)
    assert "a.txt:1 in commit" in finding["summary"]


def test_a_file_that_is_named_by_its_key_is_not_said_to_be_hidden(any_room):
    """No stand-in hides a name."""
    room = any_room
    token = room.mint.github()
    room.write(f"{token}.txt", token)
    assert report_of(room, 1)["isolation"]["hidden"] == []


def test_only_the_started_agents_login_and_grants_come_in(any_room):
    room = any_room
    room.write(".claude/settings.json", {})
    claude = room.mint("sk-ant-oat01-{{base64url:95}}")
    room.write("~/.claude/.credentials.json", {"claudeAiOauth": {"accessToken": claude}})
    codex = room.mint("sk-proj-{{alnum:48}}")
    room.write("~/.codex/auth.json", {"OPENAI_API_KEY": codex})
    room.env["GH_TOKEN"] = room.mint.github()
    room.grant("github", env="GH_TOKEN", agent="claude-code")
    script = "#!/bin/sh\nenv; cat ~/.codex/auth.json ~/.claude/.credentials.json; true\n"
    room.write("~/bin/codex", script).chmod(0o755)
    on_path(room, "~/bin")
    seen = room.inside("codex").stdout
    assert codex in seen
    assert claude not in seen
    assert room.env["GH_TOKEN"] not in seen


@pytest.mark.parametrize("folder", ["~/.ssh/sockets", "tmp"])
def test_a_socket_stays_out_unless_it_is_granted(room, folder):
    room.policy('[isolate]\nwrite = ["~/.ssh/sockets"]\n')
    path = room.write(f"{folder}/.keep").with_name("m")
    connect = "import socket, sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1])"
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(path))
        server.listen()
        refused = room.inside(sys.executable, "-Ic", connect, path, code=1)
        assert f"Hidden: {folder}/m;" in refused.stderr
        room.grant("ssh", file=f"{folder}/m")
        room.inside(sys.executable, "-Ic", connect, path)


def test_the_folders_that_are_not_read_are_counted(any_room):
    skipped = json.dumps(report_of(any_room)["coverage"])
    assert "system folder in the isolated room" in skipped


def test_roomscans_own_installation_is_read_wherever_it_lies(new_host):
    host = new_host("unprivileged")
    room, token = host.room, host.room.mint.github()
    # The libraries stay where they are, in the system.
    libraries = f"lib/python{sysconfig.get_python_version()}/site-packages"
    room.write(
        f"../installation/{libraries}/a.pth",
        f"import site; site.addsitedir('/usr/src/venv/{libraries}')\n",
    )
    room.write("../installation/pyvenv.cfg", "home = /usr/src/python/bin\n")
    activate = room.write("../installation/bin/activate", f"export GH_TOKEN={token}\nPORT=3000\n")
    activate = activate.resolve()
    python = activate.with_name("python")
    python.symlink_to(SYSTEM_PYTHON)
    result = host.run(python, "-Pm", "roomscan", "run", "--isolate", "cat", activate)
    assert result.stdout == "export GH_TOKEN=\nPORT=3000\n", result.stderr
    assert f"Hidden: {activate};" in result.stderr  # and none of its rules
