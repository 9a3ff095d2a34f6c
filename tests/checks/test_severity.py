"""An ungranted key's severity follows where it lies and what it opens."""

import json

import pytest

from roomscan.keys import samples

from rooms import findings

GENERATED = "APP_SECRET={{alnum:32}}\n"
CHOSEN = "APP_PASSWORD=violet-anchor-biscuit\n"


def severity(room, **options):
    [finding] = [each for each in room.audit(**options).findings if each.key]
    return finding.severity


def hook(room, *files):
    result = room.run("hook", "--format", "json", *files, home=False)
    return [each["severity"] for each in json.loads(result.stdout)["findings"]]


def kubeconfig(room, server, user="me"):
    return {
        "kind": "Config",
        "current-context": "c",
        "clusters": [{"name": "c", "cluster": {"server": server}}],
        "contexts": [{"name": "c", "context": {"cluster": "c", "user": user}}],
        "users": [{"name": user, "user": {"token": room.mint("{{alnum:40}}")}}],
    }


@pytest.mark.parametrize(
    ("path", "text", "expected", "reason"),
    [
        ("tests/a.txt", "ghp_{{crc32-base62:30}}", "error", "a provider's shape"),
        ("tests/.netrc", "machine build login a password {{alnum:20}}", "error", "store"),
        ("docs/a.env", "DATADOG_API_KEY={{hex:32}}", "error", "a vendor's name"),
        ("tests/a.env", "DB_HOST=db.corp.test\nDB_PASSWORD=shop", "error", "an outside host"),
        ("tests/a.env", f"APP_ENV=production\n{CHOSEN}", "error", "production"),
        ("a.env", GENERATED, "error", "it is generated"),
        ("latest_settings.py", 'SECRET_KEY = "{{alnum:40}}"', "error", "it is generated"),
        ("a.env", CHOSEN, "warning", "a person chose it"),
        ("a.env", "DATADOG_PASSWORD=violet-anchor-biscuit", "warning", "a person chose it"),
        ("tests/a.env", GENERATED, "warning", "among tests"),
        (".env.example", GENERATED, "warning", "among tests"),
        ("tests/a.env", "POSTGRES_PASSWORD={{alnum:32}}", "warning", "among tests"),
        ("tests/a.env", "URL=postgres://app:{{alnum:32}}@orders/app", "warning", "among tests"),
        ("a.py", 'token = "{{alnum:32}}"', "warning", "a guess"),
        ("a.env", "URL=postgres://app:shop@localhost/app", "note", "local"),
    ],
)
def test_a_tracked_key_is_judged_by_what_it_opens(room, path, text, expected, reason):
    room.write(path, room.mint(text) + "\n")
    room.commit()
    [finding] = room.audit().findings
    assert finding.severity == expected
    assert reason in finding.route[-1]


def test_a_bare_private_key_or_jwt_has_no_destination(room):
    claims = '<<base64url {"alg":"HS256"}>>.<<base64url {"sub":"{{alnum:9}}"}>>.{{base64url:43}}'
    room.write("examples/a.txt", room.mint(claims))
    room.write("examples/b.pem", room.mint.private_key())
    room.commit()
    assert findings(room.audit()) == [("stray-key", "warning")] * 2
    room.git("mv", "examples", "deploy")
    room.commit()
    assert findings(room.audit()) == [("stray-key", "error")] * 2


@pytest.mark.parametrize(("path", "text"), [("tests/a.env", GENERATED), ("a.env", CHOSEN)])
def test_a_sure_key_is_an_error_until_git_tracks_it(room, path, text):
    room.commit()
    room.write(path, room.mint(text))
    assert severity(room) == "error"
    room.commit()
    assert severity(room) == severity(room, history=True) == "warning"
    assert room.audit(destructive=True).verdict == "fail"


def test_the_gravest_place_decides(room):
    text = room.mint(GENERATED)
    room.write("tests/a.env", text)
    room.commit()
    room.write(".env", text)
    assert severity(room) == "error"


