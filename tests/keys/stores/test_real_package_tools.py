"""Stores as the tools themselves write them. Each test is skipped if its tool is not on PATH."""

import json
import os
import re
import shlex
import shutil
import subprocess

import pytest
from test_copies import copy_keeping
from test_simple_stores import identities

QUIET = {
    "npm_config_update_notifier": "false",
    "POETRY_KEYRING_ENABLED": "false",
    "UV_OFFLINE": "1",
    "CHECKPOINT_DISABLE": "1",
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1",
    "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    "COREPACK_ENABLE_NETWORK": "0",
}


def run(room, command, typed=""):
    """A tool sees only the made-up home, and has no terminal to ask for a password on."""
    name, *arguments = shlex.split(room.mint(command))
    program = shutil.which(name) or pytest.skip(f"{name} is not installed")
    result = subprocess.run(
        [program, *arguments],
        cwd=room.tree,
        env={"HOME": str(room.home), "PATH": os.environ["PATH"], **QUIET},
        input=room.mint(typed),
        capture_output=True,
        text=True,
        timeout=60,
        start_new_session=True,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    # Some builds of Maven write colour codes even in batch mode.
    return re.sub(r"\x1b\[\d*m", "", result.stdout).strip()


def needs(room, command):
    """Skip a tool that is too old, or a version manager's stub that needs the real home."""
    try:
        run(room, command)
    except AssertionError:
        pytest.skip(f"`{command}` fails")


def assert_named(room, *keys):
    report = room.audit()
    assert identities(report) == sorted(keys)
    assert not report.blind_spots


def assert_logout_removes_every_key(room):
    for key in room.audit().keys:
        run(room, key.locations[0].selection.logout)
    assert_named(room)


@pytest.mark.parametrize("tool", ["npm", "pnpm"])
def test_npm_and_pnpm(room, tool):
    needs(room, f"{tool} --version")
    run(room, tool + " config set //npm.corp.test/team/:_authToken {{alnum:32}}")
    assert_named(room, "npm @npm.corp.test")


def test_bundler(room):
    needs(room, "bundle config list")
    run(room, "bundle config set --global gems.my-corp.test ada:{{alnum:16}}")
    run(room, "bundle config set --global mirror.corp.test bob:{{alnum:16}}")
    run(room, "bundle config set --global trust-policy MediumSecurity")
    assert_named(room, "rubygems @gems.my-corp.test ~ada", "rubygems @mirror.corp.test ~bob")
    assert_logout_removes_every_key(room)


def test_rubygems(room):
    needs(room, "ruby --version")
    script = (
        "Gem.configuration.rubygems_api_key = ARGV[0];"
        "Gem.configuration.set_api_key(ARGV[1], ARGV[2]);"
        "Gem.sources << ARGV[3]; Gem.configuration.write"
    )
    values = "{{hex:32}} https://push.corp.test {{alnum:32}} https://ada:{{alnum:16}}@get.corp.test"
    run(room, f"ruby -e '{script}' {values}")
    assert_named(
        room,
        "rubygems #rubygems_api_key",
        "rubygems @push.corp.test",
        "rubygems @get.corp.test ~ada",
    )


def test_poetry(room):
    needs(room, "poetry --version")
    run(room, "poetry config http-basic.fury {{alnum:24}} NOPASS")
    assert_named(room, "pypi #fury")
    assert_logout_removes_every_key(room)


def test_uv(room):
    needs(room, "uv auth dir")
    run(room, "uv auth login a.corp.test --username ada --password {{alnum:16}}")
    run(room, "uv auth login b.corp.test --token {{alnum:32}}")
    assert_named(room, "pypi @a.corp.test ~ada", "pypi @b.corp.test")


def test_maven(room):
    needs(room, "mvn --version")
    maven = f"mvn -B -q -o -Duser.home={shlex.quote(str(room.home))} "
    master = run(room, maven + "--encrypt-master-password {{alnum:16}}")
    security = f"<settingsSecurity><master>{master}</master></settingsSecurity>"
    room.write("~/.m2/settings-security.xml", security)
    password = run(room, maven + "--encrypt-password {{alnum:16}}")
    server = f"<server><id>corp</id><password>{password}</password></server>"
    room.write("~/.m2/settings.xml", f"<settings><servers>{server}</servers></settings>")
    assert {(key.profile, key.kind) for key in room.audit().keys} == {
        ("master", "master password"),
        ("corp", "encrypted server password"),
    }


def test_nuget(room):
    needs(room, "dotnet nuget --version")
    login = "-u ada -p {{alnum:20}} --store-password-in-clear-text"
    run(room, f"dotnet nuget add source https://feed.corp.test/index.json -n 'My Feed' {login}")
    assert_named(room, "nuget @feed.corp.test #My Feed ~ada")
    assert_logout_removes_every_key(room)


def test_rclone(room):
    run(room, "rclone config create dav webdav url=https://dav.corp.test user=ada pass={{hex:16}}")
    run(room, "rclone config create blob azureblob client_id=app client_secret={{alnum:36}}")
    assert_named(room, "rclone @dav.corp.test #dav ~ada", "rclone #blob ~app")
    assert_logout_removes_every_key(room)


def test_mysql_login_file(room):
    command = "mysql_config_editor set --login-path=backup --host=db.corp.test --user=dump -p"
    run(room, command, typed='{{alnum:16}}#"\\x\n')
    assert_named(room, "mysql @db.corp.test #backup ~dump")
    assert_logout_removes_every_key(room)


def split(room, path, **facts):
    """Puts in a file's place the copy that keeps the key with these facts."""
    file = room.home / path
    copy = copy_keeping(room, file, lambda key: facts.items() <= key._asdict().items())
    file.write_bytes(copy.content)


def test_pnpm_reads_its_copy(room):
    needs(room, "pnpm --version")
    tokens = "//a.corp.test/:_authToken={{alnum:32}}\n//b.corp.test/:_authToken={{alnum:32}}\n"
    room.write("~/.npmrc", room.mint(tokens) + '@corp:registry="https://b.corp.test/" ; old\n')
    split(room, ".npmrc", host="a.corp.test")
    assert run(room, "pnpm config get @corp:registry") == "https://b.corp.test/"


def test_bundler_and_rubygems_read_their_copies(room):
    needs(room, "bundle config list")
    ours, theirs = room.mint("ada:{{alnum:120}}"), room.mint("bob:{{alnum:16}}")
    run(room, f"bundle config set --global a.corp.test {ours}")
    run(room, f"bundle config set --global b.corp.test {theirs}")
    run(room, "bundle config set --global jobs 3")
    split(room, ".bundle/config", host="a.corp.test")
    script = "require %(bundler); p %w(a.corp.test b.corp.test jobs).map { Bundler.settings[_1] }"
    assert run(room, f"ruby -e '{script}'") == f'["{ours}", nil, 3]'

    key = room.mint("{{hex:32}}")
    keys = f"---\n:rubygems_api_key: {key}\n:corp: {room.mint('{{hex:32}}')}\n"
    room.write("~/.gem/credentials", keys).chmod(0o600)
    split(room, ".gem/credentials", profile="rubygems_api_key")
    assert run(room, "ruby -e 'puts Gem.configuration.api_keys.values.uniq'") == key


def test_poetry_reads_its_copy(room):
    needs(room, "poetry --version")
    password = room.mint("{{alnum:24}}")
    run(room, f"poetry config http-basic.a ada {password}")
    run(room, "poetry config http-basic.b bob {{alnum:24}}")
    split(room, ".config/pypoetry/auth.toml", profile="a")
    assert_named(room, "pypi #a ~ada")
    run(room, "poetry config --unset http-basic.a")
    assert_named(room)


def test_uv_reads_its_copy(room):
    needs(room, "uv auth dir")
    token = room.mint("{{alnum:32}}")
    run(room, "uv auth login a.corp.test --username ada --password {{alnum:16}}")
    run(room, f"uv auth login b.corp.test --token {token}")
    split(room, ".local/share/uv/credentials/credentials.toml", host="b.corp.test")
    assert run(room, "uv auth token b.corp.test") == token
    assert_named(room, "pypi @b.corp.test")


def test_nuget_reads_its_copy(room):
    needs(room, "dotnet nuget --version")
    for name in ("a", "b"):
        login = "-u ada -p {{alnum:20}} --store-password-in-clear-text"
        run(room, f"dotnet nuget add source https://{name}.corp.test/i.json -n '{name} 1' {login}")
    sources = run(room, "dotnet nuget list source")
    split(room, ".nuget/NuGet/NuGet.Config", profile="a 1")
    assert run(room, "dotnet nuget list source") == sources
    assert_named(room, "nuget @a.corp.test #a 1 ~ada")


def test_rclone_reads_its_copy(room):
    for name in ("a", "b"):
        login = "user=ada pass={{hex:16}}"
        run(room, f"rclone config create {name} webdav url=https://{name}.corp.test {login}")
    before = json.loads(run(room, "rclone config dump"))
    split(room, ".config/rclone/rclone.conf", profile="a")
    after = json.loads(run(room, "rclone config dump"))
    assert after == {"a": before["a"]}


def test_ssh_reads_the_same_settings_from_its_copy(room):
    config = 'Host a b # old\n\tUser=ada\n\tSetEnv "A=b #c" # old\nMatch host a\n Port 2\n'
    command = f"ssh -G -F {room.write('~/.ssh/config', config)} a"
    before = run(room, command)
    split(room, ".ssh/config")
    assert run(room, command) == before and "old" not in (room.home / ".ssh/config").read_text()
