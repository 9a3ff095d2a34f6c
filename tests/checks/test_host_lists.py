"""A key for a list of hosts opens each of them."""

import pytest

from rooms import findings

A, B = "one.corp.test", "two.corp.test"
SETTINGS = {
    "mongo": (".env", f"MONGO_URL=mongodb://app:SECRET@{A}:27017,{B}:27017/x?replicaSet=a"),
    "postgres": (".env", f"DATABASE_URL=postgresql://app:SECRET@{A},{B}/x"),
    "urls": (".env", f"BROKER=amqp://app:SECRET@{A},amqp://app:SECRET@{B}"),
    "variable": (".env", f"DB_HOST={A},{B}\nDB_USER=app\nDB_PASSWORD=SECRET"),
    "spaced": (".env", f'DB_HOST="{A}, {B}"\nDB_PASSWORD=SECRET'),
    "far": (".env", f"KAFKA_BROKERS={A}:9092,{B}:9092\n\nKAFKA_PASSWORD=SECRET"),
    "schemes": (".env", f"ES_HOSTS=https://{A}:9200,https://{B}:9200\nES_PASSWORD=SECRET"),
    "yaml": ("c.yml", f"db:\n  host: {A},{B}\n  password: SECRET"),
    "flow": ("c.yml", f'out:\n  hosts: ["{A}:9200", "{B}:9200"]\n  password: SECRET'),
    "block": ("c.yml", f"out:\n  hosts:\n    - {A}:9200\n    - {B}:9200\n  password: SECRET"),
    "json": (
        "c.json",
        f'{{\n  "hosts": [\n    "{A}",\n    "{B}"\n  ],\n  "password": "SECRET"\n}}',
    ),
    "jdbc": ("a.properties", f"db.url=jdbc:postgresql://{A}:5432,{B}:5432/x\ndb.password=SECRET"),
    "libpq": (".env", f'DSN="host={A},{B} user=app password=SECRET"'),
    "service": ("~/.pg_service.conf", f"[db]\nhost={A},{B}\nuser=app\npassword=SECRET"),
    "container": (".env", f"DB_HOST=db,{B}\nDB_PASSWORD=SECRET"),
}


def denied(room, host):
    room.policy(f'[[deny]]\nhost = "{host}"\n')
    return ("second-key", "error") in findings(room.audit())


@pytest.mark.parametrize("name", SETTINGS)
def test_a_deny_on_a_later_host_of_a_list_is_seen(room, name):
    path, text = SETTINGS[name]
    room.write(path, text.replace("SECRET", room.mint("{{alnum:24}}")) + "\n")
    assert (denied(room, B), denied(room, "three.corp.test")) == (True, False)
    assert denied(room, A) or A not in text


def test_the_environment_has_such_lists_too(room):
    room.env.update(DB_HOST=f"{A},{B}", DB_PASSWORD=room.mint("{{alnum:24}}"))
    assert denied(room, B)


def test_another_list_that_begins_with_the_host_is_not_the_key_s(room):
    password = room.mint("{{alnum:24}}")
    lists = f"NO_PROXY={A},{B}\nALLOWED_HOSTS={A},{B}\n"
    room.write(".env", f"DB_HOST={A}\nDB_PASSWORD={password}\n{lists}")
    assert (denied(room, A), denied(room, B)) == (True, False)
