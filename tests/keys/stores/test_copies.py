"""A store's copy holds the granted key, the other settings, and no other secret or comment."""

import json
import re

import pytest
import yaml
from store_samples import SAMPLES, Sample, render
from store_samples.shared import SETTING, SHARED, VARIABLES

from roomscan import rulebook
from roomscan.keys.copies import Copier
from roomscan.keys.copies.portion import Portion
from roomscan.keys.stores import catalog, parsers, table
from roomscan.keys.stores.document import Document, Surroundings
from roomscan.keys.stores.formats.known import FORMATS
from roomscan.room.source import Source
from roomscan.system.machine import Machine

STORES = rulebook.tables("stores")
SPLITTABLE = {name for name, entry in STORES.items() if parsers.of_copies(entry)}
ALL_SAMPLES = [
    *(sample for sample in SAMPLES if sample.store in SPLITTABLE),
    *(Sample(store, path, content, ()) for store, (path, content) in SHARED.items()),
]


def identity(key):
    return key.service, key.kind, key.host, key.profile, key.account, key.principal


def machine_of(room):
    return Machine(str(room.tree), str(room.home), room.env, 0)


def copy_keeping(room, file, is_granted, keys=None):
    keys = room.audit(plan=False).keys if keys is None else keys
    entries = [(key, at) for key in keys for at in key.locations if at.file == str(file)]
    portion = Portion(
        [entry for entry in entries if is_granted(entry[0])],
        [entry for entry in entries if not is_granted(entry[0])],
        list(filter(is_granted, keys)),
    )
    return Copier(machine_of(room)).copy(str(file), portion)


def copied(room, path, content, is_granted=lambda key: False):
    copy = copy_keeping(room, room.write(path, content), is_granted)
    assert copy.is_needed
    return copy.content.decode()


def with_comment(sample, text, secret):
    """The text with a comment at its end and, if the format allows, after its first line."""
    form = STORES[sample.store].get("format")
    if form == "xml":
        return f"{text}\n<!-- {secret} -->\n"
    if form == "json":
        return text.replace("\n", f" // {secret}\n", 1) + f"\n/* {secret} */\n"
    if text.startswith(("{", "[\n")):
        return text  # the JSON of Docker and Azure has no comments
    if form != "properties" and sample.store not in ("pgpass", "git-credentials"):
        text = text.replace("\n", f" # {secret}\n", 1)
    return f"{text}\n# {secret}\n"


def leaves(value, address=()):
    if isinstance(value, dict | list):
        for name, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(child, (*address, name))
    else:
        yield address, value


def values_in(document):
    return leaves(FORMATS[document.entry["format"]].read(document.text))


def settings_in(document, secrets):
    """The values of a simple store that are no part of a key, nor of an entry that goes with it."""
    entries = [entry for entry in table.entries(document) if any(entry.found())]
    logins = {entry.address for entry in entries if not entry.holds_settings}
    words = ("user", "when", "helper", "file", "harmless")
    of_keys = {text.address for entry in entries for text in entry.texts(*words)}
    # Without its token, an account that is listed as signed in would read as a keyring login.
    logins |= {entry.address for entry in table.entries(document) if entry.texts("when")}
    of_other_projects = {("mcpOAuth",), ("projects",)}  # in Claude Code's files
    gone = logins | of_keys | of_other_projects
    return [
        value
        for address, value in values_in(document)
        if not any(address[:length] in gone for length in range(1, len(address) + 1))
        and not any(str(step).lstrip(":") in ("username", "login") for step in address)
        and not any(secret in str(value) for secret in secrets)
    ]


def test_every_store_that_can_be_split_has_a_sample():
    assert {sample.store for sample in ALL_SAMPLES} == SPLITTABLE


