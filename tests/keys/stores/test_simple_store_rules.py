"""What simple stores say beyond their identities: copies, variables, grants and removal."""

import pytest
from store_samples import SAMPLES, render

from roomscan import rulebook, services
from roomscan.keys.stores import table
from roomscan.keys.stores.carriers import CARRIERS

from rooms import findings

OTHER_WORDS = {
    *("kind", "at", "when", "unless", "key_id", "parts", "refresh", "expires", "helper", "file"),
    "shared",
    *(
        "user",
        "alias",
        "dot",
        "service",
        "opens",
        "active",
        "logout",
        "make_default",
        "harmless",
        "owner",
        "endpoint",
        "keep_entry",
    ),
}


def sample_of(room, store):
    return render(next(sample for sample in SAMPLES if sample.store == store), room.mint)


def test_entries_use_only_known_words():
    for name, entry in rulebook.tables("stores").items():
        for rule in table.rules(entry.get("keys", "") + entry.get("variable_keys", "")):
            assert rule.keys() <= {*OTHER_WORDS, *table.LABELS, *CARRIERS}, name
            assert rule.keys() & {"when", "helper", "file", *CARRIERS}, name


@pytest.mark.parametrize(
    ("store", "path", "profiles"),
    [
        ("doctl", "~/Library/Application Support/doctl/config.yaml", {"default", "prod"}),
        ("doctl", "~/AppData/Roaming/doctl/config.yaml", {"default", "prod"}),
        ("hcloud", "backup/hcloud/cli.toml", {"dev", "prod"}),
        ("maven", "ci/renamed.xml", {"releases", "central"}),
        ("nuget", "src/NuGet.config", {"corp", None}),
        ("mcp", "notes/servers.json", {"code", "zendesk", "pay", "ops"}),
    ],
)
def test_other_systems_paths_and_copies_are_parsed(room, store, path, profiles):
    room.write(path, sample_of(room, store))
    assert {key.profile for key in room.audit().keys} == profiles


def in_effect(report):
    return [key.profile for key in report.keys if key.locations[0].selection.precedence is not None]


def test_a_moved_store_is_in_effect_and_the_default_is_still_read(room):
    room.write("~/.config/hcloud/cli.toml", sample_of(room, "hcloud"))
    moved = room.write("~/other.toml", sample_of(room, "hcloud").replace(b'"dev"', b'"lab"'))
    room.env["HCLOUD_CONFIG"] = str(moved)
    report = room.audit()
    assert sorted(key.profile for key in report.keys) == ["dev", "lab", "prod", "prod"]
    assert in_effect(report) == ["lab"]
    room.env["HCLOUD_CONTEXT"] = "prod"
    assert in_effect(room.audit()) == ["prod"]


def test_the_other_context_is_a_second_key_with_a_way_to_remove_it(room):
    room.write("~/.config/hcloud/cli.toml", sample_of(room, "hcloud").replace(b"prod", b"a; b"))
    room.policy('[[grant]]\nservice = "hetzner"\nprofile = "dev"\n')
    [finding] = findings(room.audit(), "second-key")
    assert "hcloud context delete 'a; b'" in finding.fix


def test_a_remote_is_not_the_aws_profile_of_the_same_name(room):
    room.aws_profiles("backups")
    room.write("~/.config/rclone/rclone.conf", sample_of(room, "rclone"))
    room.policy('[[grant]]\nservice = "aws"\nprofile = "backups"\n')
    [finding] = findings(room.audit(), "second-key")
    assert "rclone config delete backups" in finding.fix


def test_an_aws_key_in_three_tools_is_one_key(room):
    key_id, secret = room.aws_profiles("default")["default"]
    room.write("~/.s3cfg", f"[default]\naccess_key = {key_id}\nsecret_key = {secret}\n")
    env = {"AWS_SECRET_ACCESS_KEY": secret, "AWS_ACCESS_KEY_ID": key_id}
    room.write(".mcp.json", {"mcpServers": {"cloud": {"env": env}}})
    [key] = room.audit().keys
    assert {at.path for at in key.locations} == {".mcp.json", "~/.aws/credentials", "~/.s3cfg"}


