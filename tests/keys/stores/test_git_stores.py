"""Git's settings, the git hosts' tools, netrc and SSH."""

import socket

import cloud_samples as samples
import pytest
from cloud_samples import encoded, write

import roomscan
from roomscan.keys.stores.git.settings import settings_in
from roomscan.model import UnreadableError

from rooms import findings, places


def described(room):
    report = room.audit()
    assert not report.blind_spots
    return [(key.service, key.host, key.principal) for key in report.keys]


@pytest.mark.parametrize(
    ("setting", "key"),
    [
        ('[remote "o"]\nurl = https://ana:{}@git.acme.test/a', ("git", "git.acme.test", "ana")),
        ('[REMOTE "o"] PushURL="https://{}{}@gitlab.com/a" ;c', ("gitlab", "gitlab.com", None)),
        ('[url "https://{}{}:x@github.com/"]\ninsteadOf = gh:', ("github", "github.com", None)),
        ("[http]\nextraHeader = Authorization: Bearer {}", ("git", None, None)),
        ('[http "https://a.test"]\nextraheader = PRIVATE-TOKEN: {}', ("git", "a.test", None)),
        ('[credential]\nhelper = "!f() {{ echo password={}; }}; f"', ("git", None, None)),
    ],
)
def test_a_secret_in_the_repositorys_config(room, setting, key):
    password = room.mint.password()
    room.write(".git/config", setting.format(password, password))
    assert described(room) == [key]


def test_an_ordinary_repository_holds_no_key(room):
    room.write(
        ".git/config",
        '[core]\nsshCommand = ssh -o BatchMode=yes\n[remote "a"]\nurl = git@github.com:a/b\n'
        "url = ssh://git@a.test/b\nurl = https://ana@a.test/b\nurl = https://a.test:8443/@ana/b\n"
        "url = https://acme-engineering-2024@dev.azure.com/acme-engineering-2024/a/_git/b\n"
        "url = https://ana:${TOKEN}@a.test/b\n[credential]\nhelper =\nhelper = store\n"
        "[http]\nextraheader = X-Trace: on\n[user]\nemail = ana@acme.test\n",
    )
    room.env["GIT_ASKPASS"] = "/bin/true"
    assert described(room) == []


@pytest.mark.parametrize("password", ["{}/{}", "{}@{}/x", "{}#{}", "{}?{}"])
def test_an_ambiguous_url_shows_no_host_or_user(room, password):
    password = password.format(room.mint.password(), room.mint.password())
    room.write("~/.git-credentials", f"https://ana:{password}@git.acme.test/app\n")
    assert described(room) == [("git", None, None)]


def test_a_key_after_a_bad_line_is_still_named(room):
    room.write(".git/config", "[core\n[credential]\nhelper = manager\n")
    report = room.audit()
    assert [key.profile for key in report.keys] == ["manager"]
    assert "line 1 " in report.blind_spots[0].reason


@pytest.mark.parametrize("piece", ["[", '"', "a = \\\n", " ", '[a "', 'a = "\\\n', "a "])
def test_git_settings_that_never_end_are_refused(piece):
    with pytest.raises(UnreadableError):
        list(settings_in(piece * 50_000 + '"'))


def test_includes_may_loop(room):
    room.write("~/.gitconfig", "[include]\npath = other\n")
    room.write("~/other", "[include]\npath = .gitconfig\n[credential]\nhelper = cache\n")
    room.write(".git/config", '[remote "o"]\nurl = https://a.test/b\n')
    assert places(room.audit()) == [("git", ["~/other:4"])]


def test_settings_in_variables(room):
    basic = encoded(f"ana:{room.mint.password()}")
    room.env |= {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "http.https://git.acme.test/.extraHeader",
        "GIT_CONFIG_VALUE_0": f"Authorization: Basic {basic}",
        "GIT_CONFIG_PARAMETERS": "'credential.helper'='manager'",
        "GIT_ASKPASS": "/opt/my editor/askpass.sh",
        "GIT_SSH_COMMAND": "tsh ssh",
    }
    assert {str(key.locations[0]): key.kind for key in room.audit().keys} == {
        "$GIT_CONFIG_VALUE_0": "token in a git header",
        "$GIT_CONFIG_PARAMETERS": "credential helper",
        "$GIT_ASKPASS": "askpass program",
        "$GIT_SSH_COMMAND": "command for git",
    }


