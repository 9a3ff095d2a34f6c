"""A password is local only by evidence, and equal weak values are not one key."""

import base64

import pytest

from roomscan.model import make_id

from rooms import findings

SERVER = "services:\n  store:\n    image: postgres:16\n"
OFFERED = (
    "services:\n  app: {image: app}\n\n  # store:\n  #   image: postgres\n  #   env_file: db.env\n"
)
DUMMY = base64.b64encode(b"test-app-secret").decode()
RAILS = "%s:\n  adapter: postgresql\n  username: till\n  password: %s\n  host: %s\n"
MAIL = "mail:\n  host: smtp.corp.test\n  password: ${MAIL_PASSWORD}\n"
LOCAL = {
    "beside a mail server's own login": {
        "a.yml": "jobs:\n  user: admin\n  password: admin\n" + MAIL
    },
    "a linked name": {
        "compose.yml": SERVER + "  app:\n    links: ['store:db.shop.internal']\n"
        "    environment:\n      - DB_HOST=db.shop.internal\n      - DB_PASSWORD=shop\n"
    },
    "a link for something else": {
        "config/dev.exs": 'cdn_url: "https://cdn.corp.test"\n\nconfig :a, Repo,\n'
        '  hostname: System.get_env("DB_HOST", "localhost"),\n'
        '  username: "postgres",\n  password: "postgres"\n'
    },
    "Rails, in development": {"database.yml": RAILS % ("development", "till", "<%= ENV['H'] %>")},
    "a database that is a file": {"a.yml": "url: sqlite://users.db\npassword: admin\n"},
    "server": {"compose.yml": SERVER + "    environment:\n      - POSTGRES_PASSWORD=shop\n"},
    "secret file": {
        "compose.yml": SERVER + "    environment: {POSTGRES_PASSWORD_FILE: /run/secrets/db}\n"
        "secrets:\n  db: {file: db/password.txt}\n",
        "db/password.txt": "shop-57x\n",
    },
    "env file": {
        "compose.yml": SERVER + "    env_file: db.env\n",
        "db.env": "POSTGRES_PASSWORD=shop",
    },
    "interpolated": {
        "compose.yml": SERVER + "    environment:\n      POSTGRES_PASSWORD: ${DB_PASS}\n",
        ".env": "DB_PASS=shop\n",
    },
    "defined host": {"compose.yml": SERVER, "api/.env": "URL=postgres://app:shop@store/app\n"},
    "its client": {
        "compose.yml": SERVER + "    environment:\n      - POSTGRES_PASSWORD=shop\n",
        "api/.env": "DB_PASSWORD=shop\n",
    },
    "docker run": {"up.sh": "docker run -e MYSQL_ROOT_PASSWORD=shop1 \\\n  mariadb:11\n"},
    "default": {
        "a.yml": "db:\n  url: jdbc:postgresql://localhost/a\n  password: ${DB_PASS:shop}\n"
    },
    "loopback": {".env": "DB_HOST=127.0.0.1\r\n\r\nDB_PASSWORD=shop\r\nSMTP_HOST=mx.corp.test\r\n"},
    "stock login": {"a.yml": "username: guest\npassword: guest\n"},
    "dummies": {"a.yml": "password: testpassword\n", ".env": "API_KEY=sk_test_123\n"},
    "a dummy key": {".env": "API_KEY=test-key\n"},
    "its own name": {"a.yml": 'accessToken: "token"\n', ".env": "ACME_SECRET=acmesecret\n"},
    "its user's name": {".env": "SHOP_USER=till\nSHOP_PASSWORD=till\n"},
    "GitLab service": {"ci.yml": "services:\n  - mysql:8\nvariables:\n  MYSQL_PASSWORD: shop\n"},
    "built server": {"compose.yml": "db:\n  build: ./db\n  POSTGRES_PASSWORD: shop\n"},
    "image with a tag": {
        "compose.yml": "image: mcr.microsoft.com/mssql/server:2022\nMSSQL_SA_PASSWORD: Shop1!\n"
    },
    "LocalDB": {"a.json": '{"a": "Server=(localdb)\\\\one;User Id=sa;Password=Shop1;"}'},
    "default in code": {
        "settings.py": "A = {\n 'HOST': os.getenv('DB_HOST', 'localhost'),\n"
        " 'PASSWORD': os.getenv('DB_PASSWORD', 'shop'),\n}\n"
    },
    "a row": {"users.csv": "login;mail;password\nann;ann@corp.net;password\n"},
    "a sign after it": {"ci.yml": "PASSWORD: Pass123$\n"},
    "no addresses": {"ci.yml": "with: curl, xml\nUSE_ENDPOINTS: 1\nPASSWORD: admin\n"},
    "its user's default": {
        "settings.py": "USER = env('DB_USER', 'till')\nPASSWORD = env('DB_PASSWORD', 'till')\n"
    },
    "broker's container": {".env": "URL=amqp://guest:guest@rabbitmq:5672\n"},
    "file names": {"a.yml": "dockerfile: Dockerfile.local\nrun: a.sh\npassword: admin\n"},
    "another container": {
        "compose.yml": SERVER + "    environment:\n      POSTGRES_PASSWORD: shop\n"
        "  app:\n    environment:\n      POSTGRES_URL: till\n      DB_HOST: store\n"
    },
    "an image called server": {"up.sh": "docker run -e SA_PASSWORD=Shop1 mssql/server:2019-x\n"},
    "typed settings": {"settings.py": 'DB_USER: str = "till"\nDB_PASSWORD: str = "till"\n'},
    "commented": {".env": "# URL=postgres://app:shop@db.example.com/app\n"},
    "a server that is commented out": {"compose.yml": OFFERED, "db.env": "POSTGRES_PASSWORD=shop"},
    "the same with CRLF": {
        "compose.yml": OFFERED.replace("\n", "\r\n"),
        ".env": "URL=postgres://app:shop@store/app\n",
    },
    "its user's name and a word": {"a.yml": "host: localhost\nuser: nxqdb\npass: nxqdbrocks\n"},
    "its user's name, after a space": {"redis.conf": "masteruser till\nmasterauth till\n"},
    "loopback further down": {
        "ci.yml": "PGPASSWORD: shop\n" + "a: 1\n" * 4000 + "b: postgres://app:shop@localhost/a\n"
    },
    "a socket": {"a.conf": "serverurl = unix:///run/a.sock\npassword = admin\n"},
    "an example host": {".env": "SMTP_HOST=mail.example.com\nSMTP_PASSWORD=secret\n"},
    "a public resolver": {"a.yml": "dns: 8.8.8.8\npassword: admin\n"},
    "a keystore": {"a.yml": "address: 10.0.0.1\nkey-store-password: changeit\n"},
    "a plea": {".env": "JWT_SECRET=dev-secret-change-in-production\n"},
    "a description": {".env": "APP_KEY=SomeRandomStringOf64Characters\n"},
    "change me, in digits": {".env": "APP_SECRET=ch4n63m3n0w\n"},
    "counting": {".env": "SHOP_API_KEY=till_123456\n"},
    "a dummy in base64": {"a.yml": f"client_secret: {DUMMY}\n"},
    "no command": {
        "a.yml": '# On "HTTP error"\n# see https://corp.test\nsecret_key: "test-key"\n# "\n'
    },
}
NOT_LOCAL = {
    "under a mail server": {"a.yml": MAIL + "  admin:\n    password: admin\n"},
    "Rails, elsewhere": {"database.yml": RAILS % ("demo", "till", "<%= ENV['H'] %>")},
    "Rails, with a host": {"database.yml": RAILS % ("test", "till", "db.corp.test")},
    "Rails, with no sign": {"database.yml": RAILS % ("test", "shop", "<%= ENV['H'] %>")},
    "a host that ends as a file does": {"a.yml": "url: redis://users.db\npassword: admin\n"},
    "random": {
        "compose.yml": SERVER + "    environment:\n      - POSTGRES_PASSWORD={{alnum:14}}\n"
    },
    "random on loopback": {".env": "URL=postgres://app:{{alnum:14}}@localhost/app\n"},
    "short but random": {".env": "URL=postgres://app:3fRdsA38@localhost/app\n"},
    "three words": {".env": "URL=postgres://app:gravel-monsoon-fiddle@localhost/app\n"},
    "a cloud resource beside a server": {
        "a.tf": 'resource "aws_ecs_task_definition" "a" {\n  image: "postgres"\n'
        '  POSTGRES_PASSWORD = "shop"\n}\n'
    },
    "no sign": {".env": "DB_PASSWORD=shop\n"},
    "another server's": {"compose.yml": SERVER + "    environment:\n      - SMTP_PASSWORD=shop\n"},
    "outside host": {".env": "URL=postgres://app:postgres@db.corp.test/app\n"},
    "host holds it": {".env": "URL=postgres://app:postgres@postgres.corp.test/app\n"},
    "host far off": {".env": "DB_HOST=db.corp.test\n" + "\nA=1\n" * 300 + "PG_PASSWORD=admin\n"},
    "undefined host": {"compose.yml": SERVER, ".env": "URL=postgres://app:admin@orders1/app\n"},
    "in a command": {"a.sh": "export PGPASSWORD=postgres\npsql -h db.corp.test\n"},
    "another's loopback": {".env": "DB_HOST=localhost\nSMTP_PASSWORD=shop\n"},
    "production": {".env.production": "DB_HOST=localhost\nDB_PASSWORD=admin\n"},
    "its section": {"database.yml": "production:\n  password: postgres\n"},
    "commented, real host": {".env": "# URL=postgres://app:shop@db.corp.test/app\n"},
    "inventory": {"hosts.ini": "web1.corp.net ansible_user=root ansible_password=password\n"},
    "any name for a host": {"a.yml": "brokers: k1.corp.test:9092\npassword: secret\n"},
    "its variable": {".env": "KAFKA_BROKERS=k1.corp.io\n" + "A=1\n" * 300 + "KAFKA_PASS=admin\n"},
    "IP address": {"a.yml": "ip: 192.168.1.1\nuser: admin\npassword: admin\n"},
    "listed hosts": {"a.yml": "hosts:\n  - es1.corp.net\npassword: elastic\n"},
    "hosted account": {"a.yml": "account: xy12345.eu-west-1\npassword: password123\n"},
    "some admin": {".env": "WIKI_URL=https://wiki.corp.test\nADMIN_PASSWORD=admin\n"},
    "script": {"a.sh": "export PGPASSWORD=root\npsql -h db.corp.test\n"},
    "hosted service": {".env": "SNOWFLAKE_PASSWORD=password123\n"},
    "cloud resource": {"a.tf": 'resource "aws_db_instance" "a" {\n  password = "postgres"\n}\n'},
    "placeholder with digits": {".env": "DB_HOST=db.corp.test\nDB_PASSWORD=ChangeMe123!\n"},
    "the same in a URL": {".env": "URL=postgres://app:Example2024@db.corp.test/app\n"},
    "a placeholder's word": {".env": "DB_PASSWORD=WeAreHere2024!\n"},
    "a row with a host": {"logins.csv": "password;where\nadmin;wiki.corp.net\n"},
    "token in tests": {"tests/.env": "URL=http://a:ghp_{{crc32-base62:30}}@localhost\n"},
    "random, for a server that is commented out": {
        "compose.yml": OFFERED,
        "db.env": "POSTGRES_PASSWORD={{alnum:14}}",
    },
    "outside host, beside a server that is commented out": {
        "compose.yml": OFFERED,
        "db.env": "POSTGRES_HOST=db.corp.test\nPOSTGRES_PASSWORD=shop",
    },
    "its user's name and random letters": {
        "a.yml": "host: localhost\nuser: nxqdb\npass: nxqdbwkzjvqxh\n"
    },
    "its user's name and a word, with no sign": {"a.yml": "user: nxqdb\npass: nxqdbrocks\n"},
    "a socket and a host": {
        "a.conf": "serverurl = unix:///run/a.sock\nhost = a.corp.test\npassword = admin\n"
    },
    "a host in a variable": {"a.yml": "url: https://${WIKI}/\npassword: admin\n"},
    "an example host is no sign": {".env": "SMTP_HOST=mail.example.com\nSMTP_PASSWORD=shop\n"},
    "a host called example": {".env": "SMTP_HOST=example.corp.test\nSMTP_PASSWORD=secret\n"},
    "a resolver and a host": {"a.yml": "dns: 8.8.8.8\nip: 10.0.0.1\npassword: admin\n"},
    "a keystore, with no sign": {"a.yml": "address: 10.0.0.1\nkey-store-password: shop\n"},
    "a keystore in production": {"prod.yml": "key-store-password: changeit\n"},
    "a plea and random text": {".env": "JWT_SECRET=dev-secret-in-production-{{alnum:24}}\n"},
    "change me and random text": {".env": "APP_SECRET=ch4n63m3{{hex:24}}\n"},
    "a password that counts": {".env": "SHOP_PASSWORD=till_123456\n"},
    "counting, for an outside host": {".env": "SHOP_HOST=a.corp.test\nSHOP_API_KEY=till_123456\n"},
    "words in base64": {
        "a.yml": f"client_secret: {base64.b64encode(b'gravel-monsoon-fiddle').decode()}\n"
    },
    "a setting that is commented out": {".env": "# DB_PASSWORD=Shop2024\n"},
    "a note with digits": {".env": "# old DB_PASSWORD=Shop2024\n"},
    "a note with a host": {"a.ini": "; was host=db.corp.test,password=shop,db=0,tls=true\n"},
    "options after random text": {"a.ini": "cache = ssl=1,password={{alnum:14}},db=0,tls=true\n"},
}