def test_a_login_keeps_its_id_as_it_rotates_and_another_files_login_is_another_key(room):
    room.write("~/.codex/auth.json", sample_of(room, "codex"))
    [before] = room.audit().keys
    room.write("~/.codex/auth.json", sample_of(room, "codex"))
    room.write("old/.codex/auth.json", sample_of(room, "codex"))
    ids = [key.id for key in room.audit().keys]
    assert len(ids) == 2
    assert before.id in ids


def test_a_key_file_is_one_key_with_the_profile_that_names_it(room):
    room.write("~/keys/oci.pem", room.mint.private_key())
    room.write("~/.oci/config", "[DEFAULT]\nkey_file=~/keys/oci.pem\n[GONE]\nkey_file=~/gone.pem\n")
    [key] = room.audit().keys
    assert (key.service, key.profile) == ("oci", "DEFAULT")
    assert {at.path for at in key.locations} == {"~/.oci/config", "~/keys/oci.pem"}


def test_a_claude_login_is_in_the_keyring_only_if_no_file_holds_it(room):
    room.write("~/.claude.json", {"oauthAccount": {"emailAddress": "ada@corp.test"}})
    assert [(key.principal, key.pointer) for key in room.audit().keys] == [("ada@corp.test", True)]
    room.write("~/.claude/.credentials.json", sample_of(room, "claude-code"))
    assert not any(key.pointer for key in room.audit().keys)


def test_a_keyring_login_in_a_copy_is_a_guess(room):
    room.write(".pypirc", "[pypi]\nusername = __token__\n")
    assert findings(room.audit()) == [("stray-key", "warning")]


def test_mysql_includes_are_followed(room):
    room.write("~/.my.cnf", "!include ~/.my.cnf\n!includedir ~/conf.d\n")
    room.write("~/conf.d/a.cnf", f"[client]\nuser=ops\npassword={room.mint.password()}\n")
    assert [key.principal for key in room.audit().keys] == ["ops"]


def test_a_damaged_mysql_login_file_is_a_blind_spot(room):
    room.write("~/.mylogin.cnf", sample_of(room, "mysql-login")[:-5])
    [spot] = room.audit().blind_spots
    assert "record 4 is damaged" in spot.reason


def test_an_encrypted_rclone_file_is_a_pointer(room):
    room.write("~/.rclone.conf", room.mint("# Encrypted\n\nRCLONE_ENCRYPT_V0:\n{{base64:200}}\n"))
    report = room.audit()
    assert [(key.service, key.pointer) for key in report.keys] == [("rclone", True)]
    assert not report.blind_spots


def test_a_password_may_begin_with_a_dollar(room):
    room.write("~/.pg_service.conf", room.mint("[db]\npassword=$a{{letters:12}}7\n"))
    assert [key.profile for key in room.audit().keys] == ["db"]


def test_histfile_is_searched(room):
    room.env["HISTFILE"] = str(room.write("~/logs/commands", f"echo {room.mint.github()}\n"))
    assert [key.locations[0].path for key in room.audit().keys] == ["~/logs/commands"]


