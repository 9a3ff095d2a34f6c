"""Registry and infrastructure stores, in the less usual forms and places that their tools allow."""

import pytest
from store_samples import SAMPLES, render
from test_simple_stores import identities

TOKEN = "{{alnum:32}}"


def named(room, path, template):
    room.write(path, room.mint(template))
    report = room.audit()
    assert not report.blind_spots
    return identities(report)


@pytest.mark.parametrize("password", ["", "NOPASS", "x-oauth-basic"])
@pytest.mark.parametrize(
    ("path", "template", "key"),
    [
        ("~/.pypirc", "[fury]\nusername = %s\npassword = %s\n", "pypi #fury"),
        (
            "~/.config/pypoetry/auth.toml",
            '[http-basic.fury]\nusername = "%s"\npassword = "%s"\n',
            "pypi #fury",
        ),
        (
            "~/.composer/auth.json",
            '{"http-basic": {"php.corp.test": {"username": "%s", "password": "%s"}}}',
            "packagist @php.corp.test",
        ),
        (
            "~/.config/helm/repositories.yaml",
            'repositories:\n- {name: fury, username: "%s", password: "%s"}\n',
            "helm #fury",
        ),
    ],
    ids=["twine", "poetry", "composer", "helm"],
)
def test_a_token_given_as_the_user_name_is_the_secret(room, path, template, key, password):
    assert named(room, path, template % (TOKEN, password)) == [key]


@pytest.mark.parametrize("user", ["svc-artifact-publisher2", "Ada.Lovelace@eng.corp.test"])
def test_a_long_user_name_is_still_a_keyring_login(room, user):
    assert named(room, "~/.pypirc", f"[corp]\nusername = {user}\n") == [
        f"pypi #corp ~{user} pointer"
    ]


@pytest.mark.parametrize(
    ("store", "path", "env"),
    [
        ("npm", "~/x/etc/npmrc", {"NPM_CONFIG_PREFIX": "~/x"}),
        ("npm", "~/x/etc/npmrc", {"npm_config_prefix": "~/x"}),
        ("npm", "~/x", {"npm_config_globalconfig": "~/x"}),
        ("pnpm", "~/x/auth.ini", {"PNPM_CONFIG_HOME": "~/x"}),
        ("pnpm", "~/x", {"PNPM_CONFIG_NPMRC_AUTH_FILE": "~/x"}),
        ("pnpm-settings", "~/x/config.yaml", {"PNPM_CONFIG_HOME": "~/x"}),
        ("pnpm-settings", "~/Library/Preferences/pnpm/config.yaml", {}),
        ("pnpm-settings", "~/AppData/Local/pnpm/config/config.yaml", {}),
        ("pip", "~/x/pip.ini", {"VIRTUAL_ENV": "~/x"}),
        ("poetry", "~/Library/Preferences/pypoetry/auth.toml", {}),
        ("cargo", "~/.cargo/config", {}),
        ("cargo", "~/x/config", {"CARGO_HOME": "~/x"}),
        ("gemrc", "~/.config/gem/gemrc", {}),
        ("gemrc", "~/x", {"GEMRC": "~/x"}),
        ("bundler", "~/x", {"BUNDLE_CONFIG": "~/x"}),
        ("bundler", "~/x/config", {"BUNDLE_APP_CONFIG": "~/x"}),
        ("nuget", "~/.nuget/NuGet/config/corp.config", {}),
        ("nuget", "~/AppData/Roaming/NuGet/config/Corp.Config", {}),
        ("nuget", "~/x/.nuget/NuGet/NuGet.Config", {"DOTNET_CLI_HOME": "~/x"}),
        ("ansible-galaxy", "~/x/galaxy_token", {"ANSIBLE_HOME": "~/x"}),
    ],
)
def test_a_store_is_read_wherever_its_tool_reads_it(room, store, path, env):
    sample = next(sample for sample in SAMPLES if sample.store == store)
    room.write(path, render(sample, room.mint))
    room.env.update(env)
    assert identities(room.audit()) == sorted(sample.keys)


@pytest.mark.parametrize(
    "setting",
    ['token = "Bearer {{alnum:32}}"', 'secret-key = "k3.secret.{{base64url:64}}"'],
)
def test_a_cargo_registry_holds_one_key(room, setting):
    text = f"[registries.corp]\n{setting}\n"
    assert named(room, "~/.cargo/credentials.toml", text) == ["crates-io #corp"]


def test_a_poetry_client_certificate_is_followed(room):
    file = room.write("~/tls/client.pem", room.mint.private_key())
    text = f'[certificates.corp]\nclient-cert = "{file}"\n'
    [key] = named(room, "~/.config/pypoetry/auth.toml", text)
    assert key.startswith("pypi #corp")


def maven_server(room, content):
    text = f"<settings><servers><server><id>corp</id>{content}</server></servers></settings>"
    room.write("~/.m2/settings.xml", room.mint(text))
    return [key.kind for key in room.audit().keys]


@pytest.mark.parametrize(
    ("password", "kinds"),
    [
        ("reset in March {{{base64:43}}=}", ["encrypted server password"]),
        ("{{alnum:12}}{x}", ["server password"]),
        ("${env.CORP_RELEASES_DEPLOY_PASSWORD}", []),
    ],
)
def test_maven_passwords_with_braces(room, password, kinds):
    assert maven_server(room, f"<password>{password}</password>") == kinds


def test_a_maven_master_password_may_have_a_note(room):
    text = "<settingsSecurity><master>laptop {{{base64:43}}=}</master></settingsSecurity>"
    assert named(room, "~/.m2/settings-security.xml", text) == ["maven #master"]


@pytest.mark.parametrize(
    "place",
    [
        "<httpHeaders>%s</httpHeaders>",
        "<httpConfiguration><all><headers>%s</headers></all></httpConfiguration>",
    ],
)
def test_only_a_maven_header_that_may_be_a_token_is_a_key(room, place):
    headers = {"Job": TOKEN, "User-Agent": "corp-build-agent/1.0", "Accept": "application/json"}
    each = "<property><name>{}</name><value>{}</value></property>"
    properties = "".join(each.format(*header) for header in headers.items())
    content = f"<configuration>{place % properties}</configuration>"
    assert maven_server(room, content) == ["server header"]


def test_a_nuget_source_may_have_a_space_in_its_name(room):
    text = """\
<configuration>
  <packageSources><add key="My Feed" value="https://feed.corp.test/index.json" /></packageSources>
  <packageSourceCredentials>
    <My_x0020_Feed><add key="ClearTextPassword" value="{{alnum:20}}" /></My_x0020_Feed>
    <a_x001B__xD800_><add key="ClearTextPassword" value="{{alnum:20}}" /></a_x001B__xD800_>
  </packageSourceCredentials>
</configuration>
"""
    assert named(room, "~/.nuget/NuGet/NuGet.Config", text) == [
        "nuget #a_x001B__xD800_",
        "nuget @feed.corp.test #My Feed",
    ]
