"""A deny on a domain covers each host under it. A grant covers its own host alone."""

import pytest

from rooms import findings


def finding_for_key(room):
    [finding] = [each for each in room.audit().findings if each.key]
    return finding


def login_at(room, host):
    room.write("~/.pgpass", f"{host}:5432:*:app:{room.mint.password()}\n")


@pytest.mark.parametrize("service", ["", 'service = "postgres"\n'])
@pytest.mark.parametrize(
    ("host", "is_covered"),
    [
        ("corp.test", True),
        ("api.corp.test", True),
        ("a.b.CORP.test", True),
        ("othercorp.test", False),
        ("corp.test.other.test", False),
    ],
)
def test_a_deny_covers_the_hosts_under_its_own(room, service, host, is_covered):
    room.policy(f'[[deny]]\n{service}host = "corp.test"\n')
    login_at(room, host)
    finding = finding_for_key(room)
    if is_covered:
        assert (finding.check, finding.severity) == ("second-key", "error")
        assert host.lower() in finding.route[-2]
    else:
        assert (finding.check, finding.severity) == ("stray-key", "warning")


def test_a_deny_does_not_cover_the_domain_above_it(room):
    room.policy('[[deny]]\nhost = "api.corp.test"\n')
    login_at(room, "corp.test")
    finding = finding_for_key(room)
    assert (finding.check, finding.severity) == ("stray-key", "warning")


def test_a_grant_says_nothing_of_the_hosts_under_its_own(room):
    room.policy('[[grant]]\nservice = "postgres"\nhost = "corp.test"\nenv = "URL"\n')
    room.env["URL"] = f"postgres://app:{room.mint.password()}@corp.test/app"
    login_at(room, "api.corp.test")
    finding = finding_for_key(room)
    assert (finding.check, finding.severity) == ("stray-key", "warning")


@pytest.mark.parametrize(
    ("then", "now", "count"), [("api.corp.test", "corp.test", 0), ("corp.test", "api.corp.test", 1)]
)
def test_only_a_narrower_deny_widens_a_grant(room, then, now, count):
    room.policy(f'[[deny]]\nhost = "{then}"\n')
    room.commit()
    room.policy(f'[[deny]]\nhost = "{now}"\n')
    assert len(findings(room.audit(base="HEAD"), "widened-grant")) == count
