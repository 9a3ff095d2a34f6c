"""The checks of a workflow's job: second-key, stray-key, wrong-identity and widened-grant."""

from collections.abc import Iterator

from roomscan import services
from roomscan.checks import wording
from roomscan.link.scene import Limit, Standing
from roomscan.model import UNKNOWN, Check, Deny, Finding, Place, Severity
from roomscan.model.jobs import Job, JobKey

_GITHUB = "github"


def ungranted(job: Job, standing: Standing) -> Iterator[Finding]:
    """A finding for each of the job's own keys that nobody granted, and no waiver names."""
    for each in job.keys:
        key = each.key
        if key.id in standing.granted or not key.sure or standing.reach[key.id].accepted:
            continue
        limit = _bypassed_limit(each, standing)
        if _adds_nothing(each, job, standing, limit):
            continue
        yield _finding(job, each, limit)


def _bypassed_limit(each: JobKey, standing: Standing) -> Limit | None:
    """A deny comes first. A grant to every agent that means none of the job's keys is no limit."""
    idle = {grant for grant, keys in standing.matches if grant.optional and not keys}
    limits = (limit for limit in standing.limits if limit.by not in idle)
    matching = (limit for limit in limits if any(map(limit.covers, each.key.opens)))
    return min(matching, key=lambda limit: not isinstance(limit.by, Deny), default=None)


def _adds_nothing(each: JobKey, job: Job, standing: Standing, limit: Limit | None) -> bool:
    """Whether the files show that the key can do no more than what the agent was given."""
    if each.is_needed:
        return limit is None
    if each.writes is None:
        return False
    granted = [
        other
        for other in job.keys
        if other.key.service == _GITHUB and other.key.id in standing.granted
    ]
    if limit and not granted:
        return False  # even a token that only reads goes round a deny
    return each.writes <= {scope for other in granted for scope in other.writes or ()}


def _finding(job: Job, each: JobKey, limit: Limit | None) -> Finding:
    agent, key, location = job.agent, each.key, each.key.locations[0]
    route = [f"{agent.id} runs {agent.runtime} ({agent.declared})"]
    route += (way.step for way in each.routes)
    route.append(f"it is the {wording.described(key)}")
    severity: Severity = "error" if limit or services.is_a(key.service, "cloud") else "warning"
    if limit:
        why = f"which goes round {wording.limit(limit.by)}"
        route += [f"it opens {limit.target}", f"that goes round {wording.limit(limit.by)}"]
    else:
        why = "which nobody granted it"
        known = key.service != UNKNOWN
        route.append(f"it opens {key.opens[0] if known else 'a service that is not known'}")
    return wording.finding(
        Check.SECOND_KEY if limit else Check.STRAY_KEY,
        [key.id],
        severity,
        [agent],
        f"{agent.id} can reach the {key.label} of {location}, {why}.",
        route,
        wording.sentence("; also ".join(dict.fromkeys(way.fix for way in each.routes))),
        [key],
        location,
        limit.by.declared if limit else None,
    )


def model_logins(job: Job, standing: Standing) -> Iterator[Finding]:
    """A finding where the login with which the agent calls its model opens a denied cloud."""
    for each in job.keys:
        key, grant = each.key, standing.granted.get(each.key.id)
        limit = _bypassed_limit(each, standing)
        opens_more = not services.is_a(key.service, "model-provider")
        if grant and grant.is_own_login and opens_more and limit and isinstance(limit.by, Deny):
            yield wording.finding(
                Check.EXPOSED_GRANT,
                key.id,
                "warning",
                [job.agent],
                f"{job.agent.id} calls its model with the {key.label} of {key.locations[0]}, "
                f"which also opens {limit.target}.",
                [
                    *(way.step for way in each.routes),
                    f"used directly, it may go round {wording.limit(limit.by)}",
                ],
                "Sign in as an identity that can only call the model, and accept this.",
                [key],
                key.locations[0],
                limit.by.declared,
            )


