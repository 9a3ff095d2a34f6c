"""A key gets the service and host beside it, and the clues from which its severity follows."""

import json

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from roomscan.model import Clues

from rooms import findings

DENY = '[[deny]]\nhost = "api.corp.test"\n'
BESIDE_A_HOST = [
    ("a.yml", "tool:\n  base_url: https://api.corp.test/v1\n  token: §\n"),
    ("a.yml", "server: api.corp.test:8443\ntoken: §\n"),
    ("a.yml", "- url: https://other.test\n- url: https://api.corp.test\n  api_key: §\n"),
    ("a.ini", "[a]\nserver = https://api.corp.test\napi_token = §\n"),
    ("a.toml", '[a]\nendpoint = "https://api.corp.test"\npassword = "§"\n'),
    ("a.json", '{"apiUrl": "https://api.corp.test", "apiKey": "§"}'),
    (".env", "TOOL_URL=https://api.corp.test\r\n\r\nWIKI_URL=https://w.test\r\nTOOL_API_KEY=§\r\n"),
    (".env", "TOOL_URL=https://api.corp.test\nREDIRECT_URL=https://w.test\nTOKEN=§\n"),
    (".env", "GITLAB_HOST=api.corp.test\nGITLAB_TOKEN=glpat-{{alnum:20}}\n"),
    ("a.py", 'Client(base_url="https://api.corp.test", token="§")\n'),
    ("a.sh", "export TOOL_URL=https://api.corp.test\nexport TOOL_TOKEN=§\n"),
    ("a.sh", 'echo "machine api.corp.test login bot password §" > ~/.netrc\n'),
    ("a.sh", "cat > ~/.netrc <<EOF\nmachine api.corp.test\n  login bot\n  password §\nEOF\n"),
    ("a.sh", "printf 'machine api.corp.test\\nlogin bot\\npassword §\\n' > .netrc\n"),
    ("a.sh", 'echo "machine api.corp.test" > n\necho "login a" >> n\necho "password §" >> n\n'),
    ("a.py", 'write("machine api.corp.test password § login bot")\n'),
    (".authinfo", "machine api.corp.test port 443 login bot password §\n"),
    (".env", "REDIS_URL=redis://api.corp.test:6379\nREDIS_PASSWORD=§\n"),
    (".env", "DATABASE_URL=postgres://app@api.corp.test/a\nDATABASE_PASSWORD=§\n"),
    (".env", "LDAP_URI=ldaps://api.corp.test\nLDAP_BIND_PASSWORD=§\n"),
    (".env", "ELASTICSEARCH_HOSTS=https://api.corp.test:9200\nELASTICSEARCH_PASSWORD=§\n"),
    (".env", "KAFKA_BOOTSTRAP_SERVERS=api.corp.test:9092,b.test:9092\nKAFKA_SASL_PASSWORD=§\n"),
    (".env", "DB_HOST=${DB_HOST:-api.corp.test}\nDB_PASSWORD=§\n"),
    ("a.properties", "db.url=jdbc:oracle:thin:@api.corp.test:1521:orcl\ndb.password=§\n"),
    ("a.yml", "db:\n  host: api.corp.test\n  user: a\n\n# a note\n  password: §\n"),
    ("a.ini", "[a]\r\nhost = b.test\r\n[db]\r\nhost = api.corp.test\r\n\r\npassword = §\r\n"),
    ("a.toml", '[db]\nhost = "api.corp.test"\n' + "# help on an option\n" * 40 + 'password = "§"'),
    ("a.yml", "- url: https://api.corp.test/w\n  basic_auth:\n    username: a\n    password: §\n"),
    ("a.yml", "- name: DB_HOST\n  value: api.corp.test\n- name: DB_PASSWORD\n  value: §\n"),
    ("a.json", '[{"key":"base_url","value":"https://api.corp.test"},{"key":"token","value":"§"}]'),
    ("a.js", 'send({\n host: "api.corp.test",\n auth: {\n  user: "a",\n  pass: "§"\n }\n})\n'),
    ("a.js", 'send({ host: "api.corp.test", auth: { user: "a", pass: "§" } })\n'),
    ("a.js", 'fetch("https://api.corp.test", {\n headers: {Authorization: "Bearer §"}\n})\n'),
    ("a.py", 'requests.get("https://api.corp.test/v1", auth=("bob", "§"))\n'),
    ("a.sh", "sshpass -p § ssh -p 2222 root@api.corp.test\n"),
    ("a.sh", "sshpass -p § scp a.tar root@api.corp.test:/srv\n"),
    ("a.sh", "docker login -u a.b -p § api.corp.test\n"),
    ("a.http", "GET https://api.corp.test/v1\nAccept: */*\nAuthorization: Bearer §\n"),
]


