"""Real clients inside, with keys that the user's own tools fetch outside."""

import base64
import contextlib
import json
import os
import sqlite3
import time

import cloud_mocks
import pytest
from laptop import wait_for

FILL = "printf 'url=%s\\n\\n' {} | GIT_TERMINAL_PROMPT=0 git credential fill"


def asking_for_login(laptop):
    """The address of a server, and the logins that it gets."""
    logins = []

    def answer(request, _):
        login = request.headers["Authorization"] or request.headers["X-Registry-Auth"]
        logins.extend(filter(None, [login]))
        return 200 if login or "ping" in request.path else 401, {}

    return f"127.0.0.1:{laptop.serve(answer)}", logins


def basic(user, password):
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


def refusal(room):
    findings = json.loads(room.check("--isolate", "--format", "json").stdout)["findings"]
    (finding,) = (each for each in findings if each["severity"] == "error")
    return f"{finding['summary']} {finding['fix']}"


def test_an_exec_user_works_and_is_renewed(laptop):
    tokens = laptop.with_clusters("staging", "prod")
    tokens.lifetime = 8
    laptop.room.grant("kubernetes", profile="staging")
    with laptop.session() as inside:
        assert json.loads(inside.run("kubectl get --raw /api")) == {"user": "staging"}
        first = tokens.calls[-1]
        wait_for(lambda: time.time() > tokens.issued[first][1])
        assert json.loads(inside.run("kubectl get --raw /api")) == {"user": "staging"}
        inside.run("kubectl --context prod get --raw /api", code=None)
    assert {owner for owner, _ in tokens.issued.values()} == {"staging"}


def test_the_agent_lists_and_signs_with_the_granted_key_only(laptop):
    laptop.with_ssh("prod", "work")
    assert laptop.outside("ssh server printenv KEY") == "prod\n"
    laptop.outside("ssh-keygen -qs ../sshd/host -I a ~/.ssh/prod.pub")
    laptop.room.grant("ssh", profile="work")
    with laptop.session() as inside:
        assert inside.run("ssh server printenv KEY") == "work"
        (listed,) = inside.run("ssh-add -l").splitlines()
        assert " work " in listed
        inside.run("ssh-add -T ~/.ssh/work.pub")
        inside.run("ssh-add -T ~/.ssh/prod.pub", code=None)
        other = "ssh -o IdentitiesOnly=yes -i ~/.ssh/prod.pub server true"
        assert "Permission denied" in inside.run(other, code=255)
        inside.run("ssh-add -D", code=None)
        assert "ssh-add" not in inside.said()
    assert len(laptop.outside("ssh-add -l").splitlines()) == 2


def test_a_key_that_is_added_to_the_agent_later_works_with_its_certificate_and_ties(laptop):
    room = laptop.room
    passphrase = laptop.with_ssh("work")["work"]
    laptop.outside(f"cp ~/.ssh/work ~/plain && ssh-keygen -qp -P {passphrase} -N '' -f ~/plain")
    laptop.outside(
        "ssh-keygen -y -f ~/plain > ~/plain.pub; ssh-keygen -qs ../sshd/host -I a ~/plain"
    )
    laptop.outside("ssh-add -qD; echo server $(cat ../sshd/host.pub) > ~/hosts")
    room.grant("ssh", profile="work")
    with laptop.session() as inside:
        assert "`ssh-add ~/.ssh/work`" in inside.said()
        inside.run("ssh server true", code=255)
        laptop.outside("ssh-add -q -H ~/hosts -h server ~/plain")
        assert inside.run("ssh server printenv KEY") == "work"
        assert "ED25519-CERT" in inside.run("ssh-add -l")


def test_a_granted_agent_keeps_back_the_keys_that_nobody_granted(laptop):
    laptop.with_ssh("prod", "only-in-agent")
    laptop.outside("rm ~/.ssh/only-in-agent")
    laptop.room.grant("ssh", env="SSH_AUTH_SOCK")
    with laptop.session() as inside:
        assert inside.run("ssh server printenv KEY") == "only-in-agent"
        inside.run("ssh-add -T ~/.ssh/prod.pub", code=None)
        assert "'prod', which nobody granted" in inside.said()


