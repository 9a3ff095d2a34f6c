"""The identities that a CI job is given. Each job gets new values, and keeps the same ids."""

from collections.abc import Iterator
from typing import Any

from roomscan.keys.detect.named.values import is_placeholder
from roomscan.keys.detect.reveal.jwt import CLOUDS, claims_of
from roomscan.keys.found import Evidence, Found
from roomscan.keys.stores import logins
from roomscan.keys.stores.document import Surroundings
from roomscan.keys.stores.formats import loose
from roomscan.keys.stores.formats.times import to_seconds
from roomscan.model import Sign

_MINTER = ("ACTIONS_ID_TOKEN_REQUEST_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_URL")


def minter_at(url: str, headers: dict[str, Any]) -> Found | None:
    """The job's OIDC minter, where a file records the request, as `gha-creds-*.json` does."""
    scheme, _, token = loose.text(headers.get("Authorization")).partition(" ")
    host = logins.split_url(url).host or ""
    of_actions = host.endswith(".actions.githubusercontent.com") or "/idtoken" in url
    if not (of_actions and scheme == "Bearer") or is_placeholder(token):
        return None
    return _minter(token)._replace(id_basis="actions minter").lasting(expires=_expiry(token))


def _expiry(token: str) -> float | None:
    return to_seconds(claims_of(token).get("exp"))


def _minter(token: str) -> Found:
    return Found(
        "github-actions",
        "OIDC token minter",
        token,
        evidence=Evidence.SHAPE,
        signs=(Sign("any-audience"),),
    ).linked(opens=CLOUDS)


def from_variables(room: Surroundings, entry: dict[str, Any], /) -> Iterator[Found]:
    env = dict(room.env)
    match entry["service"]:
        case "gitlab":
            return _gitlab(env)
        case "azure-devops":
            return _job_token(env, "azure-devops", "SYSTEM_ACCESSTOKEN", "SYSTEM_TEAMPROJECT")
        case "buildkite":
            return _job_token(
                env, "buildkite", "BUILDKITE_AGENT_ACCESS_TOKEN", "BUILDKITE_PIPELINE_SLUG"
            )
    return _github(env)


def _job_token(env: dict[str, str], service: str, variable: str, project: str) -> Iterator[Found]:
    """A token with which the job can ask its CI system for an OIDC token."""
    for token in loose.secrets(env, variable):
        found = Found(service, "job token", token, principal=env.get(project), variable=variable)
        yield found._replace(identity=f"{service} job {found.principal}").linked(opens=CLOUDS)


def _github(env: dict[str, str]) -> Iterator[Found]:
    repository = env.get("GITHUB_REPOSITORY")
    job = Found("github-actions", "job token", evidence=Evidence.SHAPE, principal=repository)
    for token in loose.secrets(env, _MINTER[0]):
        for variable in filter(env.get, _MINTER):
            yield (
                _minter(token)
                ._replace(
                    principal=repository, identity=f"actions minter {repository}", variable=variable
                )
                .selected(precedence=0)
            )
    for token in loose.secrets(env, variable := "ACTIONS_RUNTIME_TOKEN"):
        yield job._replace(
            kind="runtime token",
            secret=token,
            identity=f"actions runtime {repository}",
            signs=(Sign("writes-caches"),),
            variable=variable,
        ).selected(precedence=0)


def _gitlab(env: dict[str, str]) -> Iterator[Found]:
    host = logins.split_url(env.get("CI_SERVER_HOST") or env.get("CI_SERVER_URL", "")).host
    project = env.get("CI_PROJECT_PATH")
    for token in loose.secrets(env, variable := "CI_JOB_TOKEN"):
        found = Found("gitlab", "CI job token", token, host=host, principal=project)
        yield found._replace(identity=f"gitlab job {host} {project}", variable=variable)
    for token in loose.secrets(env, variable := "CI_DEPLOY_PASSWORD"):
        found = Found("gitlab", "deploy token", token, host=host, variable=variable)
        yield found._replace(principal=env.get("CI_DEPLOY_USER"))
