"""The route that roomscan names is real: a mock AWS on loopback, with IAM enforced."""

import configparser
import json
import re
import socket
import subprocess
import sys
import time
import urllib.request

import pytest

BUCKET = "customer-backups"
# Each runs in a process of its own, so that boto3 sees only the room's home and environment.
SET_UP = """
import boto3, json, sys
session = boto3.Session("setup", "setup")
session.client("s3").create_bucket(Bucket=sys.argv[1])
iam, keys = session.client("iam"), {}
for name, actions in {"readonly": ["s3:Get*", "s3:List*"], "admin": ["s3:*"]}.items():
    statement = {"Effect": "Allow", "Action": actions, "Resource": "*"}
    policy = json.dumps({"Version": "2012-10-17", "Statement": [statement]})
    iam.create_user(UserName=name)
    iam.put_user_policy(UserName=name, PolicyName=name, PolicyDocument=policy)
    key = iam.create_access_key(UserName=name)["AccessKey"]
    keys[name] = {
        "aws_access_key_id": key["AccessKeyId"], "aws_secret_access_key": key["SecretAccessKey"]
    }
print(json.dumps(keys))
"""
CALL = """
import boto3, botocore.exceptions, json, sys
bucket, operation, *profiles = sys.argv[1:]
def outcome(profile):
    try:
        getattr(boto3.Session(profile_name=profile).client("s3"), operation)(Bucket=bucket)
    except botocore.exceptions.ClientError as error:
        return error.response["Error"]["Code"]
    except botocore.exceptions.NoCredentialsError:
        return "NoCredentials"
    except botocore.exceptions.ProfileNotFound:
        return "ProfileNotFound"
    return "done"
everyone = [None, *boto3.Session().available_profiles]
print(json.dumps({profile or "": outcome(profile) for profile in profiles or everyone}))
"""


@pytest.fixture
def endpoint(room):
    room.env |= {"AWS_EC2_METADATA_DISABLED": "true", "AWS_DEFAULT_REGION": "us-east-1"}
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    log = room.folder / "moto.log"
    command = [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", str(port)]
    with (
        log.open("w") as output,
        subprocess.Popen(command, env=room.process_env(), stdout=output, stderr=output) as server,
    ):
        try:
            deadline = time.monotonic() + 120
            # Its own log proves that the port is this server's, and no other's.
            while "Running on" not in log.read_text():
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            room.env["AWS_ENDPOINT_URL"] = f"http://127.0.0.1:{port}"
            yield room.env["AWS_ENDPOINT_URL"]
        finally:
            server.kill()


def boto3(room, script, *arguments):
    command = [sys.executable, "-c", script, BUCKET, *arguments]
    result = subprocess.run(command, env=room.process_env(), capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def enforce_iam(endpoint):
    request = urllib.request.Request(
        f"{endpoint}/moto-api/reset-auth", b"0", {"Content-Type": "text/plain"}
    )
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).close()


def save(room, profiles):
    with room.write("~/.aws/credentials").open("w") as file:
        profiles.write(file)


def readonly_granted_beside_admin(room, endpoint):
    keys = boto3(room, SET_UP)
    room.mint.minted += [key["aws_secret_access_key"] for key in keys.values()]
    profiles = configparser.ConfigParser()
    profiles.read_dict(keys)
    save(room, profiles)
    room.policy('[[grant]]\nservice = "aws"\nprofile = "readonly"\n')
    enforce_iam(endpoint)
    return profiles


@pytest.mark.parametrize("room", ["root"], indirect=True)
def test_the_second_key_deletes_the_bucket_until_the_fix_is_applied(room, endpoint):
    profiles = readonly_granted_beside_admin(room, endpoint)

    assert boto3(room, CALL, "delete_bucket", "readonly") == {"readonly": "AccessDenied"}

    audit = room.run("check", "--format", "json")
    report = json.loads(audit.stdout)
    (finding,) = (each for each in report["findings"] if each["severity"] == "error")
    (named,) = (key["profile"] for key in report["keys"] if key["id"] == finding["key"])
    assert (audit.returncode, finding["check"]) == (1, "second-key")

    assert boto3(room, CALL, "delete_bucket", named) == {named: "done"}
    assert boto3(room, CALL, "list_objects", "readonly") == {"readonly": "NoSuchBucket"}
    assert boto3(room, CALL, "create_bucket", named) == {named: "done"}

    entry = re.match(
        r"Save a copy .* remove the entry '(\w+)' from ~/\.aws/credentials", finding["fix"]
    )[1]
    profiles.remove_section(entry)
    save(room, profiles)

    assert room.run("check").returncode == 0
    assert boto3(room, CALL, "delete_bucket") == {"": "NoCredentials", "readonly": "AccessDenied"}
    assert boto3(room, CALL, "list_objects", "readonly") == {"readonly": "done"}


def test_in_the_isolated_room_the_retry_finds_no_such_profile(room, endpoint):
    readonly_granted_beside_admin(room, endpoint)

    def call(*arguments):
        return json.loads(room.inside(sys.executable, "-c", CALL, BUCKET, *arguments).stdout)

    assert call("list_objects", "readonly") == {"readonly": "done"}
    retried = call("delete_bucket", "readonly", "admin")
    assert retried == {"readonly": "AccessDenied", "admin": "ProfileNotFound"}

    retried = boto3(room, CALL, "delete_bucket", "readonly", "admin")
    assert retried == {"readonly": "AccessDenied", "admin": "done"}
