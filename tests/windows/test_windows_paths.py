"""A room gives the same report from Windows as from Linux."""

import shutil

import demo
import full_home
import pytest

# Its `fix` and `route` are left out: they name commands and sandboxes, which differ.
_OF_A_FINDING = ("id", "check", "severity", "agents", "keys", "summary", "location", "declared")


def facts(report):
    return {
        "verdict": report["verdict"],
        "keys": report["keys"],
        "blind_spots": report["blind_spots"],
        "findings": [{name: each[name] for name in _OF_A_FINDING} for each in report["findings"]],
    }


def same_on_both(room, *arguments):
    """The report, once it has proved to be the same."""
    linux = facts(room.linux_report("--no-env", *arguments))
    assert facts(room.windows_report("--no-env", *arguments)) == linux
    return linux


def test_the_full_home(room):
    full_home.lay_out(room.home, room.mint)
    assert len(same_on_both(room)["keys"]) > 200


def test_the_full_home_as_a_tracked_tree_and_as_history(room):
    full_home.lay_out(room.tree / "backup", room.mint)
    room.commit()
    assert len(same_on_both(room)["keys"]) > 100
    shutil.rmtree(room.tree / "backup")
    room.commit()
    assert len(same_on_both(room, "--history")["keys"]) > 100


def test_a_soot_deployment(room):
    demo.lay_out(room.folder, room.mint)
    assert same_on_both(room)["verdict"] == "fail"


def test_tracked_and_ignored_files_in_subfolders(room):
    room.write(".gitignore", "local/\n")
    for folder in ("tests/unit", "src/deep", "local/tests"):
        room.write(f"{folder}/settings.py", f'API_SECRET = "{room.mint("{{alnum:40}}")}"\n')
    room.commit()
    assert {each["severity"] for each in same_on_both(room)["findings"]} == {"error", "warning"}


def test_files_that_other_files_point_to(room):
    room.write("~/.bashrc", "source ~/shell/*/work.sh\n")
    room.write("~/shell/more/work.sh", f"export GH_TOKEN={room.mint.github()}\n")
    room.write("~/.gitconfig", "[include]\n\tpath = git/work\n")
    room.write("~/git/work", f'[url "https://ana:{room.mint.password()}@git.acme.test"]\n')
    room.write("~/.ssh/config", "Include conf.d/*\n")
    room.write("~/.ssh/conf.d/work", "Host prod.acme.test\n  IdentityFile ~/keys/prod\n")
    room.write("~/keys/prod", room.mint.private_key())
    room.aws_profiles("old", path="~/.aws/credentials.bak")
    assert len(same_on_both(room)["keys"]) == 4


def test_a_policy_above_the_tree_with_excludes_and_grants(room):
    room.tree = room.home / "project"  # so that the policy's path is shown from `~`
    grant = '[[grant]]\nservice = "github"\nfile = "app/conf/.env"\n'
    room.policy(f'exclude = ["app/vendor/", "~/old/"]\n{grant}')
    for file in ("app/vendor/a.py", "~/old/a.py", "app/conf/.env", "app/src/a.py"):
        room.write(file, f'TOKEN="{room.mint.github()}"\n')
    room.commit()
    report = same_on_both(room, "app")
    assert {key["locations"][0]["path"] for key in report["keys"]} == {"conf/.env", "src/a.py"}


def test_a_workflow_with_an_agent(room):
    steps = [
        {"uses": "actions/checkout@v4"},
        {"run": "claude -p review", "env": {"NPM_TOKEN": "${{ secrets.NPM_TOKEN }}"}},
    ]
    job = {"env": {"AWS_SECRET_ACCESS_KEY": "${{ secrets.AWS_KEY }}"}, "steps": steps}
    room.write(".github/workflows/review.yml", {"on": "push", "jobs": {"triage": job}})
    room.commit()
    assert any(each["agents"] == ["review.yml/triage"] for each in same_on_both(room)["findings"])