@pytest.mark.parametrize(
    ("variable", "template", "service", "host"),
    [
        ("TF_TOKEN_tfe_my__corp_test", "{{alnum:40}}", "terraform", "tfe.my-corp.test"),
        ("BUNDLE_GEMS__CORP__TEST", "ada:{{alnum:20}}", "rubygems", "gems.corp.test"),
        ("PIP_INDEX_URL", "https://a:{{alnum:20}}@pip.corp.test/", "pypi", "pip.corp.test"),
        ("POETRY_PYPI_TOKEN_CORP", "{{alnum:40}}", "pypi", None),
        ("NuGetPackageSourceCredentials_corp", "Username=a;Password={{alnum:20}}", "nuget", None),
        ("YARN_NPM_AUTH_IDENT", "ada:{{alnum:20}}", "npm", None),
        ("ORG_GRADLE_PROJECT_feedAuthHeaderValue", "Bearer {{alnum:32}}", "gradle", None),
        (
            "pnpm_config__auth",
            '{"https://npm.corp.test": {"@": {"authToken": "{{alnum:32}}"} } }',
            "npm",
            "npm.corp.test",
        ),
        ("OPENCODE_AUTH_CONTENT", '{"mistral": {"key": "{{alnum:32}}"}}', "mistral", None),
        ("SOPS_AGE_KEY_CMD", "pass show age", "age", None),
    ],
)
def test_variables_that_stand_in_for_a_store(room, variable, template, service, host):
    room.env[variable] = room.mint(template)
    [key] = room.audit().keys
    assert (key.service, key.host, key.locations[0].path) == (service, host, f"${variable}")


@pytest.mark.parametrize(
    "server",
    [
        {"args": ["--token={{alnum:32}}"]},
        {"args": ["run", "-e", "API_TOKEN={{alnum:32}}", "image"]},
        {"args": ["mcp-remote", "--header", "Authorization: Bearer {{alnum:32}}"]},
        {"args": ["postgresql://app:{{alnum:20}}@db.corp.test/shop"]},
        {"command": "server --password {{alnum:20}}"},
        {"env": {"DATABASE_URL": "mysql://app:{{alnum:20}}@db.corp.test/shop"}},
        {"headers": {"X-Api-Key": "{{alnum:32}}"}},
        {"headers": {"Authorization": "{{alnum:32}}"}},
        {"headers": {"Authorization": "Bearer ${TOKEN:-{{alnum:32}}}"}},
    ],
    ids=str,
)
def test_an_mcp_server_holds_one_key(room, server):
    file = room.write(".mcp.json", {"mcpServers": {"tool": server}})
    file.write_text(room.mint(file.read_text()))
    assert [key.profile for key in room.audit().keys] == ["tool"]


def test_references_in_an_mcp_server_are_not_keys(room):
    server = {
        "args": ["-e", "API_TOKEN", "--token", "${TOKEN}", "--token-file", "/run/token"],
        "env": {"A_TOKEN": "${env:A}", "B_TOKEN": "{env:B}", "C_TOKEN": "${C:-}", "PORT": 80},
        "headers": {"Authorization": "Bearer ${input:token}", "Accept": "application/json"},
        "url": "https://tool.corp.test/mcp?token=${TOKEN}",
    }
    room.write(".mcp.json", {"mcpServers": {"tool": server}})
    assert room.audit().keys == ()


def test_no_piece_of_a_password_becomes_a_label(room):
    text = """\
[global]
index-url = https://{{alnum:30}}:{{alnum:8}}@pip.corp.test/simple
"""
    room.write("~/.pip/pip.conf", room.mint(text))
    backend = room.mint("postgres://state:{{alnum:16}}/x@db.corp.test")
    room.write("~/.pulumi/credentials.json", {"accessTokens": {backend: room.mint.password()}})
    assert {"pypi", "pulumi"} <= {key.service for key in room.audit().keys}


@pytest.mark.parametrize(
    ("name", "service"),
    [
        ("HCLOUD_TOKEN", "hetzner"),
        ("IC_API_KEY", "ibm"),
        ("OS_PASSWORD", "openstack"),
        ("B2_APPLICATION_KEY", "backblaze"),
        ("DD_APP_KEY", "datadog"),
        ("CO_API_KEY", "cohere"),
        ("PROD_RENDER_API_KEY", "render"),
        ("MCP_GITHUB_TOKEN", "github"),
        ("RENDER_CACHE_KEY", "unknown"),
        ("DB_PASSWORD", "unknown"),
        ("SESSION_SECRET", "unknown"),
        ("CURSOR_SIGNING_SECRET", "unknown"),
        ("MAX_AGE_SECRET", "unknown"),
    ],
)
def test_the_service_that_a_variable_names(name, service):
    assert services.of_name(name) == service
