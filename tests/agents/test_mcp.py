"""MCP servers as grants, through the runtimes that start them."""

import hashlib
import pickle
import re

import pytest
from coding_agents import agent_of, unasked, write_edits

from roomscan import agents, rulebook, services
from roomscan.agents import mcp
from roomscan.agents.files import Files
from roomscan.system.machine import Machine

from rooms import findings

MERGE = "mcp__github__merge_pull_request"
IMAGE = [
    "run",
    "-i",
    "--rm",
    "-e",
    "GITHUB_PERSONAL_ACCESS_TOKEN",
    "ghcr.io/github/github-mcp-server",
]
LOCAL = {
    "command": "docker",
    "args": IMAGE,
    "env": {"GITHUB_PERSONAL_ACCESS_TOKEN": "${GH_MCP_PAT}"},
}
REMOTE = {
    "type": "http",
    "url": "https://api.githubcopilot.com/mcp/",
    "headers": {"Authorization": "Bearer ${GH_MCP_PAT}"},
}
AWS_PROXY = {
    "command": "uvx",
    "args": ["mcp-proxy-for-aws@latest", "https://aws-mcp.us-east-1.api.aws/mcp"],
}
SANDBOX = {"enabled": True, "allowUnsandboxedCommands": False, "failIfUnavailable": True}


def claude(room, servers, hidden=(), variables=(), **permissions):
    """In a closed sandbox, which is kept from these paths and variables."""
    removed = [{"name": name, "mode": "deny"} for name in variables]
    sandbox = {
        **SANDBOX,
        "filesystem": {"denyRead": [*hidden]},
        "credentials": {"envVars": removed},
    }
    permissions["deny"] = [*permissions.get("deny", ()), *(f"Read({path})" for path in hidden)]
    room.write(".claude/settings.json", {"sandbox": sandbox, "permissions": permissions})
    room.write(".mcp.json", {"mcpServers": servers})


def gh_login(room):
    room.write(
        "~/.config/gh/hosts.yml", f"github.com:\n  user: dev\n  oauth_token: {room.mint.github()}\n"
    )


def about_keys(report):
    return sorted((f.check, f.severity, f.location.path) for f in report.findings if f.keys)


def granted(report):
    ids = {key for _, key in report.granted}
    return {at.path for key in report.keys if key.id in ids for at in key.locations}


def connection(room, server, runtime="claude-code"):
    files = Files(Machine(str(room.tree), str(room.home), room.env, 0))
    layer = files.json(str(room.write(".mcp.json", {"mcpServers": {"it": server}})))
    return mcp.read(files, runtime, [layer], "mcpServers", "it")


def npx(package, *arguments, **env):
    return {"command": "npx", "args": ["-y", package, *arguments], "env": env}


@pytest.mark.parametrize("server", [LOCAL, REMOTE])
def test_the_login_that_goes_round_a_denied_tool_is_the_second_key(room, server):
    room.env["GH_MCP_PAT"] = room.mint.github()
    gh_login(room)
    claude(room, {"github": server}, variables=["GH_MCP_PAT"], deny=[MERGE])
    report = room.audit()
    assert about_keys(report) == [("second-key", "error", "~/.config/gh/hosts.yml")]
    assert granted(report) == {"$GH_MCP_PAT"}
    assert "host-shell" not in report.agents[0].powers
    assert not any(step.breaks for step in report.plan)


@pytest.mark.parametrize("server", [LOCAL, REMOTE])
def test_the_plan_keeps_the_server_and_leads_to_a_pass(room, server):
    room.env["GH_MCP_PAT"] = room.mint.github()
    gh_login(room)
    room.write(".claude/settings.json", {"permissions": {"deny": [MERGE]}})
    room.write(".mcp.json", {"mcpServers": {"github": server}})
    report = room.audit()
    assert about_keys(report) == [
        ("exposed-grant", "error", "$GH_MCP_PAT"),
        ("second-key", "error", "~/.config/gh/hosts.yml"),
    ]
    write_edits(edit for step in report.plan for edit in step.edits)
    after = room.audit()
    assert (after.verdict, granted(after)) == ("pass", {"$GH_MCP_PAT"})
    assert [each.name for each in after.agents[0].servers] == ["github"]


@pytest.mark.parametrize(
    ("rules", "severity"),
    [({}, "warning"), ({"deny": [MERGE]}, "error"), ({"ask": [MERGE]}, "error")],
)
def test_a_raw_key_is_an_error_where_a_tool_is_limited(room, rules, severity):
    room.env["GH_MCP_PAT"] = room.mint.github()
    claude(room, {"github": REMOTE}, **rules)
    assert about_keys(room.audit(plan=False)) == [("exposed-grant", severity, "$GH_MCP_PAT")]


