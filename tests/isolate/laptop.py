"""A made-up laptop with real tools, signed in to servers on loopback, round an `IsolatedRoom`."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import time

import cloud_mocks
import loopback
import pytest
from isolation import NOBODY

SSHD = shutil.which("sshd", path=f"{os.environ.get('PATH', '')}:/usr/sbin")
# The shell inside runs one line at a time, and ends each answer with its status.
_OBEY = r"""
echo started
while read -r line; do eval "$line" 2>&1 </dev/null; printf '\n=%s\n' $?; done
"""
_PLUGIN = """#!/bin/sh
exec curl --silent --fail --cacert {authority} https://127.0.0.1:{port}/issue/"$1"
"""
_SSHD = """
set -e
mount --bind {folder}/passwd /etc/passwd
mount -t tmpfs -o mode=755 none /run
mkdir /run/sshd
exec {sshd} -D -e -f {folder}/config
"""


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def _answers(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


class Session:
    """A running room, in which a test types one command after another."""

    def __init__(self, process, errors):
        self._process, self._errors = process, errors
        assert process.stdout.readline() == "started\n", self.said()

    def said(self):
        """What roomscan has printed so far."""
        return self._errors.read_text()

    def run(self, line, code=0):
        """Its output and errors. `code=None` takes any failure."""
        print(line, file=self._process.stdin, flush=True)
        lines = []
        while not (last := self._process.stdout.readline()).startswith("="):
            assert last, self.said()
            lines.append(last)
        output, status = "".join(lines).strip(), int(last[1:])
        assert status != 0 if code is None else status == code, output + self.said()
        return output


class Laptop:
    def __init__(self, room, stack):
        self.room, self._stack = room, stack
        self.bin = room.folder / "bin"
        self.bin.mkdir()
        room.env |= {
            "PATH": f"{self.bin}:{room.env['PATH']}",
            "AWS_EC2_METADATA_DISABLED": "true",
            "CLOUDSDK_CORE_CHECK_GCE_METADATA": "false",
            "CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK": "true",
            "AZURE_CORE_COLLECT_TELEMETRY": "false",
            "GH_NO_UPDATE_NOTIFIER": "1",
            "DO_NOT_TRACK": "1",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        self.authority = room.write("~/certificates/authority.pem")
        self.tls = loopback.self_signed(self.authority, room.folder / "server.key")

    def install(self, program, name=None):
        if not (path := shutil.which(program)):
            pytest.skip(f"not on PATH: {program}")
        (self.bin / (name or program)).symlink_to(os.path.realpath(path))

    def script(self, name, text):
        """A program of the user's own, on PATH."""
        file = self.bin / name
        file.write_text(text if text.startswith("#!") else f"#!/bin/sh\n{text}\n")
        file.chmod(0o755)
        return file

    def outside(self, line, text=""):
        """Runs a command as the user does, outside any room. Returns its output."""
        result = self.room.start(self.room.as_user("sh", "-c", line), input=text)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def daemon(self, command, **options):
        options = {"env": self.room.process_env(), "stdout": subprocess.DEVNULL, **options}
        process = self._stack.enter_context(subprocess.Popen(command, **options))
        self._stack.callback(process.kill)
        return process

    def serve(self, answer, **options):
        """The port of a new server, which the room is allowed to reach."""
        port = self._stack.enter_context(cloud_mocks.serving(answer, **options))
        self.room.let_in(f":{port}")
        return port

    @contextlib.contextmanager
    def session(self):
        room, errors = self.room, self.room.folder / "said"
        command = room.roomscan("run", "--isolate", "--", "sh", "-c", _OBEY)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "errors": "replace"}
        with (
            errors.open("w") as stream,
            subprocess.Popen(
                command, cwd=room.tree, env=room.process_env(), stderr=stream, **pipes
            ) as process,
        ):
            try:
                yield Session(process, errors)
                process.stdin.close()
                assert process.wait(60) == 0
            finally:
                process.kill()
        room.assert_no_secret(errors.read_text())

    def install_gcloud(self):
        """gcloud looks for a metadata server whatever its settings say, so it is given a mock."""
        self.install("gcloud")
        address = f"127.0.0.1:{self.serve(lambda *_: (404, {}))}"
        self.room.env |= {f"GCE_METADATA_{name}": address for name in ("ROOT", "HOST", "IP")}

    def with_aws(self):
        """The SSO profiles `dev` and `prod-admin`, and the role `deploy` behind the latter."""
        self.install("aws")
        moto = _free_port()
        server = [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", str(moto)]
        self.daemon(server, stderr=subprocess.DEVNULL)
        aws = cloud_mocks.Aws(self.room.mint, moto)
        self.room.env["AWS_ENDPOINT_URL"] = f"http://127.0.0.1:{self.serve(aws.answer)}"
        profile = (
            "[profile {}]\nsso_session = acme\nsso_account_id = {}\nsso_role_name = {}\n"
            "region = us-east-1\n\n"
        )
        self.room.write(
            "~/.aws/config",
            profile.format("dev", cloud_mocks.ACCOUNT, "Developer")
            + profile.format("prod-admin", cloud_mocks.ACCOUNT, "Administrator")
            + f"[profile deploy]\nrole_arn = arn:aws:iam::{cloud_mocks.ACCOUNT}:role/Deploy\n"
            "source_profile = prod-admin\nregion = us-east-1\n\n"
            "[sso-session acme]\nsso_start_url = https://acme.awsapps.com/start\n"
            "sso_region = us-east-1\n",
        )
        wait_for(lambda: _answers(moto))
        return aws

    def aws_login(self):
        self.outside("aws sso login --profile dev --use-device-code --no-browser")

    def with_clusters(self, *names):
        """A cluster, a context and an `exec` user of each name. The last one is current."""
        self.install("kubectl")
        tokens = cloud_mocks.Tokens(self.room.mint)
        # The room has no way to the issuer, as it has none to a real one without a login.
        issuer = self._stack.enter_context(cloud_mocks.serving(tokens.answer, self.tls))
        self.script("cluster-login", _PLUGIN.format(authority=self.authority, port=issuer))
        config = {"kind": "Config", "current-context": names[-1]}
        for name in names:
            port = self._stack.enter_context(cloud_mocks.serving(tokens.answer, self.tls))
            entries = {
                "cluster": {
                    "server": f"https://127.0.0.1:{port}",
                    "certificate-authority": str(self.authority),
                },
                "context": {"cluster": name, "user": name},
                "user": {
                    "exec": {
                        "apiVersion": "client.authentication.k8s.io/v1beta1",
                        "command": "cluster-login",
                        "args": [name],
                    }
                },
            }
            for kind, entry in entries.items():
                config.setdefault(f"{kind}s", []).append({"name": name, kind: entry})
        self.room.write("~/.kube/config", json.dumps(config, indent=2))
        return tokens

    def with_ssh(self, *names):
        """Keys with a passphrase, each in ssh-agent. A server at the alias `server` takes them all.

        It runs any command, with $KEY set to the name of the key that signed in. Returns the
        passphrases by name.
        """
        if not SSHD or os.geteuid() != 0:
            pytest.skip("needs sshd, and root to give it users of its own")
        room, port, folder = self.room, _free_port(), self.room.folder / "sshd"
        room.env["SSH_AUTH_SOCK"] = agent = str(room.folder / "agent")
        self.daemon(room.as_user("ssh-agent", "-D", "-a", agent))
        wait_for(lambda: os.path.exists(agent))
        room.write(
            "~/.ssh/config",
            f"Host server\nHostName 127.0.0.1\nPort {port}\nUser git\nBatchMode yes\n"
            "StrictHostKeyChecking no\nUserKnownHostsFile /dev/null\nLogLevel ERROR\n",
        )
        folder.mkdir()
        allowed, passphrases = "", {name: room.mint.password() for name in names}
        for name, passphrase in passphrases.items():
            key = f"~/.ssh/{name}"
            self.outside(
                f"ssh-keygen -qt ed25519 -N '' -C {name} -f {key} && ssh-add -q {key} && "
                f"ssh-keygen -qp -a 1 -P '' -N {passphrase} -f {key}"
            )
            allowed += f'environment="KEY={name}" ' + (room.home / f".ssh/{name}.pub").read_text()
        (folder / "allowed").write_text(allowed)
        (folder / "passwd").write_text(
            f"sshd:*:100:{NOBODY}::/run/sshd:/bin/false\ngit:*:{NOBODY}:{NOBODY}::{folder}:/bin/sh\n"
        )
        (folder / "config").write_text(
            f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nPidFile none\n"
            f"AuthorizedKeysFile {folder}/allowed\nStrictModes no\nPermitUserEnvironment yes\n"
        )
        self.outside(f"ssh-keygen -qt ed25519 -N '' -f {folder}/host")
        start = _SSHD.format(folder=folder, sshd=SSHD)
        self.daemon([shutil.which("unshare"), "--mount", "/bin/sh", "-c", start])
        wait_for(lambda: _answers(port))
        room.let_in(f":{port}")
        # ssh takes its home from the password database, and not from HOME.
        self.script("ssh", f'exec {shutil.which("ssh")} -F "$HOME/.ssh/config" "$@"')
        return passphrases

    def with_keyring(self):
        """An unlocked GNOME keyring, on a session bus of its own."""
        for program in ("dbus-daemon", "dbus-send", "gnome-keyring-daemon"):
            self.install(program)
        room, bus = self.room, self.room.folder / "bus"
        rules = '<allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/>'
        config = room.write(
            "../bus.conf",
            f"<busconfig><type>session</type><listen>unix:path={bus}</listen>"
            f'<policy context="default">{rules}</policy></busconfig>',
        )
        room.env["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={bus}"
        self.daemon(room.as_user("dbus-daemon", "--nofork", f"--config-file={config}"))
        wait_for(bus.exists)
        words = ("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
        keyring = self.daemon(room.as_user(*words), stdin=subprocess.PIPE, text=True)
        keyring.stdin.write(room.mint.password())
        keyring.stdin.close()
        names = (
            "dbus-send --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.ListNames"
        )
        wait_for(lambda: "org.freedesktop.secrets" in self.outside(names))


@contextlib.contextmanager
def made_up(room):
    with contextlib.ExitStack() as stack:
        yield Laptop(room, stack)
