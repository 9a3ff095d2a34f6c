"""JSON Web Tokens. Claims are unverified hints, and only named ones are reported."""

import base64
import json
import re
from typing import Any

from roomscan import services
from roomscan.keys.detect.probe import Window
from roomscan.keys.found import Evidence, Found
from roomscan.model import UNKNOWN, Sign, Target

# What a CI job's identity token can be exchanged for.
CLOUDS = (Target("aws"), Target("gcp"), Target("azure"))

_CLOUD_AUDIENCES = {
    "sts.amazonaws.com": "aws",
    "iam.googleapis.com/": "gcp",
    "api://AzureADTokenExchange": "azure",
}
# Bitbucket Pipelines, Buildkite, Azure Pipelines, HCP Terraform and Semaphore.
_CI_ISSUER = re.compile(
    r"https://(?:api\.bitbucket\.org/.*/pipelines-config/|agent\.buildkite\.com$"
    r"|vstoken\.dev\.azure\.com/|app\.(?:eu\.)?terraform\.io$|[\w-]+\.semaphoreci\.com$)"
)
# Entra issues the tokens of Azure Pipelines' newer service connections, with such a subject.
_PIPELINE_SUBJECT = re.compile(r"/eid1/.*/sc/")
_SERVICE_ACCOUNT = "system:serviceaccount:"
_ENTRA_ISSUERS = (
    "https://sts.windows.net/",
    "https://login.microsoftonline.com/",
    "https://login.microsoftonline.us/",
    "https://login.partner.microsoftonline.cn/",
)


def claims_of(token: str) -> dict[str, Any]:
    """A JWT's claims, or nothing if the text is not a JWT."""
    try:
        claims = json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
    except (IndexError, ValueError, RecursionError):
        return {}
    return claims if isinstance(claims, dict) else {}


def reveal(found: Found, match: re.Match[bytes], window: Window) -> Found | None:
    if match.start() in window.tokens:
        return None  # a vendor's rule knows it by the text before it
    claims = claims_of(match[0].decode())
    issuer, subject = str(claims.get("iss", "")), str(claims.get("sub", ""))
    if not claims or subject == "1234567890" or issuer == "supabase-demo":
        return None
    expires = claims.get("exp")
    found = found._replace(principal=subject or None).lasting(
        expires=expires if isinstance(expires, int | float) else None
    )
    if issuer == "supabase":
        return _of_supabase(found, claims)
    if job := _of_ci_job(found, claims, issuer):
        return job
    if subject.startswith(_SERVICE_ACCOUNT):
        found = found._replace(service="kubernetes", kind="service account token")
    elif issuer.startswith(_ENTRA_ISSUERS):
        found = found._replace(
            service="azure",
            account=str(claims.get("tid", "")) or None,
            principal=str(claims.get("upn") or claims.get("appid") or subject) or None,
        )
    found = found.linked(opens=(*found.links.opens, *_exchanged_at(claims, issuer)))
    if found.lifetime.expires is not None and issuer and subject:
        found = found._replace(id_basis=f"jwt {issuer} {subject}")
    if found.service == UNKNOWN:
        # Anyone can sign a JWT, so its shape alone names no provider.
        service = services.at(UNKNOWN, issuer).service if "://" in issuer else UNKNOWN
        found = found._replace(service=service, id_basis=found.id_basis or found.secret)
        if window.source.installed:
            found = found._replace(evidence=Evidence.GUESS)
    return found


def _exchanged_at(claims: dict[str, Any], issuer: str) -> tuple[Target, ...]:
    """The clouds that may trade an identity token for keys: any that trusts a CI system."""
    # Terraform Enterprise has an issuer of its own, and the claims of HCP Terraform.
    is_of_run = "terraform_run_phase" in claims
    if is_of_run or _CI_ISSUER.match(issuer) or _PIPELINE_SUBJECT.match(str(claims.get("sub"))):
        return CLOUDS
    audience = str(claims.get("aud", ""))
    return tuple(Target(cloud) for name, cloud in _CLOUD_AUDIENCES.items() if name in audience)


def _of_supabase(found: Found, claims: dict[str, Any]) -> Found | None:
    """None for the `anon` key, which is public."""
    if claims.get("role") == "anon":
        return None
    wide = claims.get("role") == "service_role"
    return found._replace(
        service="supabase",
        kind="service_role key" if wide else "token",
        account=str(claims.get("ref", "")) or None,
        signs=(Sign("service-role"),) if wide else (),
    )


def _of_ci_job(found: Found, claims: dict[str, Any], issuer: str) -> Found | None:
    """These do not open their issuer's API. Their subject changes with the branch."""
    # An enterprise has an issuer of its own, and a repository may choose its subject's form.
    of_workflow = "repository" in claims and "job_workflow_ref" in claims and "scp" not in claims
    if of_workflow or issuer.startswith("https://token.actions.githubusercontent.com"):
        service, project = "github-actions", claims.get("repository")
        if not (of_workflow or str(claims.get("sub")).startswith("repo:")):
            return found._replace(service=service, kind="job token").lasting(rotates=True)
    elif "job_id" in claims and "project_path" in claims:
        service, project = "gitlab-ci", claims["project_path"]
    elif issuer.startswith("https://oidc.circleci.com/"):
        service, project = "circleci-job", claims.get("oidc.circleci.com/project-id")
    else:
        return None
    return found._replace(
        service=service,
        kind="identity token",
        principal=str(project),
        id_basis=f"jwt {issuer} {project} {claims.get('aud')}",
    ).linked(opens=CLOUDS)