@pytest.mark.parametrize(("path", "text"), BESIDE_A_HOST)
def test_a_deny_on_a_host_covers_the_key_beside_it(room, path, text):
    room.policy(DENY)
    room.write(path, room.mint(text.replace("§", "{{alnum:32}}")))
    assert [each.severity for each in findings(room.audit(), "second-key")] == ["error"]


@pytest.mark.parametrize(
    "text",
    [
        "TOOL_URL=https://api.corp.test\nWIKI_TOKEN=§\n",
        "TOOL_URL=https://api.corp.test\nWIKI_URL=https://wiki.test\nTOKEN=§\n",
        "TOOL_URL=https://api.corp.test\nSECRET_KEY=§\n",
        "HOST=0.0.0.0\nTOKEN=§\n",
    ],
)
def test_an_address_that_may_be_for_something_else_is_no_tie(room, text):
    room.write(".env", room.mint(text.replace("§", "{{alnum:32}}")))
    [key] = room.audit().keys
    assert {target.host for target in key.opens} == {None}


@pytest.mark.parametrize(
    ("path", "text", "service"),
    [
        ("a.ini", "[jira]\na = 1\n\n[bitbucket]\nuser = ann\napp_password = §\n", "bitbucket"),
        ("a.yml", "datadog:\n  auth:\n    api_key: §\n", "datadog"),
        ("a.json", '{"okta": {"a": {}}, "twilio": {"b": {}, "token": "§"}}', "twilio"),
        ("a.yml", "datadog:\n  a: 1\nother:\n  api_key: §\n", "unknown"),
        ("a.yml", "grafana:\n  env:\n    WIKI_PASSWORD: §\n", "unknown"),
    ],
)
def test_a_key_gets_the_service_of_its_heading(room, path, text, service):
    room.write(path, room.mint(text.replace("§", "{{alnum:32}}")))
    assert [key.service for key in room.audit().keys] == [service]


LOGIN = "DB_HOST=127.0.0.1\nDB_PASSWORD=Summer2024\n"
YAML_LOGIN = "db:\n  host: 127.0.0.1\n  password: Summer2024\n"
JSON_LOGIN = {"db": {"host": "127.0.0.1", "password": "Summer2024"}}
IN_PRODUCTION = [
    ("a.json", json.dumps({"development": {}, "production": JSON_LOGIN})),
    ("a.json", json.dumps({"production": JSON_LOGIN}, indent=2)),
    ("a.yml", "envs:\n  prod:\n    host: localhost\n    password: Summer2024\n"),
    (".env", f"APP_ENV=production\n\n{LOGIN}"),
    (".env", f"{LOGIN}DB_NAME=shop_prod\n"),
    (".env", "URL=postgres://app:Summer2024@127.0.0.1:5432/shop_production\n"),
    (".env", "RAILS_ENV=production\r\nURL=postgres://app:Summer2024@127.0.0.1/shop\r\n"),
    ("a.yml", f"spring:\n  profiles:\n    active: prod\n{YAML_LOGIN}"),
    ("a.yml", f"spring:\n  config:\n    activate:\n      on-profile: prod\n{YAML_LOGIN}"),
    ("a.yml", f"metadata:\n  namespace: production\n{YAML_LOGIN}"),
    ("a.yml", f"sidecar:\n  image: gcr.io/cloud-sql-connectors/cloud-sql-proxy:2\n{YAML_LOGIN}"),
    (".env", "HOST=0.0.0.0\nPASSWORD=Summer2024\n"),
]
NOT_IN_PRODUCTION = [
    ("a.json", json.dumps({"production": {}, "development": JSON_LOGIN})),
    ("a.json", json.dumps({"non-prod": JSON_LOGIN})),
    (".env", f"# APP_ENV=production\nDB_NAME=products\n{LOGIN}"),
    ("a.yml", f"namespace: production\n---\n{YAML_LOGIN}"),
    ("a.yml", f"web:\n  env:\n    NODE_ENV: production\n{YAML_LOGIN}"),
]