def test_a_gh_login_in_the_keyring_works_for_that_account_alone(laptop):
    room = laptop.room
    laptop.install("gh-newer", "gh")
    laptop.with_keyring()
    tokens = {user: room.mint.github() for user in ("bot", "admin")}
    room.write(
        "~/.config/gh/hosts.yml",
        "github.com:\n  git_protocol: ssh\n  user: admin\n  users:\n    bot:\n    admin:\n",
    )
    room.write("~/.config/gh/config.yml", 'version: "1"\n')
    laptop.install("secret-tool")
    for user, token in (*tokens.items(), ("", tokens["admin"])):
        laptop.outside(
            f"secret-tool store --label=gh service gh:github.com username '{user}'", token
        )
    laptop.outside("gh auth setup-git")
    room.env["GH_TOKEN"] = room.mint.github()
    room.grant("github", profile="bot")
    with laptop.session() as inside:
        assert inside.run("gh auth token") == tokens["bot"]
        assert inside.run("gh config get -h github.com git_protocol") == "ssh"
        inside.run("gh auth token --user admin", code=None)
        assert f"password={tokens['bot']}" in inside.run(FILL.format("https://github.com"))
    room.assert_only(tokens["bot"])
    assert tokens["bot"] not in (room.home / ".config/gh/hosts.yml").read_text()


@pytest.mark.parametrize("place", ["--global", "--local"])
@pytest.mark.parametrize("helper", ["gh", "inline"])
def test_git_uses_a_granted_variable(laptop, helper, place):
    room = laptop.room
    laptop.install("gh")
    room.env["GH_TOKEN"] = token = room.mint.github()
    room.env["OTHER_TOKEN"] = room.mint.github()
    echo = '!f() {{ echo username=x; echo "password=${}"; }}; f'
    line = "!gh auth git-credential" if helper == "gh" else echo.format("GH_TOKEN")
    room.git("init", "-q")
    room.git("config", place, "credential.https://github.com.helper", line)
    room.git("config", place, "credential.https://git.acme.test.helper", echo.format("OTHER_TOKEN"))
    room.grant("github", env="GH_TOKEN")
    with laptop.session() as inside:
        assert f"password={token}" in inside.run(FILL.format("https://github.com"))
        inside.run(FILL.format("https://git.acme.test"), code=None)


def cached_logins(laptop, *urls):
    """git's own `cache` helper, with a password for each URL."""
    room, passwords = laptop.room, {}
    socket = room.home / "cache/socket"
    laptop.daemon(room.as_user("git", "credential-cache--daemon", socket), cwd=room.home)
    wait_for(socket.exists)
    helper = f"cache --socket {socket}"
    for url in urls:
        passwords[url] = room.mint.password()
        login = f"url={url}\nusername=ana\npassword={passwords[url]}\n\n"
        laptop.outside(f"git credential-{helper} store", login)
    return helper, passwords


def test_a_git_helper_for_one_host(laptop):
    room, (address, logins) = laptop.room, asking_for_login(laptop)
    url = f"http://{address}"
    helper, passwords = cached_logins(laptop, url, "https://git.acme.test")
    room.write("~/.gitconfig", f'[credential "{url}"]\nhelper = {helper}\n')
    room.grant("git", profile="cache")
    room.shell(f"git ls-remote {url}/app.git; true")
    assert set(logins) == {basic("ana", passwords[url])}
    room.assert_only(passwords[url])


def test_a_git_helper_for_every_host_answers_for_the_granted_one_alone(laptop):
    room, urls = laptop.room, ("https://github.com", "https://git.acme.test")
    helper, passwords = cached_logins(laptop, *urls)
    room.write(
        "~/.gitconfig", f"[credential]\nhelper = {helper}\n[include]\npath = {room.tree}/x\n"
    )
    room.write("x", f'[credential "{urls[0]}"]\nusername = nobody\n')
    room.git("init", "-q")
    room.git("remote", "add", "origin", f"{urls[0]}/acme/app.git")
    room.grant("git", profile="cache")
    assert "Add `host" in refusal(room)
    room.policy("")
    assert room.start(room.roomscan("grant", "~/.gitconfig:cache")).returncode == 0
    with laptop.session() as inside:
        assert f"password={passwords[urls[0]]}" in inside.run(FILL.format(urls[0]))
        inside.run(FILL.format(urls[1]), code=None)
    room.assert_only(passwords[urls[0]])