@pytest.mark.parametrize("sample", ALL_SAMPLES, ids=lambda sample: sample.path)
def test_a_copy_that_keeps_one_entry_holds_that_key_alone_and_the_settings(room, sample):
    room.env |= {name: value.format(home=room.home) for name, value in VARIABLES.items()}
    in_comment = room.mint("{{alnum:24}}")
    text = with_comment(sample, render(sample, room.mint).decode(), in_comment)
    file = room.write(sample.path, text)
    keys = room.audit(plan=False).keys
    assert keys
    source = Source("home", sample.path, str(file), store=sample.store, live=True)
    original = Document(sample.store, source, text.encode(), Surroundings(machine_of(room)))
    secrets = {value for found in catalog.parse(original) for value in found.values}
    # A file that is known only by its content is split only for a granted key.
    is_known = original.entry.keys() & {"paths", "files"}
    for kept in [None, *keys] if is_known else keys:
        room.write(sample.path, text)
        copy = copy_keeping(room, file, lambda key, kept=kept: key is kept, keys)
        assert copy, kept
        room.write(sample.path, copy.content)
        report = room.audit(plan=False)
        assert list(map(identity, report.keys)) == ([identity(kept)] if kept else [])
        assert not report.blind_spots

        inside = original.with_content(copy.content)
        own = [value for found in catalog.parse(inside) for value in found.values]
        others = [each for each in (in_comment, *secrets) if not any(each in one for one in own)]
        assert not [each for each in others if each in inside.text], kept

        if "keys" in original.entry:
            values = [value for _, value in values_in(inside)]
            assert not [
                each
                for each in settings_in(original, {*secrets, *room.mint.minted})
                if each not in values
            ], kept
        elif kept and SETTING in text:
            assert SETTING in inside.text


@pytest.mark.parametrize(
    ("path", "content", "expected"),
    [
        ("~/.aws/config", "[default]\nregion = eu-west-1 # admin: %s\n", "region = eu-west-1\n"),
        ("~/.aws/config", "[default] ; %s\ns3 =\n  a = b\n", "[default]\ns3 = \n  a = b\n"),
        ("~/.aws/config", "[default]\nx = 'a ; b' ; it's %s\n", "x = 'a ; b'\n"),
        ("~/.npmrc", "fund=false ; %s\n", "fund=false\n"),
        ("~/.npmrc", "fund=false;%s\n", "fund=false\n"),
        ("~/.npmrc", "ignore-scripts # %s\n", "ignore-scripts\n"),
        ("~/.config/pip/pip.conf", "[global]\n# password: %s\ntimeout = 9\n", "timeout=9\n"),
        ("~/.config/pip/pip.conf", "[global]\nfind-links =\n  /a # %s\n  /b\n", "/a\n  /b\n"),
        ("~/.config/uv/uv.toml", "offline = true # %s\n", "offline = true\n"),
        ("~/.gitconfig", "[core]\n\tbare ; %s\n", "\tbare\n"),
        ("~/.ssh/config", 'Host a\t# %s\n  User "a #b"\n', 'Host a\nUser "a #b"\n'),
        ("~/.my.cnf", "[client]\nssl # a=%s\nport=1\n", "ssl\nport=1\n"),
        ("~/.my.cnf", "[client]\nport=1#%s\n", "port=1\n"),
        ("~/.gemini/.env", 'export A="b #c" # %s\nD=e # f\n', 'export A="b #c"\nD=e\n'),
        ("~/.gradle/gradle.properties", "! %s\na : b\n", "a : b\n"),
    ],
)
def test_no_comment_is_copied(room, path, content, expected):
    secret = room.mint("{{alnum:24}}")
    text = copied(room, path, content % secret)
    assert text.endswith(expected) and secret not in text


