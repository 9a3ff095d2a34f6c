"""The commands as a user runs them."""

import json
import os
import pty
import signal
import subprocess
import sys

import demo
import pytest


@pytest.fixture
def demo_room(room):
    demo.lay_out(room.folder, room.mint)
    return room


def test_the_demo_fails_and_then_passes(no_outside):
    assert demo.main() == 0


def test_the_text_report_reads_in_order_and_fits(demo_room):
    demo_room.write("x" * 200 + "/t.txt", demo_room.mint.stripe())
    result = demo_room.run("check")
    marks = [
        "FAIL",
        "error[second-key]",
        "error[stray-key]",
        "warning[",
        "Read ",
        "Left out",
        "Plan",
    ]
    positions = [result.stdout.index(mark) for mark in marks]
    assert (result.returncode, positions, result.stderr) == (1, sorted(positions), "")
    assert "\x1b" not in result.stdout
    too_long = [line for line in result.stdout.splitlines() if len(line) > 80]
    # A path or a command stays on one line, so that it can be copied.
    assert [line for line in too_long if not ("x" * 200 in line or "cp -- " in line)] == []


@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(demo_room, env, coloured):
    controller, terminal = pty.openpty()
    command = [sys.executable, "-m", "roomscan", "keys", "--no-home"]
    subprocess.run(command, cwd=demo_room.tree, env=env, stdout=terminal, check=True)
    output = os.read(controller, 65536).decode()
    demo_room.assert_no_secret(output)
    assert ("\x1b[" in output) == coloured


def test_json_keeps_the_contract_and_the_same_bytes(demo_room):
    first = demo_room.run("check", "--format", "json").stdout
    assert demo_room.run("check", "--format", "json").stdout == first
    report = json.loads(first)
    assert (report["schema"], report["verdict"], report["blind_spots"]) == (1, "fail", [])
    assert report["agents"][0]["powers"] == ["read", "write", "web", "host-shell"]
    admin = next(key for key in report["keys"] if key["profile"] == "admin")
    assert (admin["service"], admin["host"], admin["account"], admin["expired"]) == (
        "aws",
        None,
        "210987654321",
        False,
    )
    [place] = admin["locations"]
    assert place.items() >= {"zone": "home", "path": "~/.aws/credentials", "line": 6}.items()
    finding = next(each for each in report["findings"] if each["key"] == admin["id"])
    assert finding.keys() >= {"id", "check", "severity", "agents", "route", "fix"}


def test_keys_and_grants(demo_room):
    keys, grants = demo_room.run("keys"), demo_room.run("grants")
    assert (keys.returncode, grants.returncode) == (0, 0)
    assert "aws (2)" in keys.stdout and "granted to cleanup" in " ".join(keys.stdout.split())
    assert "aws profile 'readonly' (roomscan.toml:1)" in grants.stdout
    assert len(json.loads(demo_room.run("keys", "--format", "json").stdout)["keys"]) == 3
    [agent] = json.loads(demo_room.run("grants", "--format", "json").stdout)["agents"]
    assert "run_shell" in agent["gates"]


def test_a_dir_outside_the_current_folder(demo_room):
    assert demo_room.run("check", demo_room.tree, cwd=demo_room.home).returncode == 1


def test_a_blind_spot_exits_3_until_it_is_accepted(room):
    os.mkfifo(room.tree / ".env")
    result = room.run("check", "--format", "json")
    [spot] = json.loads(result.stdout)["blind_spots"]
    assert (result.returncode, room.run("keys").returncode) == (3, 3)
    room.policy(f'[[accept]]\nid = "{spot["id"]}"\nreason = "a password manager"\n')
    assert room.run("check").returncode == 0