@pytest.mark.parametrize(("path", "text"), IN_PRODUCTION)
def test_a_password_that_may_be_deployed_is_not_local(room, path, text):
    room.write(path, text)
    assert findings(room.audit()) == [("stray-key", "error")]


@pytest.mark.parametrize(("path", "text"), NOT_IN_PRODUCTION)
def test_a_sign_of_production_elsewhere_leaves_a_password_local(room, path, text):
    room.write(path, text)
    assert [key.evidence for key in room.audit().keys] == ["local"]


@pytest.mark.parametrize("value", ["ollama", "lm-studio", "sk-no-key-required"])
@pytest.mark.parametrize(
    ("address", "evidence"),
    [
        ("OPENAI_BASE_URL=http://localhost:11434/v1", "local"),
        ("LLM_URL=http://127.0.0.1:1234", "local"),
        ("OPENAI_BASE_URL=https://llm.corp.test/v1", "sure"),
    ],
)
def test_a_stand_in_for_a_model_on_loopback_is_local(room, value, address, evidence):
    room.write(".env", f"{address}\nOPENAI_API_KEY={value}\n")
    assert [key.evidence for key in room.audit().keys] == [evidence]


def test_a_generated_key_for_a_model_on_loopback_is_sure(room):
    room.write(".env", room.mint("OPENAI_BASE_URL=http://localhost\nOPENAI_API_KEY={{alnum:32}}"))
    assert [key.evidence for key in room.audit().keys] == ["sure"]


@pytest.mark.parametrize(
    ("path", "text", "clues"),
    [
        (".env", "DB_PASSWORD=shop", Clues()),
        (".env", "URL=postgres://app:shop@orders/app", Clues()),
        (".env", "JWT_SECRET={{alnum:32}}", Clues(generated=True)),
        (".env", "POSTGRES_PASSWORD={{alnum:32}}", Clues(generated=True)),
        ("a.py", 'DATADOG_API_KEY = "{{hex:32}}"', Clues(generated=True, vendor=True)),
        (".env", "DB_HOST=db.corp.test\nDB_PASSWORD=shop", Clues(outside_host=True)),
        (".env", "A_URL=https://a.test\nA_KEY={{hex:32}}", Clues(True, outside_host=True)),
        (".env", "A_URL=http://localhost\nA_KEY={{hex:32}}", Clues(generated=True)),
        (".env", "APP_ENV=production\nA_KEY={{hex:32}}", Clues(True, production=True)),
        ("prod.env", "DB_PASSWORD=shop", Clues(production=True)),
    ],
)
def test_a_location_carries_its_clues(room, path, text, clues):
    room.write(path, room.mint(text) + "\n")
    [key] = room.audit().keys
    assert key.locations[0].clues == clues


