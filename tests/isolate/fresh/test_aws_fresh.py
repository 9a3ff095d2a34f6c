"""AWS profiles that run as another key, with the real CLI and boto3."""

import json
import sys
import time

import pytest
from cloud_mocks import ACCOUNT, timestamp
from laptop import wait_for

WHO = "aws sts get-caller-identity --query Arn --output text"
# One client, which outlives the key that it started with.
KEEPS_CALLING = """
import boto3, os, time
client = boto3.client("sts")
print(client.get_caller_identity()["Arn"], flush=True)
while not os.path.exists("go"):
    time.sleep(0.1)
print(client.get_caller_identity()["Arn"])
"""


def errors(result):
    return [each for each in json.loads(result.stdout)["findings"] if each["severity"] == "error"]


def test_an_sso_profile_works_is_renewed_and_comes_alone(laptop):
    room, aws = laptop.room, laptop.with_aws()
    laptop.aws_login()
    laptop.outside("aws sts get-caller-identity --profile prod-admin")
    laptop.outside(f"{sys.executable} -Pm roomscan grant --home ~ ~/.aws/config:dev")
    room.write("calls.py", KEEPS_CALLING)
    room.env["AWS_PROFILE"] = "prod-admin"
    admin_secret, aws.lifetime = room.mint.minted[-1], 25
    aws.roles_asked.clear()
    assert room.check("--isolate").returncode == 0 and aws.roles_asked == []
    with laptop.session() as inside:
        inside.run(f"{sys.executable} calls.py > arns & until [ -s arns ]; do sleep 0.1; done")
        first = aws.calls[-1]
        assert "/Developer/" in inside.run(f"{WHO} --profile dev")
        assert "could not be found" in inside.run(f"{WHO} --profile prod-admin", code=None)
        seen = inside.run("grep -rs '' ~ /run/roomscan; env")
        assert aws.logins[0] not in seen and admin_secret not in seen
        wait_for(lambda: time.time() > aws.keys[first])
        arns = inside.run("touch go; wait; cat arns").split()
        assert len(arns) == 2 and all("/Developer/" in arn for arn in arns)
    assert aws.calls[-1] != first and set(aws.roles_asked) == {"Developer"}


def test_a_lapsed_login_names_its_command_and_a_new_one_reaches_the_room(laptop):
    laptop.with_aws()
    laptop.room.grant("aws", profile="deploy", account=ACCOUNT)
    with laptop.session() as inside:
        assert "`aws sso login --profile prod-admin`" in inside.said()
        assert "`aws sso login --profile prod-admin`" in inside.run(WHO, code=None)
        laptop.aws_login()
        assert "/Deploy/" in inside.run(WHO)
        assert inside.said().count("aws sso login") == 1


def process_profile(laptop, more=""):
    key_id, secret = laptop.room.mint.aws(prefix="ASIA")
    keys = {"Version": 1, "AccessKeyId": key_id, "SecretAccessKey": secret}
    keys |= {"SessionToken": "t", "Expiration": timestamp(time.time() + 3600)}
    laptop.room.write("~/vault/job.json", keys)
    laptop.script("vault", 'cat "$HOME/vault/$1.json"')
    laptop.room.write("~/.aws/config", f"[profile job]\ncredential_process = vault job\n{more}")
    return secret


def test_a_credential_process_needs_no_cli_and_keeps_its_settings(laptop):
    room = laptop.room
    secret = process_profile(laptop, "region = eu-north-1\ns3 =\n  addressing_style = path\n")
    static = room.aws_profiles("static", "admin")["static"]
    room.grant("aws", profile="job")
    room.grant("aws", profile="static")
    script = (
        "import boto3, os; job = boto3.Session(profile_name='job');"
        "print(job.get_credentials().secret_key, job.region_name, os.getenv('AWS_PROFILE'),"
        "job._session.get_scoped_config()['s3']['addressing_style'])"
    )
    assert room.inside(sys.executable, "-c", script).stdout.split() == [
        secret,
        "eu-north-1",
        "None",
        "path",
    ]
    key_id = json.loads((room.home / "vault/job.json").read_text())["AccessKeyId"]
    room.assert_only(key_id, secret, *static)


def test_an_ungranted_role_of_a_granted_sso_login_is_a_second_key(laptop):
    room = laptop.room
    laptop.with_aws()
    laptop.aws_login()
    said = room.start(room.roomscan("grant", "~/.aws/config:dev")).stdout
    assert "`roomscan run --isolate` keeps that out" in " ".join(said.split())
    (login,) = (key for key in room.audit().keys if key.kind == "SSO session")
    assert not any(f"grant {login.id}" in finding.fix for finding in room.audit().findings)
    said = room.start(room.roomscan("grant", login.id)).stdout
    assert "also opens the aws SSO role 'prod-admin'" in " ".join(said.split())
    assert room.check().returncode == 1
    (finding,) = errors(room.check("--isolate", "--format", "json"))
    assert finding["check"] == "second-key" and "prod-admin" in finding["summary"]


