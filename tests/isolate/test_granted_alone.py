"""The isolated room holds the granted keys and no others."""

import json
import shutil
import sys
import sysconfig
from pathlib import Path

import full_home
import pytest
import yaml
from host import PYTHON
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from isolation import CHECKOUT, USERS, snapshot

ROLE = (
    "[profile deploy]\nrole_arn = arn:aws:iam::210987654321:role/deploy\nsource_profile = admin\n"
)


def errors(result):
    return [each for each in json.loads(result.stdout)["findings"] if each["severity"] == "error"]


def test_the_full_home_fails_outside_and_passes_inside_with_nothing_edited(room):
    full_home.lay_out(room.home, room.mint)
    granted = room.mint.aws()
    with (room.home / ".aws/credentials").open("a") as file:
        file.write("\n[job]\naws_access_key_id = {}\naws_secret_access_key = {}\n".format(*granted))
    room.write("~/work/other/.env", f"STRIPE_KEY={room.mint.stripe()}\n")
    room.write(".env", f"GITHUB_TOKEN={room.mint.github()}\n")
    room.env["GH_TOKEN"] = room.mint.github()
    room.grant("aws", profile="job")
    before = snapshot(room.folder)

    assert room.check().returncode == 1
    isolated = room.check("--isolate")
    assert isolated.returncode == 0, isolated.stdout
    let_in, _, hidden, _ = isolated.stderr.splitlines()
    assert "'job'" in let_in and ".env" in hidden and "$GH_TOKEN" in hidden
    room.assert_only(*granted)
    assert snapshot(room.folder) == before


def aws(room, name):
    pair = room.mint.aws()
    text = "[{}]\naws_access_key_id = {}\naws_secret_access_key = {}\n".format(name, *pair)
    return "~/.aws/credentials", text, pair, ("aws", {"profile": name})


def gh(room, name):
    token = room.mint.github()
    text = f"{name}.acme.test:\n  user: {name}\n  oauth_token: {token}\n"
    return "~/.config/gh/hosts.yml", text, [token], ("github", {"profile": name})


def pgpass(room, name):
    password, host = room.mint.password(), f"{name}.acme.test"
    grant = ("postgres", {"file": "~/.pgpass", "host": host})
    return "~/.pgpass", f"{host}:5432:*:{name}:{password}\n", [password], grant


def variable(room, name):
    token = room.env[f"{name.upper()}_KEY"] = room.mint.stripe()
    return None, "", [token], ("stripe", {"env": f"{name.upper()}_KEY"})


def file_in(folder):
    def place(room, name):
        token, path = room.mint.github(), f"{folder}/{name}.env"
        return path, f"GITHUB_TOKEN={token}\n", [token], ("github", {"file": path})

    return place


PLACES = [aws, gh, pgpass, variable, file_in("~/notes"), file_in("local")]


