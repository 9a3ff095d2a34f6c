"""Routes that lead through several stores."""

import cloud_samples as samples
import pytest
from cloud_samples import DEPLOYER, GCLOUD, PAST, aws_role, eks_user, encoded, kubeconfig, write

from rooms import findings


def grant(room, service, **selector):
    lines = "".join(f'{name} = "{value}"\n' for name, value in selector.items())
    room.policy(f'[[grant]]\nservice = "{service}"\n{lines}')


def about_keys(report):
    return [finding for finding in report.findings if finding.keys]


def routes(room):
    """The route of each second key, by the key's profile or else its kind."""
    report = room.audit()
    keys = {key.id: key for key in report.keys}
    return {
        keys[each.keys[0]].profile or keys[each.keys[0]].kind: " / ".join(each.route)
        for each in findings(report, "second-key")
    }


def github_granted(room, remote):
    room.env["GH_TOKEN"] = room.mint.github()
    grant(room, "github", env="GH_TOKEN")
    room.git("init", "-q")
    room.git("remote", "add", "origin", remote)


def test_the_source_behind_a_granted_role(room):
    room.aws_profiles("base")
    room.write("~/.aws/config", aws_role("hop", "base") + aws_role("deploy", "hop"))
    grant(room, "aws", profile="deploy")
    found = routes(room)
    assert found.keys() == {"base", "hop"}
    assert "'base' is the source behind the aws role 'hop'" in found["base"]
    assert "'hop' is the source behind the aws role 'deploy'" in found["base"]


def test_roles_that_a_granted_key_can_assume_with_loops(room):
    room.aws_profiles("base")
    chains = {"one": "base", "two": "one", "ping": "pong", "pong": "ping", "base": "base"}
    room.write("~/.aws/config", "".join(aws_role(*pair) for pair in chains.items()))
    grant(room, "aws", profile="one")
    found = routes(room)
    assert found.keys() == {"base", "two", "ping", "pong"}
    assert "'two' can be assumed by the aws role 'one'" in found["two"]
    grant(room, "aws", profile="ping")
    assert "'pong' is the source behind the aws role 'ping'" in routes(room)["pong"]


def test_forty_roles_of_one_session_are_one_finding(room):
    room.aws_profiles("readonly")
    write(room.home, samples.aws_sso(room.mint, [f"Role{n}" for n in range(40)]))
    grant(room, "aws", profile="readonly")
    (finding,) = about_keys(room.audit())
    assert (finding.check, len(finding.keys)) == ("second-key", 41)  # with the login itself


@pytest.mark.parametrize(
    ("renewal", "live"),
    [(None, False), (samples.FUTURE, True), (PAST, False)],
)
def test_an_expired_session_counts_only_if_it_can_be_renewed(room, renewal, live):
    room.aws_profiles("readonly")
    more = {"refreshToken": room.mint("aor{{alnum:200}}"), "registrationExpiresAt": renewal}
    write(room.home, samples.aws_sso(room.mint, expires=PAST, **(more if renewal else {})))
    grant(room, "aws", profile="readonly")
    report = room.audit()
    assert [each.check for each in about_keys(report)] == ["second-key"] * live
    assert [key.expired for key in report.keys if key.profile == "sso-Admin"] == [not live]


def test_env_keys_shadow_the_granted_profile(room):
    room.aws_profiles("readonly")
    key_id, secret = room.mint.aws()
    room.env |= {"AWS_ACCESS_KEY_ID": key_id, "AWS_SECRET_ACCESS_KEY": secret}
    room.env["AWS_PROFILE"] = "readonly"
    grant(room, "aws", env="AWS_PROFILE")
    report = room.audit()
    assert sorted(each.check for each in about_keys(report)) == ["second-key", "wrong-identity"]
    assert "Unset AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY" in report.findings[0].fix


@pytest.mark.parametrize("by", ["file", "env"])
def test_the_source_inside_a_granted_impersonation_file(room, by):
    file = room.write("keys/adc.json", samples.google_impersonation(room.mint))
    room.env["GOOGLE_APPLICATION_CREDENTIALS"] = str(file)
    selector = {"file": "keys/adc.json", "env": "GOOGLE_APPLICATION_CREDENTIALS"}
    grant(room, "gcp", **{by: selector[by]})
    ((name, route),) = routes(room).items()
    assert name == "login"
    assert f"is the source behind the gcp impersonated service account '{DEPLOYER}'" in route


def test_the_account_behind_a_granted_gcloud_configuration(room):
    write(room.home, samples.gcloud(room.mint) | {f"{GCLOUD}/active_config": "audit\n"})
    grant(room, "gcp", profile="audit")
    assert "is the source behind" in routes(room)["ana@acme.test"]
    assert not findings(room.audit(), "wrong-identity")