@pytest.mark.parametrize("mfa, code", [("", 1), (f"mfa_serial = arn:aws:iam::{ACCOUNT}:mfa/a", 0)])
def test_so_is_a_role_that_a_granted_key_can_take_with_no_code(any_room, mfa, code):
    any_room.aws_profiles("ana")
    role = f"role_arn = arn:aws:iam::{ACCOUNT}:role/admin\nsource_profile = ana\n{mfa}\n"
    any_room.write("~/.aws/config", f"[profile admin]\n{role}")
    any_room.grant("aws", profile="ana")
    assert any_room.check("--isolate").returncode == code


def eks_user(room, plugin):
    """The user `prod` of one EKS cluster, with these further fields of its plugin."""
    arguments = ["eks", "get-token", "--cluster-name", "prod", *plugin.get("args", ())]
    entries = {
        "cluster": {"server": "https://prod.gr7.us-east-1.eks.amazonaws.com"},
        "context": {"cluster": "prod", "user": "prod"},
        "user": {"exec": {**plugin, "command": "aws", "args": arguments}},
    }
    config = {f"{kind}s": [{"name": "prod", kind: entry}] for kind, entry in entries.items()}
    room.write("~/.kube/config", {"apiVersion": "v1", "kind": "Config", **config})


@pytest.mark.parametrize(
    "plugin",
    [
        {"args": ["--profile", "default"]},
        {"env": [{"name": "AWS_PROFILE", "value": "default"}]},
        {"args": ["--role-arn", f"arn:aws:iam::{ACCOUNT}:role/cluster-admin"]},
        {},
    ],
    ids=["flag", "variable", "role", "in effect"],
)
def test_so_is_a_cluster_user_that_runs_as_a_granted_profile(any_room, plugin):
    room = any_room
    room.aws_profiles("default")
    eks_user(room, plugin)
    room.grant("aws", profile="default")
    assert not any(step.isolates for step in room.audit().plan)
    (finding,) = errors(room.check("--isolate", "--format", "json"))
    assert finding["check"] == "second-key" and "'prod'" in finding["summary"]


@pytest.mark.parametrize("cure", ["another profile", "grant", "accept"])
def test_a_cluster_user_passes_once_it_is_meant_or_runs_as_another_profile(laptop, cure):
    room = laptop.room
    laptop.script("aws", "exit 1")
    room.aws_profiles("dev", "admin")
    eks_user(room, {"args": ["--profile", "dev"]})
    room.grant("aws", profile="dev")
    (finding,) = errors(room.check("--isolate", "--format", "json"))
    if cure == "grant":
        key_id = finding["fix"].rpartition("roomscan grant ")[2].rstrip("`.")
        room.start(room.roomscan("grant", key_id), check=True)
    elif cure == "accept":
        words = ("accept", "--isolate", finding["id"], "--reason", "dev may only read there")
        room.start(room.roomscan(*words), check=True)
    else:
        eks_user(room, {"args": ["--profile", "admin"]})
    assert room.check("--isolate").returncode == 0


@pytest.mark.parametrize(
    "flags, severity", [((), "warning"), (("--isolate",), "error"), (("--destructive",), "error")]
)
def test_an_account_pin_that_cannot_be_proven(any_room, flags, severity):
    room = any_room
    room.env |= {
        "AWS_ACCESS_KEY_ID": room.mint("ASIAI{{base32:15}}"),
        "AWS_SECRET_ACCESS_KEY": room.mint("{{base64:40}}"),
        "AWS_SESSION_TOKEN": room.mint("{{base64:200}}"),
    }
    room.grant("aws", env="AWS_ACCESS_KEY_ID", account=ACCOUNT)
    findings = json.loads(room.check(*flags, "--format", "json").stdout)["findings"]
    (finding,) = (each for each in findings if each["check"] == "wrong-identity")
    assert finding["severity"] == severity and "unproven" in finding["summary"]


def test_a_pin_is_checked_against_the_profile_outside(laptop):
    laptop.script("aws", "exit 1")
    role = "role_arn = arn:aws:iam::210987654321:role/job\ncredential_source = EcsContainer"
    laptop.room.write("~/.aws/config", f"[profile job]\n{role}\n")
    laptop.room.grant("aws", profile="job", account=ACCOUNT)
    (finding,) = errors(laptop.room.check("--isolate", "--format", "json"))
    assert "is in account 210987654321" in finding["summary"]
