"""What `grant` writes covers the named key and its rotations, and no other key or identity."""

import shutil
import tomllib

import full_home
import pytest

from roomscan.agents.files import Settings
from roomscan.agents.policy import grant_in
from roomscan.authoring.naming import Asked, naming
from roomscan.authoring.policy_file import PolicyFiles
from roomscan.link.scene import Scene
from roomscan.model import Agent
from roomscan.system.machine import Machine

from rooms import findings

SSO = (
    "[profile dev]\nsso_start_url = https://acme.awsapps.com/start\n"
    "sso_account_id = 210987654321\nsso_role_name = {}\n"
)
ROLE = "[profile dev]\nrole_arn = arn:aws:iam::210987654321:role/{}\ncredential_source = Ec2\n"
PROCESS = "[profile dev]\ncredential_process = aws-vault export {}\n"


def granted_places(report):
    return sorted(str(key.locations[0]) for key in report.keys if key.id in report.holders())


def wrong_identities(room):
    return [each.summary for each in findings(room.audit(plan=False), "wrong-identity")]


def tables(room, name="roomscan.toml"):
    return tomllib.loads((room.tree / name).read_text())["grant"]


def every_grant(room):
    """Each key of the room, with the grant for each way in which it can be asked for."""
    keys = room.audit(plan=False).keys
    policy = PolicyFiles.find(Machine(str(room.tree), str(room.home), room.env, 0))
    for key in keys:
        ways = [Asked(key), *(Asked(key, places=(at,)) for at in key.locations)]
        for at in key.locations:
            ways += (Asked(key, variable=name) for name in at.selection.selected_by)
        for way in ways:
            table = Settings("", "", "", naming(way, keys, policy))
            yield key, grant_in(table, policy.machine, policy.folder)


def covered(grant, keys):
    [standing] = Scene([Agent("job", "policy", grants=(grant,))], keys).everyone
    return set(standing.granted)


@pytest.fixture
def full_room(room):
    full_home.lay_out(room.home, room.mint)
    room.env |= {"AWS_PROFILE": "admin", "KUBECONFIG": str(room.home / ".kube/config")}
    return room


@pytest.mark.parametrize("suffix", ["", ".other"], ids=["in the same file", "in another file"])
def test_no_grant_covers_a_namesake_that_comes_later(full_room, suffix):
    for key, grant in every_grant(full_room):
        places = tuple(at._replace(file=f"{at.file}{suffix}") for at in key.locations)
        namesake = key._replace(id="k-" + "0" * 12, former_ids=(), locations=places)
        if suffix:
            assert covered(grant, [namesake]) == set(), key.label
        # Beside a key that is pinned by its id, another is `wrong-identity`.
        if suffix or not grant.key:
            assert covered(grant, [key, namesake]) <= {key.id}, key.label


def test_each_grant_by_a_name_outlives_a_rotation_of_the_whole_home(full_room):
    room = full_room
    keys = room.audit(plan=False).keys
    policy = PolicyFiles.find(Machine(str(room.tree), str(room.home), room.env, 0))
    named = {key: naming(Asked(key), keys, policy) for key in keys}
    named = {key: fields for key, fields in named.items() if fields.keys() != {"service", "key"}}
    policy.add(False, "grant", list(named.values()), ["service", "only", "key"])
    report = room.audit(plan=False)
    before = granted_places(report)
    assert len(named) > 100
    assert [each.label for each in report.keys if each.id in report.holders()] == [
        each.label for each in named
    ]
    shutil.rmtree(room.home)
    full_home.lay_out(room.home, room.mint)
    report = room.audit(plan=False)
    assert granted_places(report) == before
    changed = [each.summary for each in findings(report, "wrong-identity")]
    assert [each for each in changed if "in effect" not in each] == []


@pytest.mark.parametrize(
    ("path", "form"),
    [
        ("~/.git-credentials", "https://ana:{}@github.com\n"),
        ("~/.netrc", "machine github.com login ana password {}\n"),
    ],
)
def test_a_gh_login_does_not_grant_its_user_in_another_store(room, path, form):
    hosts = "~/.config/gh/hosts.yml"
    room.write(hosts, f"github.com:\n  user: ana\n  oauth_token: {room.mint.github()}\n")
    room.run("grant", hosts)
    room.write(path, form.format(room.mint.github()))
    report = room.audit()
    assert (report.verdict, granted_places(report)) == ("fail", [f"{hosts}:3"])
    room.run("grant", path)
    assert len(granted_places(room.audit())) == 2


def test_an_ssh_key_does_not_grant_a_file_of_that_name_in_another_folder(room):
    room.write("~/.ssh/id_ed25519", room.mint.private_key())
    room.run("grant", "~/.ssh/id_ed25519")
    room.write("~/.ssh/prod/id_ed25519", room.mint.private_key())
    room.write("~/.ssh/id_ed25519", room.mint.private_key())
    assert granted_places(room.audit()) == ["~/.ssh/id_ed25519:1"]