@pytest.mark.parametrize(
    "arguments",
    [
        ["absent"],
        ["--agent", "nobody"],
        ["--policy", "absent"],
        ["--config", "absent"],
        ["--env-file", "absent"],
        ["--home", "absent"],
        ["--home", ".", "--no-home"],
        ["--format", "xml"],
        ["--base", "HEAD"],
        ["--output", "absent/report"],
        ["--output", "/dev/full"],
    ],
    ids=" ".join,
)
def test_misuse_exits_2_with_a_message(room, arguments):
    result = room.run("check", *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_an_env_file_replaces_the_environment(room, encoding):
    room.env["GH_TOKEN"] = room.mint.github()
    text = f'# host\r\nexport STRIPE_KEY="{room.mint.stripe()}"\r\nCOPY=${{GH_TOKEN}}\r\n'
    file = room.write("../agent.env", text.encode(encoding))
    keys = json.loads(room.run("keys", "--env-file", file, "--format", "json").stdout)["keys"]
    assert [key["locations"][0]["path"] for key in keys] == ["$STRIPE_KEY"]


@pytest.mark.parametrize(("encoding", "message"), [("utf-8", "env:3: this"), ("utf-16", "UTF-16")])
def test_a_broken_env_file_names_the_cause(room, encoding, message):
    file = room.write("../agent.env", f"A=1\n\nB='{room.mint.password()}\n".encode(encoding))
    result = room.run("check", "--env-file", file)
    assert (result.returncode, message in result.stderr) == (2, True)


def run_with_fault(room, fault):
    program = (
        "import os, signal, sys, roomscan.cli, roomscan.keys.scan.batches as batches\n"
        f"batches.BatchReader.finish = lambda *_: {fault}\n"
        "roomscan.cli.main()"
    )
    room.write("a.txt", "text")
    command = [sys.executable, "-c", program, "check", "--no-home", "--no-env"]
    env = {"SECRET": room.mint.password()}
    result = subprocess.run(command, cwd=room.tree, env=env, capture_output=True, text=True)
    room.assert_no_secret(result.stdout + result.stderr)
    assert "Traceback" not in result.stderr
    return result


def test_a_crash_exits_3_and_quotes_nothing(room):
    result = run_with_fault(room, "int(os.environ['SECRET'])")
    assert (result.returncode, result.stdout, "ValueError" in result.stderr) == (3, "", True)


def test_ctrl_c_is_no_pass(room):
    result = run_with_fault(room, "signal.default_int_handler(signal.SIGINT, None)")
    assert (result.returncode, result.stdout) == (128 + signal.SIGINT, "")


def test_a_closed_pipe_keeps_the_verdict(room):
    read_end, write_end = os.pipe()
    os.close(read_end)
    command = [sys.executable, "-m", "roomscan", "check", "--no-home"]
    result = subprocess.run(
        command, cwd=room.tree, env={}, stdout=write_end, stderr=subprocess.PIPE
    )
    assert (result.returncode, result.stderr) == (0, b"")


def in_shell(room, line):
    """`roomscan` there is a function that audits no home."""
    function = f'roomscan() {{ c=$1; shift; {sys.executable} -m roomscan $c --no-home "$@"; }}'
    command = ["/bin/sh", "-c", f"{function}; {line}"]
    return subprocess.run(command, cwd=room.tree, env={}, capture_output=True, text=True)


@pytest.mark.parametrize("closed", [">&-", "2>&-", "<&- >&- 2>&-", "2>/dev/full"])
def test_a_closed_stream_changes_no_verdict(room, closed):
    started = in_shell(room, f"roomscan run -- /bin/sh -c 'exit 7' {closed}")
    misused = in_shell(room, f"roomscan check absent {closed}")
    room.write("t.txt", room.mint.github())
    failed = in_shell(room, f"roomscan check {closed}")
    assert (started.returncode, misused.returncode, failed.returncode) == (7, 2, 1)


def test_output_to_a_log_is_appended(room):
    log = room.write("../log", "earlier\n")
    in_shell(room, "roomscan check --format json --output /dev/stdout >> ../log")
    assert log.read_text().startswith("earlier\n{")


def test_an_env_file_can_be_a_pipe(room):
    result = room.run("keys", "--env-file", "/dev/stdin", input=f"A={room.mint.github()}\n")
    assert (result.returncode, "$A" in result.stdout) == (0, True)


def test_an_option_with_one_value_is_not_given_twice(room):
    room.write("lax.toml")
    result = room.run("check", "--policy", "lax.toml", "--policy=lax.toml")
    assert (result.returncode, "--policy is given 2 times" in result.stderr) == (2, True)
    assert room.run("run", "--", "/bin/echo", "--dir", "a", "--dir", "b").returncode == 0


@pytest.mark.parametrize(("text", "cause"), [("{\n// why\n}", "comment"), ('{"a":\n1,}', "comma")])
def test_what_strict_json_forbids_is_named(room, text, cause):
    room.write(".claude/settings.json", text)
    result = room.run("check")
    assert (result.returncode, ":2:" in result.stderr, cause in result.stderr) == (2, True, True)


class TestRun:
    def test_it_becomes_the_command(self, room):
        result = room.run("run", "--", "/bin/sh", "-c", "echo $PPID; exit 7")
        assert (result.returncode, int(result.stdout)) == (7, os.getpid())

    def test_signals_are_the_commands_own(self, room):
        assert room.run("run", "--", "/bin/sh", "-c", "kill -PIPE $$").returncode == -signal.SIGPIPE

    def test_only_on_a_pass(self, demo_room):
        result = demo_room.run("run", "--", "/bin/sh", "-c", "echo ran")
        assert (result.returncode, result.stdout, "FAIL" in result.stderr) == (1, "", True)

    def test_not_past_a_blind_spot(self, room):
        os.mkfifo(room.tree / ".env")
        result = room.run("run", "--", "/bin/sh", "-c", "echo ran")
        assert (result.returncode, result.stdout) == (3, "")

    def test_the_command_gets_only_the_audited_environment(self, room):
        room.env["GH_TOKEN"] = room.mint.github()
        file = room.write("../agent.env", "MODE=careful\n")
        assert room.run("run", "--env-file", file, "--", "env").stdout == "MODE=careful\n"
        assert room.run("run", "--no-env", "--", "env").stdout == ""

    def test_it_audits_the_deployment_that_soot_is_given(self, room):
        room.soots({"job": []})
        room.write("shell.json", {"packs": ["toolbox"]})
        room.write("flock.json", {"soots": ["shell.json"]})
        room.aws_profiles("one", "two")
        assert room.run("run", "--", "soot", "run").returncode == 127
        assert room.run("run", "--", "soot", "run", "--config", "flock.json").returncode == 1


@pytest.mark.parametrize("words", [("check", "--home"), ("accept", "--reason", "x", "--under")])
def test_an_unset_shell_variable_does_not_stand_for_the_working_folder(demo_room, words):
    result = demo_room.run(*words, "")
    assert (result.returncode, result.stderr) == (
        2,
        f"roomscan: {words[-1]} is empty; give a path\n",
    )
