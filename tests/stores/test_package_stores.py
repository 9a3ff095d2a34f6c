"""Registry and infrastructure stores, in the less usual forms and places that their tools allow."""

import pytest
from test_simple_stores import identities

TOKEN = "{{alnum:32}}"


def named(room, path, template):
    room.write(path, room.mint(template))
    report = room.audit()
    assert not report.blind_spots
    return identities(report)


@pytest.mark.parametrize("password", ["", "NOPASS", "x-oauth-basic"])
@pytest.mark.parametrize(
    ("path", "template", "key"),
    [
        ("~/.pypirc", "[fury]\nusername = %s\npassword = %s\n", "pypi #fury"),
        (
            "~/.config/pypoetry/auth.toml",
            '[http-basic.fury]\nusername = "%s"\npassword = "%s"\n',
            "pypi #fury",
        ),
        (
            "~/.composer/auth.json",
            '{"http-basic": {"php.corp.test": {"username": "%s", "password": "%s"}}}',
            "packagist @php.corp.test",
        ),
        (
            "~/.config/helm/repositories.yaml",
            'repositories:\n- {name: fury, username: "%s", password: "%s"}\n',
            "helm #fury",
        ),
    ],
    ids=["twine", "poetry", "composer", "helm"],
)
def test_a_token_given_as_the_user_name_is_the_secret(room, path, template, key, password):
    assert named(room, path, template % (TOKEN, password)) == [key]


@pytest.mark.parametrize("user", ["svc-artifact-publisher2", "Ada.Lovelace@eng.corp.test"])
def test_a_long_user_name_is_still_a_keyring_login(room, user):
    assert named(room, "~/.pypirc", f"[corp]\nusername = {user}\n") == [
        f"pypi #corp ~{user} pointer"
    ]