def test_a_variable_that_selects_another_profile_does_not_grant_it(room):
    room.aws_profiles("readonly", "admin")
    room.env["AWS_PROFILE"] = "readonly"
    room.run("grant", "AWS_PROFILE")
    assert granted_places(room.audit()) == ["~/.aws/credentials:2"]
    room.env["AWS_PROFILE"] = "admin"
    assert granted_places(room.audit()) == []


@pytest.mark.parametrize("config", [SSO, ROLE, PROCESS], ids=["sso", "role", "process"])
def test_a_profile_that_becomes_another_identity_fails_until_it_is_granted_again(room, config):
    room.write("~/.aws/config", config.format("Dev"))
    room.run("grant", "dev")
    assert wrong_identities(room) == []
    room.write("~/.aws/config", config.format("AdministratorAccess"))
    assert (room.audit().verdict, len(wrong_identities(room))) == ("fail", 1)
    room.run("grant", "dev")
    assert (wrong_identities(room), len(tables(room))) == ([], 1)
    assert "already" in room.run("grant", "dev").stdout


def test_a_role_cannot_take_the_place_of_a_plain_key(room):
    room.aws_profiles("dev")
    room.run("grant", "dev")
    room.write("~/.aws/credentials", ROLE.format("Admin").replace("profile ", ""))
    assert ["taken the place" in each for each in wrong_identities(room)] == [True]


def test_a_teammate_with_another_role_grants_their_own(room):
    room.write("~/.aws/config", SSO.format("Dev"))
    room.run("grant", "dev")
    room.write("~/.aws/config", SSO.format("Contractor"))
    room.run("grant", "--local", "dev")
    assert (wrong_identities(room), tables(room)[0]["principal"]) == ([], "Dev")


def test_granting_again_narrows_a_grant_that_has_only_a_profile(room):
    room.write("~/.aws/config", SSO.format("Dev"))
    room.policy('[[grant]]\nservice = "aws"\nprofile = "dev"  # ours\n')
    room.run("grant", "dev")
    [table] = tables(room)
    assert (table["stored_in"], table["principal"]) == ("~/.aws/config", "Dev")


def kubeconfig(room, token, server="https://k8s.acme.test:6443", user="viewer"):
    config = {
        "current-context": "dev",
        "clusters": [{"name": "main", "cluster": {"server": server}}],
        "contexts": [{"name": "dev", "context": {"cluster": "main", "user": user}}],
        "users": [{"name": user, "user": {"token": token}}],
    }
    room.write("~/.kube/config", config)


@pytest.mark.parametrize("word", ["dev", "KUBECONFIG"])
@pytest.mark.parametrize(
    "change",
    [
        {"server": "https://prod.acme.test:6443"},
        {"server": "https://k8s.acme.test:7443"},
        {"server": "https://k8s.acme.test:6443/clusters/prod"},
        {"user": "admin"},
    ],
)
def test_a_context_that_is_pointed_elsewhere_is_the_wrong_identity(room, word, change):
    room.env["KUBECONFIG"] = str(room.home / ".kube/config")
    kubeconfig(room, room.mint("{{alnum:40}}"))
    room.run("grant", word)
    token = room.mint("{{alnum:40}}")
    kubeconfig(room, token)
    assert room.audit().verdict == "pass"
    kubeconfig(room, token, **change)
    assert (room.audit().verdict, bool(wrong_identities(room))) == ("fail", True)


@pytest.mark.parametrize("url", ["postgres:{}@dev.corp.test", "app:{}@prod.corp.test"])
def test_a_variable_with_another_user_or_host_is_the_wrong_identity(room, url):
    room.write(".env", f"DATABASE_URL=postgres://app:{room.mint.password()}@dev.corp.test/app\n")
    room.run("grant", ".env:DATABASE_URL")
    room.write(".env", f"DATABASE_URL=postgres://{url.format(room.mint.password())}/app\n")
    assert len(wrong_identities(room)) == 1


@pytest.mark.parametrize("entry", ["STRIPE_LIVE", "2"])
@pytest.mark.parametrize(
    ("path", "line"),
    [
        (".env", "{}={}"),
        (".envrc", 'export {}="{}"'),
        ("settings.yaml", "{}: {}"),
        ("settings.json", '  "{}": "{}",'),
        ("settings.js", "const {} = '{}';"),
        (".env", "{}=https://api.stripe.com/v1?key={}"),
    ],
)
def test_any_variable_in_a_file_names_its_key(room, path, line, entry):
    def write(*names):
        room.write(path, "".join(line.format(name, room.mint.stripe()) + "\n" for name in names))

    write("OTHER", "STRIPE_LIVE")
    assert room.run("grant", f"{path}:{entry}").returncode == 0
    assert [each["profile"] for each in tables(room)] == ["STRIPE_LIVE"]
    write("STRIPE_LIVE", "OTHER")
    assert granted_places(room.audit()) == [f"{path}:1"]
    write("OTHER")
    assert granted_places(room.audit()) == []
