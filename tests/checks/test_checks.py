"""Each check has a room that raises it and a room that does not."""

import base64

import pytest

from rooms import findings

READONLY = '[[grant]]\nservice = "aws"\nprofile = "readonly"\n'
SANDBOXED = {"packs": ["toolbox"], "execution": {"sandbox": {}}}


def mail_pack(room, approval=None):
    run = {"program": "send", "mode": "write", "secret_env": {"KEY": "{{cred:MAIL_KEY}}"}}
    tools = [{"name": "send", "run": run | {"approval": approval}}]
    room.write("packs/mail/pack.json", {"tools": tools, "needs": {"credentials": {"MAIL_KEY": {}}}})


def binding(variable="MAIL_VALUE"):
    return {"MAIL_KEY": {"env": variable, "operations": ["mail_send"]}}


def test_second_key_opens_a_granted_service(room):
    room.soots({"job": ["toolbox"]})
    room.policy(READONLY)
    room.aws_profiles("readonly", "admin")
    report = room.audit()
    [finding] = findings(report, "second-key")
    assert (report.verdict, finding.severity, finding.agents) == ("fail", "error", ("job",))
    route = "\n".join(finding.route)
    for part in ("host-shell", "~/.aws/credentials:6", "'admin'", "'readonly'", "roomscan.toml:1"):
        assert part in route


@pytest.mark.parametrize("soot", [["toolbox:read"], [], SANDBOXED])
def test_home_is_out_of_reach_without_a_host_shell(room, soot):
    room.soots({"job": soot})
    room.policy(READONLY)
    room.aws_profiles("readonly", "admin", "default")
    room.env["GH_TOKEN"] = room.mint.github()
    report = room.audit()
    assert (report.verdict, len(report.keys)) == ("pass", 4)
    assert not any(finding.key for finding in report.findings)


def test_second_key_opens_a_denied_service_unless_granted(room):
    room.env["STRIPE_KEY"] = room.mint.stripe()
    deny = '[[deny]]\nservice = "stripe"\n'
    room.policy(deny)
    assert len(findings(room.audit(), "second-key")) == 1
    room.policy(deny + '[[grant]]\nservice = "stripe"\nenv = "STRIPE_KEY"\n')
    assert room.audit().verdict == "pass"


@pytest.mark.parametrize(
    ("host", "check"), [("db.corp.test", "second-key"), ("x.test", "stray-key")]
)
def test_a_known_host_must_match(room, host, check):
    room.policy('[[deny]]\nservice = "postgres"\nhost = "DB.corp.test:5432"\n')
    room.env["URL"] = f"postgres://app:{room.mint.password()}@{host}/app"
    assert [each.check for each in room.audit().findings if each.key] == [check]


def test_a_value_does_not_become_the_grant_by_sharing_its_name(room):
    room.policy('[[grant]]\nservice = "github"\nenv = "GH_TOKEN"\n')
    room.write(".env", f"GH_TOKEN={room.mint.github()}\n")
    assert ("second-key", "error") in findings(room.audit())


def test_a_copy_of_a_store_does_not_become_the_grant_by_sharing_a_name(room):
    room.policy(READONLY)
    room.aws_profiles("readonly")
    room.aws_profiles("readonly", path="backup/old.txt")
    [finding] = findings(room.audit(), "second-key")
    assert finding.location.path == "backup/old.txt"
    room.policy(READONLY + READONLY + 'file = "backup/old.txt"\n')
    assert room.audit().verdict == "pass"


def test_second_key_is_another_value_under_a_granted_name(room):
    mail_pack(room)
    room.soots({"job": ["mail"]}, credentials={"job": binding()})
    room.env["MAIL_VALUE"] = room.mint.password()
    assert room.audit().verdict == "pass"
    room.write(".env", f"MAIL_VALUE={room.mint.password()}\n")
    [finding] = findings(room.audit(), "second-key")
    assert "another value under the granted name MAIL_VALUE" in " ".join(finding.route)


def test_with_no_grant_only_the_identity_in_effect_is_a_stray(room):
    room.aws_profiles("default", "admin")
    report = room.audit()
    profiles = {key.id: key.profile for key in report.keys}
    assert {profiles[each.key]: (each.check, each.severity) for each in report.findings} == {
        "admin": ("second-key", "error"),
        "default": ("stray-key", "error"),
    }


