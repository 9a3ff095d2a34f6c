"""What a shell's start-up files source is part of the room."""

import os
import shutil
import subprocess

import pytest

from roomscan.keys.stores import catalog
from roomscan.room import startup
from roomscan.system.machine import Machine


def sourced(room, spots=None):
    machine = Machine(str(room.tree), str(room.home), room.env, 0)
    known = catalog.known_files(machine, [] if spots is None else spots)
    return [source.path for source in known if source.store == startup.SHELL_START_UP]


@pytest.mark.parametrize(
    "text",
    [
        "source ~/work/keys.sh",
        '. "$HOME/work/keys.sh"',
        "\ufeff. ${HOME}/work/keys.sh\r\n",
        "source work/keys.sh # mine",
        '[ -s "$HOME/work/keys.sh" ] && \\. "$HOME/work/keys.sh"',
        "if [[ -f ~/work/keys.sh ]]; then source ~/work/keys.sh; fi",
        "test -f x &&\\\n  source \\\n ~/work/keys.sh 2>/dev/null",
        "source ${ZDOTDIR:-$HOME}/work/keys.sh",
        "source ${WORK:-${HOME}/work}/keys.sh",
        "source $ZDOTDIR/work/keys.sh",
        'export W="$HOME/work"\nK=$W/keys.sh; source "$K"',
        'for f in ~/work/*.sh; do . "$f"; done',
        'for f in ~/{other,work}/keys.{sh,zsh}\ndo\n [ -r "$f" ] && source "$f"\ndone',
        "for f (~/work/*.sh(N)) source $f",
        "for f in ~/**/keys.sh(.N); source $f",
        'files=(\n  ~/a\n  "$HOME/work/keys.sh"\n)\nfor f in "${files[@]}"; do . $f; done',
        'source "$(dirname "${BASH_SOURCE[0]}")/work/keys.sh"',
        "source ${0:A:h}/work/keys.sh",
        "set -gx W ~/work\ntest -e $W/keys.sh; and source $W/keys.sh",
        "for f in ~/work/*.sh\n  source $f\nend",
        "source (status dirname)/work/keys.sh",
        ". $PSScriptRoot\\work\\keys.sh",
        "export BASH_ENV=~/work/keys.sh",
        "export $(cat ~/work/keys.sh | xargs)",
        "export $(grep -v '^#' $HOME/work/keys.sh | xargs)",
        'export TOKEN="$(< ~/work/keys.sh)"',
    ],
)
def test_each_way_to_source_a_file(room, text):
    room.write("~/work/keys.sh")
    room.write("~/.zshrc", text)
    assert sourced(room) == ["~/work/keys.sh"]


def test_comments_devices_and_unknown_folders_lead_nowhere(room):
    room.write("~/keys.sh")
    lines = ["# source ~/keys.sh", "source /dev/stdin", ". $UNSET/keys.sh", ". <(tool init)"]
    room.write("~/.bashrc", "\n".join([*lines, "a=$a$a", "b={a,b}" + "{a,b}" * 99, ". $b"]))
    assert sourced(room) == []


def test_a_chain_with_a_loop_is_followed_out_of_home(room):
    outside = room.folder / "team"
    outside.mkdir()
    (outside / "env").write_text(f"export GH={room.mint.github()}\n. ~/z/.zshrc\n")
    room.write("~/.zshenv", "export ZDOTDIR=~/z\n")
    room.write("~/z/folders", f"TEAM={outside}\n")
    room.write("~/z/.zshrc", "source $ZDOTDIR/folders\nsource $TEAM/env\n")
    report = room.audit()
    [key] = report.keys
    assert ([at.path for at in key.locations], report.blind_spots) == ([f"{outside}/env"], ())


def test_a_sourced_fifo_is_not_read(room):
    os.mkfifo(room.home / "keys")
    room.write("~/.config/fish/config.fish", "source ~/keys")
    assert "~/keys" in [spot.path for spot in room.audit().blind_spots]


def test_past_the_limit_is_a_blind_spot(room, monkeypatch):
    monkeypatch.setattr(startup, "FILE_LIMIT", 2)
    room.write("~/.zshrc", "for f in ~/d/*; . $f")
    room.write("~/d/a")
    room.write("~/d/b")
    spots = []
    assert (sourced(room, spots), [spot.path for spot in spots]) == (["~/d/a"], ["~/d/b"])