@pytest.mark.parametrize("case", LOCAL)
def test_local_by_evidence(room, case):
    for path, text in LOCAL[case].items():
        room.write(path, text)
    report = room.audit()
    assert {key.evidence for key in report.keys} == {"local"}
    assert {severity for _, severity in findings(report)} == {"note"}


@pytest.mark.parametrize("case", NOT_LOCAL)
def test_stays_an_error(room, case):
    for path, text in NOT_LOCAL[case].items():
        room.write(path, room.mint(text))
    assert [severity for _, severity in findings(room.audit())] == ["error"]


def test_loopback_in_the_same_file_lends_nothing_to_another_service(room):
    room.write(".env", "URL=postgres://app:shop@localhost/a\nSMTP_PASSWORD=shop\n")
    assert sorted(key.evidence for key in room.audit().keys) == ["local", "sure"]


def test_a_plain_word_in_the_midst_of_a_comment_is_a_guess(room):
    room.write("app.ini", "; - redis: network=tcp,password=shop,db=0,pool_size=100\n")
    assert [key.evidence for key in room.audit().keys] == ["guess"]


def test_a_stock_password_in_the_environment_may_have_its_host_in_another_variable(room):
    room.env |= {"DB_PASSWORD": "postgres", "DB_HOST": "db.corp.test"}
    assert [key.evidence for key in room.audit().keys] == ["sure"]


