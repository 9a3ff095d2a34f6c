"""A project's private state, with the real programs that use it."""

import contextlib
import fcntl
import json
import os
import pty
import re
import select
import shutil
import struct
import subprocess
import sys
import termios
import time

import pytest
from isolation import NOBODY, needs
from model_mock import ModelMock
from real_agents import CODEX

_ESCAPE = re.compile(rb"\x1b\[[0-9;?]*[a-zA-Z]|\s")
_WHERE_IS_THE_CURSOR = b"\x1b[6n"


@needs("npm", "node")
def test_npm_installs_from_what_an_earlier_run_cached(laptop):
    room = laptop.room
    laptop.install("npm")
    laptop.install("node")
    room.env |= {"npm_config_offline": "true", "npm_config_update_notifier": "false"}
    room.write("lib/package.json", {"name": "lib", "version": "1.0.0"})
    room.write("package.json", {"dependencies": {"lib": "file:lib-1.0.0.tgz"}})
    room.shell("npm pack ./lib && npm install && rm -r node_modules lib-1.0.0.tgz")
    room.shell("npm ci")
    assert (room.tree / "node_modules/lib/package.json").exists()
    assert not (room.home / ".npm").exists()


def test_pre_commit_runs_a_hook_that_an_earlier_run_fetched(any_room):
    room, hooks = any_room, any_room.tree / "hooks"
    hook = {"id": "greet", "name": "greet", "entry": "greet", "language": "script"}
    room.write("hooks/.pre-commit-hooks.yaml", json.dumps([hook | {"always_run": True}]))
    room.write("hooks/greet", "#!/bin/sh\necho hello from the hook\n").chmod(0o755)
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "hooks"], ["tag", "v1"]):
        room.git(*words, cwd=hooks)
    config = {"repos": [{"repo": str(hooks), "rev": "v1", "hooks": [{"id": "greet"}]}]}
    room.write(".pre-commit-config.yaml", json.dumps(config))
    room.write(".gitignore", "/hooks\n")
    room.commit()
    run = (sys.executable, "-m", "pre_commit", "run", "--verbose")
    assert "Initializing environment" in room.inside(*run).stdout
    shutil.rmtree(hooks)
    assert "hello from the hook" in room.inside(*run).stdout
    assert not (room.home / ".cache/pre-commit").exists()


class Terminal:
    def __init__(self, descriptor):
        self._descriptor, self.shown = descriptor, b""

    def wait_for(self, words):
        """Codex moves the cursor between words, so spaces do not count."""
        deadline = time.monotonic() + 20
        while words.replace(" ", "").encode() not in _ESCAPE.sub(b"", self.shown):
            assert time.monotonic() < deadline, _ESCAPE.sub(b"", self.shown).decode()
            if select.select([self._descriptor], [], [], 0.1)[0]:
                self.shown += (part := os.read(self._descriptor, 1 << 16))
                if _WHERE_IS_THE_CURSOR in part:
                    self.type(b"\x1b[1;1R")

    def type(self, keys):
        os.write(self._descriptor, keys)


@contextlib.contextmanager
def at_terminal(room, command, env):
    """The command is ended afterwards, as by a signal to roomscan."""
    near, far = pty.openpty()
    fcntl.ioctl(far, termios.TIOCSWINSZ, struct.pack("4H", 40, 200, 0, 0))
    if os.geteuid() == 0:
        os.fchown(far, NOBODY, -1)
    words = room.roomscan("run", "--isolate", "--agent", "codex", "--", *command)
    options = {"cwd": room.tree, "env": room.process_env() | env}
    with subprocess.Popen(words, stdin=far, stdout=far, stderr=far, **options) as process:
        try:
            yield Terminal(near)
        finally:
            process.terminate()
            process.wait(60)
            os.close(near)
            os.close(far)


@pytest.mark.skipif(bool(CODEX.missing), reason=CODEX.missing)
def test_codex_asks_once_whether_to_trust_the_folder(laptop):
    room = laptop.room
    laptop.install("codex")
    laptop.install("node")
    own = room.write("~/.codex/config.toml", 'model = "mock"\n')
    room.commit()
    with ModelMock([]) as mock:
        arguments = CODEX.launch(mock.url).arguments
        command = ["codex", *arguments[arguments.index("-c") :]]
        env = {"TERM": "xterm", "HTTPS_PROXY": mock.url, "NO_PROXY": "127.0.0.1"}
        with at_terminal(room, command, env) as terminal:
            terminal.wait_for("startup/trust")
            time.sleep(1)  # Codex drops what is typed while it draws the question
            terminal.type(b"\r")
            terminal.wait_for("mock default")
        with at_terminal(room, command, env) as terminal:
            terminal.wait_for("mock default")
            assert b"trust" not in terminal.shown
    assert own.read_text() == 'model = "mock"\n'


@pytest.mark.parametrize(
    "before", ["", "projects = { '/other' = { trust_level = 'untrusted' } }\n"]
)
def test_of_codexs_settings_only_the_yes_is_kept_and_they_are_read_only_again(any_room, before):
    room, file = any_room, "~/.codex/config.toml"
    room.write(file, before)
    room.write("new", f'model = "other"\n[projects."{room.tree}"]\ntrust_level = "trusted"\n')
    assert "Read-only" in room.shell(f"! cp new {file}", flags=["--agent", "codex"]).stderr
    with at_terminal(room, ["sh", "-c", f"cp new {file} && echo saved; read end"], {}) as terminal:
        terminal.wait_for("saved")
    script = f"cat {file}; cp new {file}; echo status $?; read end"
    with at_terminal(room, ["sh", "-c", script], {}) as terminal:
        terminal.wait_for("status 1")
    assert b'"trusted"' in terminal.shown and b"model" not in terminal.shown