@pytest.mark.parametrize("user", USERS)
@settings(max_examples=6, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(
    keys=st.lists(st.tuples(st.sampled_from(PLACES), st.booleans()), min_size=3, max_size=14),
    ending=st.sampled_from(["\n", "\r\n"]),
    seed=st.integers(),
)
def test_any_room_holds_exactly_what_was_granted(new_room, user, keys, ending, seed):
    room, files, granted = new_room(user, seed), {}, []
    for number, (place, is_granted) in enumerate(keys):
        path, text, secrets, (service, selector) = place(room, f"n{number}")
        files[path] = files.get(path, "") + text
        if is_granted:
            room.grant(service, **selector)
            granted += secrets
    for path in filter(None, files):
        room.write(path, files[path].replace("\n", ending))
    room.assert_only(*granted)


def test_a_key_in_a_tracked_file_still_fails_and_nothing_starts(any_room):
    any_room.write("deploy.env", f"GITHUB_TOKEN={any_room.mint.github()}\n")
    any_room.commit()
    assert "deploy.env" in any_room.inside("touch", "started", code=1).stderr
    assert not (any_room.tree / "started").exists()


def test_a_store_that_cannot_be_split_is_a_finding_that_names_it(room):
    room, path = room, "~/.terraformrc"
    block = 'credentials "{}" {{\n  token = "{}"\n}}\n'
    hosts = ("job.acme.test", "prod.acme.test")
    room.write(path, "".join(block.format(host, room.mint("{{alnum:64}}")) for host in hosts))
    room.grant("terraform", file=path, host="job.acme.test")
    (finding,) = errors(room.check("--isolate", "--format", "json"))
    assert path in finding["summary"]
    assert room.inside("cat", room.home / path[2:], code=1).stdout == ""


def test_a_role_works_once_its_source_is_granted_too(any_room):
    room = any_room
    source = room.aws_profiles("admin", "root")["admin"]
    room.write("~/.aws/config", ROLE + ROLE.replace("deploy", "other").replace("admin", "root"))
    room.grant("aws", profile="deploy")
    room.grant("aws", profile="admin")
    assert room.shell("cat ~/.aws/config").stdout == ROLE
    room.assert_only(*source)


def test_with_no_home_and_no_env_the_room_has_neither(any_room):
    room = any_room
    room.aws_profiles("admin")
    options = ["--isolate", "--no-home", "--no-env", "--", "/bin/sh", "-c", "ls -A ~; echo $HOME"]
    result = room.start(room.as_user(sys.executable, "-Pm", "roomscan", "run", *options))
    assert result.stdout == "/home/agent\n", result.stderr


def test_the_full_home_passes_a_destructive_audit_inside(any_room):
    room = any_room
    full_home.lay_out(room.home, room.mint)
    room.write("roomscan.toml")
    room.commit()
    room.write("roomscan.local.toml")
    room.inside("true", flags=["--destructive"])


def test_short_lived_keys_in_variables_come_in_whole(any_room):
    room = any_room
    room.aws_profiles("admin")
    parts = [*room.mint.aws(prefix="ASIA"), room.mint("IQoJb3JpZ2luX2Vj{{base64:300}}")]
    names = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
    room.env |= dict(zip(names, parts, strict=True), AWS_PROFILE="admin", EDITOR="vi")
    room.grant("aws", env="AWS_ACCESS_KEY_ID")
    room.assert_only(*parts)
    assert room.shell("echo $EDITOR $AWS_PROFILE").stdout == "vi\n"


@pytest.mark.parametrize("how", ["read", "write", "PATH"])
@pytest.mark.parametrize("where", ["home/tools", "elsewhere"])
def test_each_folder_that_is_let_in_has_its_keys_hidden(any_room, how, where):
    room, folder = any_room, any_room.folder / where
    room.write(f"../{where}/deploy.env", f"GITHUB_TOKEN={room.mint.github()}\n")
    added = "" if how == "PATH" else f'[isolate]\n{how} = ["{folder}"]\n'
    room.env["PATH"] += f":{folder}" * (how == "PATH")
    room.policy(added)
    assert room.inside("cat", folder / "deploy.env").stdout == "GITHUB_TOKEN=\n"


def test_a_store_beside_a_tool_stays_out(any_room):
    room = any_room
    room.write("~/.cargo/bin/hello", "#!/bin/sh\necho hello\n").chmod(0o755)
    room.write("~/.cargo/credentials.toml", room.mint('[registry]\ntoken = "cio{{alnum:32}}"\n'))
    room.write("~/.local/bin/other")
    room.write("~/.local/share/keyrings/login", room.mint.password())
    room.env["PATH"] += f":{room.home}/.cargo/bin:{room.home}/.local/bin"
    assert room.inside("hello").stdout == "hello\n"
    room.assert_only()


def test_links_that_an_agent_left_in_the_tree_let_nothing_in(any_room):
    room = any_room
    secret = room.write("~/notes/diary.txt", room.mint.password())
    room.write(".venv/pyvenv.cfg")
    (room.tree / ".venv/bin").mkdir()
    (room.tree / ".venv/bin/python").symlink_to(secret)
    (room.tree / "bin").symlink_to(secret.parent)
    room.write("~/notes/HEAD")
    room.write(".git", f"gitdir: {secret.parent}\n")
    room.env["PATH"] += f":{room.tree}/bin"
    room.assert_only()


def test_the_systems_own_stores_are_filtered_too(any_room):
    """With no --home, on a made-up machine that shares only programs with this one."""
    room = any_room
    granted = room.aws_profiles("job", "admin")["job"]
    room.grant("aws", profile="job")
    token = room.mint("npm_{{crc32-base62:30}}")
    room.write("../etc/npmrc", f"fund=false\n//registry.npmjs.org/:_authToken={token}\n")
    room.write("../etc/ssh/ssh_host_rsa_key", room.mint.private_key())
    room.write("../etc/ssh/ssh_config.d/a.conf", "Port 2\n")
    room.write("../etc/app/env", f"PORT=1\nTOKEN={room.mint.github()}\n")
    room.write("../etc/app/closed", room.mint.github()).chmod(0)
    room.write("../run/resolve/stub", "nameserver 127.0.0.53\n")
    (room.folder / "etc/resolv.conf").symlink_to("../run/resolve/stub")
    programs = ("/usr/bin", "/usr/lib", "/usr/lib64", "/bin", "/lib", "/lib64", CHECKOUT)
    shared = (*programs, *linked_packages(), shutil.which("bwrap"))
    machine = [word for path in shared for word in ("--ro-bind-try", path, path)]
    # As part of the system, the tests' own Python is not read.
    room.write("../venv/pyvenv.cfg", "home = /usr/src/python/bin\n")
    machine += ["--ro-bind", room.folder / "venv/pyvenv.cfg", "/usr/src/venv/pyvenv.cfg"]
    machine += ["--ro-bind", sys.base_prefix, "/usr/src/python"]
    machine += ["--ro-bind", Path(sys.prefix, "lib"), "/usr/src/venv/lib"]
    python = f"/usr/src/python/bin/python{sysconfig.get_python_version()}"
    machine += ["--symlink", python, PYTHON, "--setenv", "LD_LIBRARY_PATH", "/usr/src/python/lib"]
    machine += ["--bind", room.folder, room.folder, "--proc", "/proc", "--dev", "/dev"]
    room.write("roomscan.local.toml", '[isolate]\nnetwork = "host"\n')  # it has no /dev/net/tun
    machine += ["--ro-bind", room.folder / "etc", "/etc", "--bind", room.folder / "run", "/run"]
    script = "cat /etc/app/* /etc/npmrc /etc/ssh/*_key /etc/resolv.conf"
    script += "; grep -c . ~/.aws/credentials"
    # ssh refuses an included file that is neither root's nor the user's, so it gets a copy.
    script += "; stat -c %a /etc/ssh/ssh_config.d/a.conf"
    inside = [PYTHON, "-Pm", "roomscan", "run", "--isolate", "--", "sh", "-c", script]
    # A process list of its own, since a run with no --home reads that too.
    machine += ["--unshare-pid"]
    result = room.start(room.as_user("bwrap", *machine, "--dir", "/tmp", *inside))
    expected = f"PORT=1\nTOKEN=\nfund=false\nnameserver 127.0.0.53\n{1 + len(granted)}\n600\n"
    assert result.stdout == expected, result.stderr


def linked_packages():
    """Where an installer that links packages into place keeps them."""
    return {Path(yaml.__file__).resolve().parents[1]}


def test_keys_among_tools_are_hidden(any_room):
    """Outside, most of these are only warnings, and the sweep leaves out a toolchain."""
    room, node = any_room, ".nvm/versions/node/v22.11.0"
    room.write("~/bin/deploy.sh", f"export STRIPE_KEY={room.mint.stripe()}\n")
    room.git("init", "-q", cwd=room.home / "bin")
    room.git("add", "-A", cwd=room.home / "bin")
    room.write("~/venv/pyvenv.cfg")
    room.write("~/venv/bin/activate", f"export GH_TOKEN={room.mint.github()}\n")
    room.write(f"~/{node}/bin/node")
    room.write(f"~/{node}/include/node/node.h")
    login = room.mint("//registry.npmjs.org/:_authToken=npm_{{crc32-base62:30}}\n")
    room.write(f"~/{node}/etc/npmrc", login)
    room.env["PATH"] += "".join(f":{room.home / each}/bin" for each in ("", "venv", node))
    room.assert_only()


def test_a_tracked_key_elsewhere_in_the_repository_fails_until_it_is_accepted(any_room):
    room = any_room
    room.write("deploy.sh", f"export STRIPE_KEY={room.mint.stripe()}\n")
    room.write("app/main.py")
    room.commit()
    room.tree /= "app"
    (finding,) = errors(room.check("--isolate", "--format", "json"))
    assert "deploy.sh" in room.start(room.roomscan("explain", finding["id"], "--isolate")).stdout
    room.start(room.roomscan("accept", finding["id"], "--isolate", "--reason", "revoked"))
    assert room.check("--isolate").returncode == 0


def test_comments_and_packed_variables_bring_no_key_in(any_room):
    room, granted = any_room, any_room.mint.password()
    old = f"#prod.acme.io:5432:*:admin:{room.mint.password()}"
    room.write("~/.pgpass", f"{old}\ndb.acme.io:5432:*:job:{granted}\n")
    room.grant("postgres", file="~/.pgpass", host="db.acme.io")
    room.env["DIRENV_DIFF"] = room.mint("eJ{{base64url:80}}")
    room.assert_only(granted)


def test_keys_in_settings_stay_out_and_the_rest_comes_in(any_room):
    room = any_room
    room.write("~/.gitconfig", '[includeIf "gitdir:~/work/"]\n\tpath = work.inc\n')
    header = room.mint("[http]\n\textraHeader = Authorization: Bearer {{alnum:40}}\n")
    room.write("~/work.inc", f"[user]\n\tname = Ana\n[commit]\n\tgpgsign = true\n{header}")
    auth, proxy = room.mint("<<base64 job:{{alnum:20}}>>"), f"ana:{room.mint.password()}@acme.io"
    proxies = {"default": {"httpProxy": f"http://{proxy}"}}
    room.write("~/.docker/config.json", {"auths": {"ghcr.io": {"auth": auth}}, "proxies": proxies})
    room.grant_key(host="ghcr.io")
    key = room.mint.private_key()
    room.write("~/.ssh/job", key)
    room.write("~/.ssh/config", f"# {room.mint.password()}\nInclude hosts/*\n")
    room.write("~/.ssh/hosts/a", "Host a\n")
    room.grant("ssh", file="~/.ssh/job")
    room.assert_only(auth, key)
    assert room.shell("cat ~/.ssh/hosts/a ~/work.inc").stdout == 'Host a\n[user]\n\tname = "Ana"\n'


def test_a_store_that_is_linked_into_the_tree_works_at_its_own_path(any_room):
    room = any_room
    granted = room.aws_profiles("job", "admin", path="aws/credentials")["job"]
    (room.home / ".aws").symlink_to(room.tree / "aws")
    room.grant("aws", profile="job")
    assert granted[1] in room.shell("cat ~/.aws/credentials").stdout
    room.assert_only(*granted)
