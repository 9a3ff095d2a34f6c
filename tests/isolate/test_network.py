"""The room reaches the outside and the ports that are let in, and nothing else of the host."""

import json
import os
import re
import shutil
import time

import pytest
from host import CLIENT, MAIN, OUTSIDE, PYTHON, RESOLVER, SECOND
from isolation import USERS
from namespaces import IP

from rooms import findings

ECHO = """
import socket, sys
family = socket.AF_INET6 if ":" in sys.argv[1] else socket.AF_INET
server = socket.create_server((sys.argv[1], 3000), family=family)
print("ready", flush=True)
while True:
    with server.accept()[0] as client:
        with client.makefile("rb") as stream:
            client.sendall(stream.read())
"""
ASK_ECHO = """
import os, socket, sys, time
sent, deadline = os.urandom(3_000_000), time.monotonic() + 60
while True:
    try:
        client = socket.create_connection((sys.argv[1], 3000))
        break
    except ConnectionRefusedError:
        assert time.monotonic() < deadline
        time.sleep(0.05)
client.sendall(sent)
client.shutdown(socket.SHUT_WR)
print(client.makefile("rb").read() == sent)
"""


@pytest.fixture(
    params=[(user, build) for user in USERS for build in ("pasta", "pasta-newer")], ids="-".join
)
def each_host(new_host, request):
    """Online, for each user and each build of pasta."""
    user, build = request.param
    if not shutil.which(build):
        pytest.skip(f"not on PATH: {build}")
    host = new_host(user)
    folder = host.room.write("../bin/other").parent
    (folder / "pasta").symlink_to(shutil.which(build))
    host.room.env["PATH"] = f"{folder}:{host.room.env['PATH']}"
    host.go_online()
    return host


@pytest.fixture
def host(new_host):
    return new_host("unprivileged")


def open_ports(room, *flags):
    result = room.check("--isolate", "--format", "json", *flags)
    assert result.returncode == 0, result.stdout + result.stderr
    ports = json.loads(result.stdout)["isolation"]["open_ports"]
    return {port["number"]: port["reason"] for port in ports}


def test_the_outside_and_a_granted_port_answer_and_the_host_does_not(each_host):
    host = each_host
    host.serve("outside", ":::80", outside=True)
    host.serve("host", ":::8000")
    host.serve("granted", ":::5432")
    host.serve("abstract", "@desktop")
    host.resolve_at(RESOLVER)
    host.roomscan("grant", "--port", "5432")
    own = ("127.0.0.1", "127.0.0.2", "::1", *MAIN.values(), *SECOND.values())
    on_host = [*(f"{address}:8000" for address in own), "@desktop"]
    assert all(host.answers(*on_host).values())
    # Linux takes another route for a socket that is bound to an interface.
    bound = [f"%{address}:8000" for address in own if address != "127.0.0.2"]
    opened = {f"{address}:80": "outside" for address in (*OUTSIDE.values(), "api.example.test")}
    opened |= {f"%{OUTSIDE[4]}:80": "outside", "127.0.0.1:5432": "granted", "::1:5432": "granted"}

    assert host.answers_inside(*opened, *on_host, *bound) == opened | dict.fromkeys(on_host + bound)


def test_metadata_addresses_lead_nowhere_and_the_routes_cannot_be_changed(each_host):
    """Only the route table is read. The test above sends packets, to routes of the same kind."""
    metadata = "169.254.169.254 169.254.170.2 168.63.129.16 100.100.100.200"
    metadata += " fd00:ec2::254 fd20:ce::254"
    script = f"""
        PATH=$PATH:/usr/sbin
        ! ip route flush table local 2>/dev/null || exit 9
        for address in {metadata} {SECOND[4]} {OUTSIDE[4]}; do
            ip -json route get $address; ip -json route get $address oif room0
        done"""
    lines = each_host.roomscan("run", "--isolate", "--", "sh", "-c", script).stdout.splitlines()
    kinds = [json.loads(line)[0].get("type", "unicast") for line in lines]
    assert kinds == ["local"] * 14 + ["unicast"] * 2
    table = each_host.roomscan("run", "--isolate", "--", IP, "route", "show", "table", "local")
    assert "local 169.254.0.0/16 dev room0 " in table.stdout


@pytest.mark.parametrize("resolver", [SECOND[4], "::1"])
def test_a_resolver_at_a_closed_address_still_answers(each_host, resolver):
    each_host.serve("outside", ":::80", outside=True)
    each_host.resolve_at(resolver)
    assert each_host.answers_inside("api.example.test:80") == {"api.example.test:80": "outside"}


def test_offline_a_granted_port_still_answers(each_host):
    each_host.administer("ip link delete eth0; ip link delete bridge0")
    each_host.serve("model", "127.0.0.1:11434")
    each_host.room.env["OLLAMA_HOST"] = "127.0.0.1:11434"
    assert each_host.answers_inside("127.0.0.1:11434") == {"127.0.0.1:11434": "model"}


