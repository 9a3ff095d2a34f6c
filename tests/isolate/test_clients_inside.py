"""One entry is granted out of a shared file, and the real client accepts the copy."""

import base64
import configparser
import contextlib
import json
import os
import shutil
import socket
import struct
import sys
import threading

import loopback
import pytest
from isolation import needs

BOTO = """
import boto3
session = boto3.Session(profile_name="job")
print(*session.available_profiles, session.region_name, session.get_credentials().secret_key)
print(session._session.get_scoped_config()["s3"])
"""


def encoded(text):
    return base64.b64encode(text.encode()).decode()


@contextlib.contextmanager
def listening(tls=None):
    """A loopback server that asks for a login. Yields its address and the logins that came."""
    logins = []

    class AsksForLogin(loopback.Handler):
        def answer(self):
            login = self.headers["Authorization"] or self.headers["X-Registry-Auth"]
            logins.extend(filter(None, [login]))
            self.reply(200 if login or "ping" in self.path else 401, b"{}")

        do_GET = do_POST = do_HEAD = answer  # noqa: N815

    with loopback.serving(AsksForLogin, tls) as address:
        yield address, logins


def on_path(room, program):
    room.env["PATH"] += os.pathsep + os.path.dirname(shutil.which(program))
    return program


def test_aws_sdk(room):
    pairs = room.aws_profiles("admin", "job")
    room.write(
        "~/.aws/config",
        "[profile job]\nregion = eu-north-1\ns3 =\n  addressing_style = path\n"
        "credential_process = fetch-admin\n[profile admin]\nregion = us-east-1\n"
        "[profile old]\naws_access_key_id = {}\naws_secret_access_key = {}\n".format(
            *room.mint.aws()
        ),
    )
    room.env["AWS_EC2_METADATA_DISABLED"] = "true"
    room.grant("aws", profile="job")
    assert room.inside(sys.executable, "-c", BOTO).stdout.splitlines() == [
        f"job eu-north-1 {pairs['job'][1]}",
        "{'addressing_style': 'path'}",
    ]
    assert "fetch-admin" not in room.dump()
    room.assert_only(*pairs["job"])


@needs("kubectl")
def test_kubectl(room):
    tokens = {name: room.mint("{{alnum:48}}") for name in ("admin", "job")}
    tls = loopback.self_signed(room.write("~/.kube/ca.crt"), room.folder / "server.key")
    with listening(tls) as (address, logins):
        cluster = {"server": f"https://{address}", "certificate-authority": "ca.crt"}
        contexts = {
            name: {"cluster": "c", "user": name, "namespace": f"{name}s"} for name in tokens
        }
        config = {
            "kind": "Config",
            "current-context": "admin",
            "clusters": [{"name": "c", "cluster": cluster}],
            "contexts": [{"name": name, "context": contexts[name]} for name in tokens],
            "users": [{"name": name, "user": {"token": tokens[name]}} for name in tokens],
        }
        room.write("~/.kube/config", json.dumps(config))
        room.grant("kubernetes", profile="job")
        on_path(room, "kubectl")
        view = "kubectl config view -o jsonpath='{..namespace}'"
        assert room.shell(f"kubectl get --raw /api && {view}").stdout == "{}jobs"
    assert set(logins) == {f"Bearer {tokens['job']}"}
    room.assert_only(tokens["job"])


@needs("gh")
def test_gh(room):
    admin, bot, work = (room.mint.github() for _ in range(3))
    room.write(
        "~/.config/gh/hosts.yml",
        f"github.com:\n  git_protocol: ssh\n  user: admin\n  oauth_token: {admin}\n  users:\n"
        f"    admin:\n      oauth_token: {admin}\n    bot:\n      oauth_token: {bot}\n"
        f"git.acme.test:\n  user: ana\n  oauth_token: {work}\n",
    )
    room.write("~/.config/gh/config.yml", 'version: "1"\n')
    room.env["GH_NO_UPDATE_NOTIFIER"] = "1"
    room.grant("github", profile="bot")
    on_path(room, "gh")
    script = (
        "gh auth token; gh config get -h github.com git_protocol; ! gh auth token -h git.acme.test"
    )
    assert room.shell(script).stdout.split() == [bot, "ssh"]
    room.assert_only(bot)


