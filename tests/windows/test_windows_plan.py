"""The plan's commands on Windows, run by PowerShell's build for Linux."""

import json
import os
import subprocess
from pathlib import Path

from roomscan.system import commands


def powershell(room, *lines, **env):
    program = Path(os.environ["ROOMSCAN_WINE"], "powershell/bin/pwsh")
    script = room.folder / "plan.ps1"
    script.write_text("\n".join(lines))
    own = {
        "HOME": str(room.home),
        "XDG_CACHE_HOME": str(room.cache),
        "XDG_DATA_HOME": str(room.cache),
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
        "POWERSHELL_UPDATECHECK": "Off",
    }
    return subprocess.run(
        [program, "-NoProfile", "-NonInteractive", "-File", script],
        env=own | env,
        cwd=room.tree,
        capture_output=True,
        text=True,
        check=False,
    )


def plan_commands(room):
    steps = room.windows_report("--destructive")["plan"]
    return [command for step in steps for command in step["commands"]]


def test_the_plan_moves_files_and_unsets_variables(room, no_outside):
    room.write("~/.ssh/id_rsa", room.mint.private_key())
    room.write("it's ‘$(here)’ [1]/.env", f"TOKEN={room.mint.github()}\n")  # noqa: RUF001
    room.env["GH_TOKEN"] = token = room.mint.github()
    safe, plan = room.folder / "safe", plan_commands(room)
    safe.mkdir()

    assert powershell(room, *plan, GH_TOKEN=token).stderr  # there is no $SAFE_PLACE yet
    assert len(room.linux_report()["keys"]) == 3

    result = powershell(
        room, f"$SAFE_PLACE = '{safe}'", *plan, "Test-Path Env:GH_TOKEN", GH_TOKEN=token
    )
    assert (result.stdout, result.stderr) == ("False\n", "")
    assert sorted(file.name for file in safe.glob("*/*")) == [".env", "id_rsa"]
    del room.env["GH_TOKEN"]
    assert room.windows_report("--destructive")["verdict"] == "pass"


def test_files_of_one_name_are_kept_apart_and_any_name_can_be_typed(room, no_outside):
    safe = room.folder / "safe"
    safe.mkdir()
    name = "a\u202eb\U000e0001.pem"
    for content in ("first", "second"):
        room.write(f"x/{name}", content)
        for action in ("copy", "move"):
            command = commands.to_safe_place(action, f"x/{name}", "shop/x", "win32")
            assert command.isprintable()
            assert not powershell(room, f"$SAFE_PLACE = '{safe}'", command).stderr
    kept = sorted(file.read_text() for file in safe.glob(f"shop_x.*/{name}"))
    assert kept == ["first", "first", "second", "second"]


def test_nothing_is_deleted_unless_the_copy_was_made(room, no_outside):
    room.write("config", "a key")
    copy = commands.to_safe_place("copy", "config", "shop", "win32")
    command = commands.only_after(copy, ["echo deleted"], "win32")
    assert powershell(room, command).stdout == ""
    assert powershell(room, f"$SAFE_PLACE = '{room.folder}'", command).stdout == "deleted\n"


def test_a_staged_file_is_unstaged(room, no_outside):
    room.commit()
    room.write("[a]/.env", f"TOKEN={room.mint.github()}\n")
    room.git("add", "-A")
    safe = room.folder / "safe"
    safe.mkdir()
    plan = (f"$SAFE_PLACE = '{safe}'", *plan_commands(room))
    assert not powershell(room, *plan, PATH="/usr/bin", GIT_CONFIG_NOSYSTEM="1").stderr
    assert room.windows_report("--destructive")["verdict"] == "pass"


def test_a_word_from_the_room_stays_one_word(room, no_outside):
    words = ["it's", "a‘; exit 9; ’", "$HOME", "@all", "a,b", "-a.b", "1e3", "`n", "#", "a b"]  # noqa: RUF001
    show = ["/usr/bin/printf", "%s\\n"]
    command = "& " + commands.join([*show, *words], "win32")
    assert powershell(room, command).stdout.splitlines() == words


def test_a_logout_names_its_file_from_home_and_is_left_out_if_unsafe(room):
    users = [{"name": name, "user": {"token": room.mint("{{alnum:40}}")}} for name in ("a", "b&c")]
    room.write("~/.kube/config", json.dumps({"kind": "Config", "users": users}))
    fixes = [finding["fix"] for finding in room.windows_report()["findings"]]
    assert [fix.split("`")[1] for fix in fixes if "kubectl" in fix] == [
        "kubectl config delete-user a --kubeconfig (Join-Path $HOME '.kube/config')"
    ]
    assert len(fixes) == 2