@pytest.mark.parametrize("table", ["credsStore", "credHelpers"])
def test_a_docker_helper_answers_for_the_granted_registry_alone(laptop, table):
    room, (address, logins) = laptop.room, asking_for_login(laptop)
    laptop.install("docker")
    laptop.install("docker-credential-secretservice")
    laptop.with_keyring()
    passwords = {host: room.mint.password() for host in ("127.0.0.1:5001", "127.0.0.2:5001")}
    for host, password in passwords.items():
        login = {"ServerURL": host, "Username": "ana", "Secret": password}
        laptop.outside("docker-credential-secretservice store", json.dumps(login))
    config = {"credHelpers": dict.fromkeys(passwords, "secretservice")}
    if table == "credsStore":
        config = {"credsStore": "secretservice", "auths": {host: {} for host in passwords}}
    room.write("~/.docker/config.json", config)
    room.grant("docker", profile="127.0.0.1:5001")
    pull = f"docker -H tcp://{address} pull -q"
    room.shell(f"{pull} 127.0.0.1:5001/app; {pull} 127.0.0.2:5001/app; true")
    sent = [json.loads(base64.urlsafe_b64decode(login)).get("password") for login in logins]
    assert list(filter(None, sent)) == [passwords["127.0.0.1:5001"]]
    assert json.loads((room.home / ".docker/config.json").read_text()) == config


@pytest.mark.parametrize("way", ["folder let in", "linked file"])
def test_a_helpers_answer_goes_into_no_file_outside(laptop, way):
    room, password = laptop.room, laptop.room.mint.password()
    room.write("~/vault/login", {"Username": "<token>", "Secret": password})
    laptop.script("docker-credential-vault", 'cat "$HOME/vault/login"')
    hub = "https://index.docker.io/v1/"
    config = {"credsStore": "vault", "auths": {hub: {}, f"{hub}refresh-token": {}}}
    file = room.write("~/.docker/config.json", config)
    room.write("~/.docker/daemon.json", "{}")
    if way == "linked file":
        file.symlink_to(file.rename(room.write("~/dotfiles/docker.json")))
    room.policy(f'[isolate]\nread = ["{file.resolve().parent}"]\n')
    room.grant("docker", profile=hub)
    inside = json.loads(room.shell("cat ~/.docker/config.json").stdout)
    assert inside["auths"] == {hub: {"identitytoken": password}}
    assert json.loads(file.read_text()) == config
    if way == "folder let in":
        assert room.shell("cat ~/.docker/daemon.json").stdout == "{}"


def with_gcloud(laptop, *accounts):
    """The last account is the active one."""
    room, tokens = laptop.room, cloud_mocks.Tokens(laptop.room.mint)
    address = f"http://127.0.0.1:{laptop.serve(tokens.answer)}"
    settings = f"[core]\naccount = {accounts[-1]}\n[auth]\ntoken_host = {address}/token\n"
    folder = room.write("~/.config/gcloud/configurations/config_default", settings).parents[1]
    room.write("~/.config/gcloud/active_config", "default")  # or gcloud starts its settings anew
    with contextlib.closing(sqlite3.connect(folder / "credentials.db")) as database, database:
        database.execute("create table credentials (account_id text primary key, value blob)")
        for account in accounts:
            refresh = room.mint("1//0{{alnum:98}}")
            tokens.refresh_tokens[refresh] = account
            login = {"type": "authorized_user", "client_id": "32555940559.apps", "scopes": []}
            login |= {
                "client_secret": "s",
                "refresh_token": refresh,
                "token_uri": f"{address}/token",
            }
            database.execute("insert into credentials values (?, ?)", [account, json.dumps(login)])
    return tokens


