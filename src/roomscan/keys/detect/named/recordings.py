"""Where a written request goes: in an .http file, a cassette, a HAR file or a collection."""

from roomscan.keys.detect.lazy import pattern

_REACH = 16384
_MOST_HEADERS = 20

# Recordings give each exchange a `request` and then a `response`.
_PART = pattern(rb"""(?<![\w.-])(request|response)"?:[ \t]*+[\r\n{\[]""")
_ADDRESS = pattern(
    rb"""(?<![\w.\\-])"?(?:uri|url|raw)"?: ?["']?https?://(?:[^\s@/"']{0,200}@)?(\w[\w.-]*+)"""
)
_REQUEST_LINE = pattern(
    rb"[ \t>]*+(?:(?:GET|POST|PUT|PATCH|DELETE|HEAD) https?://|Host: )(\w[\w.-]*+)(?![^\s/]*@)"
)
_HEADER_LINE = pattern(rb"[ \t>]*+[\w-]++: ")


def hosts_at(data: bytes, offset: int) -> list[str]:
    """The host of the request that holds an offset, if one does."""
    return _above_headers(data, offset) or _of_exchange(data, offset)


def _above_headers(data: bytes, offset: int) -> list[str]:
    """For a request as HTTP writes it, with the offset in one of its headers."""
    end = offset
    for _ in range(_MOST_HEADERS):
        start = data.rfind(b"\n", max(0, end - _REACH), end) + 1
        if end != offset and (request := _REQUEST_LINE().match(data, start, end)):
            return [request[1].decode().lower()]
        if not (start and _HEADER_LINE().match(data, start, end)):
            break
        end = start - 1
    return []


def _of_exchange(data: bytes, offset: int) -> list[str]:
    floor = max(0, offset - _REACH)
    response = data.find(b"response", offset, offset + _REACH)
    if response < 0:
        return []
    request = data.rfind(b"request", floor, offset)
    while request >= 0 and not _PART().match(data, request):
        request = data.rfind(b"request", floor, request)
    end = _PART().search(data, request + 1, offset + _REACH) if request >= 0 else None
    if end is None or end[1] != b"response" or end.start() < offset:
        return []
    addresses = _ADDRESS().findall(data, request, end.start())
    return list(dict.fromkeys(host.decode().lower() for host in addresses))