@pytest.mark.parametrize(
    "user", [eks_user(AWS_PROFILE="admin"), eks_user("--profile", "admin"), eks_user()]
)
def test_the_aws_profile_behind_a_granted_cluster_user(room, user):
    room.aws_profiles("admin")
    room.env |= {"AWS_PROFILE": "admin"} if user == eks_user() else {}
    room.write("~/.kube/config", kubeconfig({"eks": user}, current="eks"))
    grant(room, "kubernetes", profile="eks@prod")
    ((name, route),) = routes(room).items()
    assert name == "admin"
    assert "is the source behind the kubernetes exec plugin 'eks'" in route


def test_an_aws_profile_goes_round_a_deny_on_the_cluster(room):
    room.aws_profiles("admin")
    room.write("~/.kube/config", kubeconfig({"eks": eks_user("--profile=admin")}))
    room.policy('[[deny]]\nservice = "kubernetes"\n')
    assert "it opens kubernetes at k8s.acme.test" in routes(room)["admin"]


def test_the_user_behind_a_granted_cluster_impersonation(room):
    user = {"token": room.mint("{{alnum:40}}"), "as": "viewer"}
    room.write("~/.kube/config", kubeconfig({"safe": user}, current="safe"))
    grant(room, "kubernetes", profile="safe")
    assert "token named 'safe' for k8s.acme.test is the source behind" in routes(room)["safe"]


@pytest.mark.parametrize(
    ("remote", "files"),
    [
        ("git@github.com:acme/app.git", {}),
        ("ssh://git@ssh.github.com:443/acme/app.git", {}),
        ("git@github.com-work:acme/app.git", {}),
        (
            "work:acme/app",
            {".ssh/config": "Include d/*", ".ssh/d/a": "HOST w*\nhostname=github.com"},
        ),
        ("gh:acme/app", {".gitconfig": '[url "git@github.com:"]\ninsteadOf = gh:'}),
        (
            "https://github.com/acme/app",
            {".gitconfig": '[url "git@github.com:"]\npushInsteadOf = https://github.com/'},
        ),
    ],
)
def test_an_ssh_key_pushes_round_the_granted_token(room, remote, files):
    github_granted(room, remote)
    write(room.home, files | {".ssh/id_ed25519": samples.ssh_key(room.mint)})
    assert "it opens github at github.com" in routes(room)["id_ed25519"]


@pytest.mark.parametrize("remote", ["https://github.com/acme/app", "git@gitlab.com:acme/app"])
def test_an_ssh_key_that_reaches_no_granted_host_is_only_stray(room, remote):
    github_granted(room, remote)
    room.write("~/.ssh/id_ed25519", samples.ssh_key(room.mint))
    assert [each.check for each in about_keys(room.audit())] == ["stray-key"]


def test_the_ssh_agent_pushes_round_the_granted_token(room):
    github_granted(room, "git@github.com:acme/app.git")
    room.env["SSH_AUTH_SOCK"] = str(room.folder / "agent.1")
    assert "it opens github at github.com" in routes(room)["agent"]


@pytest.mark.parametrize("section", ["credential", 'credential "https://github.com"'])
def test_a_credential_helper_pushes_round_the_granted_token(room, section):
    github_granted(room, "https://github.com/acme/app.git")
    room.write("~/.gitconfig", f"[{section}]\n\thelper = manager\n")
    assert "it opens github at github.com" in routes(room)["manager"]


@pytest.mark.parametrize("in_own_file", [False, True])
def test_the_token_that_checkout_leaves(room, in_own_file):
    github_granted(room, "https://github.com/acme/app")
    file = room.tree / ".git/config"
    if in_own_file:
        file = room.folder / "git-credentials-0b1e.config"
        room.git("config", f"includeIf.gitdir:{room.tree}/.git.path", file)
    ids = set()
    for _job in range(2):
        basic = encoded("x-access-token:" + room.mint("ghs_{{crc32-base62:30}}"))
        header = "http.https://github.com/.extraheader"
        room.git("config", "--file", file, header, f"AUTHORIZATION: basic {basic}")
        (finding,) = about_keys(room.audit())
        assert (finding.check, finding.location.file) == ("second-key", str(file))
        assert "it opens github at github.com" in finding.route
        ids.add(finding.id)
    assert len(ids) == 1


@pytest.mark.parametrize("cloud", ["aws", "gcp", "azure"])
def test_a_jobs_oidc_minter_goes_round_a_cloud_deny(room, cloud):
    room.env["ACTIONS_ID_TOKEN_REQUEST_URL"] = "https://run.acme.test/idtoken?api-version=2.0"
    room.env["ACTIONS_ID_TOKEN_REQUEST_TOKEN"] = samples.jwt(room.mint, iss="vstoken", sub="job")
    room.policy(f'[[deny]]\nservice = "{cloud}"\n')
    ((name, route),) = routes(room).items()
    assert name == "OIDC token minter"
    assert f"it opens {cloud}" in route