def test_files_that_commands_name_are_read(room):
    room.write("~/keys/deploy", samples.ssh_key(room.mint))
    room.write("~/keys/logins", f"https://ana:{room.mint.password()}@git.acme.test\n")
    room.write(
        ".git/config",
        "[core]\nsshCommand = ssh -i $HOME/keys/deploy\n"
        "[credential]\nhelper = store --file ~/keys/logins\n",
    )
    assert places(room.audit()) == [("git", ["~/keys/logins:1"]), ("ssh", ["~/keys/deploy:1"])]


def test_ghs_own_helper_adds_no_key_to_its_login(room):
    section = '[credential "https://{}"]\nhelper =\nhelper = !/usr/bin/gh auth git-credential\n'
    room.write("~/.gitconfig", section.format("github.com") + section.format("gist.github.com"))
    assert room.audit().keys == ()
    room.write("~/.config/gh/hosts.yml", "github.com:\n  user: ana\n")
    (key,) = room.audit().keys
    assert key.kind == "gh keyring login"
    assert key.locations[0].selection.logout == "gh auth logout --hostname github.com"


def test_gh_token_beats_the_stored_login(room):
    write(room.home, samples.gh(room.mint))
    room.env["GH_TOKEN"] = room.mint.github()
    assert [str(key.locations[0]) for key in room.audit().keys if key.in_effect] == ["$GH_TOKEN"]


def test_another_tools_oauth_token_is_not_githubs(room):
    room.write("social.yml", f"api.social.test:\n  oauth_token: {room.mint.password()}\n")
    assert "github" not in {key.service for key in room.audit().keys}


@pytest.mark.parametrize("kind", ["worktree", "subfolder"])
def test_the_repository_that_the_tree_belongs_to(room, kind):
    room.commit()
    room.git("remote", "add", "origin", "git@github.com:acme/app")
    room.git("config", "remote.other.url", f"https://ana:{room.mint.password()}@git.acme.test/a")
    tree = room.folder / "linked" if kind == "worktree" else room.write("app/README").parent
    if kind == "worktree":
        room.git("worktree", "add", "-q", tree)
    room.write("~/.ssh/id_ed25519", samples.ssh_key(room.mint))
    password, key = roomscan.audit(tree, home=room.home, env={}).keys
    assert password.host == "git.acme.test"
    assert ("github", "github.com") in key.opens
    assert not roomscan.audit(tree, home=None, env={}).keys


def test_a_submodules_config(room):
    config = "[core]\nrepositoryformatversion = 0\n[credential]\nhelper = manager\n"
    room.write(".git/modules/lib/config", config)
    assert places(room.audit()) == [("git", [".git/modules/lib/config:4"])]


def test_netrc_syntax(room):
    password = room.mint.password
    room.write(
        "~/.netrc",
        f'# comment\nMACHINE github.com LOGIN ana PASSWORD "{password()} \\" x"\n'
        f"macdef init\nput machine\n\ndefault login guest password #{password()}\n",
    )
    assert described(room) == [("github", "github.com", "ana"), ("unknown", None, "guest")]


def test_a_netrc_login_goes_round_a_grant_at_its_host(room):
    room.write("~/.netrc", f"machine code.acme.test login ana password {room.mint.password()}")
    room.policy('[[deny]]\nservice = "gitlab"\nhost = "code.acme.test"\n')
    assert ("second-key", "error") in findings(room.audit())


def test_ssh_config_points_to_keys_and_agents(room):
    room.write("~/my keys/github.com", samples.ssh_key(room.mint))
    room.write("~/.ssh/config", "Include conf.d/*\nIdentityAgent SSH_AUTH_SOCK\n")
    room.write(
        "~/.ssh/conf.d/work",
        'Host work\n HostName github.com\n identityfile="%d/my keys/%h" # c\n'
        "Host *\n IdentityAgent ~/vault/agent.sock\n",
    )
    agent, key = room.audit().keys
    assert (agent.pointer, str(agent.locations[0])) == (True, "~/.ssh/conf.d/work:5")
    assert key.in_effect
    assert ("github", "github.com") in key.opens