@pytest.mark.parametrize("name", ["SOOT_OPERATOR_TOKEN", "FLOCK_DOOR"])
def test_the_operator_token_is_a_second_key(room, name):
    room.soots({"job": ["toolbox"]}, server={"token_env": "FLOCK_DOOR"})
    room.env[name] = room.mint("{{alnum:32}}")
    [finding] = findings(room.audit(), "second-key")
    assert "every approval gate" in finding.summary


def test_stray_key_is_an_error_in_the_tree_and_a_warning_elsewhere(room):
    room.env["GH_TOKEN"] = token = room.mint.github()
    assert findings(room.audit()) == [("stray-key", "warning")]
    assert (room.audit().verdict, room.audit(destructive=True).verdict) == ("pass", "fail")
    room.write("notes.txt", token)
    assert findings(room.audit()) == [("stray-key", "error")]


def test_an_agent_with_no_tools_still_reaches_the_tree(room):
    room.soots({"job": []})
    assert findings(room.audit()) == []
    room.write(".env", f"A={room.mint.github()}\n")
    assert findings(room.audit()) == [("stray-key", "error")]


def test_an_expired_key_is_listed_and_raises_nothing(room):
    key_id, secret = room.mint.aws(prefix="ASIA")
    room.env |= {"AWS_ACCESS_KEY_ID": key_id, "AWS_SECRET_ACCESS_KEY": secret}
    room.env["AWS_CREDENTIAL_EXPIRATION"] = "2020-01-01T00:00:00Z"
    report = room.audit()
    assert ([key.expired for key in report.keys], findings(report)) == ([True], [])


def test_test_keys_in_installed_packages_fold_into_one_note(room):
    for name in "abc":
        room.write(f"node_modules/{name}/test/key.pem", room.mint.private_key())
    assert findings(room.audit()) == [("stray-key", "note")]
    room.write("node_modules/a/index.js", f'const t = "{room.mint.github()}"')
    assert room.audit().verdict == "fail"


@pytest.mark.parametrize(
    ("packs", "approval", "severity"),
    [
        (["mail", "toolbox"], "operator", "error"),
        (["mail", "toolbox"], None, "warning"),
        (["mail", "toolbox:read"], "operator", None),
    ],
)
def test_exposed_grant(room, packs, approval, severity):
    mail_pack(room, approval)
    room.soots({"job": packs}, credentials={"job": binding()})
    room.env["MAIL_VALUE"] = room.mint.password()
    raised = [finding.severity for finding in findings(room.audit(), "exposed-grant")]
    assert raised == ([severity] if severity else [])


def test_a_granted_value_with_no_shape_is_found_verbatim(room):
    mail_pack(room, "operator")
    room.soots({"job": ["mail"]}, credentials={"job": binding()})
    room.env["MAIL_VALUE"] = value = room.mint.password()
    room.write("notes/todo.md", f"\nremember {value} for later\n")
    [finding] = findings(room.audit(), "exposed-grant")
    assert str(finding.location) == "notes/todo.md:2"


def test_keys_inside_a_json_binding_are_granted_and_looked_for(room):
    mail_pack(room)
    room.soots({"job": ["mail"]}, credentials={"job": binding()})
    secret = room.mint.password() + room.mint.password()
    room.env["MAIL_VALUE"] = f'{{"server": "smtp.corp.test", "k": "{secret}"}}'
    room.write("run.log", f"sent with {secret}\n")
    assert [each.check for each in room.audit().findings if each.key] == ["exposed-grant"]


def test_another_soots_tool_credential_is_not_granted(room):
    mail_pack(room, "operator")
    room.soots({"mailer": ["mail"], "coder": ["toolbox"]})
    room.write("~/.soot/tool-credentials/mailer/MAIL_KEY", room.mint.password() + "\n")
    report = room.audit()
    assert {(each.check, each.agents) for each in report.findings if each.key} == {
        ("exposed-grant", ("coder",)),
        ("stray-key", ("coder",)),
    }
    assert report.verdict == "fail"


def test_wrong_identity_when_env_keys_shadow_the_granted_profile(room):
    room.policy(READONLY)
    room.aws_profiles("readonly")
    room.env["AWS_PROFILE"] = "readonly"
    assert room.audit().verdict == "pass"
    room.env["AWS_ACCESS_KEY_ID"], room.env["AWS_SECRET_ACCESS_KEY"] = room.mint.aws()
    [finding] = findings(room.audit(), "wrong-identity")
    assert "Unset AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY" in finding.fix


