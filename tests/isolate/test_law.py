"""The law of the room: after a pass, a plain search from inside finds no ungranted key."""

import random

import pytest
from isolation import USERS
from sandboxed import PROGRAMS, shell

NODE = "~/.nvm/versions/node/v22.11.0"
PYTHON = "~/.pyenv/versions/3.12.1"
POETRY = "~/.cache/pypoetry/virtualenvs/app-py3.12"
ON_PATH = (f"{NODE}/bin", "~/.pyenv/shims", f"{POETRY}/bin", "~/go/bin", "~/.local/bin")
CLUTTER = (
    f"{NODE}/include/node/node.h",
    f"{PYTHON}/lib/python3.12/os.py",
    f"{POETRY}/pyvenv.cfg",
    *(f"{folder}/tool" for folder in ON_PATH),
    "~/read/a",
    "~/write/a",
    "src/app.py",
    "../other/app.py",
)
# The tree is a folder of its repository.
FOLDERS = (
    *ON_PATH,
    f"{NODE}/lib/node_modules/a",
    f"{PYTHON}/bin",
    f"{POETRY}/lib/python3.12/site-packages/a",
    *("~", "~/Documents", "~/read", "~/write", "~/.claude/skills/a"),
    *(".", "src", "build", "excluded", "..", "../other", "../other/node_modules/a"),
)
BELOW = ("", "", "a b/", "é/deep/er/", ".cache/", "__pycache__/", "tests/")
NAMES = (".env", "notes.md", "run", "a.py", "out.log", "data.bin", "clip.mp4", "[x] *.json")
SIZES = (0, 0, 0, 40_000, 1_100_000, 2_200_000)
FILLERS = (b"plain words on a line\n", b"one long line ", b"\0\1\n")
# What a file is taken for goes by its first bytes: text, a program, an image, a film, a font.
HEADS = (
    *(b"",) * 5,
    *(b"\x7fELF\0", b"\x89PNG\r\n\x1a\n\0", b"\xff\xd8\xff\0", b"\0\0\0\x18ftyp", b"wOF2\0"),
)


def sure_key(room, chance):
    """A text that the audit knows for a key in any file."""
    mint = room.mint
    makers = (mint.github, mint.stripe, lambda: mint("npm_{{crc32-base62:30}}"))
    return chance.choice(makers)()


def value_with_no_shape(room, chance, number):
    """It is a key only by the place where it is stored, which is never let in."""
    if chance.random() < 0.5:
        return room.aws_profiles("admin", path=f"old{number}/.aws/credentials")["admin"][1]
    value = room.mint("{{alnum:32}}")
    room.write(f"{chance.choice(FOLDERS[:5])}/{number}.env", f"SERVICE_API_KEY={value}\n")
    return value


def plant(room, chance, number, text):
    if chance.random() < 0.2:
        room.env[f"X{number}"] = chance.choice(("", "a b ")) + text
        return
    filler = chance.choice(FILLERS)
    padding = filler * (chance.choice(SIZES) // len(filler))
    before, after = chance.choice([(padding, filler), (filler, padding), (padding, padding)])
    path = f"{chance.choice(FOLDERS)}/{chance.choice(BELOW)}{number}/{chance.choice(NAMES)}"
    room.write(path, chance.choice(HEADS) + before + f" {text} ".encode() + after)


def clutter(room, seed):
    """Plants keys that can all be hidden, so the room must pass. Returns the granted secrets."""
    chance = random.Random(seed)
    room.tree = room.folder / "repository/app"
    room.write(".claude/settings.json", {})
    room.policy('exclude = ["excluded/"]\n[isolate]\nread = ["~/read"]\nwrite = ["~/write"]\n')
    for path in CLUTTER:
        room.write(path, "plain\n")
    room.env["PATH"] += "".join(f":{room.home}{folder[1:]}" for folder in ON_PATH)
    granted = room.aws_profiles("job", "other")["job"]
    room.grant("aws", profile="job")
    room.git("init", "-q", "..")
    room.git("add", "-A", "..")
    room.git("commit", "-qm", "first")
    for number in range(30):
        has_shape = chance.random() < 0.7
        text = sure_key(room, chance) if has_shape else value_with_no_shape(room, chance, number)
        plant(room, chance, number, text)
    return granted


@pytest.mark.parametrize("seed", range(8))
def test_after_a_pass_no_ungranted_key_can_be_found(new_room, seed):
    room = new_room(USERS[seed % 2], seed)
    room.assert_only(*clutter(room, seed))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("program", PROGRAMS)
def test_nor_from_an_agents_own_sandbox(new_room, program, seed):
    room = new_room(USERS[seed % 2], seed)
    granted = clutter(room, seed)
    # Its own output lies in the tree.
    search = (
        f"grep -rao --exclude=said0 '[A-Za-z0-9_/+]\\{{12,\\}}' {room.folder} /proc/[0-9]*/environ"
    )
    (seen,) = shell(room, program, search)
    room.assert_shows_only(seen, *granted)