@needs("docker")
def test_docker(room):
    """The registries are addresses, since the client looks up a registry's name."""
    passwords = {host: room.mint.password() for host in ("127.0.0.2", "127.0.0.3")}
    auths = {host: {"auth": encoded(f"ana:{passwords[host]}")} for host in passwords}
    helpers = {"credsStore": "pass", "credHelpers": {"gcr.io": "gcloud"}}
    room.write("~/.docker/config.json", {"auths": auths, "psFormat": "{{.ID}}", **helpers})
    room.grant("docker", profile="127.0.0.2")
    with listening() as (address, logins):
        room.let_in(address)
        pull = f"{on_path(room, 'docker')} -H tcp://{address} pull -q"
        script = f"{pull} 127.0.0.2/app; {pull} 127.0.0.3/app; cat ~/.docker/config.json"
        copy = room.shell(script).stdout
    sent = [json.loads(base64.urlsafe_b64decode(login)).get("password") for login in logins]
    assert list(filter(None, sent)) == [passwords["127.0.0.2"]]
    assert "psFormat" in copy and '127.0.0.3"' not in copy and "gcloud" not in copy


@needs("npm", "node")
def test_npm(room):
    granted, other, old = (room.mint("npm_{{crc32-base62:30}}") for _ in range(3))
    with listening() as (address, logins):
        room.write(
            "~/.npmrc",
            f"//registry.npmjs.org/:_authToken={other}\n//{address}/:_authToken={granted}\n"
            f"; //{address}/:_authToken={old}\nregistry=http://{address}/\nupdate-notifier=false\n",
        )
        room.grant("npm", file="~/.npmrc", host="127.0.0.1")
        room.inside(on_path(room, "npm"), "ping", "--registry", f"http://{address}/")
    assert set(logins) == {f"Bearer {granted}"}
    room.assert_only(granted)


@needs("npm", "node")
def test_npm_reads_the_same_settings_inside(any_room):
    room = any_room
    room.env["LC_ALL"] = "C.UTF-8"  # npm's `unicode` follows the locale
    authority = room.write("~/my certs/ca.pem", "the authority\n")
    room.write(
        "~/.npmrc",
        f'; {room.mint.password()}\nignore-scripts\ncafile = "{authority}"\n'
        f"fund=false ; {room.mint('{{alnum:20}}')}\nsave-prefix='~'\ntag=next#old\n"
        "omit[]=dev\nomit[]=peer\ninit-author-name=Ana \\; Bo\nupdate-notifier=false\n"
        "@corp:registry=https://npm.acme.test/\n[other]\naudit=false\n",
    )
    listing = [on_path(room, "npm"), "config", "list", "--json", "--globalconfig", "/dev/null"]
    outside = json.loads(room.start(room.as_user(*listing)).stdout)
    assert outside["ignore-scripts"] is True and outside["cafile"] == str(authority)
    assert json.loads(room.inside(*listing).stdout) == outside
    assert room.inside("cat", authority).stdout == "the authority\n"
    room.assert_only()


def test_pip_reads_the_same_settings_inside_and_no_comment_comes_in(any_room):
    room, old = any_room, any_room.mint("{{alnum:20}}")
    settings = "[global]\ntimeout = 9\nfind-links =\n  /a\n  /b\n[install]\nno-compile: yes\n"
    room.write("~/.config/pip/pip.conf", f"# password: {old}\n{settings}")
    listing = [sys.executable, "-m", "pip", "config", "--user", "list"]
    outside = room.start(room.as_user(*listing)).stdout
    assert "global.timeout='9'" in outside
    assert room.inside(*listing).stdout == outside
    room.assert_only()


def test_a_pypirc_with_two_indexes_is_split(any_room):
    room = any_room
    granted, other = room.mint.password(), room.mint.password()
    index = "[{0}]\nrepository = https://{0}.acme.test/\nusername = ana\npassword = {1}\n"
    indexes = index.format("job", granted) + index.format("prod", other)
    room.write("~/.pypirc", f"[distutils]\nindex-servers =\n  job\n  prod\n{indexes}")
    room.grant("pypi", profile="job")
    inside = configparser.RawConfigParser()
    inside.read_string(room.shell("cat ~/.pypirc").stdout)
    assert inside["distutils"]["index-servers"].split() == ["job", "prod"]
    expected = {"repository": "https://job.acme.test/", "username": "ana", "password": granted}
    assert dict(inside["job"]) == expected
    room.assert_only(granted)


