"""A copy has the granted value as its tool reads it, and nothing of another entry."""

import configparser
import json
import shutil
import subprocess

import pytest
from test_copies import copied

MAVEN = (
    "<settings>\n<servers>\n<server><id>dev</id><username>me</username><password>%s</password>"
    "</server>\n<server><id>b</id><username>b</username><password>%s</password></server>"
    "</servers></settings>"
)
NUGET = (
    "<configuration>\n<packageSourceCredentials>\n"
    '<dev><add key="Username" value="me"/><add key="ClearTextPassword" value="%s"/></dev>\n'
    '<b><add key="Username" value="b"/><add key="ClearTextPassword" value="%s"/></b>'
    "</packageSourceCredentials></configuration>"
)
NETRC = '\n\nmachine a.corp.test%slogin dev password "%%s"\nmachine b.corp.test password %%s\n'
CARGO = '\n[registries.dev]\ntoken = "%s"\n[registries.b]\ntoken = "%s"\n'


def generated(room):
    return room.mint("{{alnum:24}}")


def is_dev(key):
    return key.profile == "dev"


@pytest.mark.parametrize(
    ("path", "content", "spelling"),
    [
        ("~/.m2/settings.xml", MAVEN, "<![CDATA[%s<&]]>"),
        ("~/.m2/settings.xml", MAVEN, "<![CDATA[%s&x]]>"),
        ("~/.m2/settings.xml", MAVEN, "<![CDATA[%s]]>"),
        ("~/.m2/settings.xml", MAVEN, "a&#38;%s&lt;"),
        ("~/.nuget/NuGet/NuGet.Config", NUGET, "%s&amp;&quot;"),
        ("~/.netrc", NETRC % " ", '%s #\\"x'),
        ("~/.netrc", NETRC % " ", "%s x"),
        ("~/.netrc", NETRC % "\n  ", '%s\\"x'),
        ("~/.cargo/credentials.toml", CARGO, 'Bearer %s#\\"x'),
        ("~/.cargo/credentials.toml", CARGO, '%s\\"x'),
    ],
)
def test_an_escaped_password_is_one_key_and_can_be_split_off(room, path, content, spelling):
    own, other = generated(room), generated(room)
    text = copied(room, path, content % (spelling % own, other), is_dev)
    keys = room.audit().keys
    assert len(keys) == 2
    assert [key.locations[0].line for key in keys if is_dev(key)] == [3]
    assert own in text and other not in text


@pytest.mark.parametrize("spelling", ["%s #9", '"%s #9"', '"%s" ;9'])
@pytest.mark.parametrize(
    ("path", "field"),
    [
        ("~/.pypirc", "password"),
        ("~/.config/rclone/rclone.conf", "bearer_token"),
        ("~/.pg_service.conf", "password"),
    ],
)
def test_a_granted_password_keeps_what_looks_like_a_comment(room, path, field, spelling):
    own, other, note = spelling % generated(room), generated(room), generated(room)
    content = f"[dev]\nx=1 # {note}\n{field}={own}\n[b]\n{field}={other}\n"
    text = copied(room, path, content, is_dev)
    parser = configparser.RawConfigParser()
    parser.read_string(text)
    assert parser["dev"][field] == own
    assert other not in text and note not in text


@pytest.mark.parametrize(
    "headers", ["Cookie,session=%s", "Accept,*/*,Authorization,Bearer %s", '"X-Api-Key","%s"']
)
def test_a_remote_goes_with_the_key_in_its_headers(room, headers):
    own, other = generated(room), generated(room)
    plain = "[open]\ntype=http\nheaders=Accept,application/json\n"
    content = f"[dev]\nbearer_token={own}\n{plain}[b]\ntype=http\nheaders={headers % other}\n"
    text = copied(room, "~/.config/rclone/rclone.conf", content, is_dev)
    assert text == f"[dev]\nbearer_token={own}\n{plain}"
    assert len(room.audit().keys) == 2


@pytest.mark.parametrize("value", ["%s\n%s", "%s!\n%s@"])
def test_a_secret_of_two_lines_is_a_key_and_leaves_the_copy(room, value):
    own = f"DB_PASSWORD={generated(room)}\n"
    content = f'{own}SESSION_SECRET="{value % (generated(room), generated(room))}"\n'
    assert copied(room, ".env", content, lambda key: key.locations[0].line == 1) == own


@pytest.mark.parametrize(
    ("path", "setting"),
    [
        ("~/.config/gh/config.yml", 'version: "1"\n'),
        ("~/.azure/config", "[core]\noutput=table\n"),
        ("~/.config/gcloud/configurations/config_default", "[core]\nproject=shop\n"),
    ],
)
def test_a_tool_s_settings_lose_their_comments(room, path, setting):
    assert copied(room, path, f"# {generated(room)}\n{setting}") == setting


KUBECONFIG = """apiVersion: v1
kind: Config
current-context: "12e3"
clusters:
- name: "y"
  cluster:
    server: https://dev.corp.test
    insecure-skip-tls-verify: yes
contexts:
- name: "12e3"
  context: {cluster: "y", user: dev, namespace: "4512e87"}
users:
- {name: dev, user: {token: %s}}
- {name: admin, user: {token: %s}}
"""


def test_kubectl_reads_the_same_values_in_the_copy(room):
    def view(text):
        file = room.folder / "kubeconfig"
        file.write_text(text)
        command = [shutil.which("kubectl"), "config", "view", "--minify", "--raw", "-o", "json"]
        env = {"HOME": str(room.home), "KUBECONFIG": str(file)}
        return json.loads(subprocess.run(command, env=env, capture_output=True, check=True).stdout)

    content = KUBECONFIG % (generated(room), generated(room))
    assert view(copied(room, "~/.kube/config", content, is_dev)) == view(content)


def test_gh_s_settings_keep_their_types(room):
    settings = '  port: 8080\n  label: "1e3"\n'
    content = f"github.com:\n{settings}  user: dev\n  oauth_token: {room.mint.github()} # old\n"
    assert settings in copied(room, "~/.config/gh/hosts.yml", content, is_dev)