def test_a_tracked_link_does_not_make_its_target_tracked(room):
    room.write(".gitignore", "own.env\n")
    room.write("tests/own.env", room.mint(GENERATED))
    (room.tree / "tests/a.env").symlink_to("own.env")
    room.commit()
    assert severity(room) == "error"


def test_where_git_cannot_tell_a_key_counts_as_untracked(room):
    room.write("tests/a.env", room.mint(GENERATED))
    room.commit()
    room.write(".git/index", "broken")
    assert severity(room, history=False) == "error"


def test_a_subfolder_of_the_tests_is_judged_as_from_the_top(room):
    room.write("tests/api/a.env", room.mint(GENERATED))
    room.commit()
    room.tree /= "tests/api"
    assert severity(room) == "warning"


@pytest.mark.parametrize(
    "policy",
    [
        '[[deny]]\nservice = "postgres"\n',
        '[[deny]]\nhost = "orders"\n',
        '[[deny]]\nservice = "redis"\nhost = "orders"\n',
    ],
)
def test_a_grant_or_deny_makes_an_error_of_test_data(room, policy):
    room.write("tests/a.env", room.mint("URL=postgres://app:{{alnum:32}}@orders/app\n"))
    room.policy(policy)
    room.commit()
    assert severity(room) == "error"


def test_a_lone_cloud_profile_fails_until_it_is_granted(room):
    room.aws_profiles("admin")
    [finding] = room.audit().findings
    assert (finding.check, finding.severity) == ("stray-key", "error")
    assert "a cloud or a cluster" in finding.route[-1]
    room.policy('[[grant]]\nservice = "aws"\nprofile = "admin"\n')
    assert room.audit().verdict == "pass"


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("HCLOUD_TOKEN", "{{alnum:64}}", "error"),
        ("AZURE_CLIENT_SECRET", "{{alnum:40}}", "error"),
        ("GOOGLE_API_KEY", "AIzaSy{{alnum:33}}", "warning"),
        ("GH_TOKEN", "ghp_{{crc32-base62:30}}", "warning"),
    ],
)
def test_only_a_cloud_identity_in_the_environment_is_an_error(room, name, value, expected):
    room.env[name] = room.mint(value)
    assert severity(room) == expected


@pytest.mark.parametrize(
    ("server", "user", "expected"),
    [
        ("https://k8s.corp.test", "me", "error"),
        ("https://10.0.0.4:6443", "me", "error"),
        ("https://127.0.0.1:6443", "me", "warning"),
        ("https://[::1]:6443", "me", "warning"),
        ("https://kubernetes.docker.internal:6443", "me", "warning"),
        ("https://127.0.0.1:6443", "prod-admin", "error"),
    ],
)
def test_a_cluster_on_loopback_is_a_warning(room, server, user, expected):
    room.write("~/.kube/config", kubeconfig(room, server, user))
    assert severity(room) == expected


@pytest.mark.parametrize("files", [(), ("tests/a.env",)])
def test_the_hook_tells_a_key_that_is_added_from_one_that_head_holds(room, files):
    old = room.mint(GENERATED)
    room.write("tests/a.env", old)
    room.commit()
    room.write("tests/a.env", f"PORT=1\n{old}")
    room.git("add", ".")
    assert hook(room, *files) == ["warning"]
    room.write("tests/a.env", old + room.mint("OTHER_SECRET={{alnum:32}}\n"))
    room.git("add", ".")
    assert hook(room, *files) == ["error", "warning"]
    room.write("tests/a.env", room.mint(GENERATED))
    room.git("add", ".")
    assert hook(room, *files) == ["error"]


def test_the_hook_stops_a_committed_key_in_a_further_file(room):
    key = room.mint.private_key()
    room.write("tests/a.pem", key)
    room.commit()
    assert hook(room, "tests/a.pem") == ["warning"]
    room.write("tests/b.pem", key)
    assert hook(room, "tests/a.pem", "tests/b.pem") == ["error"]


@pytest.mark.parametrize(
    "path",
    [
        "pkg/server_test.go",
        "App.Core.Test/appsettings.json",
        "src/UserTests.cs",
        "src/__tests__/a.js",
        "web/e2e/a.json",
        "lib/user_spec.rb",
        "api/openapi.yaml",
        "api/OpenAPI.v3.json",
        "README",
        "site/install.md",
        "build/a.zip!testdata/a.env",
    ],
)
def test_a_sample_is_known_by_a_whole_word(path):
    assert samples.is_sample(path)


