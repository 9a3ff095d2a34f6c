"""A made-up machine: processes, network and system folders of its own, and a made-up outside.

Nothing in it can reach this machine's network, so roomscan may run there with no `--home`.
"""

import contextlib
import json
import shlex
import shutil
import subprocess
import sys
import sysconfig

from namespaces import IP

OUTSIDE = {4: "198.51.100.1", 6: "2001:db8:1::1"}
MAIN = {4: "198.51.100.2", 6: "2001:db8:1::2"}
SECOND = {4: "203.0.113.1", 6: "2001:db8:2::1"}  # as of a Docker bridge
RESOLVER = "127.0.0.53"
# The tests' own Python and libraries, as part of the system. Elsewhere, each room would read them.
PYTHON = "/usr/src/venv/bin/python"

# Answers each connection with its name. Its arguments are only for show.
SERVER = """
import os, socket, sys
name, address = os.environ["SERVE"].split()
host, _, port = address.rpartition(":")
if not host:
    server = socket.create_server(port.replace("@", "\\0"), family=socket.AF_UNIX)
elif ":" in host:
    both = host == "::"
    server = socket.create_server((host, int(port)), family=socket.AF_INET6, dualstack_ipv6=both)
else:
    server = socket.create_server((host, int(port)))
print("ready", flush=True)
while True:
    with server.accept()[0] as client:
        client.sendall(name.encode())
        print("connected", flush=True)
"""
# Answers every question for an IPv4 address with the outside's.
DNS = """
import socket, sys
server = socket.socket(socket.AF_INET6 if ":" in sys.argv[1] else socket.AF_INET, socket.SOCK_DGRAM)
server.bind((sys.argv[1], 53))
print("ready", flush=True)
while True:
    query, client = server.recvfrom(512)
    question = query[12 : query.index(0, 12) + 5]
    record = bytes.fromhex("c00c 0001 0001 0000003c 0004") + socket.inet_aton(sys.argv[2])
    server.sendto(query[:2] + bytes.fromhex("8180 0001 0001 0000 0000") + question + record, client)
"""
# Prints who answers at each address. With `%`, the socket is bound to the room's interface.
CLIENT = """
import json, socket, sys
def answer(address):
    host, _, port = address.lstrip("%").rpartition(":")
    family = socket.AF_UNIX if not host else socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.socket(family) as client:
        client.settimeout(1 if address.startswith("%127") else 20)
        if address.startswith("%"):
            client.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"room0")
        try:
            client.connect((host, int(port)) if host else port.replace("@", "\\0"))
            return client.recv(100).decode() or None
        except OSError:
            return None
print(json.dumps({address: answer(address) for address in sys.argv[1:]}))
"""
_SYSTEM = """
set -e
for folder in /run /var/lib /sys/class /usr/local/etc /usr/etc /opt/homebrew; do
    if [ -d $folder ]; then mount -t tmpfs -o mode=755 none $folder; fi
done
mkdir /run/etc
cp -a /etc/alternatives /etc/ld.so.cache /run/etc
mount --move /run /mnt && mount --bind /mnt/etc /etc && umount /mnt
mount -t tmpfs -o mode=755 none /run
mount -t tmpfs -o mode=755 none /usr/src
cd /usr/src
mkdir -p python venv/bin venv/lib
mount --bind {base_prefix} python
mount --bind {prefix}/lib venv/lib
ln -s /usr/src/python/bin/python{version} venv/bin/python
echo 'home = /usr/src/python/bin' > venv/pyvenv.cfg
echo 'hosts: files dns' > /etc/nsswitch.conf
printf '127.0.0.1 localhost\\n::1 localhost\\n' > /etc/hosts
printf 'root:x:0:0::/nonexistent:\\nuser:x:65534:65534::/nonexistent:\\n' > /etc/passwd
echo 'nameserver {resolver}' > /etc/resolv.conf
{ip} link set lo up
echo ready
exec sleep infinity
"""
_NETWORK = f"""
set -e
ip netns add outside
ip link add eth0 type veth peer name eth0 netns outside
ip link add bridge0 type veth peer name bridge1
for link in eth0 bridge0 bridge1; do ip link set $link addrgenmode none up; done
ip address add fe80::2/64 dev eth0 nodad
ip address add {MAIN[4]}/24 dev eth0
ip address add {MAIN[6]}/64 dev eth0 nodad
ip address add {SECOND[4]}/24 dev bridge0
ip address add {SECOND[6]}/64 dev bridge0 nodad
ip -n outside link set eth0 up
ip -n outside address add {OUTSIDE[4]}/24 dev eth0
ip -n outside address add {OUTSIDE[6]}/64 dev eth0 nodad
"""