def test_an_address_that_the_host_gains_during_the_run_is_closed(host):
    host.go_online()
    host.serve("host", ":::8000")
    script = """
        echo ready; read line
        until PATH=$PATH:/usr/sbin ip route get 203.0.113.9 | grep -q ^local; do sleep 0.05; done
        exec "$@" """
    client = (PYTHON, "-c", CLIENT, "203.0.113.9:8000")
    run = host.start_inside("sh", "-c", script, "sh", *client)
    host.administer("ip address add 203.0.113.9/32 dev bridge0")
    assert host.answers("203.0.113.9:8000") == {"203.0.113.9:8000": "host"}
    assert json.loads(run.communicate("\n", 60)[0]) == {"203.0.113.9:8000": None}


@pytest.mark.parametrize(
    ("user", "inside"),
    [("root", "127.0.0.1"), ("unprivileged", "::1"), ("unprivileged", "0.0.0.0")],
)
def test_a_server_inside_answers_at_the_hosts_loopback_alone(new_host, user, inside):
    host = new_host(user)
    host.go_online()
    host.start_inside(PYTHON, "-c", ECHO, inside)
    for address in ("127.0.0.1", "::1"):
        assert host.run(PYTHON, "-c", ASK_ECHO, address).stdout == "True\n"
    listening = host.run("ss", "-Hltn").stdout.splitlines()
    assert {line.split()[3] for line in listening} == {"127.0.0.1:3000", "[::1]:3000"}


def test_a_server_whose_port_is_taken_outside_is_named(host):
    host.serve("host", "127.0.0.1:3000")
    script = "import socket, time; own = socket.create_server(('127.0.0.1', 3000)); time.sleep(3)"
    result = host.roomscan("run", "--isolate", "--", PYTHON, "-c", script)
    assert "could not be reached from outside at port 3000" in " ".join(result.stderr.split())


def test_the_summary_names_closed_listeners_but_not_for_a_made_up_home(host):
    host.serve_as("devserver", "127.0.0.1:8000")
    host.serve("root's", "0.0.0.0:6379")
    host.serve("root's", "0.0.0.0:22")
    host.serve("granted", "127.0.0.1:5432")
    host.room.policy("[isolate]\nports = [5432]\n")
    said = host.roomscan("check", "--isolate").stderr
    assert "loopback ports let in: 5432" in said
    assert re.search(r"Closed ports: 8000 \(python[\d.]*\), 6379;", said)
    assert host.report("--isolate", "--home", host.room.home)["isolation"]["closed_ports"] == []


def test_the_hosts_network_can_be_shared_with_no_pasta(host):
    room = host.room
    host.serve("host", "127.0.0.1:8000")
    folder = room.write("../bin/other").parent
    (folder / "bwrap").symlink_to(shutil.which("bwrap"))
    room.env["PATH"] = str(folder)
    room.write("bin/pasta", f"#!/bin/sh\n: > {room.tree}/started\n").chmod(0o755)
    room.env["PATH"] += f":{room.tree}/bin"
    # The prefix that changes the user needs these.
    for name in ("mount", "mkdir"):
        (folder / name).symlink_to(shutil.which(name))

    said = host.roomscan("run", "--isolate", "--", "/bin/touch", "started", code=2).stderr
    assert "`passt`" in said and 'network = "host"' in " ".join(said.split())
    assert not (room.tree / "started").exists()

    room.policy('[isolate]\nnetwork = "host"\n')
    assert host.answers_inside("127.0.0.1:8000") == {"127.0.0.1:8000": "host"}


def test_where_pasta_cannot_work_nothing_starts(host):
    host.administer("mount -t tmpfs none /dev/net")
    said = host.roomscan("run", "--isolate", "--", "touch", "started", code=2).stderr
    assert "/dev/net/tun" in said and 'network = "host"' in " ".join(said.split())
    assert not (host.room.tree / "started").exists()


def test_pasta_ends_when_roomscan_is_killed(each_host):
    run = each_host.start_inside("sh", "-c", "echo ready; exec sleep 600")

    def has_pasta():
        states = each_host.run("ps", "-eo", "state=,comm=").stdout.splitlines()
        return any(" pas" in line and not line.startswith("Z") for line in states)

    assert has_pasta()
    with open(f"/proc/{run.pid}/task/{run.pid}/children") as children:
        os.kill(int(children.read()), 9)
    deadline = time.monotonic() + 30
    while has_pasta():
        assert time.monotonic() < deadline


def test_an_instance_role_is_out_of_reach_unless_it_is_granted(host):
    host.administer("mkdir -p /sys/class/dmi/id; echo 'Amazon EC2' > /sys/class/dmi/id/sys_vendor")
    host.room.policy('[[deny]]\nservice = "aws"\n')
    (role,) = host.report()["keys"]

    def second_keys(report):
        return [each for each in report["findings"] if each["check"] == "second-key"]

    assert second_keys(host.report())
    closed = host.report("--isolate")
    assert closed["isolation"]["metadata_closed"] and not second_keys(closed)
    host.roomscan("grant", role["id"])
    assert not host.report("--isolate")["isolation"]["metadata_closed"]


