"""Named secrets through a whole audit: severity, merging, linear time and no leaks."""

import base64
import gzip

import pytest

from rooms import findings, places


def test_evidence_sets_the_severity(room):
    room.write("config/database.yml", f"production:\n  password: {room.mint.password()}\n")
    room.write("app.py", f'password = "{room.mint.password()}"\n')
    room.write("node_modules/a/index.js", f'const password = "{room.mint.password()}";\n')
    assert sorted(severity for _, severity in findings(room.audit())) == [
        "error",
        "note",
        "warning",
    ]


def test_two_names_in_one_file_are_two_keys(room):
    room.write(".env", f"READER={room.mint.github()}\nADMIN_TOKEN={room.mint.github()}\n")
    assert sorted(places(room.audit())) == [("github", [".env:1"]), ("github", [".env:2"])]


def test_named_value_with_a_shape_is_one_key_with_its_variable(room):
    key_id, secret = room.mint.aws()
    room.write(".env", f"AWS_ACCESS_KEY_ID={key_id}\nAWS_SECRET_ACCESS_KEY={secret}\n")
    room.write("b.env", f"DEPLOY_TOKEN={room.mint.github()}\n")
    aws, github = sorted(room.audit().keys, key=lambda key: key.service)
    assert (aws.service, github.locations[0].variable) == ("aws", "DEPLOY_TOKEN")


@pytest.mark.parametrize("path", [".npmrc", "ci/registry.txt"])
def test_registry_token_is_found_by_its_field(room, path):
    room.write(path, room.mint("//npm.example.test/:_authToken={{alnum:26}}\n"))
    assert [(key.service, key.host) for key in room.audit().keys] == [("npm", "npm.example.test")]


@pytest.mark.parametrize(
    ("address", "key_id"),
    [
        ("ci:{{alnum:20}}@npm.corp.test/a.tgz", "k-36db83a59c08"),
        ("ci:41a07a93@npm.corp.test/a.tgz", "k-36db83a59c08"),
        ("{{alnum:40}}@npm.corp.test/a.tgz", "k-51c804d85e73"),
        ("npm.corp.test/a.tgz?access_token={{hex:40}}", "k-8ce6fb1b2eab"),
    ],
)
@pytest.mark.parametrize("fragment", ["", "#{{hex:40}}"])
def test_a_lock_file_names_packages_and_may_hold_a_login(room, address, key_id, fragment):
    entry = 'a@1:\n  resolved "https://%s"\n  dependencies:\n    minipass "^3.0.0"\n'
    room.write("yarn.lock", room.mint(entry % (address + fragment)))
    report = room.audit()
    assert [key.id for key in report.keys] == [key_id]
    assert [severity for _, severity in findings(report)] == ["warning"]


def test_token_in_a_remote_is_found_with_its_host(room):
    room.write("remotes.ini", f"url = https://bot:{room.mint.github()}@git.example.test/a.git\n")
    [key] = room.audit().keys
    assert "git.example.test" in {target.host for target in key.opens}


def test_password_beside_a_token_is_not_shown(room):
    room.write(".env", f"PASSWORD={room.mint.password()}\nGH={room.mint.github()}\n")
    room.write("a.env", room.mint("URL=postgres://bob:{{alnum:12}}@{{alnum:12}}/x@db.test/app\n"))
    room.write("a.yml", room.mint("user: {{alnum:24}}\npassword: {{alnum:14}}\n"))
    assert len(room.audit().keys) == 4  # the room checks every output for what it minted


def test_secret_glued_to_the_next_name_is_not_shown(room):
    room.write(".env", room.mint("API_KEY={{hex:32}}DB_PASSWORD={{alnum:14}}\n"))
    assert {at for _, [at] in places(room.audit())} == {".env:1"}


def test_secret_manifest_entry_is_one_key(room):
    encoded = base64.b64encode(room.mint("{{alnum:32}}").encode()).decode()
    room.write("secret.yaml", f"kind: Secret\ndata:\n  api-token: {encoded}\n")
    assert places(room.audit()) == [("unknown", ["secret.yaml:3"])]


def test_environment_is_judged_by_name(room):
    room.env |= {
        "PWD": "/home/dev/app",
        "LESS_TERMCAP_key": "\x1b[0m",
        "CI_COMMIT_MESSAGE": "fix password: reset the token",
        "ACME_API_KEY": room.mint("{{hex:32}}"),
        "JAVA_OPTS": f"-Xmx1g -Ddb.password={room.mint.password()}",
    }
    assert sorted(at for _, [at] in places(room.audit())) == ["$ACME_API_KEY", "$JAVA_OPTS"]


