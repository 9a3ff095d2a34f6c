"""The code that a store's `code` and `copy` name. Each loads only when it is needed."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from roomscan.keys.found import Found
from roomscan.keys.stores.document import Document, Surroundings

if TYPE_CHECKING:
    from roomscan.keys.stores.copying import StoreCopy, Wanted

CopyWriter = Callable[[Document, "Wanted"], "StoreCopy"]


def of_files(code: str | None) -> Callable[[Document], Iterator[Found]]:
    match code:
        case "aws":
            from roomscan.keys.stores.aws.credentials import parse
        case "aws_cache":
            from roomscan.keys.stores.aws.cache import parse
        case "azd":
            from roomscan.keys.stores.azure.azd import parse
        case "azure":
            from roomscan.keys.stores.azure.az import parse
        case "cursor":
            from roomscan.keys.stores.cursor import parse
        case "docker":
            from roomscan.keys.stores.docker import parse
        case "doppler":
            from roomscan.keys.stores.doppler import parse
        case "gcp":
            from roomscan.keys.stores.gcp.gcloud import parse
        case "gh":
            from roomscan.keys.stores.git.gh import parse
        case "git_config":
            from roomscan.keys.stores.git.config import parse
        case "git_credentials":
            from roomscan.keys.stores.git.credentials import parse
        case "glab":
            from roomscan.keys.stores.git.glab import parse
        case "gnupg":
            from roomscan.keys.stores.gnupg import parse
        case "huggingface":
            from roomscan.keys.stores.huggingface import parse
        case "kubernetes":
            from roomscan.keys.stores.kubernetes.kubeconfig import parse
        case "mysql":
            from roomscan.keys.stores.mysql import parse
        case "netrc":
            from roomscan.keys.stores.netrc import parse
        case "pgpass":
            from roomscan.keys.stores.pgpass import parse
        case "soot":
            from roomscan.keys.stores.soot import parse
        case "ssh":
            from roomscan.keys.stores.ssh.identities import parse
        case "wrangler":
            from roomscan.keys.stores.wrangler import parse
        case None:
            from roomscan.keys.stores.table import parse
        case _:
            raise ValueError(code)
    return parse


def of_variables(code: str | None) -> Callable[[Surroundings, dict[str, Any]], Iterator[Found]]:
    match code:
        case "aws":
            from roomscan.keys.stores.aws.credentials import from_variables
        case "azd":
            from roomscan.keys.stores.azure.azd import from_variables
        case "azure":
            from roomscan.keys.stores.azure.az import from_variables
        case "ci":
            from roomscan.keys.stores.ci import from_variables
        case "docker":
            from roomscan.keys.stores.docker import from_variables
        case "docker_sandbox":
            from roomscan.keys.stores.docker_sandbox import from_variables
        case "gcp":
            from roomscan.keys.stores.gcp.gcloud import from_variables
        case "git_config":
            from roomscan.keys.stores.git.config import from_variables
        case "ssh":
            from roomscan.keys.stores.ssh.identities import from_variables
        case None:
            from roomscan.keys.stores.table import from_variables
        case _:
            raise ValueError(code)
    return from_variables


def of_copies(store: dict[str, Any]) -> CopyWriter | None:
    """The writer of a store's copy; None for a store that cannot be split."""
    from roomscan.keys.stores.formats.known import FORMATS

    match store.get("copy"):
        case "aws":
            from roomscan.keys.stores.aws.credentials import copy
        case "azure":
            from roomscan.keys.stores.azure.az import copy
        case "claude_code":
            from roomscan.keys.stores.claude_code import copy_logins as copy
        case "docker":
            from roomscan.keys.stores.docker import copy
        case "gh":
            from roomscan.keys.stores.git.gh import copy
        case "git_config":
            from roomscan.keys.stores.git.config import copy
        case "git_credentials":
            from roomscan.keys.stores.git.credentials import copy
        case "glab":
            from roomscan.keys.stores.git.glab import copy
        case "kubernetes":
            from roomscan.keys.stores.kubernetes.kubeconfig import copy
        case "mysql":
            from roomscan.keys.stores.mysql import copy
        case "netrc":
            from roomscan.keys.stores.netrc import copy
        case "pgpass":
            from roomscan.keys.stores.pgpass import copy
        case "ssh":
            from roomscan.keys.stores.ssh.identities import copy
        case "wrangler":
            from roomscan.keys.stores.wrangler import copy
        case None if "format" in store and FORMATS[store["format"]].write:
            from roomscan.keys.stores.table_copy import copy
        case None:
            return None
        case unknown:
            raise ValueError(unknown)
    return copy