@pytest.mark.parametrize(
    "path",
    ["latest_settings.py", "contest/a.env", "attestation.yaml", "docker/a.env", "job-spec.yaml"],
)
def test_part_of_a_word_makes_no_sample(path):
    assert not samples.is_sample(path)


def accept_by_id(room, severity):
    """Writes the waiver that a released build wrote, when the one key had this severity."""
    [finding] = [each for each in room.audit().findings if each.key]
    assert finding.severity != severity
    stored_id = finding.bases[0]._replace(subject=str([finding.key]), severity=severity).id
    room.policy(f'[[accept]]\nid = "{stored_id}"\nreason = "known"\n')


def test_a_stored_waiver_for_a_cloud_key_at_home_still_applies(room):
    room.aws_profiles("admin")
    accept_by_id(room, "warning")
    report = room.audit()
    assert (report.verdict, report.waivers[0].state) == ("pass", "used")


def test_a_stored_waiver_for_tracked_test_data_still_applies(room):
    room.write("tests/a.env", room.mint(GENERATED))
    room.commit()
    accept_by_id(room, "error")
    assert not findings(room.audit(destructive=True), "stray-key")


def accept_by_own_id(room):
    [finding] = [each for each in room.audit().findings if each.key]
    assert finding.severity == "warning"
    room.policy(f'[[accept]]\nid = "{finding.id}"\nreason = "known"\n')
    assert not findings(room.audit(), "stray-key")


@pytest.mark.parametrize("is_moved", [True, False])
def test_an_id_that_was_accepted_at_home_is_not_accepted_once_git_tracks_the_key(room, is_moved):
    line = room.mint("export URL=postgres://app:{{alnum:32}}@orders/app\n")
    file = room.write("~/.bashrc", line)
    accept_by_own_id(room)
    if is_moved:
        file.unlink()
    room.write("tests/a.env", line)
    room.commit()
    report = room.audit()
    assert [each.severity for each in findings(report, "stray-key")] == ["warning"]
    assert report.waivers[0].state == "unused"


def test_the_id_of_a_tracked_warning_covers_it_until_it_is_an_error(room):
    room.write("a.env", CHOSEN)
    room.commit()
    accept_by_own_id(room)
    room.write("a.env", f"APP_ENV=production\n{CHOSEN}")
    assert severity(room) == "error"


LOGIN = "Basic <<base64 ann:Gravel7Fiddle>>"
RECORDINGS = {
    "vcr.yml": "- request:\n    uri: https://§/user\n    headers:\n      Authorization:\n"
    f"      - {LOGIN}\n  response:\n    url: https://other.test/\n",
    "vcrpy.yaml": "- request:\n    headers:\n      X-Api-Key:\n      - {{alnum:32}}\n"
    "    uri: https://§/user\n  response:\n    status: 200\n",
    "a.har": '{"request": {"url": "https://§/", "headers": [{"name": "Authorization", '
    '"value": "Bearer {{alnum:32}}"}]}, "response": {"status": 200}}',
}


@pytest.mark.parametrize("name", RECORDINGS)
@pytest.mark.parametrize(("host", "is_error"), [("api.github.com", True), ("localhost", False)])
def test_a_key_in_recorded_traffic_is_for_the_host_of_its_request(room, name, host, is_error):
    room.write(f"tests/cassettes/{name}", room.mint(RECORDINGS[name].replace("§", host)))
    room.commit()
    [finding] = room.audit().findings
    assert (finding.about[0].service == "github") is is_error
    assert (finding.severity == "error") is is_error


def test_a_key_in_a_recorded_response_gets_no_host_from_a_request(room):
    exchange = "- request:\n    uri: https://a.test/\n  response:\n    token: {{alnum:32}}\n"
    room.write("tests/a.yml", room.mint(exchange) + exchange.partition("    token")[0])
    assert [key.host for key in room.audit().keys] == [None]