# Each shell's way to source `~/work/keys`. A start-up file is given by `path: text`.
REAL = {
    "bash": [
        'include() { [ -f "$1" ] && . "$1"; }; include ~/work/keys',
        'D=~/work; builtin source "${D%/}/keys"',
        ': "${D:=$HOME/work}"; . "$D/keys"',
        'export D=~/work; eval "$(cat "$D/keys")"',
        'for f in $(ls ~/work/*); do . "$f"; done',
        "for f in $(ls ~/work); do . ~/work/$f; done",
        "source <(cat ~/work/keys)",
        "case $- in *) . ~/work/keys;; esac",
        'D="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"; . "$D/work/keys"',
        ".bash_logout: . ~/work/keys",
    ],
    "zsh": [
        "source ~/work/keys",
        "for f (~/work/*(N-.)) source $f",
        "for f in ~/work/**/keys(.on[1,3]); do source $f; done",
        "for f in ~/work/(keys|other); source $f",
        "foreach f (~/work/k*)\n. $f\nend",
        "typeset -a all; all=(~/work/*); for f in ${all:#*.md}; source $f",
        "all=(~/work/*); for f in ${(M)all:#*/keys}; source $f",
        "all=(~/work/*); for f in $all[@]; source $f",
        "source ${${(%):-%x}:A:h}/work/keys",
        "source ${${(%):-%N}:h}/work/keys",
        "function load { [[ ! -r $1 ]] || source $1 }\nload ~/work/keys",
        "source ${XDG_DATA_HOME:-~}/work/keys",
        "p='~/work/keys'; source ${~p}",
        ".zshenv: [[ -o login ]] && source ~/work/keys",
        ".zlogout: source ~/work/keys",
    ],
    "fish": [
        "source ~/work/keys",
        "source {$HOME}/work/keys",
        "set -l d ~/work; test -e $d/keys; and source $d/keys",
        "set -q D; or set --global --export D $HOME/work\nsource $D/keys",
        "for f in ~/work/**; source $f; end",
        "for f in ~/work/**ys\n  source $f\nend",
        "source (status dirname)/../../work/keys",
        "source (dirname (status --current-filename))/../../work/keys",
        "source (path dirname (status filename))/../../work/keys",
        "source $__fish_config_dir/../../work/keys",
        "cat ~/work/keys | source",
        "source < ~/work/keys",
        "function load; source $argv[1]; end; load ~/work/keys",
        ".config/fish/conf.d/a.fish: source ~/work/keys",
        ".local/share/fish/vendor_conf.d/a.fish: source ~/work/keys",
    ],
}
FIRST_FILE = {"bash": ".bash_profile", "zsh": ".zshrc", "fish": ".config/fish/config.fish"}
# With no system-wide file, where the shell can leave them out.
OPTIONS = {"bash": ["--noprofile", "-lc"], "zsh": ["-dlic"], "fish": ["-lc"]}


@pytest.mark.parametrize(("name", "way"), [(name, way) for name in REAL for way in REAL[name]])
def test_what_the_real_shell_sources_is_read(room, name, way):
    program = shutil.which(name) or pytest.skip(f"{name} is not installed")
    path, text = way.split(": ", 1) if way.startswith(".") else (FIRST_FILE[name], way)
    room.write(f"~/{path}", text + "\n")
    room.write("~/work/keys", "echo was sourced\n")
    command = ". ~/.bash_profile; exit" if name == "bash" else "exit"
    result = subprocess.run(
        [program, *OPTIONS[name], command],
        cwd=room.home,
        env=room.process_env(),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        start_new_session=True,
        timeout=60,
    )
    assert b"was sourced" in result.stdout
    assert "~/work/keys" in sourced(room)


def test_a_loop_that_sources_nothing_lends_its_files_to_no_other(room):
    room.write("~/photos/a")
    room.write("~/d/a")
    room.write(
        "~/.zshrc", "for f in ~/photos/*; ls $f\nfor f in ~/**/**/d/*; . $f\nshow ~/photos/a"
    )
    assert sourced(room) == ["~/d/a"]


PROFILE = "~/Documents/PowerShell/profile.ps1"


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_profile_in_utf_16(room, encoding):
    room.write("~/work/keys.ps1")
    room.write(PROFILE, "\ufeff. $HOME\\work\\keys.ps1\r\n".encode(encoding))
    assert sourced(room) == ["~/work/keys.ps1"]


@pytest.mark.parametrize(
    "text",
    [
        '. "$env:WORK\\keys.ps1"',
        '. "${Env:Work}\\keys.ps1"',
        '$Dir = "$home\\work"\n. $dir\\keys.ps1',
        ". (Join-Path $HOME 'work\\keys.ps1')",
        "$file = Join-Path -Path $PSScriptRoot -ChildPath ../../work/keys.ps1\n. $file",
        ". $env:USERPROFILE/work/keys.ps1",
        ". $psscriptroot/../../work/keys.ps1",
        '. "$(Split-Path $PROFILE -Parent)/../../work/keys.ps1"',
        "$at = Split-Path -Parent $MyInvocation.MyCommand.Path\n. $at/../../work/keys.ps1",
        """. "$([Environment]::GetFolderPath('UserProfile'))/work/keys.ps1" """,
        '& "$HOME/work/keys.ps1"',
        "Import-Module -Name ~/work/keys.ps1",
    ],
)
def test_powershells_ways_to_name_a_file(room, text):
    room.env["WORK"] = str(room.write("~/work/keys.ps1").parent)
    room.write(PROFILE, text)
    assert sourced(room) == ["~/work/keys.ps1"]