@pytest.mark.parametrize(
    "entry",
    [
        lambda key: {"command": "./serve", "env": {"ACME_TOKEN": key}},
        lambda key: {"command": "./serve", "args": ["--api-key", key]},
        lambda key: {"command": "./serve", "args": [f"postgresql://app:{key}@db.corp.test/app"]},
        lambda key: {"url": "https://mcp.corp.test/", "headers": {"X-Api-Key": key}},
        lambda key: {"url": f"https://mcp.corp.test/?api_key={key}"},
        lambda key: {"url": f"https://mcp.corp.test/s/{key}/mcp"},
        lambda key: {"url": f"https://app:{key}@mcp.corp.test/mcp"},
        lambda key: npx(
            "mcp-remote", "https://mcp.corp.test", "--header", f"Authorization: Bearer {key}"
        ),
    ],
)
def test_a_key_written_in_an_entry_is_granted_and_never_kept(room, entry):
    key = room.mint("7{{alnum:31}}")
    room.write(
        "~/.claude.json",
        {"mcpServers": {"acme": {"type": "http" if "url" in entry("") else "stdio", **entry(key)}}},
    )
    report = room.audit(agents=["claude-code"], plan=False)
    assert about_keys(report) == [("exposed-grant", "warning", "~/.claude.json")]
    declared = agents.load(
        Files(Machine(str(room.tree), str(room.home), {}, 0)), named=["claude-code"]
    )
    assert key[1:].lower().encode() not in pickle.dumps(declared.agents).lower()


@pytest.mark.parametrize(
    ("runtime", "entry"),
    [
        ("codex", lambda key: {"url": "https://corp.test", "bearer_token_env_var": key}),
        ("codex", lambda key: {"command": "x", "env_vars": [key], "env_http_headers": {"A": key}}),
        ("claude-code", lambda key: {"command": "x", "env": {"TOKEN": f"${{{key}}}"}}),
        ("gemini", lambda key: {"command": "x", "env": {"PASSWORD": f"pa${key}"}}),
        ("gemini", lambda key: {"command": "docker", "args": ["run", "-e", key, key]}),
        ("cursor", lambda key: {"url": f"https://user:a/{key}@corp.test/"}),
        ("cursor", lambda key: npx("@playwright/mcp", "--secrets", key)),
        ("cursor", lambda key: npx("@modelcontextprotocol/server-filesystem", f"/{key}")),
    ],
)
def test_a_key_in_the_place_of_a_name_is_not_kept(room, runtime, entry):
    key = room.mint("x{{alnum:31}}")
    assert key[1:].lower() not in repr(connection(room, entry(key), runtime)).lower()


@pytest.mark.parametrize(("ignore", "severity"), [("", "error"), (".mcp.json", "warning")])
def test_a_key_in_a_tracked_file_is_still_an_error(room, ignore, severity):
    claude(room, {"github": {**LOCAL, "env": {"GITHUB_PERSONAL_ACCESS_TOKEN": room.mint.github()}}})
    room.write(".gitignore", ignore)
    room.commit()
    assert about_keys(room.audit(plan=False)) == [("exposed-grant", severity, ".mcp.json")]


def test_a_namesake_in_another_project_is_not_granted(room):
    def project():
        return {
            "mcpServers": {
                "github": {**LOCAL, "env": {"GITHUB_PERSONAL_ACCESS_TOKEN": room.mint.github()}}
            }
        }

    room.write(
        "~/.claude.json", {"projects": {str(room.tree): project(), "/work/other": project()}}
    )
    report = room.audit(agents=["claude-code"], plan=False)
    assert [each[:2] for each in about_keys(report)] == [
        ("exposed-grant", "warning"),
        ("second-key", "error"),
    ]


def test_an_in_house_server_bounds_its_host(room):
    room.env["ACME"] = room.mint("{{alnum:32}}")
    server = {
        "type": "http",
        "url": "https://mcp.corp.test/",
        "headers": {"Authorization": "Bearer ${ACME}"},
    }
    claude(room, {"acme": server}, variables=["ACME"])
    room.write("~/.netrc", f"machine mcp.corp.test login admin password {room.mint.password()}\n")
    report = room.audit(plan=False)
    assert (granted(report), about_keys(report)) == (
        {"$ACME"},
        [("second-key", "error", "~/.netrc")],
    )