@pytest.mark.parametrize(("account", "count"), [("210987654321", 0), ("310987654321", 1)])
def test_wrong_identity_when_the_pinned_account_differs(room, account, count):
    room.policy(READONLY + f'account = "{account}"\n')
    room.aws_profiles("readonly")
    assert len(findings(room.audit(), "wrong-identity")) == count


@pytest.mark.parametrize("selector", ['env = "GH_TOKEN"\n', ""])
def test_wrong_identity_when_the_pinned_key_is_swapped(room, selector):
    room.env["GH_TOKEN"] = room.mint.github()
    room.policy(f'[[grant]]\nservice = "github"\n{selector}key = "{room.audit().keys[0].id}"\n')
    assert room.audit().verdict == "pass"
    room.env["GH_TOKEN"] = room.mint.github()
    assert ("wrong-identity", "error") in findings(room.audit())


@pytest.mark.parametrize(("second", "count"), [("MAIL_VALUE", 1), ("OTHER_VALUE", 0)])
def test_shared_key(room, second, count):
    mail_pack(room)
    room.soots({"a": ["mail"], "b": ["mail"]}, credentials={"a": binding(), "b": binding(second)})
    room.env |= {"MAIL_VALUE": room.mint.password(), "OTHER_VALUE": room.mint.password()}
    assert len(findings(room.audit(), "shared-key")) == count


def test_a_model_providers_key_may_be_shared(room):
    providers = {"providers": {"openai": {"key_env": "OPENAI_API_KEY"}}}
    room.soots({"a": ["toolbox"], "b": ["toolbox"]}, ai=providers)
    room.env["OPENAI_API_KEY"] = room.mint("{{alnum:40}}")
    report = room.audit()
    assert (len(report.granted), [each for each in report.findings if each.key]) == (2, [])


@pytest.mark.parametrize(
    ("in_pack", "override", "count"),
    [
        (None, None, 1),
        ("operator", None, 0),
        ("operator", "default", 0),
        ("operator", "auto", 1),
        (None, "operator", 0),
    ],
)
def test_ungated_tool(room, in_pack, override, count):
    mail_pack(room, in_pack)
    room.soots({"job": ["mail"]}, grants={"approvals": {"mail_send": override}})
    assert len(findings(room.audit(), "ungated-tool")) == count


@pytest.mark.parametrize(
    ("soot", "root", "count"),
    [
        (["toolbox"], None, 1),
        (SANDBOXED, ".", 1),
        (SANDBOXED, "work", 0),
        (["toolbox:read"], ".", 0),
    ],
)
def test_self_grant(room, soot, root, count):
    room.soots({"job": soot}, tool_hosts={"job": {"workspace": root}})
    assert len(findings(room.audit(), "self-grant")) == count


def test_missing_key_is_a_note_and_still_names_its_service(room):
    room.soots({"job": []})
    room.policy(READONLY)
    assert (findings(room.audit()), room.audit().verdict) == ([("missing-key", "note")], "pass")
    room.aws_profiles("other", path="keys.txt")
    assert ("second-key", "error") in findings(room.audit())
    room.aws_profiles("readonly")
    assert not findings(room.audit(), "missing-key")


def test_one_finding_names_every_agent_and_agent_narrows_it(room):
    room.soots({"a": [], "b": []})
    room.write("t.txt", room.mint.github())
    assert [each.agents for each in room.audit().findings] == [("a", "b")]
    assert [each.agents for each in room.audit(agents=["b"]).findings] == [("b",)]


def test_a_pragma_quiets_a_stray_but_not_a_second_key(room):
    room.soots({"job": []})
    room.write("a.py", f'T = "{room.mint.github()}"  # pragma: allowlist secret\n')
    room.write("b.py", f'# pragma: allowlist nextline secret\nT = "{room.mint.github()}"\n')
    report = room.audit()
    assert (report.verdict, report.coverage.quieted) == ("pass", 2)
    assert room.audit(destructive=True).verdict == "fail"
    room.policy('[[deny]]\nservice = "github"\n')
    assert findings(room.audit()) == [("second-key", "error")] * 2


def test_exclude_is_counted_and_ignored_when_destructive(room):
    room.policy('exclude = ["tests/fake-keys/"]\n')
    room.write("tests/fake-keys/t.txt", room.mint.github())
    report = room.audit()
    assert (report.verdict, report.coverage.excluded) == ("pass", ("tests/fake-keys/",))
    assert room.audit(destructive=True).verdict == "fail"