@pytest.mark.parametrize(
    ("path", "text", "evidence"),
    [
        ("a.py", 'DATADOG_API_KEY = "{{hex:32}}"', "sure"),
        ("a.go", 'cloudflareToken := "{{alnum:40}}"', "sure"),
        ("a.py", 'REDIS_PASSWORD = "{{hex:32}}"', "guess"),
        ("a.py", 's3_key = "{{hex:32}}"', "guess"),
        ("a.py", '# DATADOG_API_KEY = "{{hex:32}}"', "guess"),
        (".env", "export NEW_RELIC='{{hex:40}}'", "sure"),
        ("a.yml", "keys:\n  datadog: {{hex:32}}", "guess"),
        ("a.js", 'const API_BEARER = "{{alnum:32}}";', "guess"),
        ("a.rb", 'pepper = "{{hex:64}}"', "guess"),
        ("a.yml", "vaultPin: 482913", "sure"),
        ("build.gradle", 'buildConfigField "String", "API_KEY", "\\"{{alnum:32}}\\""', "guess"),
        ("a.kts", 'buildConfigField("String", "API_KEY", \'"{{alnum:32}}"\')', "guess"),
        ("build.gradle", 'resValue "string", "maps_key", "{{alnum:32}}"', "guess"),
        ("a.py", 'env = Env(DEBUG=(bool, False), SECRET_KEY=(str, "q!{{alnum:30}}"))', "guess"),
        ("a.py", 'DEFAULTS = [("DB_HOST", "a"), ("DB_PASSWORD", "{{alnum:16}}")]', "guess"),
        ("a.py", 'user, password = "operator7", "{{alnum:16}}"', "guess"),
        ("a.go", 'password, user := "{{alnum:16}}", "bob"', "guess"),
        ("a.ts", "const mnemonic =\n  'oak pen cup red fox map sun toy jar web ice gym';", "sure"),
        (".env", "DEPLOYER_PK=0x{{hex:64}}", "sure"),
        ("a.js", 'const DEPLOYER_PK = "0x{{hex:64}}";', "guess"),
    ],
)
def test_further_names_and_notations(room, path, text, evidence):
    room.write(path, room.mint(text) + "\n")
    assert [key.evidence for key in room.audit().keys] == [evidence]


def test_ordinary_uses_of_those_words_are_quiet(room):
    room.write(".env", "LED_PIN=1234\nSTRIPE=enabled\nMNEMONIC=" + "test " * 11 + "junk\n")
    room.write("a.yml", "pepper: black\npin: 48291\n")
    assert room.audit().keys == ()


def test_a_variable_with_a_vendors_bare_name_is_a_key(room):
    room.env["DATADOG"] = room.mint("{{hex:32}}")
    assert [key.service for key in room.audit().keys] == ["datadog"]


@pytest.mark.parametrize("indent", [None, 2])
def test_a_solana_key_file_is_known_by_its_public_half(room, indent):
    seed = room.mint.random.randbytes(32)
    public = Ed25519PrivateKey.from_private_bytes(seed).public_key().public_bytes_raw()
    room.write("id.json", json.dumps(list(seed + public), indent=indent))
    room.write("pixels.json", json.dumps(list(seed + seed), indent=indent))
    [key] = room.audit().keys
    assert (key.service, key.evidence, key.locations[0].path) == ("solana", "sure", "id.json")


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize(
    "above",
    [
        "Team logins\n",
        "Passwords,,\n,,\n",
        "Team password,,\r\nExported,2026-01-31\r\n\r\n",
        "Account,Credentials,\n",
        "\ufeffsep=,\r\n",
        pytest.param("Exported,2026-01-31\r\n" * 40, id="many-rows"),
        pytest.param("A note. " * 511 + "\n", id="heading-across-4-KB"),
        pytest.param("id,name,size,colour\n" + "1,a,2,red\n" * 500 + "\n", id="another-table"),
    ],
)
def test_rows_above_the_heading_of_a_csv_file_change_nothing(room, above, separator):
    table = room.mint("url,user,password\nhttps://a.test,ann,{{alnum:16}}\nb.test,bo,secret\n")
    room.write("logins.csv", table)
    clean = [(key.id, key.host, key.principal) for key in room.audit().keys]
    room.write("logins.csv", (above + table).replace(",", separator))
    assert [(key.id, key.host, key.principal) for key in room.audit().keys] == clean
    assert len(clean) == 2