class Host:
    """Runs a room's commands on the made-up machine, with the room's home as its real one."""

    def __init__(self, room, stack):
        self.room, self._stack = room, stack
        unshare = [shutil.which("unshare"), "--pid", "--net", "--mount-proc", "--kill-child"]
        script = _SYSTEM.format(
            resolver=RESOLVER,
            ip=IP,
            base_prefix=shlex.quote(sys.base_prefix),
            prefix=shlex.quote(sys.prefix),
            version=sysconfig.get_python_version(),
        )
        room.env["LD_LIBRARY_PATH"] = "/usr/src/python/lib"
        holder = self._started([*unshare, "/bin/sh", "-c", script])
        namespaces = f"/proc/{holder.pid}/ns"
        self._enter = [
            shutil.which("nsenter"),
            f"--pid={namespaces}/pid_for_children",
            f"--net={namespaces}/net",
            f"--mount={namespaces}/mnt",
            f"--wdns={room.tree}",
        ]

    def _started(self, command, **env):
        process = subprocess.Popen(
            command,
            env=self.room.process_env() | env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        assert process.stdout.readline() == "ready\n"
        return process

    def administer(self, script):
        env = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}
        subprocess.run([*self._enter, "/bin/sh", "-c", script], env=env, check=True)

    def go_online(self):
        self.administer(_NETWORK)

    def start(self, *command, **env):
        """As the room's user. It has said "ready" when this returns."""
        return self._started([*self._enter, *self.room.as_user(*command)], **env)

    def serve(self, name, address, outside=False):
        where = [IP, "netns", "exec", "outside"] if outside else []
        command = [*self._enter, *where, PYTHON, "-c", SERVER]
        return self._started(command, SERVE=f"{name} {address}")

    def serve_as(self, command_line, address):
        """A process of the room's user that looks like this command, and listens."""
        program, *arguments = shlex.split(command_line)
        script = self.room.write(f"../programs/{program}", SERVER)
        return self.start(PYTHON, script, *arguments, SERVE=f"{program} {address}")

    def resolve_at(self, address):
        self.administer(f"echo 'nameserver {address}' > /etc/resolv.conf")
        self._started([*self._enter, PYTHON, "-c", DNS, address, OUTSIDE[4]])

    def run(self, *command):
        return self.room.start([*self._enter, *self.room.as_user(*command)])

    def roomscan(self, *arguments, code=0):
        result = self.run(PYTHON, "-Pm", "roomscan", *arguments)
        self.room.assert_no_secret(result.stdout + result.stderr)
        assert result.returncode == code, result.stdout + result.stderr
        return result

    def report(self, *arguments, code=0):
        return json.loads(self.roomscan("check", "-f", "json", *arguments, code=code).stdout)

    def start_inside(self, *command):
        return self.start(PYTHON, "-Pm", "roomscan", "run", "--isolate", "--", *command)

    def answers(self, *addresses):
        """Who answers at each address, outside the room."""
        return json.loads(self.run(PYTHON, "-c", CLIENT, *addresses).stdout)

    def answers_inside(self, *addresses):
        command = (PYTHON, "-c", CLIENT, *addresses)
        return json.loads(self.roomscan("run", "--isolate", "--", *command).stdout)


@contextlib.contextmanager
def made_up(room):
    with contextlib.ExitStack() as stack:
        yield Host(room, stack)