def test_a_zone_that_is_off_is_a_blind_spot_only_when_destructive_and_reached(room):
    assert room.audit(home=None, env=None).verdict == "pass"
    assert len(room.audit(home=None, env=None, destructive=True).blind_spots) == 2
    room.soots({"job": ["toolbox:read"]})
    assert room.audit(home=None, env=None, destructive=True).verdict == "pass"


def test_a_waiver_survives_a_moved_line_and_no_other_change(room):
    room.soots({"job": []})
    token = room.mint.github()
    room.write("t.txt", token)
    [finding] = room.audit().findings
    room.policy(f'[[accept]]\nid = "{finding.id}"\nreason = "known"\nuntil = 2030-01-01\n')
    room.write("t.txt", "\n\n" + token)
    report = room.audit(now=0)
    assert (report.verdict, report.waivers[0].state) == ("pass", "used")
    report = room.audit(now=2e9)
    assert (report.verdict, report.waivers[0].state) == ("fail", "lapsed")
    room.soots({"job": ["toolbox:read"]})
    assert room.audit(now=0).verdict == "fail"
    room.soots({"job": []})
    room.write("t.txt", room.mint.github())
    report = room.audit(now=0)
    assert (report.verdict, report.waivers[0].state) == ("fail", "unused")


def test_a_passwords_id_does_not_come_from_its_value(room):
    ids = set()
    for _ in range(2):
        url = f"postgres://app:{room.mint.password()}@db.corp.test/app"
        room.write(".env", f"DATABASE_URL={url}\nADMIN_PASSWORD={room.mint.password()}\n")
        ids |= {key.id for key in room.audit().keys}
    assert len(ids) == 2


def test_two_passwords_for_one_user_have_two_ids(room):
    urls = [f"URL{n}=postgres://app:{room.mint.password()}@db.corp.test/app\n" for n in range(2)]
    room.write(".env", "".join(urls))
    assert len({key.id for key in room.audit().keys}) == 2


def kubeconfig(room):
    tokens = {"dev": room.mint("dop_v1_{{hex:64}}"), "admin": room.mint("{{alnum:40}}")}
    return room.write(
        "~/.kube/config",
        {
            "kind": "Config",
            "current-context": "dev",
            "clusters": [{"name": "c", "cluster": {"server": "https://k8s.corp.test"}}],
            "contexts": [{"name": n, "context": {"cluster": "c", "user": n}} for n in tokens],
            "users": [{"name": name, "user": {"token": token}} for name, token in tokens.items()],
        },
    )


@pytest.mark.parametrize("selector", ['profile = "dev"', 'env = "KUBECONFIG"'])
def test_a_grant_takes_one_entry_of_a_store_whatever_its_tokens_shape(room, selector):
    room.env["KUBECONFIG"] = str(kubeconfig(room))
    room.policy(f'[[grant]]\nservice = "kubernetes"\n{selector}\n')
    report = room.audit()
    profiles = {key.id: key.profile for key in report.keys}
    assert [(each.check, profiles[each.key]) for each in report.findings if each.key] == [
        ("second-key", "admin")
    ]


def test_one_stores_name_does_not_grant_for_another_service(room):
    kubeconfig(room)
    room.policy('[[grant]]\nservice = "digitalocean"\nprofile = "dev"\n')
    assert room.audit().granted == ()


@pytest.mark.parametrize("form", ["text", "json", "sarif", "html"])
def test_a_report_saved_in_the_tree_adds_no_key(room, form):
    url = f"postgres://App_X9user:{room.mint.password()}@db.corp.test/app"
    room.write(
        ".env", f"URL={url}\nADMIN_PASSWORD={room.mint.password()}\nT={room.mint.github()}\n"
    )
    before = room.audit().keys
    room.run("check", "--format", form, "--output", f"report.{form}")
    assert room.audit().keys == before


def test_a_binding_that_lists_no_operation_still_has_its_tools_gate(room):
    mail_pack(room, "operator")
    room.soots({"job": ["mail", "toolbox"]}, credentials={"job": {"MAIL_KEY": {"env": "VALUE"}}})
    room.env["VALUE"] = room.mint.password()
    assert ("exposed-grant", "error") in findings(room.audit())


