"""Reading more, or reading it better, takes no id away from a key that the released build named."""

import base64
import lzma
import zlib

import full_home
import pytest
from packing import png, zstd
from test_released_policy import released, released_source, room

__all__ = ["released", "released_source", "room"]

PGPASS = "db.corp.test:5432:*:app:{}\n"
URL = "export DATABASE_URL=postgres://app:{}@db.corp.test/shop\n"


@pytest.fixture
def keeps_ids(room, released):
    def check(*options, no_longer_keys=()):
        """Each id that the released build gave names one key, at a place where it was."""
        before = released("keys", *options, "--format", "json")["keys"]
        now = room.audit(plan=False, history=bool(options)).keys
        lost = []
        for key in before:
            heirs = [each for each in now if key["id"] in (each.id, *each.former_ids)]
            path = key["locations"][0]["path"]
            if not heirs and (path, key["kind"]) in no_longer_keys:
                continue
            if not heirs and is_stand_in(key, before, now):
                continue
            if len(heirs) != 1 or path not in {at.path for at in heirs[0].locations}:
                lost.append((path, key["locations"][0]["line"], key["kind"], len(heirs)))
        assert before
        assert lost == []
        return before, now

    return check


def is_stand_in(key, before, now):
    """In `TOKEN:NOPASS`, the password was taken for a key too. The token keeps its own id."""
    place = key["locations"][0]["path"], key["locations"][0]["line"]
    stored = {each["id"] for each in before}
    there = [each for each in now if place in {(at.path, at.line) for at in each.locations}]
    return key["kind"] != "token" and any(each.id in stored for each in there)


def encoded(text):
    return base64.b64encode(text.encode()).decode()


LOGINS = {
    "~/.netrc": lambda n, user, password: (
        f"machine a{n}.corp.test login {user} password {password}"
    ),
    "~/.git-credentials": lambda n, user, password: f"https://{user}:{password}@b{n}.corp.test",
    "~/.npmrc": lambda n, user, password: (
        f"//c{n}.corp.test/:username={user}\n//c{n}.corp.test/:_password={encoded(password)}"
    ),
    "app/.npmrc": lambda n, user, password: (
        f"//d{n}.corp.test/:_auth={encoded(f'{user}:{password}')}"
    ),
    "~/.pypirc": lambda n, user, password: (
        f"[e{n}]\nrepository = https://e{n}.corp.test\nusername = {user}\npassword = {password}"
    ),
    "~/.config/pip/pip.conf": lambda n, user, password: (
        f"[f{n}]\nindex-url = https://{user}:{password}@f{n}.corp.test/simple"
    ),
    "~/.gradle/gradle.properties": lambda n, user, password: (
        f"g{n}Username={user}\ng{n}Password={password}"
    ),
}


def test_a_user_name_that_may_be_a_token(room, keeps_ids):
    users = ["{{alnum:32}}", "{{hex:40}}", "{{letters:24}}", "ghp_{{crc32-base62:30}}", "{{uuid}}"]
    passwords = ["Zk3vq8w", "x", "NOPASS", "api_token", "x-oauth-basic", "x-token-auth"]
    pairs = [(user, password) for user in users for password in passwords]
    for path, line in LOGINS.items():
        lines = (line(n, room.mint(user), password) for n, (user, password) in enumerate(pairs))
        room.write(path, "\n".join(lines) + "\n")
    keeps_ids(no_longer_keys=[("~/.npmrc", "password")])  # the base64 of a placeholder


@pytest.mark.parametrize("place", ["in the tree", "at home"])
def test_backups_that_hold_other_keys(room, keeps_ids, place):
    top = room.tree if place == "in the tree" else room.home
    full_home.lay_out(top, room.mint)
    full_home.lay_out(older := room.folder / "older", room.mint)
    for file in older.rglob("*"):
        if file.is_file():
            (top / f"{file.relative_to(older)}.bak").write_bytes(file.read_bytes())
    # gcloud's published client secret, and the name of an entry in a keyring.
    keeps_ids(
        no_longer_keys=[
            (".config/gcloud/credentials.db.bak", "secret"),
            (".doppler/.doppler.yaml.bak", "token"),
        ]
    )


PLACES = {
    "sourced": ("~/work/keys.sh", bytes),
    "zstd": ("a.env.zst", zstd.compress),
    "zlib": ("a.env.z", zlib.compress),
    "lzma": ("a.env.lzma", lambda data: lzma.compress(data, lzma.FORMAT_ALONE)),
    "image": ("a.png", lambda data: png((b"tEXt", b"note\0" + data))),
}


@pytest.mark.parametrize("place", PLACES)
def test_a_better_told_copy_in_what_was_not_read(room, keeps_ids, place):
    path, pack = PLACES[place]
    copied = room.mint.password()
    room.write("~/.zshrc", "source ~/work/keys.sh\n")
    room.write(".env", f"SHOP_PASSWORD={copied}\n")
    room.write(path, pack(URL.format(copied).encode()))
    keeps_ids()


def test_a_large_kubeconfig(room, keeps_ids):
    users = "".join(
        room.mint(f"- name: u{n}\n  user:\n    token: {{{{alnum:40}}}}\n") for n in range(2)
    )
    head = "apiVersion: v1\nkind: Config\ncurrent-context: a\nusers:\n"
    room.write("clusters.yaml", head + users + "# a note of some length\n" * 50_000)
    _, now = keeps_ids()
    assert {key.profile for key in now} == {"u0", "u1"}


def test_renamed_and_dropped_blobs(room, keeps_ids):
    room.write("z.env", f"SHOP_PASSWORD={room.mint.password()}\n")
    room.write("notes", PGPASS.format(room.mint.password()))
    room.write("~/.pgpass", PGPASS.format(room.mint.password()))
    room.commit()
    room.git("mv", "z.env", "a.env")
    room.git("mv", "notes", ".pgpass")
    room.commit()
    room.git("rm", "a.env", ".pgpass")
    room.commit()
    room.git("hash-object", "-w", room.write("~/dropped", URL.format(room.mint.password())))
    (room.home / "dropped").unlink()
    keeps_ids("--history")