@pytest.mark.parametrize(
    "text", ["DB_HOST=db.corp.test\nDB_PASSWORD=changeme\n", "A=mysql://a:changeme@db.corp.test\n"]
)
def test_a_placeholder_left_beside_a_real_host_is_a_guess(room, text):
    room.write(".env", text)
    assert [(key.evidence, key.host) for key in room.audit().keys] == [("guess", "db.corp.test")]


def test_equal_weak_values_part_and_keep_their_former_id(room):
    room.write("a/.env", "MYSQL_PASSWORD=shop\n")
    room.write("b/router.yml", "password: shop\n")
    keys = room.audit().keys
    assert [key.service for key in keys] == ["mysql", "unknown"]
    merged_id = min(
        make_id("k", "a/.env", "MYSQL_PASSWORD", "password"),
        make_id("k", "b/router.yml", "password", "password"),
    )
    assert all(merged_id in (key.id, *key.former_ids) for key in keys)


def test_a_weak_value_and_its_backup_are_one_key(room):
    room.write(".env", "DB_PASSWORD=shop\n")
    [before] = room.audit().keys
    room.write(".env.bak", "DB_PASSWORD=shop\n")
    [key] = room.audit().keys
    assert before.id in (key.id, *key.former_ids)


def test_a_granted_weak_value_is_still_one_key_with_its_copy(room):
    room.policy('[[grant]]\nservice = "postgres"\nenv = "PGPASSWORD"\n')
    room.env["PGPASSWORD"] = "hunter2024"
    room.write("notes/todo.md", "try hunter2024 again\n")
    assert [len(key.locations) for key in room.audit().keys] == [2]


def test_the_sweep_changes_no_id_service_or_host(room):
    password = room.mint.password()
    room.write(
        ".env", f"APP_PASSWORD={password}\nA=mysql://a:{room.mint.password()}@db.corp.test\n"
    )
    before = {(key.id, key.service, key.host) for key in room.audit().keys}
    room.write("~/code/a/.env", f"A=postgres://app:{password}@pg.corp.test\n")
    room.write("~/code/b/.env", f"A=mysql://a:{room.mint.password()}@db.corp.test\n")
    keys = room.audit().keys
    assert len({key.id for key in keys}) == 3
    assert before < {(key.id, key.service, key.host) for key in keys}
    assert "pg.corp.test" in {target.host for key in keys for target in key.opens}


def test_a_base64_private_key_is_one_key(room):
    encoded = base64.b64encode(room.mint.private_key().encode()).decode()
    room.write("secret.yaml", f"kind: Secret\ndata:\n  tls.key: {encoded}\n")
    [key] = room.audit().keys
    assert "private key" in key.kind
