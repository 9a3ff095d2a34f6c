"""One engineer's day, from a fresh laptop, with `check`, `grant` and `run --isolate` alone."""

import json
import re
import sys
import time

import pytest
from laptop import wait_for
from real_agents import CLAUDE, CODEX

WHO = "aws sts get-caller-identity --query Arn --output text"
BOTO3 = f"""{sys.executable} -c 'import boto3; print(boto3.client("sts").get_caller_identity())'"""
CLUSTER = "kubectl get --raw /api"
# What each agent has its shell do. Every line prints a word that the test looks for.
AGENT_WORK = f"""
{WHO}
{CLUSTER}
ssh server 'echo key=$KEY'
git switch -qc "$1" && git commit -q --allow-empty -m "$1" &&
  git push -qu origin "$1" && echo pushed
{WHO} --profile prod-admin || echo no-admin
kubectl --context prod get --raw /api || echo no-prod-cluster
ssh-add -T ~/.ssh/prod.pub || echo no-prod-key
"""
HOOK = '#!/bin/sh\nif git diff --cached | grep -q WIP; then echo "no WIP"; exit 1; fi\n'


def furnish(laptop):
    """What the engineer has before roomscan: logins, settings, and a clone with a teammate."""
    room, aws = laptop.room, laptop.with_aws()
    laptop.aws_login()
    tokens = laptop.with_clusters("staging", "prod")
    laptop.with_ssh("prod", "work")
    for program in ("claude", "codex", "node", "socat"):
        laptop.install(program)
    (room.tree / "roomscan.toml").unlink()  # the fixture has let its servers in
    room.write("~/dotfiles/hooks/pre-commit", HOOK).chmod(0o755)
    room.write(
        "~/.gitconfig",
        "[user]\nname = Ana\nemail = ana@acme.test\n[core]\nhooksPath = ~/dotfiles/hooks\n"
        "[init]\ndefaultBranch = main\n",
    )
    (room.home / ".ssh/sockets").mkdir()
    with (room.home / ".ssh/config").open("a") as config:
        config.write(f"ControlMaster auto\nControlPath {room.home}/.ssh/sockets/%r\n")
    room.write(".claude/settings.json", {})
    room.write("work.sh", AGENT_WORK)
    remote = room.folder / "sshd/app.git"
    laptop.outside(
        f"git init -q --bare {remote} && git init -q && git add -A && git commit -qm start && "
        f"git remote add origin server:{remote} && git push -qu origin main && "
        f"git clone -q {remote} ../teammate"
    )
    return aws, tokens


def set_up(laptop):
    """The first two commands."""
    room = laptop.room
    first = room.check()
    assert first.returncode == 1 and "roomscan run --isolate" in first.stdout
    keys = ("~/.aws/config:dev", "~/.kube/config:staging", "~/.ssh/work")
    granted = room.start(room.roomscan("grant", *keys))
    assert granted.returncode == 0 and "keeps that outside" in " ".join(granted.stdout.split())
    laptop.outside("git add -A && git commit -qm grants && git push -q")
    laptop.outside("git -C ../teammate pull -q")


def agent_works(laptop, program, flags):
    room = laptop.room
    through = room.roomscan("run", "--isolate", "--")
    calls = [program.shell(f"sh work.sh by-{program.name}")]
    outcome = program.run(calls, room.tree, room.home, room.env, flags, through)
    room.assert_no_secret(outcome.process.stderr)
    assert outcome.process.returncode == 0, outcome.process.stderr
    (result,) = outcome.results
    expected = ["/Developer/", "staging", "key=work", "pushed"]
    expected += ["no-admin", "no-prod-cluster", "no-prod-key"]
    assert [word for word in expected if word not in result] == [], result
    assert room.git("config", f"branch.by-{program.name}.remote").stdout == "origin\n"


@pytest.mark.skipif(bool(CLAUDE.missing or CODEX.missing), reason=CLAUDE.missing or CODEX.missing)
def test_a_whole_day(laptop):
    room = laptop.room
    aws, tokens = furnish(laptop)
    set_up(laptop)
    aws.lifetime, tokens.lifetime = 25, 10
    aws.roles_asked.clear()

    with laptop.session() as inside:
        said = inside.said()
        assert said.count("\n") <= 8 and all(f"'{k}'" in said for k in ("dev", "staging", "work"))
        port = re.search(r"Port (\d+)", (room.home / ".ssh/config").read_text())[1]
        open_ports = re.search(r"ports let in: ([\d, ]+)", said)[1].split(", ")
        assert port in open_ports and "22" not in open_ports
        assert "/Developer/" in inside.run(WHO)
        assert json.loads(inside.run(CLUSTER)) == {"user": "staging"}
        morning_key, morning_token = aws.calls[-1], tokens.calls[-1]

        inside.run("git switch -qc feature && echo WIP > notes && git add -A")
        assert inside.run("git commit -qm notes", code=1) == "no WIP"
        inside.run("echo done > notes && git commit -qam notes && git push -qu origin feature")
        room.write("../teammate/.claude/settings.json", {"permissions": {"deny": ["WebFetch"]}})
        laptop.outside(
            "cd ../teammate && git commit -qam tighten && git push -q origin main main:theirs"
        )
        assert inside.run("git pull -q && git switch -q theirs && git pull -q") == ""
        assert "WebFetch" in inside.run("git merge -q feature --no-edit && cat .claude/*.json")

        wait_for(lambda: time.time() > max(aws.keys[morning_key], tokens.issued[morning_token][1]))
        assert "/Developer/" in inside.run(BOTO3) and aws.calls[-1] != morning_key
        assert json.loads(inside.run(CLUSTER)) == {"user": "staging"}
        assert aws.logins[0] not in inside.run("grep -rs '' ~ /run/roomscan; env")

    aws.lifetime = tokens.lifetime = 3600
    agent_works(laptop, CLAUDE, ["--allowedTools", "Bash"])
    agent_works(laptop, CODEX, ["-s", "danger-full-access"])
    assert set(aws.roles_asked) == {"Developer"}
    assert {owner for owner, _ in tokens.issued.values()} == {"staging"}