def test_a_key_in_a_comment_does_not_take_its_setting_away(room):
    assert copied(room, "~/.npmrc", f"fund=false ; {room.mint.github()}\n") == "fund=false\n"


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("~/.npmrc", "fund=kept\nnote=%s\n"),
        ("~/.aws/config", "[default]\nregion = kept\nnote = %s\n"),
        ("~/.gitconfig", '[alias]\n\tk = kept\n\tme = "!curl -H \\"X: %s\\""\n'),
        ("~/.ssh/config", "User kept\nSetEnv NOTE=%s\n"),
        ("~/.yarnrc.yml", "a: kept\nnote: %s\n"),
        ("~/.claude/settings.json", '{"a": "kept", "statusLine": {"command": "x \\"%s\\""}}'),
        ("~/.codex/config.toml", 'a = "kept"\nnote = "%s"\n'),
        ("~/.m2/settings.xml", "<settings><a>kept</a><note>%s</note></settings>"),
    ],
)
def test_a_key_in_a_field_that_the_store_does_not_know_is_removed(room, path, content):
    token = room.mint.github()
    text = copied(room, path, content % token)
    assert "kept" in text and token not in text


def test_a_file_in_which_a_key_would_remain_is_not_copied(room):
    file = room.write("~/.yarnrc.yml", f"{room.mint.github()}: note\n")
    assert copy_keeping(room, file, lambda key: False) is None


def test_an_mcp_server_goes_with_its_key_since_half_of_one_would_not_load(room):
    address = room.mint("https://a.acme.test/s/1{{alnum:40}}/mcp")
    servers = f'[mcp_servers.a]\nurl = "{address}"\n[mcp_servers.b]\ncommand = "b"\n'
    assert copied(room, "~/.codex/config.toml", servers) == '[mcp_servers.b]\ncommand = "b"\n'


def test_an_index_keeps_its_address_when_it_loses_its_login(room):
    ours, theirs = room.mint.password(), room.mint.password()
    urls = f"https://a:{ours}@a.acme.test/simple\n  https://b:{theirs}@b.acme.test/simple"
    conf = f"[global]\nextra-index-url = {urls}\n"
    text = copied(room, "~/.config/pip/pip.conf", conf, lambda key: key.host == "a.acme.test")
    assert text.split("=", 1)[1].split() == urls.replace(f"b:{theirs}@", "").split()


def test_a_scope_keeps_its_registry_when_it_loses_its_token(room):
    scope = {"npmRegistryServer": "https://a.acme.test", "npmAlwaysAuth": True}
    secrets = {"npmAuthToken": room.mint.password(), "backupPassword": "hunter2"}
    text = copied(room, "~/.yarnrc.yml", yaml.safe_dump({"npmScopes": {"corp": scope | secrets}}))
    assert yaml.safe_load(text) == {"npmScopes": {"corp": scope}}


def test_yaml_values_keep_their_types(room):
    text = (
        'a: 8080\nb: "8080"\nc: no\nd: "no"\ne: 2020-01-01\nf: [1.5, null]\ng: &x {h: 1}\ni: *x\n'
    )
    assert yaml.safe_load(copied(room, "~/.yarnrc.yml", f"# a\n{text}")) == yaml.safe_load(text)


def test_entries_on_one_line_are_told_apart(room):
    tokens = {host: {"token": room.mint("{{alnum:40}}")} for host in ("a.acme.test", "b.acme.test")}
    path, content = "~/.terraform.d/credentials.tfrc.json", json.dumps({"credentials": tokens})
    text = copied(room, path, content, lambda key: key.host == "b.acme.test")
    assert re.findall(r"\w{40}", text) == [tokens["b.acme.test"]["token"]]


def test_a_dotenv_file_with_a_granted_key_is_split(room):
    ours, theirs = room.mint.github(), room.mint.stripe()
    content = f"PORT=80 # old\nexport GH='{ours}'\nSTRIPE_KEY=\"{theirs}\"\n"
    text = copied(room, ".env.local", content, lambda key: key.service == "github")
    assert text == f"PORT=80\nexport GH='{ours}'\n"


def test_a_file_that_holds_nothing_more_needs_no_copy(room):
    file = room.write("~/.vault-token", room.mint("{{alnum:30}}\n"))
    assert not copy_keeping(room, file, lambda key: True).is_needed
