"""The further hosts of a list, such as a replica set's or a cluster's. A key opens each of them."""

from collections.abc import Iterator

from roomscan import services
from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named import values
from roomscan.keys.found import Found
from roomscan.model import Target
from roomscan.rulebook import listed

_REACH = 4096
_LONGEST_NAME = 120

# What stands between one host and the next: a port and a path, a comma or a dash, and a scheme.
_NEXT_HOST = pattern(
    rb"""(?x)
    (?::[\w${}]++)? (?:/[\w./-]*+)? ["']?
    (?:\ ?,\s{0,80} | \r?\n\ {0,80}-\ )
    ["']? (?:[\w+]++://(?:[^\s@/,]{1,200}+@)?)?
    ([a-z\d][\w-]*+(?:\.[\w-]++)++) (?![@=(]|:\s|["']\ ?[:=])
    """
)
_NAME_BEFORE = pattern(rb"""([\w.-]*+)["']? ?[:=][\s"'\[-]*+(?:\w++://)?\Z""")


def with_listed_hosts(found: Found, data: bytes, offset: int) -> Found:
    """Ties a key to the rest of each list near `offset` that begins with one of its hosts."""
    own = [host for host in (found.host, *(each.host for each in found.links.opens)) if host]
    if not own:
        return found
    near = data[max(0, offset - _REACH) : offset + _REACH]
    for value in found.values:  # nothing that is shown may come from the secret
        near = near.replace(value.encode(errors="replace"), b"*") if value else near
    hosts = dict.fromkeys(host for first in own for host in _after(first, near.lower()))
    added = [Target(found.service, host) for host in hosts if host not in own]
    return found.linked(opens=(*found.links.opens, *added)) if added else found


def _after(first: str, text: bytes) -> Iterator[str]:
    wanted = first.lower().encode(errors="replace")
    end = 0
    while (start := text.find(wanted, end)) >= 0:
        end = start + len(wanted)
        if not (_NEXT_HOST().match(text, end) and _begins_a_list(text, start)):
            continue
        while item := _NEXT_HOST().match(text, end):
            end = item.end()
            if not values.is_placeholder(host := item[1].decode()):
                yield host


def _begins_a_list(text: bytes, start: int) -> bool:
    """Whether a list of servers begins here. NO_PROXY and ALLOWED_HOSTS are lists of no key's."""
    name = _NAME_BEFORE().search(text, max(0, start - _LONGEST_NAME), start)
    if name is None:
        return text.endswith((b"@", b"://"), 0, start)
    words = services.words(name[1].decode())
    return all(listed(each).isdisjoint(words) for each in ("other-addresses", "other-lists"))