def test_look_alikes_are_quiet(room):
    room.write("go.sum", room.mint("a v1.0.0 h1:{{alnum:9}}ghp_{{alnum:30}}=\n"))
    room.write("pins.yml", room.mint("rev: {{hex:40}}\nintegrity: sha512-AKIA{{base32:82}}==\n"))
    room.write(".env", "DB_PASSWORD=\nA=1\nTOKEN=${GH_TOKEN}\nAPI_TOKEN=YOUR_TOKEN_HERE\n")
    room.write("README.md", "ghp_" + "PersonalAccessTokenForTheBot".ljust(36, "0"))
    room.write("a.env", "STRIPE_SECRET_KEY=sk_test_" + "4eC39HqLyjWDarjt" + "T1zdp7dc\n")
    assert room.audit().keys == ()


@pytest.mark.parametrize("path", [".env", "a.py", "a.yml", "notes.md"])
@pytest.mark.parametrize(
    "piece",
    [
        *("password", "password ", "password=", "password: ", 'password="', "token=a1"),
        *("<password ", "://a:", "://a:b@", "curl -u ", "Bearer ", "kind: Secret\n", ".login("),
        " " * 900 + "\n",
    ],
    ids=lambda piece: piece[:12],
)
def test_a_repeated_keyword_hides_no_key(room, path, piece):
    room.write(path, f"{piece * 2000} {room.mint.github()}\n")
    assert "github" in {key.service for key in room.audit().keys}


@pytest.mark.parametrize(
    "order", [("value", "type", "sensitive"), ("sensitive", "type", "value")], ids=["state", "json"]
)
def test_a_sensitive_terraform_output_is_a_key_whatever_its_name(room, order):
    def output(value, sensitive=True):
        fields = {"value": room.mint(value), "type": "string", "sensitive": sensitive}
        return {name: fields[name] for name in order}

    outputs = {
        "bootstrap": output("{{alnum:32}}"),
        "suffix": output("{{alnum:32}}", sensitive=False),
        "db_password": output("{{alnum:20}}"),
        "cluster_id": output("{{hex:32}}"),
        "region": output("eu-west-1"),
    }
    room.write("terraform.tfstate", {"version": 4, "outputs": outputs})
    keys = room.audit().keys
    assert sorted(key.locations[0].variable for key in keys) == ["bootstrap", "db_password"]
    assert all(key.sure for key in keys)


@pytest.mark.parametrize(
    "script",
    [
        'curl -H "Authorization: Bearer {{uuid}}" https://api.corp.test/v1/a\n',
        'curl https://api.corp.test/v1 \\\r\n  -d @a.json \\\r\n  -H "X-Api-Key: {{alnum:32}}"\r\n',
        'curl -X POST -d \'{\n"api_key": "{{alnum:32}}"\n}\' api.corp.test:8443/v1\n',
        'curl "https://api.corp.test/v1?a=1&token={{alnum:32}}"\n',
        "curl -u bob:{{alnum:20}} -e https://docs.test https://api.corp.test/a@b\n",
        'wget --header="Authorization: token {{alnum:32}}" https://api.corp.test/a\n',
        "http POST api.corp.test/v1 X-Api-Key:{{alnum:32}}\n",
        'Invoke-RestMethod -Uri https://api.corp.test `\n -Headers @{"api-key"="{{alnum:32}}"}\n',
        'API=https://api.corp.test\ncurl -H "Authorization: Bearer {{uuid}}" "$API/v1"\n',
        'token={{alnum:32}}\ncurl -H "Authorization: Bearer $token" https://api.corp.test\n',
        'curl -H "Cookie: sessionid={{alnum:32}}" https://api.corp.test\n',
    ],
)
def test_a_key_takes_its_host_from_the_command(room, script):
    room.policy('[[deny]]\nservice = "vault"\nhost = "api.corp.test"\n')
    room.write("deploy.sh", "curl https://other.test\n" + room.mint(script))
    assert [each.severity for each in findings(room.audit(), "second-key")] == ["error"]