def test_a_variable_gets_the_address_in_a_related_one(room):
    room.env |= {"TOOL_URL": "https://api.corp.test", "TOOL_TOKEN": room.mint("{{alnum:32}}")}
    room.env |= {"OPENAI_BASE_URL": "http://localhost:11434/v1", "OPENAI_API_KEY": "ollama"}
    keys = room.audit().keys
    assert {(key.evidence, key.host) for key in keys} == {
        ("sure", "api.corp.test"),
        ("local", None),
    }


def test_a_password_among_the_values_of_a_table_heads_no_column(room):
    rows = ["id,text", "name,Name", "mail,Mail", "password,Kodeord", "next,Fortsat9", "back,Retur"]
    room.write("texts.csv", "\n".join(rows))
    assert room.audit().keys == ()


def test_a_row_with_many_commas_hides_no_other_row(room):
    room.write("logins.csv", room.mint("app,password\na,{{alnum:16}}\nb,,see,the,other,list\n"))
    assert len(room.audit().keys) == 1


def test_a_url_after_the_password_gives_its_host(room):
    room.write("logins.csv", room.mint("password,user,url\n{{alnum:16}},ann,https://a.test\n"))
    assert [(key.host, key.principal) for key in room.audit().keys] == [("a.test", "ann")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_heading_far_down_a_csv_file_holds_to_its_end(room, encoding):
    above, empty = "Exported,2026-01-31\n" * 60_000, f"{'a' * 200},ann,\n" * 16_000
    last = room.mint("a.test,bo,{{alnum:16}}\n")
    room.write("logins.csv", f"{above}url,user,password\n{empty}{last}".encode(encoding))
    assert [(key.principal, key.locations[0].line) for key in room.audit().keys] == [("bo", 76_002)]


def test_a_row_that_looks_like_a_heading_hides_no_key_below_it(room):
    rows = "url,user,password,type\na.test,user,,token\nb.test,bo,{{alnum:16}},\n"
    room.write("logins.csv", room.mint(rows))
    assert [key.principal for key in room.audit().keys] == ["bo"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.ini", "[a]\nhost = api.corp.test\n\n[b]\npassword = §\n"),
        ("a.sh", "sshpass -p § ssh box deploy.sh -h api.corp.test\n"),
        ("a.yml", "a:\n  host: api.corp.test\n\nb:\n  password: §\n"),
        ("a.yml", "host: api.corp.test\ncache:\n  password: §\n"),
        ("a.py", 'get("https://api.corp.test", timeout=3)\npassword = "§"\n'),
        ("a.http", "GET https://api.corp.test\n\nGET {{base}}\nAuthorization: Bearer §\n"),
    ],
)
def test_an_address_in_another_part_of_the_file_is_no_tie(room, path, text):
    room.write(path, text.replace("§", room.mint("{{alnum:32}}")))
    [key] = room.audit().keys
    assert {target.host for target in key.opens} == {None}


@pytest.mark.parametrize(
    ("path", "text", "service"),
    [
        ("a.tf", 'provider "azurerm" {\n  features {}\n  client_secret = "§"\n}\n', "azure"),
        ("datadog.yaml", "api_key: §\n", "datadog"),
        ("a.sh", "npx vercel deploy \\\n  --token §\n", "vercel"),
        ("a.py", 'gl = gitlab.Gitlab(url, private_token="§")\n', "gitlab"),
        ("a.py", 'snowflake.connector.connect(\n user=get("a"),\n password="§")\n', "snowflake"),
    ],
)
def test_a_deny_on_a_service_covers_a_key_that_is_handed_to_it(room, path, text, service):
    room.policy(f'[[deny]]\nservice = "{service}"\n')
    room.write(path, room.mint(text.replace("§", "{{alnum:32}}")))
    assert [each.severity for each in findings(room.audit(), "second-key")] == ["error"]


def test_a_brace_that_ends_a_string_opens_no_heading(room):
    room.write("a.go", room.mint('want := []string{\n `"s3":{`,\n}\ntoken := "{{alnum:32}}"\n'))
    assert [key.service for key in room.audit().keys] == ["unknown"]