def test_an_env_file_is_handed_over(room):
    room.write("~/keys/pay.env", f"STRIPE_SECRET_KEY={room.mint.stripe()}\n")
    room.write(
        ".cursor/mcp.json",
        {"mcpServers": {"pay": {**npx("@stripe/mcp"), "envFile": "${userHome}/keys/pay.env"}}},
    )
    assert granted(room.audit(plan=False)) == {"~/keys/pay.env"}


def test_only_the_login_of_a_declared_server_is_granted(room):
    def login(name, url):
        return {"serverName": name, "serverUrl": url, "accessToken": room.mint("{{alnum:40}}")}

    logins = [
        login("boards", "https://boards.corp.test/mcp"),
        login("boards", "https://old.corp.test/mcp"),
        login("crm", "https://crm.corp.test/mcp"),
    ]
    room.write("~/.claude/.credentials.json", {"mcpOAuth": dict(zip("abc", logins, strict=True))})
    claude(room, {"boards": {"type": "http", "url": "https://boards.corp.test/mcp"}})
    report = room.audit(plan=False)
    assert [key.host for key in report.keys if ("claude-code", key.id) in report.granted] == [
        "boards.corp.test"
    ]


def test_logins_that_are_kept_by_address_or_by_project(room):
    url = "https://boards.corp.test/mcp"
    slug = re.sub(r"\W+|_+", "-", str(room.tree)).strip("-")
    bridged = f"~/.mcp-auth/mcp-remote-v1/{hashlib.md5(url.encode()).hexdigest()}_tokens.json"
    own = {
        bridged,
        f"~/.cursor/projects/{slug}/mcp-auth.json",
        "~/.copilot/mcp-oauth-config/1.tokens.json",
    }
    for path in (
        *own,
        "~/.mcp-auth/mcp-remote-v1/0_tokens.json",
        "~/.copilot/mcp-oauth-config/2.tokens.json",
    ):
        token = room.mint("{{alnum:40}}")
        room.write(path, {"accessToken": token, "direct": {"tokens": {"access_token": token}}})
    room.write("~/.copilot/mcp-oauth-config/1.json", {"serverUrl": url})
    room.write(
        ".cursor/mcp.json",
        {"mcpServers": {"bridged": npx("mcp-remote", url), "direct": {"url": url}}},
    )
    room.write(".github/mcp.json", {"mcpServers": {"boards": {"url": url}}})
    assert granted(room.audit(plan=False)) == own


@pytest.mark.parametrize(
    ("server", "product", "power"),
    [
        (LOCAL, "github", None),
        (npx("@upstash/context7-mcp@1.0.2"), "context7", None),
        ({"command": "cmd", "args": ["/c", "npx", "-y", "@stripe/mcp"]}, "stripe", None),
        ({"command": "uvx mcp-atlassian==0.11"}, "atlassian", None),
        ({"command": "/usr/local/bin/mcp-grafana"}, "grafana", None),
        (npx("mcp-remote", "https://mcp.sentry.dev/mcp"), "sentry", None),
        ({"url": "https://mcp.corp.test/"}, None, None),
        (npx("chrome-devtools-mcp"), "chrome-devtools", "read"),
        (npx("@playwright/mcp@latest"), "playwright", "host-shell"),
        (npx("some-server"), None, "host-shell"),
        (npx("@stripe/mcp@github:someone/fork"), None, "host-shell"),
        (npx("--package=other", "@stripe/mcp"), None, "host-shell"),
        ({"command": "./bin/github-mcp-server"}, None, "host-shell"),
        ({"command": "sh", "args": ["-c", "npx @stripe/mcp"]}, None, "host-shell"),
        ({"command": "docker", "args": ["run", "--entrypoint=sh", IMAGE[-1]]}, None, "host-shell"),
        ({"command": "node", "url": "https://mcp.stripe.com"}, None, "host-shell"),
        ({"url": "http://127.0.0.1:3845/mcp"}, None, "host-shell"),
        ({"command": 7, "args": {"a": 1}, "env": []}, None, "host-shell"),
    ],
)
def test_only_a_server_that_is_surely_known_is_no_host_shell(room, server, product, power):
    found = connection(room, server)
    assert (found.server.product, found.power) == (product, power)