def test_a_host_from_a_command_neither_changes_an_id_nor_parts_a_key(room):
    header = room.mint('curl -H "Authorization: Bearer {{uuid}}" ')
    room.write("a.sh", header + '"$1"\n')
    [before] = room.audit().keys
    room.write("a.sh", f"{header} https://a.corp.test\n{header} https://b.corp.test\n")
    [key] = room.audit().keys
    assert key.id == before.id
    assert {target.host for target in key.opens} == {"a.corp.test", "b.corp.test"}


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-8"])
@pytest.mark.parametrize("password", ["hunter2", "{{alnum:20}}"])
def test_a_password_file_in_any_encoding(room, encoding, password):
    room.write("db_password.txt", f"\ufeff{room.mint(password)}\r\n".encode(encoding))
    assert [(key.kind, key.evidence) for key in room.audit().keys] == [("password", "sure")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_password_column_is_read_to_the_end(room, encoding):
    password = room.mint.password()
    rows = f"{'n' * 200},,\r\n" * 6000
    room.write("a.csv", f"note,password,x\r\n{rows}last,{password},".encode(encoding))
    assert places(room.audit()) == [("unknown", ["a.csv:6002"])]


def test_a_row_at_the_edge_of_a_window_gives_no_half_password(room):
    row = f"{'n' * 100},{room.mint('{{alnum:150}}')}\n"
    room.write("a.csv", "note,password\n" + row * 9000)
    assert len(room.audit().keys) == 1


@pytest.mark.parametrize(
    ("no_key", "key"),
    [
        ('password="0000000000000"', 'password="4829130571846"'),
        ("api_key=<redacted> ok", "api_key={value} ok"),
        ("wrong password (attempt 2)", 'wrong password("{value}")'),
        ("the password is password2 ok", "the password is {value} ok"),
        ("token=4829-1305-7184-6482-9130 ok", "token={value} ok"),
        (
            'password = os.getenv("DB_PASSWORD", "changeme")',
            'password = os.getenv("DB_PASSWORD", "q!{value}")',
        ),
        ('password = os.getenv("SHOP", "changeme")', 'password = os.getenv("SHOP", "q!{value}")'),
        ("key: token123 ok", "password: token{value} ok"),
        ("cache_key=user-1234 ok", "cache_key=password:{value} ok"),
        ("cache_key=user-1234 ok", "password={value}/cache_key=user-1234 ok"),
        ("api_key=<redacted> ok", "api_key=<redacted> password={value} ok"),
        ('"api_key": {{"value": "changeme"}}', '"api_key": {{"value": "{value}"}}'),
        ('password = env("PW", "changeme")', 'password = env("PW", "{value}")'),
    ],
)
def test_a_key_after_many_lines_that_look_the_same_is_found_as_if_alone(room, no_key, key):
    last = f"{'#' * 80}\nINFO {key.format(value=room.mint('{{alnum:22}}7a'))}\n{'#' * 80}\n"
    room.write("app.log", last)
    alone = {key.id for key in room.audit().keys}
    room.write("app.log", "".join(f"INFO {no_key.format()}\n" for _ in range(300)) + last)
    assert {key.id for key in room.audit().keys} == alone != set()


def test_a_token_in_a_lock_file_needs_no_digit(room):
    value = room.mint("{{letters:32}}")
    room.write("yarn.lock", f'a@1:\n  resolved "https://npm.corp.test/a.tgz?token={value}#1a2b"\n')
    assert len(room.audit().keys) == 1


def test_keys_that_differ_only_in_their_digits_are_each_found(room):
    stem = room.mint("{{letters:12}}")
    room.write("app.log", "".join(f"INFO password={stem}{n} ok\n" for n in range(100, 130)))
    assert sum(len(key.locations) for key in room.audit().keys) == 30


@pytest.mark.parametrize(
    "line", ["password: {}", "the password is {}", "| password |\n|-|\n| {} |"]
)
def test_a_key_among_many_lines_that_hold_none_is_found(room, line):
    chatter = "INFO api_key=<redacted> auth=ok\n" * 100
    value = room.mint("{{letters:18}}47")
    room.write("app.log", f"{chatter}{line.format(value)}\n{chatter}")
    assert len(room.audit().keys) == 1


def test_a_name_that_often_had_no_key_before_it_is_still_read(room):
    row = '<add value="{}" name="DB_PASSWORD" />\n'
    room.write("notes.md", row.format("") * 30 + row.format(room.mint.password()) + "#" * 80)
    assert len(room.audit().keys) == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_each_key_on_a_long_line_has_its_true_column(room, encoding):
    first, second = room.mint.github(), room.mint.github()
    line = f"{'é ' * 3000}{first} {'ü ' * 3000}{second}"
    room.write("a.js", line.encode(encoding))
    columns = sorted(key.locations[0].column for key in room.audit().keys)
    assert columns == [line.index(first) + 1, line.index(second) + 1]


@pytest.mark.parametrize("name", ["a.js", "a.js.gz"])
def test_the_column_is_true_on_a_line_of_many_windows(room, name):
    line = "é€ " * 900_000 + room.mint.github()
    data = f"first\n{line}\n".encode()
    room.write(name, gzip.compress(data) if name.endswith(".gz") else data)
    [at] = room.audit().keys[0].locations
    assert (at.line, at.column) == (2, 2_700_001)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("above", ["", "first\r\n"])
def test_the_column_is_true_on_a_long_line_of_wide_text(room, encoding, above):
    line = "ab " * 900_000 + room.mint.github()
    room.write("a.txt", f"\ufeff{above}{line}\n".encode(encoding))
    [at] = room.audit().keys[0].locations
    assert (at.line, at.column) == (above.count("\n") + 1, 2_700_001)


def test_an_expression_in_a_script_without_an_extension_is_no_password(room):
    perl = "$pwd=Cwd::getcwd();\n$pwd=`pwd`;\nmy $pwd = $ENV{HOME};\n$password = shift;\n"
    room.write("~/bin/rehash", f"#!/usr/bin/perl\n{perl}")
    room.write("~/bin/tool", "#!/usr/bin/python3\nsecret = other\n")
    room.write("~/bin/backup", '#!/usr/bin/perl\n$pwd = "Gravel7Fiddle";\n')
    keys = room.audit().keys
    assert [(key.locations[0].path, key.evidence) for key in keys] == [("~/bin/backup", "sure")]