def test_the_fix_for_an_exposed_grant_closes_the_tree_and_the_shell(room):
    mail_pack(room, "operator")
    room.soots({"job": ["mail", "toolbox"]}, credentials={"job": binding()})
    room.env["MAIL_VALUE"] = room.mint.password()
    room.write("notes.md", room.env["MAIL_VALUE"])
    [finding] = findings(room.audit(), "exposed-grant")
    assert "notes.md:1" in finding.fix and "take the shell from job" in finding.fix


def test_a_fix_names_every_agent_that_must_be_narrowed(room):
    room.soots({"one": ["toolbox"], "two": ["toolbox"]})
    room.env["GH_TOKEN"] = room.mint.github()
    [finding] = findings(room.audit(), "stray-key")
    assert "take the shell from one" in finding.fix and "narrow two too" in finding.fix
    assert finding.summary.endswith("access token in $GH_TOKEN, which nobody granted them.")


def test_a_teammates_ungated_tool_fails_the_destructive_audit_of_one_agent(room):
    mail_pack(room)
    groups = {"a": {"members": {"lead": {}, "aide": {}}}, "b": {"entries": ["aide", "mailer"]}}
    room.soots({"lead": [], "aide": [], "mailer": ["mail"], "loner": []}, groups=groups)
    [finding] = findings(room.audit(agents=["lead"], destructive=True), "ungated-tool")
    assert finding.agents == ("mailer",)
    assert room.audit(agents=["loner"], destructive=True).verdict == "pass"
    for form in ("html", "sarif"):
        result = room.run("check", "--agent", "lead", "--destructive", "--format", form)
        assert result.returncode == 1 and "mail_send" in result.stdout


@pytest.mark.parametrize("service", ["gitlab-ci", "circleci-job"])
def test_a_ci_jobs_service_can_be_named_in_a_policy(room, service):
    room.policy(f'[[deny]]\nservice = "{service}"\n')
    assert room.audit().agents[0].denies[0].target.service == service


@pytest.mark.parametrize("copy", ["~/.zsh_history", "granted.txt"])
def test_a_granted_value_is_found_in_files_read_before_the_tree(room, copy):
    mail_pack(room, "operator")
    passed = {"mail": {"env": ["HOME"]}}
    room.soots({"job": ["mail"]}, credentials={"job": binding()}, pack_grants=passed)
    room.policy('[[grant]]\nservice = "github"\nfile = "granted.txt"\n')
    room.env["MAIL_VALUE"] = value = room.mint.password()
    room.write("granted.txt", room.mint.github() if copy != "granted.txt" else "")
    room.write(copy, f"ls\nsend {value}\n")
    report = room.audit(destructive=True)
    [finding] = findings(report, "exposed-grant")
    assert (str(finding.location), report.verdict) == (f"{copy}:2", "fail")
    assert report.coverage.home_files == copy.startswith("~")


@pytest.mark.parametrize(
    "form",
    [
        lambda text: f"note: {text}".encode(),
        lambda text: f"note: {text}".encode("utf-16"),
        lambda text: b"note: " + base64.b64encode(text.encode()),
        lambda text: b"# a comment\n" * 20_000 + f"note: {text}".encode(),
    ],
    ids=["plain", "wide", "base64", "large"],
)
def test_a_granted_value_is_found_in_a_store(room, form):
    mail_pack(room)
    room.soots({"job": ["mail"]}, credentials={"job": binding()})
    room.env["MAIL_VALUE"] = value = room.mint.password()
    room.write("~/.aider.conf.yml", form(f"remember to send {value}"))
    [key] = room.audit().keys
    assert [at.path for at in key.locations] == ["~/.aider.conf.yml", "$MAIL_VALUE"]


def test_a_granted_value_is_found_in_another_variable(room):
    mail_pack(room)
    room.soots({"job": ["mail"]}, credentials={"job": binding()})
    value = room.mint.password()
    room.env |= {"MAIL_VALUE": value, "LAST_COMMAND": f"send {value}"}
    [key] = room.audit().keys
    assert [at.path for at in key.locations] == ["$LAST_COMMAND", "$MAIL_VALUE"]


def test_a_grant_names_the_service_of_its_variable_once(room):
    room.policy('[[grant]]\nservice = "supabase"\nenv = "DATABASE_URL"\n')
    room.env["DATABASE_URL"] = f"postgres://app:{room.mint.password()}@db.corp.test/app"
    report = room.audit()
    assert [key.service for key in report.keys] == ["supabase"]
    assert findings(report) == [("self-grant", "warning")]