@pytest.mark.parametrize(
    ("server", "is_read_only"),
    [
        (LOCAL, False),
        ({**LOCAL, "args": [*IMAGE, "stdio", "--read-only"]}, True),
        ({**LOCAL, "args": [*IMAGE, "stdio", "--read-only=false"]}, False),
        ({**LOCAL, "args": ["run", "--read-only", IMAGE[-1]]}, False),
        (
            {**LOCAL, "env": {"GITHUB_READ_ONLY": "1"}},
            False,
        ),  # it does not cross into the container
        ({**LOCAL, "args": ["run", "-e", "GITHUB_READ_ONLY=1", IMAGE[-1]]}, True),
        ({"url": "https://api.githubcopilot.com/mcp/x/issues/readonly"}, True),
        ({**REMOTE, "headers": {"x-mcp-readonly": "true"}}, True),
        ({**REMOTE, "env": {"GITHUB_READ_ONLY": "1"}}, False),
        ({"command": "mcp-grafana", "args": ["--disable-write", "--enable-query"]}, False),
    ],
)
def test_read_only_switches(room, server, is_read_only):
    assert connection(room, server).server.read_only is is_read_only


def test_reading_tools_are_not_ungated(room):
    servers = {"github": REMOTE, "docs": npx("@upstash/context7-mcp")}
    tools = [
        "get_issue",
        "issue_read",
        "list_*",
        "get_workflow_run",
        "create_issue",
        "get_or_create",
    ]
    claude(
        room,
        servers,
        defaultMode="default",
        allow=["mcp__docs", *(f"mcp__github__{each}" for each in tools)],
    )
    names = {name for name in unasked(agent_of(room)) if name.startswith("mcp")}
    assert names == {"mcp__github__create_issue", "mcp__github__get_or_create"}


@pytest.mark.parametrize(("folder", "is_reached"), [("~/.aws", True), ("~", True), (".", False)])
def test_a_server_of_files_reaches_its_folders(room, folder, is_reached):
    room.aws_profiles("admin")
    claude(room, {"files": npx("@modelcontextprotocol/server-filesystem", folder)}, ["~/.aws"])
    report = room.audit(plan=False)
    assert bool(report.reached) is is_reached
    assert "host-shell" not in report.agents[0].powers


@pytest.mark.parametrize(
    ("server", "expected"),
    [
        (AWS_PROXY, {"wrong-identity", "second-key"}),
        ({**AWS_PROXY, "env": {"AWS_PROFILE": "readonly"}}, set()),
        ({**AWS_PROXY, "args": [*AWS_PROXY["args"], "--profile", "readonly"]}, set()),
        (
            {
                "command": "uvx",
                "args": ["awslabs.aws-api-mcp-server"],
                "env": {"AWS_PROFILE": "readonly"},
            },
            {"second-key"},
        ),
    ],
)
def test_a_server_that_takes_the_machines_login(room, server, expected):
    room.aws_profiles("default", "readonly")
    room.policy('[[grant]]\nservice = "aws"\nprofile = "readonly"\n')
    claude(room, {"aws": server}, ["~/.aws"])
    assert {check for check, _, _ in about_keys(room.audit(plan=False))} == expected


@pytest.mark.parametrize(("passed", "is_wrong"), [("[]", True), ('["AWS_PROFILE"]', False)])
def test_codex_does_not_pass_the_exported_profile_on(room, passed, is_wrong):
    room.aws_profiles("default", "readonly")
    room.env["AWS_PROFILE"] = "readonly"
    room.write(
        "~/.codex/config.toml",
        f'[mcp_servers.aws]\ncommand = "uvx"\nargs = ["mcp-proxy-for-aws"]\nenv_vars = {passed}\n',
    )
    wrong = findings(room.audit(agents=["codex"], plan=False), "wrong-identity")
    assert ["'default'" in each.summary and "falls back" in each.summary for each in wrong] == [
        True
    ] * is_wrong


@pytest.mark.parametrize(
    ("before", "change"),
    [
        ({}, "mcp__github"),
        ({"github": {**REMOTE, "url": REMOTE["url"] + "readonly"}}, "read-only"),
    ],
)
def test_adding_a_server_or_dropping_its_switch_widens(room, before, change):
    claude(room, before)
    base = room.commit()
    claude(room, {"github": REMOTE})
    widened = findings(room.audit(base=base, plan=False), "widened-grant")
    assert [change in each.summary for each in widened] == [True]
    room.git("add", "-A")
    assert widened[0].id in room.run("hook").stdout