def test_a_gcloud_account_works_with_an_access_token_alone(laptop):
    laptop.install_gcloud()
    tokens = with_gcloud(laptop, "job@acme.test", "admin@acme.test")
    laptop.room.grant("gcp", profile="job@acme.test")
    with laptop.session() as inside:
        assert "cannot be fetched" not in inside.said()
        token = inside.run("gcloud auth print-access-token 2>/dev/null")
        assert tokens.issued[token][0] == "job@acme.test"
        seen = inside.run("grep -rsa '' ~ /run/roomscan")
    assert not any(each in seen for each in tokens.refresh_tokens)
    assert {owner for owner, _ in tokens.issued.values()} == {"job@acme.test"}


def test_an_impersonated_service_account_comes_without_the_login_behind_it(laptop):
    room, robot = laptop.room, "robot@acme.iam.gserviceaccount.com"
    laptop.install_gcloud()
    tokens = with_gcloud(laptop, "admin@acme.test")

    def impersonate(request, _):
        ends = cloud_mocks.timestamp(time.time() + 3600)
        if "IdToken" in request.path:
            return 200, {"token": room.mint('<<base64url {}>>.<<base64url {"exp":9999999999}>>.')}
        return 200, {"accessToken": tokens.issue(robot), "expireTime": ends}

    with (room.home / ".config/gcloud/configurations/config_default").open("a") as settings:
        settings.write(
            f"impersonate_service_account = {robot}\n[api_endpoint_overrides]\n"
            f"iamcredentials = http://127.0.0.1:{laptop.serve(impersonate)}/\n"
        )
    room.grant("gcp", profile=robot)
    result = room.shell("gcloud auth print-access-token 2>/dev/null")
    assert tokens.issued[result.stdout.strip()][0] == robot


def test_googles_plugin_is_refused_until_the_account_whose_token_it_gives_is_granted(laptop):
    room = laptop.room
    with_gcloud(laptop, "ana@acme.test")
    laptop.with_clusters("gke")
    laptop.script("gcloud", "exit 1")
    laptop.script("gke-gcloud-auth-plugin", "exit 1")
    config = room.home / ".kube/config"
    config.write_text(config.read_text().replace("cluster-login", "gke-gcloud-auth-plugin"))
    room.grant("kubernetes", profile="gke")
    assert "token would be that of the gcp login 'ana@acme.test'" in refusal(room)
    room.grant("gcp", profile="ana@acme.test")
    assert room.check("--isolate").returncode == 0


def test_two_gcloud_accounts_are_refused(laptop):
    with_gcloud(laptop, "a@acme.test", "b@acme.test")
    laptop.script("gcloud", "exit 1")
    for name in "ab":
        laptop.room.grant("gcp", profile=f"{name}@acme.test")
    result = laptop.room.check("--isolate")
    assert result.returncode == 1 and "one token from a file" in " ".join(result.stdout.split())
    assert not os.path.exists(laptop.room.home / ".config/gcloud/access_tokens.db")


def test_a_keyring_login_that_is_not_fetched_is_refused(any_room):
    settings = 'hosts:\n  gitlab.com:\n    user: ana\n    use_keyring: "true"\n'
    any_room.write("~/.config/glab-cli/config.yml", settings)
    any_room.grant_key(service="gitlab")
    assert "lies in the keyring" in refusal(any_room)


def test_the_plan_offers_the_room_for_an_sso_profile(any_room):
    room, portal = any_room, "https://acme.awsapps.com/start"
    role = f"sso_start_url = {portal}\nsso_account_id = 210987654321\nsso_role_name = Deploy\n"
    room.write("~/.aws/config", f"[profile deploy]\n{role}")
    login = {"startUrl": portal, "expiresAt": "2999-01-01T00:00:00Z"}
    room.write("~/.aws/sso/cache/a.json", login | {"accessToken": room.mint("{{alnum:200}}")})
    room.grant("aws", profile="deploy")
    report = room.audit()
    (offer,) = (step for step in report.plan if step.isolates)
    assert offer.breaks == ()
    assert set(offer.closes) == {each.id for each in report.findings if report.fails(each)}