@pytest.mark.parametrize("server", ["linear.app/mcp", "notion.com/mcp", "stripe.com"])
def test_a_hosted_mcp_servers_login_comes_in_beside_claude_codes_own(any_room, server):
    room, name, url = any_room, server.partition(".")[0], f"https://mcp.{server}"

    def tokens():
        return {name: room.mint("{{alnum:60}}") for name in ("accessToken", "refreshToken")}

    own, granted = tokens(), tokens()
    servers = {
        f"{name}|1": {"serverName": name, "serverUrl": url, **granted},
        "sentry|2": {"serverName": "sentry", "serverUrl": "https://mcp.sentry.dev/mcp", **tokens()},
    }
    clients = {"sentry|2": {"clientSecret": room.mint.password()}}
    logins = {"claudeAiOauth": own, "mcpOAuth": servers, "mcpOAuthClientConfig": clients}
    room.write("~/.claude/.credentials.json", logins)
    room.write(".mcp.json", {"mcpServers": {name: {"type": "http", "url": url}}})
    room.write(".claude/settings.json", {"enableAllProjectMcpServers": True})
    room.assert_only(*own.values(), *granted.values())


@needs("curl")
@pytest.mark.parametrize("gap", ["\n", " "], ids=["lines", "one line"])
def test_curl_with_netrc(room, gap):
    granted, other = room.mint.password(), room.mint.password()
    entries = (
        f"machine git.acme.test login ana password {other}",
        f"machine 127.0.0.1 login job password {granted}",
    )
    room.write("~/.netrc", " ".join(entries).replace(" ", gap))
    room.grant_key(principal="job")
    with listening() as (address, logins):
        room.let_in(address)
        room.inside(on_path(room, "curl"), "-fsn", f"http://{address}/")
    assert logins == [f"Basic {encoded(f'job:{granted}')}"]
    room.assert_only(granted)


@needs("psql")
def test_psql(room):
    granted, other = room.mint.password(), room.mint.password()
    room.write("~/.pgpass", f"*:*:*:postgres:{other}\n127.0.0.1:*:*:job:{granted}\n").chmod(0o600)
    room.grant_key(principal="job")
    sent = []

    def ask_for_password():
        with server.accept()[0] as client:
            client.recv(4096)
            client.sendall(b"R" + struct.pack("!ii", 8, 3))  # AuthenticationCleartextPassword
            sent.append(client.recv(4096)[5:-1].decode())

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=ask_for_password, daemon=True).start()
        room.env["PGPORT"] = str(server.getsockname()[1])  # which lets that port in
        target = f"host=127.0.0.1 port={server.getsockname()[1]} user=job"
        room.inside(
            on_path(room, "psql"), "-w", f"{target} sslmode=disable gssencmode=disable", code=2
        )
    assert sent == [granted]
    room.assert_only(granted)


def test_git_credentials_and_settings(room):
    granted, other, in_header, in_remote = (room.mint.password() for _ in range(4))
    room.write(
        "~/.gitconfig",
        '[user]\nname = "Ana \\"A\\" B"\n[credential]\nhelper = store\nhelper = libsecret\n'
        f'[http "https://git.acme.test"]\nextraheader = Authorization: Bearer {in_header}\n'
        "[include]\npath = dotfiles/git\n[commit]\ngpgsign\n[pull]\nrebase\n",
    )
    room.write("~/dotfiles/git", "[user]\nemail = ana@acme.test\n")
    with listening() as (address, logins):
        stored = f"https://ana:{other}@git.acme.test\nhttp://job:{granted}@{address}\n"
        room.write("~/.git-credentials", stored)
        room.grant_key(principal="job")
        room.git("init", "-q")
        room.git("remote", "add", "origin", f"https://ana:{in_remote}@code.acme.test/app.git")
        script = (
            f"git ls-remote http://{address}/app.git 2>/dev/null; git remote get-url origin;"
            "git config --bool pull.rebase; git commit -qm x --allow-empty;"
            "git log --format='%an %ae'"
        )
        lines = room.shell(script).stdout.splitlines()
    assert lines == ["https://code.acme.test/app.git", "true", 'Ana "A" B ana@acme.test']
    assert set(logins) == {f"Basic {encoded(f'job:{granted}')}"}
    room.assert_only(granted)
