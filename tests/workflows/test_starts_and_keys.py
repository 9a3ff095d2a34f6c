"""How a command, a server's entry and a job's variables are read."""

import base64
import json

import pytest

from rooms import findings

CLOSED = {
    "permissions": {"deny": ["Read(~/.aws/**)"]},
    "sandbox": {
        "enabled": True,
        "failIfUnavailable": True,
        "allowUnsandboxedCommands": False,
        "filesystem": {"denyRead": ["~/.aws"]},
    },
}
GITHUB_MCP = "https://api.githubcopilot.com/mcp/"
GRANT_GH_TOKEN = '[[grant]]\nservice = "github"\nenv = "GH_TOKEN"\n'


def token(room):
    return room.mint.github()


def gh_login(room):
    room.write("~/.config/gh/hosts.yml", f"github.com:\n  user: me\n  oauth_token: {token(room)}\n")


@pytest.mark.parametrize("command", [["kiro-cli"], ["aider", "--yes"], ["bash"], ["./go.sh"]])
def test_an_unknown_command_is_a_host_shell(room, command):
    room.write(".claude/settings.json", CLOSED)
    room.aws_profiles("default")
    room.policy('[[deny]]\nservice = "aws"\n')
    report = room.audit(command=command)
    (finding,) = findings(report, "second-key")
    assert (report.verdict, finding.agents) == ("fail", ("default",))
    assert "--agent" in finding.fix
    assert room.audit(command=command, agents=["claude-code"]).verdict == "pass"
    assert room.audit(command=["claude"]).verdict == "pass"


def test_a_server_list_alone_makes_claude_code_the_agent(room):
    entry = {"type": "http", "url": GITHUB_MCP, "headers": {"Authorization": "Bearer ${MCP_PAT}"}}
    room.write(".mcp.json", {"mcpServers": {"github": entry}})
    room.env["MCP_PAT"] = token(room)
    gh_login(room)
    report = room.audit()
    assert [agent.id for agent in report.agents] == ["claude-code"]
    (second,) = findings(report, "second-key")
    assert second.location.path == "~/.config/gh/hosts.yml"
    assert [each.location.path for each in findings(report, "exposed-grant")] == ["$MCP_PAT"]


def test_what_was_said_of_the_assumed_agent_outlives_a_server_list(room):
    room.aws_profiles("a", "b")
    waivers = (f'[[accept]]\nid = "{each.id}"\nreason = "r"\n' for each in room.audit().findings)
    room.policy("".join(waivers))
    room.write(".mcp.json", {"mcpServers": {}})
    assert room.audit().verdict == "pass"
    room.policy('[[deny]]\nagent = "default"\nservice = "aws"\n')
    assert [agent.id for agent in room.audit().agents] == ["default"]


@pytest.mark.parametrize(
    "helper",
    [
        '"!f() { echo username=x-access-token; echo password=$GH_TOKEN; }; f"',
        r'"!f() { test \"$1\" = get && echo \"password=${GH_TOKEN}\"; }; f"',
        "!gh auth git-credential",
    ],
)
def test_a_helper_that_hands_over_the_granted_variable_is_no_second_key(room, helper):
    room.write("~/.gitconfig", f'[credential "https://github.com"]\n\thelper = {helper}\n')
    room.env["GH_TOKEN"] = token(room)
    room.policy(GRANT_GH_TOKEN)
    report = room.audit()
    assert (report.verdict, len(report.keys)) == ("pass", 1)


def test_ghs_helper_with_no_login_and_no_token_is_no_second_key(room):
    section = '[credential "https://github.com"]\n\thelper = !{} auth git-credential\n'
    room.policy('[[deny]]\nservice = "github"\n')
    room.write("~/.gitconfig", section.format("/usr/bin/gh"))
    assert findings(room.audit(), "second-key") == []
    room.write("~/.gitconfig", section.format("GH_CONFIG_DIR=/srv/admin gh"))
    assert len(findings(room.audit(), "second-key")) == 1


@pytest.mark.parametrize("source", ["${GH_TOKEN:-$(pass gh)}", "$GH_TOKEN; vault-helper get"])
def test_a_helper_with_another_source_stays_a_second_key(room, source):
    helper = f'"!f() {{ echo password={source}; }}; f"'
    room.write("~/.gitconfig", f'[credential "https://github.com"]\n\thelper = {helper}\n')
    room.env["GH_TOKEN"] = token(room)
    room.policy(GRANT_GH_TOKEN)
    assert len(findings(room.audit(), "second-key")) == 1


def test_one_headers_helper_is_one_pointer(room):
    servers = {
        name: {"type": "http", "url": f"https://{name}.corp.io/mcp", "headersHelper": "corp-auth"}
        for name in ("wiki", "jira", "github", "pager")
    }
    room.write(".mcp.json", {"mcpServers": servers})
    report = room.audit()
    (key,) = report.keys
    assert key.pointer
    assert len(key.opens) >= len(servers)
    assert report.verdict == "pass"


