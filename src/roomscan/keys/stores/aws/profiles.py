"""AWS profiles, and which credential botocore would use for each."""

import hashlib
import re
import shlex
from typing import NamedTuple

from roomscan.keys.found import Found
from roomscan.keys.stores.document import Surroundings
from roomscan.keys.stores.formats import ini
from roomscan.model import UnreadableError

Options = dict[str, str]

_ROLE_ARN = re.compile(r"arn:[\w-]+:(?:iam|sts)::(\d{12}):(?:role/(?:.*/)?|assumed-role/)([^/\s]+)")


class Profiles(NamedTuple):
    """What a config file and a credentials file say together."""

    config: dict[str, Options]
    credentials: dict[str, Options]
    sessions: dict[str, Options]

    def merged(self, name: str) -> Options:
        options = self.config.get(name, {}) | self.credentials.get(name, {})
        return options | self.sessions.get(options.get("sso_session", ""), {})

    def names(self) -> list[str]:
        return list(self.config | self.credentials)

    def winner(self, name: str) -> str | None:
        """The kind of credential that selecting this profile gives."""
        options = self.merged(name)
        in_order = {
            "role": "role_arn" in options,
            "sso": "sso_account_id" in options,
            "credentials": "aws_access_key_id" in self.credentials.get(name, {}),
            "login": "login_session" in options,
            "process": "credential_process" in options,
            "config": "aws_access_key_id" in options,
        }
        return next((kind for kind, present in in_order.items() if present), None)

    def as_source(self, name: str) -> str | None:
        """The kind that a role's `source_profile` gives: the profile's own keys come first."""
        if "aws_access_key_id" in self.credentials.get(name, {}):
            return "credentials"
        return "config" if "aws_access_key_id" in self.merged(name) else self.winner(name)


def name_in_config(section: str, kind: str = "profile") -> str | None:
    """The name in a config file's `[profile x]`, or None for a section that botocore ignores."""
    if section == "default" and kind == "profile":
        return section
    try:
        words = shlex.split(section)
    except ValueError:
        return None
    return words[1] if len(words) == 2 and words[0].lower() == kind else None


def from_sections(config: dict[str, Options], credentials: dict[str, Options]) -> Profiles:
    def named(kind: str) -> dict[str, Options]:
        pairs = ((name_in_config(section, kind), options) for section, options in config.items())
        return {name: options for name, options in pairs if name}

    return Profiles(named("profile"), credentials, named("sso-session"))


def live_profiles(room: Surroundings) -> Profiles:
    def read(variable: str, default: str) -> dict[str, Options]:
        try:
            path = room.machine.resolve(room.env.get(variable) or default)
            return ini.sections(room.read(path) or "")
        except UnreadableError:
            return {}  # reported when the file itself is parsed

    config = read("AWS_CONFIG_FILE", "~/.aws/config")
    return from_sections(config, read("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials"))


def role(arn: str) -> Found:
    match = _ROLE_ARN.match(arn)
    account, name = match.groups() if match else (None, arn)
    return Found("aws", "role", account=account, principal=name, identity=f"aws {account} {name}")


def sso_role(options: Options) -> Found:
    portal = options.get("sso_start_url", "").rstrip("/#")
    login = f"aws sso {portal}"
    account, name = options["sso_account_id"], options.get("sso_role_name")
    return Found(
        "aws",
        "SSO role",
        account=account,
        principal=name,
        identity=f"aws sso {portal} {account} {name}",
    ).linked(family=login, via=(login,))


def login(session: str) -> Found:
    account = re.search(r"::(\d{12}):", session)
    return Found(
        "aws",
        "console login",
        account=account[1] if account else None,
        principal=session.rpartition(":")[2],
        identity=f"aws login {session}",
    )


def sso_cache_name(options: Options) -> str:
    session = options.get("sso_session") or options.get("sso_start_url", "")
    return hashlib.sha1(session.encode(), usedforsecurity=False).hexdigest() + ".json"
