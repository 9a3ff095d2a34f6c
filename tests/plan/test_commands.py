"""The plan's commands, run to the letter with the real programs."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import cloud_samples
import pytest
from following import Person
from isolation import needs

from roomscan.report import json as json_report
from roomscan.system import commands

pytestmark = pytest.mark.usefixtures("no_outside")


@pytest.fixture
def person(room):
    return Person(room)


def steps_of(room, **options):
    plan = json.loads(json_report.check(room.audit(**options)))["plan"]
    return [step for step in plan if not step["isolates"]]


def follow(room, person, **options):
    """Runs the commands, and does nothing that a step only has in words. Returns the steps."""
    steps = steps_of(room, **options)
    for step in steps:
        for command in step["commands"]:
            person.shell(command)
    assert steps and room.audit(**options).verdict == "pass"
    return steps


def saved(person):
    return sorted(file.read_text() for file in person.safe_place.rglob("*") if file.is_file())


def grant(room, service, profile):
    room.policy(f'[[grant]]\nservice = "{service}"\nprofile = "{profile}"\n')


@pytest.mark.parametrize("history", [None, True])
@pytest.mark.parametrize("has_commit", [False, True])
@pytest.mark.parametrize("repository", ["", "nested/"])
def test_a_staged_key_leaves_git(room, person, repository, has_commit, history):
    token = room.mint.github()
    room.write(f"{repository}[ab].pem", room.mint.private_key())
    room.write(f"{repository}.env", f"A={token}\n")
    room.write(f"{repository}a.pem", "no key")
    git = f"git -C ./{repository} -c user.name=a -c user.email=a@b.test"
    person.shell(f"{git} init -q")
    if has_commit:
        person.shell(f"{git} commit -q --allow-empty -m first")
    person.shell(f"{git} add -A")
    follow(room, person, history=history)
    assert person.shell(f"{git} ls-files") == "a.pem\n"
    assert token not in person.shell(f"{git} cat-file --batch-all-objects --batch | tr -cd '!-~'")


@pytest.mark.parametrize("tree", ["subfolder", "linked", "submodule"])
def test_a_staged_key_leaves_git_wherever_its_index_is(room, person, tree):
    git, other = "git -c user.name=a -c user.email=a@b.test", room.folder / "other"
    top = room.tree if tree == "subfolder" else other
    person.shell(f"git init -q {top} && {git} -C {top} commit -q --allow-empty -m first")
    folder = "."
    if tree == "subfolder":
        room.tree /= "api"
        room.tree.mkdir()
    elif tree == "linked":
        person.shell(f"git -C {other} worktree add -q {room.tree}")
    else:
        folder = "sub"
        person.shell(f"git init -q && git -c protocol.file.allow=always submodule add {other} sub")
    token = room.mint.github()
    room.write(f"{folder}/.env", f"A={token}\n")
    person.shell(f"git -C {folder} add .env")
    follow(room, person)
    assert person.shell(f"git -C {folder} ls-files") == ""
    objects = f"git -C {folder} cat-file --batch-all-objects --batch | tr -cd '!-~'"
    assert token not in person.shell(objects)


def test_a_rewrite_of_history_is_optional_only_where_the_audit_passes_without_it(room, person):
    room.write(".env", f"A={room.mint.stripe()}\n")
    room.commit()
    (needed,) = steps_of(room, history=True)
    assert "rewrite git's history" in needed["step"] and "optional" not in needed["step"]
    (step,) = follow(room, person)
    assert "revoke the keys that were committed in .env" in step["step"]
    assert "is optional" in step["step"]
    assert not any("commit" in at for at in step["removes"])


def test_an_older_key_in_the_history_of_a_staged_file_needs_no_rewrite(room, person):
    room.write(".env", f"A={room.mint.github()}\n")
    room.commit()
    room.write(".env", f"A={room.mint.github()}\n")
    room.git("add", "-A")
    (step,) = follow(room, person)
    assert "is optional" in step["step"] and "rewrite git's history" not in step["step"]


def test_no_step_is_dropped_that_accepted_test_data_leaves_needed(room):
    line = f'TOKEN = "{room.mint.stripe()}"\n'
    room.write("tests/test_api.py", line)
    person = Person(room, {"tests/test_api.py": [line]})
    old = room.write("old.txt", f"TOKEN={room.mint.stripe()}\n")
    room.commit()
    old.unlink()
    room.commit()
    for step in steps_of(room):
        person.take(step)
    assert room.audit().verdict == "pass"


def test_a_committed_key_that_goes_round_a_grant_needs_the_rewrite(room):
    grant(room, "aws", "readonly")
    room.aws_profiles("readonly")
    room.write(".env", "AWS_ACCESS_KEY_ID={}\nAWS_SECRET_ACCESS_KEY={}\n".format(*room.mint.aws()))
    room.commit()
    (step,) = steps_of(room)
    assert "rewrite git's history" in step["step"] and "optional" not in step["step"]


def test_a_login_is_taken_out_of_a_remotes_url(room, person):
    room.commit()
    first, second = room.mint.github(), room.mint.github()
    room.git("remote", "add", "origin", f"https://ana:{first}@github.com/acme/a+b.git")
    room.git("remote", "set-url", "--add", "origin", "https://gitlab.com/acme/a.git")
    room.git("remote", "set-url", "--push", "origin", f"https://{second}@github.com/acme/c.git")
    (step,) = follow(room, person)
    assert "the URL of the remote 'origin'" in step["step"]
    assert room.git("remote", "get-url", "--all", "origin").stdout.split() == [
        "https://github.com/acme/a+b.git",
        "https://gitlab.com/acme/a.git",
    ]
    assert "https://github.com/acme/c.git (push)" in room.git("remote", "-v").stdout
    assert first in saved(person)[0]


def test_files_of_like_names_are_all_kept(room, person):
    contents = []
    for _ in range(2):  # as with two projects, or a file that came back
        for name in ("x/k.pem", "x_k.pem", "~x.pem", "homex.pem"):
            contents.append(room.write(name, room.mint.private_key()).read_text())
        follow(room, person)
    assert saved(person) == sorted(contents)


def test_nothing_is_moved_or_deleted_without_a_safe_place(room):
    room.commit()
    room.git("remote", "add", "origin", f"https://{room.mint.github()}@github.com/acme/a.git")
    room.write(".env", f"A={room.mint.github()}\n")
    env = {"PATH": "/usr/bin:/bin", "HOME": str(room.home), "GIT_CONFIG_NOSYSTEM": "1"}
    for step in steps_of(room):
        (command,) = step["commands"]
        assert subprocess.run(["sh", "-c", command], cwd=room.tree, env=env).returncode
    assert len(room.audit().keys) == 2


@needs("setpriv")
@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to be two users")
def test_the_manuals_safe_place_takes_the_key_and_then_keeps_it_from_the_user(room):
    room.write(".env", f"A={room.mint.github()}\n")
    ((move,),) = (step["commands"] for step in steps_of(room))
    manual = (Path(__file__).parents[2] / "docs/plan.md").read_text()
    make, close = re.search(r"\n(SAFE_PLACE=.*)\n#.*\nsudo (.*)\n", manual).groups()
    user = [shutil.which("setpriv"), "--reuid=65534", "--regid=65534", "--clear-groups"]
    with tempfile.TemporaryDirectory(dir="/var/tmp") as top:
        shutil.chown(shutil.copy(room.tree / ".env", top), 65534)
        shutil.chown(top, 65534)

        def run(who, script, **env):
            env["PATH"] = "/usr/bin:/bin"
            command = [*who, "sh", "-ec", script]
            return subprocess.run(command, cwd=top, env=env, capture_output=True, text=True)

        moved = run(user, f'{make.replace("/var/tmp", top)}; {move}; echo "$SAFE_PLACE"/*/.env')
        file = moved.stdout.strip()
        assert run(user, f"cat {file}").returncode == 0
        assert run([], close, SAFE_PLACE=str(Path(file).parents[1])).returncode == 0
        assert "Permission denied" in run(user, f"cat {file}").stderr


def test_the_text_report_gives_a_command_for_a_name_that_it_cannot_print(room, person):
    for name in (os.fsdecode(b"bad\xff1\\n%s.pem"), "a\u202eb\t.pem"):
        room.write(name, room.mint.private_key())
    for command in re.findall(r"^ +(mv .*)", room.run("check", "-v").stdout, re.MULTILINE):
        person.shell(command)
    assert len(saved(person)) == 2


def test_the_short_report_has_every_command_for_a_staged_key(room, person):
    room.commit()
    room.write(".env", f"A={room.mint.github()}\n")
    room.git("add", "-A")
    assert "unstage it" in room.audit().findings[0].fix
    report = room.run("check", "--history").stdout
    for command in re.findall(r"^ {7}((?:mv|git) .*)", report, re.MULTILINE):
        person.shell(command)
    assert room.audit(history=True).verdict == "pass"


def test_a_word_keeps_its_line_ends():
    command = commands.join(["printf", "%s|", "-a\nb\n\n", "it's\x1b"], "linux")
    result = subprocess.run(["bash", "-c", command], env={}, capture_output=True, text=True)
    assert command.isprintable() and result.stdout == "-a\nb\n\n|it's\x1b|"


@needs("kubectl")
@pytest.mark.parametrize("files", [1, 2])
def test_kubectl_goes_on_with_the_granted_user_and_the_other_token_is_saved(room, person, files):
    users = {name: {"token": room.mint("{{alnum:48}}")} for name in ("prod", "dev")}
    if files == 1:
        room.write("~/.kube/config", cloud_samples.kubeconfig(users, "prod"))
    else:
        configs = (
            room.write(f"~/.kube/{name}", cloud_samples.kubeconfig({name: user}, name))
            for name, user in users.items()
        )
        room.env["KUBECONFIG"] = person.env["KUBECONFIG"] = ":".join(map(str, configs))
    grant(room, "kubernetes", "dev")
    fixes = [each.fix for each in room.audit().findings if "delete-user" in each.fix]
    assert fixes and all(fix.startswith("Save a copy") for fix in fixes)
    (step,) = follow(room, person)
    assert "log out" not in step["step"]
    assert users["dev"]["token"] in person.shell("kubectl config view --minify --raw")
    assert users["prod"]["token"] in saved(person)[0]


@needs("kubectl")
def test_a_granted_context_that_is_current_stays_so(room, person):
    users = {name: {"token": room.mint("{{alnum:48}}")} for name in ("prod", "dev")}
    room.write("~/.kube/config", cloud_samples.kubeconfig(users, "dev"))
    grant(room, "kubernetes", "dev")
    assert "use-context" not in str(follow(room, person))


def gh_logins(room, *names):
    tokens = {name: {"oauth_token": room.mint.github()} for name in names}
    host = {"users": tokens, "user": names[0], **tokens[names[0]]}
    room.write("~/.config/gh/hosts.yml", json.dumps({"github.com": host}, indent=1))
    room.write("~/.config/gh/config.yml", 'version: "1"\n')
    return {name: each["oauth_token"] for name, each in tokens.items()}


@needs("gh-newer")
@pytest.mark.parametrize("others", [["ana"], ["ana", "other"]])
def test_gh_goes_on_with_the_granted_account(room, person, others):
    tokens = gh_logins(room, *others, "bot")
    grant(room, "github", "bot")
    (room.folder / "bin").mkdir(exist_ok=True)
    (room.folder / "bin/gh").symlink_to(shutil.which("gh-newer"))
    person.env["PATH"] = f"{room.folder}/bin:/usr/bin:/bin"
    (step,) = follow(room, person)
    assert "gh 2.40" in step["caution"]
    assert person.shell("gh auth token").strip() == tokens["bot"]


@needs("gh")
def test_the_only_account_of_gh_is_not_named_since_an_older_gh_has_no_flag_for_it(room, person):
    gh_logins(room, "ana")
    room.policy('[[deny]]\nservice = "github"\n')
    (step,) = steps_of(room)
    assert step["commands"] == ["gh auth logout --hostname github.com"]
    person.take(step)


@needs("gcloud")
def test_gcloud_goes_on_with_the_granted_account(room, person):
    accounts = ("ana@acme.test", "bot@acme.test")
    rows = [(each, json.dumps(cloud_samples.google_user(room.mint))) for each in accounts]
    logins = cloud_samples.database("credentials (account_id TEXT PRIMARY KEY, value BLOB)", rows)
    active = f"[core]\naccount = {accounts[0]}\n"
    files = {"credentials.db": logins, "configurations/config_default": active}
    cloud_samples.write(room.home / ".config/gcloud", files)
    granted = accounts[1]
    grant(room, "gcp", granted)
    to_run = (command for step in steps_of(room) for command in step["commands"])
    # To revoke the other login would call Google.
    (choose,) = (command for command in to_run if command.startswith("gcloud config "))
    person.env |= {
        "CLOUDSDK_CORE_CHECK_GCE_METADATA": "false",
        "CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK": "true",
        "CLOUDSDK_CORE_DISABLE_USAGE_REPORTING": "true",
    }
    person.shell(choose)
    assert granted in [key.profile for key in room.audit().keys if key.in_effect]


@needs("az")
@pytest.mark.parametrize("granted", ["Dev", "Prod"])
def test_az_goes_on_with_the_granted_login(room, person, granted):
    files = cloud_samples.azure(room.mint)
    profile = json.loads(files[".azure/azureProfile.json"].lstrip("\ufeff"))
    for each in profile["subscriptions"]:
        each.update(environmentName="AzureCloud", isDefault=each["name"] != granted)
    cloud_samples.write(room.home, files | {".azure/azureProfile.json": profile})
    grant(room, "azure", granted)
    person.env |= {"AZURE_CORE_COLLECT_TELEMETRY": "false"}
    (step,) = steps_of(room)
    # To log out would call Microsoft.
    choose, _ = step["commands"]
    person.shell(choose)
    assert person.shell("az account show --query name -o tsv").strip() == granted


def test_each_file_that_one_logout_empties_is_copied_before_it(room, person):
    files = cloud_samples.azure(room.mint)
    cloud_samples.write(room.home, files)
    grant(room, "azure", "Dev")
    ((command,),) = (step["commands"] for step in steps_of(room))
    copies, _, logout = command.rpartition(" && ")
    assert logout.startswith("az logout ") and "logout" not in copies
    person.shell(copies)
    secret = files[".azure/service_principal_entries.json"][0]["client_secret"]
    assert any(secret in each for each in saved(person))


def test_a_store_of_the_table_names_its_command_for_the_default(room):
    contexts = (f'[[contexts]]\nname = "{name}"\ntoken = "{{{{alnum:64}}}}"\n' for name in "ab")
    room.write("~/.config/hcloud/cli.toml", room.mint('active_context = "a"\n' + "".join(contexts)))
    grant(room, room.audit().keys[0].service, "b")
    (step,) = steps_of(room)
    choose, delete = step["commands"]
    assert delete.endswith(" && hcloud context delete a") and choose == "hcloud context use b"


def test_the_granted_profile_is_named_where_the_default_one_goes(room):
    room.aws_profiles("default", "readonly")
    grant(room, "aws", "readonly")
    (step,) = steps_of(room)
    assert step["step"].startswith("set AWS_PROFILE to 'readonly' where the agent starts; ")


def test_one_logout_that_ends_two_sessions_is_one_step(room):
    for name in ("one", "two"):
        token = {
            "startUrl": f"https://{name}.awsapps.com/start",
            "accessToken": room.mint("{{alnum:80}}"),
            "expiresAt": "2999-01-01T00:00:00Z",
        }
        room.write(f"~/.aws/sso/cache/{name}.json", token)
    room.policy('[[deny]]\nservice = "aws"\n')
    assert [step["commands"] for step in steps_of(room)] == [["aws sso logout"]]


def test_a_file_with_several_keys_is_named_once(room):
    path = "~/.local/share/powershell/PSReadLine/ConsoleHost_history.txt"
    first, second = (f'$env:GH_TOKEN = "{room.mint.github()}"\n' for _ in range(2))
    entries = {path: ["ls\n", first, "cd src\n", second, first]}
    file = room.write(path, "".join(entries[path]))
    room.policy('[[deny]]\nservice = "github"\n')
    (step,) = steps_of(room)
    _, removal = step["step"].split("; then ")
    assert removal.count(path) == 1 and removal.endswith(" (lines 2, 4, 5)")
    Person(room, entries).take(step)
    assert (file.read_text(), room.audit().verdict) == ("ls\ncd src\n", "pass")


def test_a_file_behind_a_link_is_one_step(room, person):
    room.write(".claude/settings.json", {})
    (room.tree / ".env").symlink_to(room.write("~/dotfiles/shop.env", f"A={room.mint.stripe()}\n"))
    (step,) = follow(room, person)
    assert step["step"] == "move ~/dotfiles/shop.env to $SAFE_PLACE"


def test_an_edit_that_a_later_one_makes_needless_is_dropped_and_the_offer_leads_on(room):
    room.soots({"job": ["toolbox"]})
    room.aws_profiles("readonly", "admin")
    grant(room, "aws", "readonly")
    report = room.audit(destructive=True)
    offer, step = report.plan
    assert step.step.startswith("select `toolbox:read`")
    assert len(step.closes) == len(report.findings) > len(offer.closes)
    assert "`roomscan check --isolate --destructive` lists the steps" in offer.caution


@pytest.mark.parametrize("file", ["~/.aws/credentials", "~/.bashrc", "settings.py"])
def test_a_key_that_is_removed_by_hand_is_copied_first(room, person, file):
    room.write("settings.py", "DEBUG = True\n")
    room.commit()
    if file == "~/.aws/credentials":
        grant(room, "aws", "dev")
        _, secret = room.aws_profiles("dev", "prod")["prod"]
    else:
        key_id, secret = room.mint.aws()
        room.write(file, f"A=1\nAWS_ACCESS_KEY_ID='{key_id}'\nAWS_SECRET_ACCESS_KEY='{secret}'\n")
    (step,) = steps_of(room)
    assert step["step"].startswith(f"copy {file} to $SAFE_PLACE")
    assert "; then remove " in step["step"]
    (command,) = step["commands"]
    person.shell(command)
    (copy,) = saved(person)
    assert secret in copy


def test_a_committed_key_needs_no_copy(room):
    room.write("settings.py", f"DEBUG = True\nTOKEN = '{room.mint.github()}'\n")
    room.commit()
    (step,) = steps_of(room)
    assert step["step"].startswith("remove the ") and not step["commands"]


def env_of_bash(room, script):
    """What a program that this script starts last is given."""
    result = subprocess.run(
        ["bash", "--norc", "-c", f"{script} env -0"],
        env={"HOME": str(room.home), "PATH": "/usr/bin:/bin", **room.env},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=True,
    )
    return dict(each.split("=", 1) for each in result.stdout.split("\0")[:-1])


@pytest.mark.parametrize("name", ["ghprod", "gh-prod", "gh::prod"])
def test_an_exported_function_leaves_bash(room, name):
    room.policy('[[deny]]\nservice = "github"\n')
    token = room.mint.github()
    define = f'{name}() {{ GH_TOKEN={token} gh "$@"; }}; export -f {name}; export A={token};'
    room.env = env_of_bash(room, define)
    assert f"the bash function {name}" in room.audit().findings[0].fix
    (step,) = steps_of(room)
    room.env = env_of_bash(room, "".join(f"{each};" for each in step["commands"]))
    assert token not in str(room.env)


@pytest.mark.parametrize("name", ["gh.token", "INPUT_GH-TOKEN", "1st", "a b", "schlüssel"])
def test_a_variable_that_no_shell_can_unset_is_left_out_by_env(room, name):
    room.policy('[[deny]]\nservice = "github"\n')
    room.env[name] = room.mint.github()
    (step,) = steps_of(room)
    assert name in env_of_bash(room, "") and not step["commands"]
    assert name not in env_of_bash(room, re.search("`(.*)`", step["step"])[1])