def test_the_host_decides_a_servers_service(room):
    value = room.mint("{{alnum:32}}")
    entry = {"type": "http", "url": GITHUB_MCP, "headers": {"Authorization": f"Bearer {value}"}}
    room.write("~/.claude.json", {"mcpServers": {"github-actions-readonly": entry}})
    (key,) = room.audit().keys
    assert key.service == "github"
    room.write("~/.claude.json", {"mcpServers": {"github-actions-readonly": entry | {"url": ""}}})
    assert room.audit().keys[0].id in key.former_ids


@pytest.mark.parametrize(
    "claims",
    [
        {"iss": "https://gitlab.com", "aud": "sts.amazonaws.com"},
        {
            "iss": "https://gitlab.com",
            "aud": "https://gitlab.com",
            "job_id": 1,
            "project_path": "a",
        },
        {"iss": "https://jenkins.corp.io/oidc", "aud": ["sts.amazonaws.com"]},
        {"iss": "https://api.bitbucket.org/2.0/workspaces/a/pipelines-config/identity/oidc"},
        {"iss": "https://agent.buildkite.com"},
        {"iss": "https://acme.semaphoreci.com"},
        {"iss": "https://app.eu.terraform.io"},
        {"iss": "https://tfe.corp.io", "terraform_run_phase": "apply"},
        {"iss": "https://login.microsoftonline.com/0a/v2.0", "sub": "/eid1/c/pub/t/a/a/b/sc/1/2"},
        {"iss": "https://vstoken.dev.azure.com/0a", "aud": "api://AzureADTokenExchange"},
    ],
)
def test_a_jobs_identity_token_goes_round_a_deny_on_the_cloud(room, claims):
    parts = [{"alg": "RS256", "typ": "JWT"}, {"sub": "job:1", "exp": 4102444800, **claims}]
    encoded = [base64.urlsafe_b64encode(json.dumps(part).encode()).decode() for part in parts]
    room.env["ID_TOKEN"] = ".".join([*encoded, room.mint("{{alnum:86}}")]).replace("=", "")
    room.policy('[[deny]]\nservice = "aws"\n')
    assert [each.severity for each in findings(room.audit(), "second-key")] == ["error"]


@pytest.mark.parametrize(
    ("variable", "others"),
    [
        ("SYSTEM_ACCESSTOKEN", {"SYSTEM_OIDCREQUESTURI": "https://dev.azure.com/a/oidctoken"}),
        ("BUILDKITE_AGENT_ACCESS_TOKEN", {}),
    ],
)
def test_a_token_that_mints_identity_tokens_goes_round_it_too(room, variable, others):
    room.env |= {variable: room.mint("{{alnum:50}}"), **others}
    room.policy('[[deny]]\nservice = "aws"\n')
    assert [each.severity for each in findings(room.audit(), "second-key")] == ["error"]


def test_a_sandbox_stand_in_is_a_pointer_only_when_bound(room):
    for service, mode in {"OPENAI": "none", "MISTRAL": "apikey", "GROQ": "oauth"}.items():
        room.env |= {f"{service}_API_KEY": "proxy-managed", f"SBX_CRED_{service}_MODE": mode}
    room.env |= {"GH_TOKEN": "gho_sbxproxymanaged" + "0" * 21, "SBX_CRED_GITHUB_MODE": "apikey"}
    room.policy('[[deny]]\nservice = "github"\n[[deny]]\nservice = "openai"\n')
    report = room.audit()
    keys = [(key.service, key.pointer) for key in report.keys]
    assert keys == [("github", True), ("groq", True), ("mistral", True)]
    assert [each.location.path for each in findings(report, "second-key")] == ["$GH_TOKEN"]
    room.policy(GRANT_GH_TOKEN)
    assert room.audit().verdict == "pass"


@pytest.mark.parametrize("file", [".gemini/settings.json", ".github/mcp.json", ".mcp.json"])
@pytest.mark.parametrize("value", ["${process.env.API_TOKEN}", "${input:api-token}"])
def test_a_reference_that_the_client_does_not_expand_grants_nothing(room, file, value):
    room.write(file, {"mcpServers": {"tool": {"command": "tool", "env": {"API_TOKEN": value}}}})
    (agent,) = room.audit().agents
    assert [grant.env for grant in agent.grants if grant.env] == []


def test_an_untrusted_projects_approval_policy_is_said_not_to_be_credited(room):
    room.write(".codex/config.toml", 'approval_policy = "never"\n')
    (agent,) = room.audit().agents
    said = " ".join(opening.step for opening in agent.openings)
    assert "set at .codex/config.toml:1, but not credited, as the project is not marked" in said
    assert "not set" not in said
