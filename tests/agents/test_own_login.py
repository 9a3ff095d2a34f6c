"""An agent's login to its model is granted to it, and to it alone."""

import pytest

from rooms import findings

ANTHROPIC = "sk-ant-api03-{{alnum:93}}AA"
TOKEN = "{{alnum:40}}"
LOGINS = {
    "claude-code": ("~/.claude/.credentials.json", '{"claudeAiOauth": {"accessToken": "%s"}}'),
    "codex": ("~/.codex/auth.json", '{"tokens": {"access_token": "%s"}}'),
    "gemini": ("~/.gemini/oauth_creds.json", '{"access_token": "%s"}'),
    "cursor": ("~/.config/cursor/auth.json", '{"accessToken": "%s"}'),
    "opencode": ("~/.local/share/opencode/auth.json", '{"groq": {"type": "api", "key": "%s"}}'),
    "copilot": ("~/.copilot/config.json", '{"copilotTokens": {"https://github.com:dev": "%s"}}'),
}


def log_in(room, runtime):
    path, content = LOGINS[runtime]
    room.write(path, content % room.mint(TOKEN))


def about_keys(report):
    return [each for each in findings(report) if each[0].endswith(("-key", "exposed-grant"))]


@pytest.mark.parametrize("runtime", LOGINS)
def test_each_agent_has_its_own_login_only(room, runtime):
    for each in LOGINS:
        log_in(room, each)
    report = room.audit(agents=[runtime], plan=False)
    granted = [key.locations[0].path for key in report.keys if (runtime, key.id) in report.granted]
    assert granted == [LOGINS[runtime][0]]
    # Gemini's login opens Google Cloud too.
    severities = ["error" if each == "gemini" else "warning" for each in LOGINS if each != runtime]
    assert about_keys(report) == [("stray-key", severity) for severity in sorted(severities)]


def test_no_login_is_not_missing(room):
    assert about_keys(room.audit(agents=list(LOGINS), plan=False)) == []


def test_another_key_for_the_provider_stays_a_stray_one(room):
    log_in(room, "claude-code")
    room.env["ANTHROPIC_API_KEY"] = room.mint(ANTHROPIC)
    room.write("~/code/app/.env", f"ANTHROPIC_API_KEY={room.mint(ANTHROPIC)}\n")
    assert about_keys(room.audit(agents=["claude-code"], plan=False)) == [("stray-key", "warning")]


def test_a_projects_openai_key_is_not_the_login_of_a_codex_that_has_one(room):
    room.env["OPENAI_API_KEY"] = room.mint("sk-proj-{{alnum:74}}T3BlbkFJ{{alnum:74}}")
    assert about_keys(room.audit(agents=["codex"], plan=False)) == []
    log_in(room, "codex")
    assert about_keys(room.audit(agents=["codex"], plan=False)) == [("stray-key", "warning")]


def test_a_login_that_opens_a_denied_service_is_exposed(room):
    log_in(room, "copilot")
    room.policy('[[deny]]\nservice = "github"\n')
    assert about_keys(room.audit(agents=["copilot"], plan=False)) == [("exposed-grant", "warning")]


def test_geminis_own_env_file_grants_only_its_own_key(room):
    own = room.mint("AIza{{alnum:35}}")
    room.write("~/.gemini/.env", f"GEMINI_API_KEY={own}\nGH_TOKEN={room.mint.github()}\n")
    report = room.audit(agents=["gemini"], plan=False)
    assert (len(report.granted), about_keys(report)) == (1, [("stray-key", "warning")])


@pytest.mark.parametrize(("variable", "is_granted"), [("GROQ_API_KEY", True), ("GH_TOKEN", False)])
def test_a_providers_variable(room, variable, is_granted):
    room.env[variable] = room.mint(TOKEN)
    room.write("opencode.json", {"provider": {"x": {"options": {"apiKey": f"{{env:{variable}}}"}}}})
    assert bool(room.audit(plan=False).granted) is is_granted
