"""A program that acts with a key for whoever connects is a pointer to its service."""

import select

import pytest
from isolation import needs

from roomscan import rulebook

# A command line for each rule.
COMMANDS = {
    "kubectl-proxy": "kubectl --context prod proxy",
    "kubectl-proxy-socket": "kubectl proxy --unix-socket api",
    "kubectl-port-forward": "kubectl port-forward svc/db 5432",
    "kubernetes-client-port-forward": "k9s",
    "ssh-tunnel": "ssh -NL 5432:db:5432 bastion",
    "ssh-master": "ssh -MN bastion",
    "cloud-sql-proxy": "cloud-sql-proxy acme:eu:db",
    "cloud-sql-proxy-socket": "cloud_sql_proxy -dir=/cloudsql",
    "gcloud-tunnel": "gcloud.py compute start-iap-tunnel db 5432",
    "cloud-run-proxy": "cloud-run-proxy -host api",
    "gce-metadata-server": "gce_metadata_server --port :8080",
    "aws-vault-server": "aws-vault exec --ecs-server admin",
    "aws-sso-server": "aws-sso ecs server",
    "aws-signing-helper": "aws_signing_helper serve",
    "aws-sigv4-proxy": "aws-sigv4-proxy",
    "aws-session-manager": "session-manager-plugin {} eu-west-1 StartSession",
    "vault-proxy": "vault proxy -config proxy.hcl",
    "docker-over-tcp": "dockerd -H fd:// -H tcp://127.0.0.1:{port}",
    "docker-socket-relay": "socat TCP-LISTEN:2375,fork UNIX-CONNECT:/var/run/docker.sock",
    "podman-over-tcp": "podman system service tcp://localhost:8888",
}
HARMLESS = [
    "kubectl get pods --selector app=proxy",
    "vault server -dev",
    "socat TCP-LISTEN:8080 TCP:localhost:80",
    "dockerd --tlsverify -H tcp://0.0.0.0:2376",
    "webserver kubectl proxy",
]


@pytest.fixture
def host(new_host):
    return new_host("unprivileged")


def about_keys(report):
    return [(each["check"], each["severity"]) for each in report["findings"] if each["key"]]


def test_each_known_listener_is_named_with_no_argument_and_no_connection(host):
    rules, secret = rulebook.table("listeners"), host.room.mint.password()
    assert COMMANDS.keys() == rules.keys()
    servers, expected = [], []
    for port, (name, command) in enumerate(COMMANDS.items(), 9000):
        at_path = "unix_socket" in rules[name]
        address = host.room.folder / f"{secret}-{port}" if at_path else f"127.0.0.1:{port}"
        command = command.replace("{port}", str(port))
        servers.append(host.serve_as(f"{command} --token={secret}", address))
        place = "a socket" if at_path else f"port {port}"
        expected.append((rules[name]["service"], rules[name]["kind"], place))
    for port, command in enumerate(HARMLESS, 9100):
        host.serve_as(command, f"127.0.0.1:{port}")

    report = host.report(code=1)

    assert sorted(expected) == sorted(
        (key["service"], key["kind"], key["locations"][0]["path"].partition(" of ")[0])
        for key in report["keys"]
    )
    assert len(about_keys(report)) == len(COMMANDS)
    for form in ("text", "sarif", "html"):
        assert "bastion" not in host.roomscan("check", "-v", "-f", form, code=1).stdout
    assert select.select([each.stdout for each in servers], [], [], 0)[0] == []


@needs("kubectl")
def test_the_real_kubectl_proxy_is_a_second_key_until_the_room_closes_it(host):
    room = host.room
    room.policy('[[deny]]\nservice = "kubernetes"\n')
    script = (
        "kubectl --server http://127.0.0.1:9 proxy --port 8001 | { read line; echo ready; cat; }"
    )
    host.start("sh", "-c", script)

    outside = host.report(code=1)
    assert about_keys(outside) == [("second-key", "error")]
    assert any(step["isolates"] for step in outside["plan"])
    closed = host.report("--isolate")
    assert closed["isolation"]["closed_ports"] == [{"number": 8001, "program": "kubectl"}]
    assert about_keys(closed) == []

    # A port is let in for what usually listens there, which need not be this.
    for setting in ("ports = [8001]", 'network = "host"'):
        room.write("roomscan.local.toml", f"[isolate]\n{setting}\n")
        assert about_keys(host.report("--isolate", code=1)) == [("second-key", "error")]
        assert not any(step["isolates"] for step in host.report(code=1)["plan"])


def test_a_granted_listener_passes_after_a_restart_and_its_port_comes_in(host):
    first = host.serve_as("kubectl proxy", "127.0.0.1:8001")
    (key,) = host.report(code=1)["keys"]
    host.roomscan("grant", key["id"])
    process_id = key["locations"][0]["path"].split()[-1]
    host.administer(f"kill {process_id}")
    first.wait(60)
    host.serve_as("kubectl proxy", "127.0.0.1:8001")
    assert about_keys(host.report()) == []
    assert host.answers_inside("127.0.0.1:8001") == {"127.0.0.1:8001": "kubectl"}


def test_a_tunnel_that_goes_round_nothing_is_a_warning_that_can_be_accepted(host):
    host.serve_as("ssh -NL 5432:db:5432 bastion", "127.0.0.1:5432")
    report = host.report()
    assert about_keys(report) == [("stray-key", "warning")]
    (finding,) = (each for each in report["findings"] if each["key"])
    host.roomscan("accept", finding["id"], "--reason", "a test database")
    assert about_keys(host.report()) == []


def test_a_made_up_home_has_none_of_the_machines_processes(host):
    host.serve_as("kubectl proxy", "127.0.0.1:8001")
    assert host.report("--home", host.room.home)["keys"] == []
    assert host.report("--no-home")["keys"] == []


@pytest.mark.parametrize(("network", "code"), [("false", 0), ("true", 1)])
def test_a_sandboxed_shell_reaches_it_only_with_the_network(host, network, code):
    settings = 'sandbox_mode = "workspace-write"\napproval_policy = "never"\n'
    settings += f"[sandbox_workspace_write]\nnetwork_access = {network}\n"
    host.room.write("~/.codex/config.toml", settings)
    host.serve_as("kubectl proxy", "127.0.0.1:8001")
    assert len(about_keys(host.report("--agent", "codex", code=code))) == code