def own_tokens(job: Job, standing: Standing) -> Iterator[Finding]:
    """A finding where the agent's settings deny GitHub, yet its action gives it a token."""
    by_policy = {
        key.id for grant, keys in standing.matches if not grant.handed_over for key in keys
    }
    for each in job.keys:
        key, limit = each.key, _bypassed_limit(each, standing)
        is_unconfirmed = each.is_own_token and key.id in standing.granted.keys() - by_policy
        if is_unconfirmed and limit and isinstance(limit.by, Deny):
            yield wording.finding(
                Check.EXPOSED_GRANT,
                key.id,
                "warning",
                [job.agent],
                f"{job.agent.id} can read the {key.label} with which its action works, "
                f"and that opens {limit.target}.",
                [
                    *(way.step for way in each.routes),
                    f"used directly, it may go round {wording.limit(limit.by)}",
                ],
                "Take from the token each permission that the deny withholds, and accept this.",
                [key],
                key.locations[0],
                limit.by.declared,
            )


def app_tokens(job: Job) -> Iterator[Finding]:
    """A finding where `permissions:` keep the contents read-only, and an App token writes them."""
    if job.permissions is None or ("contents", "write") in job.permissions:
        return
    for key, writes, cure in job.app_tokens:
        scopes = wording.listing(sorted(writes))
        yield wording.finding(
            Check.WRONG_IDENTITY,
            key.id,
            "warning",
            [job.agent],
            f"The permissions of {job.agent.id} do not let it write contents, but the action at "
            f"{key.locations[0]} fetches an App token that does.",
            [
                f"`permissions:` at {job.permissions_at} bind only the job's own token",
                f"the action trades the job's OIDC identity for a token that writes {scopes}",
                "the agent acts with that token",
            ],
            wording.sentence(cure),
            [key],
            key.locations[0],
            job.permissions_at,
        )


def widenings(now: Job, then: Job | None, since: str) -> Iterator[Finding]:
    """A finding for each key and each permission that the job did not have before."""
    for subject, change, place in (*_new_keys(now, then), *_new_permissions(now, then)):
        yield wording.finding(
            Check.WIDENED_GRANT,
            subject,
            "warning",
            [now.agent],
            f"Since {since}, a change {change}.",
            [f"{place} {change}"],
            f"Have a person confirm the change at {place}, or undo it.",
            declared=place,
        )


def _new_keys(now: Job, then: Job | None) -> Iterator[tuple[str, str, Place]]:
    """A key that is handed to the agent's step is reported as a grant, and not here."""
    earlier = {each.key.id: each for each in then.keys} if then else {}
    handed = {grant.key for grant in now.agent.grants if grant.handed_over}
    for each in now.keys:
        key, old, place = each.key, earlier.get(each.key.id), each.routes[0].place
        if old is None and key.sure and key.id not in handed:
            yield key.id, f"lets {now.agent.id} reach the {key.label}", place
        elif old and then and now.permissions == then.permissions and _writes_more(each, old):
            change = f"lets {now.agent.id} write more with the {wording.described(key)}"
            yield f"{key.id} {each.writes and sorted(each.writes)}", change, place


def _writes_more(new: JobKey, old: JobKey) -> bool:
    return old.writes is not None and (new.writes is None or not new.writes <= old.writes)


def _new_permissions(now: Job, then: Job | None) -> Iterator[tuple[str, str, Place]]:
    name, place = now.agent.id, now.permissions_at
    if now.permissions is None:
        if then and then.permissions is not None:
            yield "permissions", f"leaves the permissions of {name} to the repository", place
        return
    earlier = dict(then.permissions or ()) if then else {}
    for scope, level in now.permissions:
        # A job that is new, or that stated no permissions, has no reading to compare with.
        is_compared = level == "write" or (then is not None and then.permissions is not None)
        if is_compared and earlier.get(scope) not in (level, "write"):
            yield f"{scope}: {level}", f"gives {name} the permission `{scope}: {level}`", place