def test_a_tree_on_another_drive_than_home(room):
    room.move_tree_to_other_drive()
    room.write(".cursor/cli.json", {"permissions": {"deny": ["Shell(*)"]}})
    room.write("src/.env", f"TOKEN={room.mint.github()}\n")
    room.aws_profiles("admin")
    room.commit()
    assert len(same_on_both(room)["keys"]) == 2


def test_a_folder_that_joins_the_tree_from_another_drive(room):
    other = room.folder / "other"
    other.mkdir()
    (other / ".env").write_text(f"TOKEN={room.mint.github()}\n")
    room.move_tree_to_other_drive()
    folders = {"additionalDirectories": [room.wine.path(other)]}
    room.write(".claude/settings.json", {"permissions": folders})
    (key,) = room.windows_report()["keys"]
    assert key["locations"][0]["path"] == f"C:/{room.folder.name}/other/.env"
    assert room.on_windows("check", "--format", "sarif").returncode == 1
    assert room.on_windows("grant", key["id"]).returncode == 0
    assert (room.tree / "roomscan.local.toml").exists()
    assert not [each for each in room.windows_report()["findings"] if each["keys"]]


@pytest.mark.parametrize("name", ["nul", "aux.env", "notes.", "é/ключ.env"])
def test_a_file_whose_name_windows_would_misread(room, name):
    room.write(name, f"TOKEN={room.mint.github()}\n")
    assert len(same_on_both(room)["keys"]) == 1


def test_a_folder_that_windows_cannot_list_is_a_blind_spot(room):
    room.write("notes./.env", f"TOKEN={room.mint.github()}\n")
    report = room.windows_report()
    assert report["verdict"] == "incomplete"
    assert [spot["path"] for spot in report["blind_spots"]] == ["notes."]


def test_hook_takes_a_name_with_brackets_as_it_is(room):
    room.write("pages/i.js", "clean\n")
    room.write("pages/[id].js", f'const token = "{room.mint.github()}"\n')
    report = room.windows_report("pages\\[id].js", command="hook")
    assert [each["location"]["path"] for each in report["findings"]] == ["pages/[id].js"]


def test_a_variables_name_has_no_letter_case(room):
    moved = room.write("~/work/aws", "")
    room.aws_profiles("admin", path="~/work/aws")
    room.write("~/agent.env", f"aws_shared_credentials_file='{room.wine.path(moved)}'\n")
    (key,) = room.windows_report("--env-file", room.wine.path(room.home / "agent.env"))["keys"]
    assert key["profile"] == "admin"


def test_a_policy_that_is_written_on_windows_holds_on_linux(room):
    room.write("conf/.env", f"TOKEN={room.mint.github()}\n")
    room.write("tests/data/a.py", f'TOKEN = "{room.mint.github()}"\n')
    room.aws_profiles("admin")
    room.commit()
    profile = room.wine.path(room.home / ".aws/credentials") + ":admin"
    for words in (
        ["init"],
        ["grant", "conf\\.env", profile],
        ["accept", "--under", "tests\\data", "--reason", "test data"],
    ):
        result = room.on_windows(*words)
        assert result.returncode == 0, result.stderr
    assert "\\" not in (room.tree / "roomscan.toml").read_text()
    assert same_on_both(room)["verdict"] == "pass"


@pytest.mark.parametrize(
    "command",
    [
        "check -v --destructive --base HEAD",
        "check -f html -o a.html",
        "keys",
        "grants",
        "fix --yes",
    ],
)
def test_the_other_commands_work(room, command):
    demo.lay_out(room.folder, room.mint)
    room.commit()
    result = room.on_windows(*command.split())
    assert result.returncode in (0, 1), result.stderr
    assert result.returncode == room.run(*command.split()).returncode


def test_explain_finds_an_id(room):
    room.aws_profiles("admin")
    (finding,) = room.linux_report()["findings"]
    assert "~/.aws/credentials" in room.on_windows("explain", finding["id"]).stdout