def test_the_agent_keeps_its_id_and_is_never_connected_to(room, monkeypatch):
    monkeypatch.chdir(room.write("~/.ssh/agent/.keep").parent)
    with socket.socket(socket.AF_UNIX) as agent:
        agent.bind("s.one")
        agent.listen()
        agent.setblocking(False)
        (by_socket,) = room.audit().keys
        room.env["SSH_AUTH_SOCK"] = str(room.folder / "agent.2")
        (by_variable,) = room.audit().keys
        with pytest.raises(BlockingIOError):
            agent.accept()
    assert by_socket.id == by_variable.id


def test_gh_config_dir_beats_xdg_config_home(room):
    room.env["XDG_CONFIG_HOME"] = str(room.home / "xdg")
    room.env["GH_CONFIG_DIR"] = str(room.home / "bot")
    room.write("~/xdg/gh/hosts.yml", "github.com:\n  user: ana\n")
    assert [(key.in_effect, key.locations[0].selection.logout) for key in room.audit().keys] == [
        (False, None)
    ]
    room.write("~/bot/hosts.yml", "github.com:\n  user: bot\n")
    assert [key.profile for key in room.audit().keys if key.in_effect] == ["bot"]


def glab_host(room, settings, folder=".config"):
    fields = "".join(f"    {line}\n" for line in room.mint(settings).split("; "))
    room.write(f"~/{folder}/glab-cli/config.yml", f"hosts:\n  code.acme.test:\n{fields}")


@pytest.mark.parametrize(
    ("settings", "kinds"),
    [
        ("token: !!null {{hex:64}}", ["glab login"]),
        ('is_oauth2: !!null "true"; oauth2_refresh_token: !!null {{hex:64}}', ["glab login"]),
        ("token: !!null", []),
        ('use_keyring: "true"', ["glab keyring login"]),
        ('use_keyring: "false"; user: ana; token:', []),
        ("job_token: {{alnum:20}}", ["CI job token"]),
    ],
)
def test_glabs_fields(room, settings, kinds):
    glab_host(room, settings)
    report = room.audit()
    assert [(key.kind, key.in_effect) for key in report.keys] == [(kind, True) for kind in kinds]
    assert not report.blind_spots


def test_glab_reads_only_the_first_of_its_files(room):
    room.env["XDG_CONFIG_DIRS"] = f"{room.home}/none:{room.home}/site"
    glab_host(room, "user: site", "site")
    assert [(key.profile, key.in_effect) for key in room.audit().keys] == [("site", True)]
    glab_host(room, "user: ana")
    used = {key.profile: key.in_effect for key in room.audit().keys}
    assert used == {"ana": True, "site": False}


def test_glabs_client_key_is_read(room):
    file = room.write("~/pki/client.key", room.mint.private_key())
    glab_host(room, f"client_key: {file}")
    assert [key.locations[0].path for key in room.audit().keys] == ["~/pki/client.key"]


@pytest.mark.parametrize(
    "folder", [".1password", "Library/Group Containers/2BUA8C4S2C.com.1password/t"]
)
def test_1passwords_agent_is_one_key_with_the_setting_that_names_it(room, monkeypatch, folder):
    monkeypatch.chdir(room.write(f"~/{folder}/.keep").parent)
    with socket.socket(socket.AF_UNIX) as agent:
        agent.bind("agent.sock")
        (by_socket,) = room.audit().keys
        room.write("~/.ssh/config", f'IdentityAgent "~/{folder}/agent.sock"\n')
        assert [key.id for key in room.audit().keys] == [by_socket.id]


def test_windows_system_wide_ssh_config(room):
    room.env["PROGRAMDATA"] = str(room.home / "ProgramData")
    room.write("~/ProgramData/ssh/ssh_config", "IdentityFile ~/keys/deploy\n")
    room.write("~/keys/deploy", samples.ssh_key(room.mint))
    assert places(room.audit()) == [("ssh", ["~/keys/deploy:1"])]