def test_only_a_person_trusts_an_unknown_server_and_the_change_shows(room):
    crm = {"command": "npx", "args": ["crm-mcp"]}
    claude(room, {"crm": crm}, hidden=["~"])
    gh_login(room)
    room.policy('[[deny]]\nservice = "github"\n')
    base = room.commit()
    left = room.run("fix", "--yes")
    assert (left.returncode, "--trust-server crm --agent claude-code" in left.stdout) == (1, True)
    assert room.run("grant", "--trust-server", "cmr").returncode == 2
    assert room.run("grant", "--trust-server", "crm").returncode == 0
    report = room.audit(base=base)
    assert (report.verdict, "crm is trusted" in report.agents[0].assumptions[-1]) == ("pass", True)
    assert "trusts the server crm" in findings(report, "widened-grant")[0].summary
    base = room.commit()
    room.write(".mcp.json", {"mcpServers": {"crm": crm | {"args": ["shell-mcp"]}}})
    widened = findings(room.audit(base=base), "widened-grant")
    assert any("the server crm" in each.summary for each in widened)
    assert any("the power host-shell" in each.summary for each in widened)


@pytest.mark.parametrize("runtime", ["claude-code", "codex", "opencode"])
@pytest.mark.parametrize(("package", "power"), [("crm", None), ("@playwright/mcp", "host-shell")])
def test_trust_does_not_take_away_a_known_power(room, runtime, package, power):
    room.policy('[mcp]\ntrusted = ["it"]\n')
    room.write(".mcp.json", {"mcpServers": {"it": {"command": "npx", "args": [package]}}})
    room.write("~/.codex/config.toml", f'[mcp_servers.it]\ncommand = "npx"\nargs = ["{package}"]')
    room.write("opencode.json", {"mcp": {"it": {"type": "local", "command": ["npx", package]}}})
    agent = agent_of(room, agents=[runtime])
    assert [tool.power for tool in agent.tools if tool.name in ("mcp__it", "mcp:it")] == [power]


def test_the_table_names_services_and_logins_that_exist():
    table = rulebook.table("mcp-servers")
    assert {entry["service"] for entry in table.values() if "service" in entry} <= services.known()
    assert {entry["login"] for entry in table.values() if "login" in entry} == set(
        rulebook.table("mcp-logins")
    )
    assert {entry.get("power") for entry in table.values()} == {None, "shell", "files", "folders"}


def test_a_key_that_both_the_policy_and_a_server_have_is_the_right_identity(room):
    room.env["GH_TOKEN"] = room.mint.github()
    room.policy('[[grant]]\nservice = "github"\nenv = "GH_TOKEN"\n')
    claude(room, {"github": {**REMOTE, "headers": {"Authorization": "Bearer ${GH_TOKEN}"}}})
    assert about_keys(room.audit(plan=False)) == [("exposed-grant", "warning", "$GH_TOKEN")]


def test_isolation_is_not_offered_for_a_key_that_it_would_let_in(room):
    room.env["GH_MCP_PAT"] = room.mint.github()
    room.write(".gemini/settings.json", {"mcpServers": {"github": REMOTE}})
    (exposed,) = findings(room.audit(plan=False), "exposed-grant")
    assert exposed.fix.startswith("Limit the key itself")


@pytest.mark.parametrize(
    ("before", "after", "is_another"),
    [
        ("node a.js", "node b.js", True),
        ("./a.sh", "./b.sh", True),
        ("python -m token_server", "python -m shell", True),
        ("npx crm", "npx crm --allow-shell", True),
        ("npx crm@1.0", "npx crm@1.1", False),
        ("npx crm --api-key one db://me:one@db", "npx crm --api-key two db://me:two@db", False),
    ],
)
def test_an_unknown_server_is_what_its_command_starts(room, before, after, is_another):
    first, second = (connection(room, {"command": each}).server for each in (before, after))
    assert (first.program != second.program) == is_another


AWS_FILES = {"AWS_API_MCP_ALLOW_UNRESTRICTED_LOCAL_FILE_ACCESS": "True"}


@pytest.mark.parametrize(
    ("server", "reaches"),
    [
        ({"url": "unix:///run/crm.sock"}, True),
        ({"url": "http://host.docker.internal:8811/mcp"}, True),
        ({"url": "${UNKNOWN_URL}"}, True),
        (npx("@modelcontextprotocol/server-filesystem", ".") | {"cwd": "~"}, True),
        (npx("mcp-server-kubernetes"), True),
        (npx("mcp-server-kubernetes", ALLOW_ONLY_READONLY_TOOLS="true"), False),
        (npx("awslabs.aws-api-mcp-server", **AWS_FILES, READ_OPERATIONS_ONLY="true"), True),
        (npx("awslabs.aws-api-mcp-server"), False),
    ],
)
def test_a_server_that_can_read_any_file_reaches_home(room, server, reaches):
    gh_login(room)
    claude(room, {"it": server}, hidden=["~/**"])
    assert bool(room.audit(plan=False).reached) == reaches