def test_the_ports_of_the_model_its_servers_and_proxies_come_in_by_themselves(any_room):
    room = any_room
    room.env |= {
        "https_proxy": "http://localhost:3128",
        "ANTHROPIC_BASE_URL": "http://127.0.0.1:4000/v1",
        "APP_BASE_URL": "http://localhost:3000",
        "OPENAI_BASE_URL": "https://localhost.example.test:4001",
    }
    room.write("~/.gitconfig", "[http]\n\tproxy = http://[::1]:3129\n")
    room.write(".mcp.json", {"mcpServers": {"a": {"type": "http", "url": "http://localhost:7001"}}})
    other = {"mcpServers": {"b": {"type": "http", "url": "http://localhost:7002/mcp"}}}
    room.write("~/.claude.json", {"projects": {"/work/other": other}})
    room.write(".claude/settings.json", {"permissions": {"allow": ["Bash(curl localhost:7003)"]}})
    room.write(".codex/config.toml", '# openai_base_url = "http://localhost:7004"\n')
    assert open_ports(room) == dict.fromkeys([3128, 3129, 4000, 7001], "setting")


def test_the_port_of_a_granted_key_comes_in_and_that_of_another_does_not(any_room):
    room, password = any_room, any_room.mint.password

    def context(name, port):
        return (
            {"name": name, "cluster": {"server": f"https://127.0.0.1:{port}"}},
            {"name": name, "user": {"token": room.mint("{{alnum:40}}")}},
            {"name": name, "context": {"cluster": name, "user": name}},
        )

    lists = zip(context("dev", 6443), context("prod", 6444), strict=True)
    config = dict(zip(("clusters", "users", "contexts"), lists, strict=True))
    room.write("~/.kube/config", {"apiVersion": "v1", "kind": "Config", **config})
    room.env["DATABASE_URL"] = f"postgres://app:{password()}@localhost/app"
    room.env["REPORTS_URL"] = f"postgres://app:{password()}@localhost:5499/reports"
    room.write(".env", f"WEB=http://localhost:3000\nCACHE=redis://:{password()}@127.0.0.1:6380\n")
    room.grant("kubernetes", profile="dev")
    room.grant("postgres", env="DATABASE_URL")
    room.grant("redis", file=".env")
    assert open_ports(room) == dict.fromkeys([5432, 6380, 6443], "key")


def test_grant_writes_a_port_once_and_keeps_the_rest(any_room):
    room = any_room
    policy = room.policy("# Ours.\n[isolate]\nread = []\n")
    for ports in (["5432"], ["5432", "--port", "6379"], ["8080", "--local"]):
        room.start(room.roomscan("grant", "--port", *ports), check=True)
    assert policy.read_text() == "# Ours.\n[isolate]\nread = []\nports = [5432, 6379]\n"
    assert open_ports(room) == dict.fromkeys([5432, 6379, 8080], "policy")
    for wrong in (["0"], ["65536"], ["http"], ["80", "--agent", "default"]):
        assert room.start(room.roomscan("grant", "--port", *wrong)).returncode == 2


@pytest.mark.parametrize(
    "setting", ["ports = 80", 'ports = ["80"]', "ports = [0]", "ports = [true]", 'network = "no"']
)
def test_a_wrong_setting_is_named(any_room, setting):
    any_room.policy(f"[isolate]\n{setting}\n")
    result = any_room.check("--isolate")
    assert result.returncode == 2 and "roomscan.toml:2" in result.stderr


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        ("ports = [80]", "ports = [80, 5432]", "port 5432"),
        ("ports = [80]", 'network = "host"', "the host's network"),
        ("ports = [80, 5432]", "ports = [80]", None),
        ('network = "host"', "ports = [80]", None),
    ],
)
def test_a_wider_network_is_a_widened_grant(any_room, before, after, said):
    any_room.policy(f"[isolate]\n{before}\n")
    any_room.commit()
    any_room.policy(f"[isolate]\n{after}\n")
    widened = findings(any_room.audit(base="HEAD"), "widened-grant")
    assert [said in each.summary for each in widened] == ([True] if said else [])


@pytest.mark.parametrize("form", ["text", "json", "sarif", "html"])
def test_every_format_says_that_the_verdict_holds_only_in_the_room(any_room, form):
    notice = "holds only in the isolated room"
    assert notice in any_room.check("--isolate", "--format", form).stdout
    assert notice not in any_room.check("--format", form).stdout


def test_the_report_lists_what_was_let_in_and_hidden(any_room):
    room = any_room
    room.aws_profiles("job", "admin")
    room.grant("aws", profile="job")
    room.env["STRIPE_KEY"] = room.mint.stripe()
    room.write("<b>.env", f"GITHUB_TOKEN={room.mint.github()}\n")
    isolation = json.loads(room.check("--isolate", "-f", "json").stdout)["isolation"]
    assert isolation["keys"] == ["aws access key 'job'"]
    assert isolation["hidden"] == ["$STRIPE_KEY", "<b>.env"]
    assert (isolation["keys_left_at_home"], isolation["network"]) == (1, "own")
    assert "$STRIPE_KEY" in room.check("--isolate", "--verbose").stdout
    assert "&lt;b&gt;.env" in room.check("--isolate", "-f", "html").stdout
