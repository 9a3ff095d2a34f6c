"""A store is read where a shell's start-up file moves it."""

import pytest

from roomscan.keys.stores import catalog
from roomscan.keys.stores.start_up import moved_files
from roomscan.room.startup import StartUp
from roomscan.system.machine import Machine

PROFILE = "~/Documents/PowerShell/profile.ps1"


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("~/.bashrc", "export AWS_SHARED_CREDENTIALS_FILE=@/creds"),
        ("~/.bashrc", 'D=@\nAWS_CONFIG_FILE="$D/creds"; export AWS_CONFIG_FILE'),
        ("~/.bashrc", "[ -n $A ] && AWS_CONFIG_FILE=@/creds || AWS_CONFIG_FILE=@/other"),
        ("~/.zshrc", "export AWS_CONFIG_FILE=${AWS_CONFIG_FILE:-~/../elsewhere/creds}"),
        ("~/.zshrc", "alias prod='AWS_PROFILE=admin AWS_CONFIG_FILE=@/creds aws'"),
        ("~/.bashrc", 'alias use-prod="export AWS_CONFIG_FILE=@/creds"'),
        ("~/.cshrc", "setenv AWS_CONFIG_FILE @/creds"),
        ("~/.config/fish/config.fish", "set -gx AWS_CONFIG_FILE @/creds"),
        (PROFILE, '$env:AWS_SHARED_CREDENTIALS_FILE = "@\\creds"'),
        (PROFILE, "$Env:aws_config_file=Join-Path '@' creds"),
        (PROFILE, "Set-Item -Path Env:AWS_CONFIG_FILE -Value '@/creds'"),
        (PROFILE, "[Environment]::SetEnvironmentVariable('AWS_CONFIG_FILE', '@/creds', 'User')"),
    ],
)
def test_a_store_that_a_start_up_file_moves(room, file, text):
    room.aws_profiles("admin", path="../elsewhere/creds")
    room.write(file, text.replace("@", str(room.folder / "elsewhere")))
    room.policy('[[grant]]\nservice = "aws"\nprofile = "admin"\n')
    report = room.audit()
    assert [key.profile for key in report.keys] == ["admin"]
    assert (report.verdict, report.granted) == ("fail", ())


@pytest.mark.parametrize(
    ("text", "file", "store"),
    [
        ("export KUBECONFIG=$KUBECONFIG:~/a:@/kube", "kube", "kubeconfig"),
        ('export KUBECONFIG="${KUBECONFIG:+${KUBECONFIG}:}@/kube"', "kube", "kubeconfig"),
        ("for f in @/*.yml; do KUBECONFIG=$KUBECONFIG:$f; done", "a.yml", "kubeconfig"),
        ("export XDG_CONFIG_HOME=@", "gh/hosts.yml", "gh"),
        ("export DOCKER_CONFIG=@", "config.json", "docker"),
        ("export KUBECONFIG=@/kube", "kube.bak", "kubeconfig"),
        ("export AWS_ROLE_ARN=a AWS_WEB_IDENTITY_TOKEN_FILE=@/token", "token", None),
    ],
)
def test_lists_folders_and_key_files_that_a_start_up_file_names(room, text, file, store):
    path = room.write(f"../elsewhere/{file}").resolve()
    room.write("~/.bashrc", text.replace("@", str(room.folder / "elsewhere")))
    machine = Machine(str(room.tree), str(room.home), {}, 0)
    start_up = StartUp(machine, [])
    list(catalog.known_files(machine, [], start_up=start_up))
    moved = moved_files(machine, start_up, [])
    assert (str(path), store) in [(source.file, source.store) for source in moved]


def test_a_variable_that_the_environment_has_too_stays_in_effect(room):
    room.aws_profiles("admin", path="~/work/creds")
    room.env["AWS_SHARED_CREDENTIALS_FILE"] = str(room.home / "work/creds")
    room.write("~/.bashrc", "export AWS_SHARED_CREDENTIALS_FILE=~/work/creds")
    room.policy('[[grant]]\nservice = "aws"\nprofile = "admin"\n')
    report = room.audit()
    assert (report.verdict, len(report.keys[0].locations)) == ("pass", 1)


def test_a_file_that_a_live_store_includes_too_stays_in_effect(room):
    room.write("~/.gitconfig", "[include]\n\tpath = work.git\n")
    url = f"https://ana:{room.mint.password()}@git.acme.test/"
    room.write("~/work.git", f'[url "{url}"]\n\tinsteadOf = https://git.acme.test/\n')
    alone = room.audit().keys
    room.write("~/.bashrc", "[ -n $WORK ] && export GIT_CONFIG_GLOBAL=~/work.git")
    assert alone[0].locations[0].selection.live
    assert room.audit().keys == alone


def test_a_key_that_is_found_so_can_be_granted(room):
    room.aws_profiles("admin", path="../elsewhere/creds")
    room.write("~/.bashrc", f"export AWS_SHARED_CREDENTIALS_FILE={room.folder}/elsewhere/creds")
    assert room.run("grant", room.audit().keys[0].id).returncode == 0
    assert room.audit().verdict == "pass"
