"""Where a recorded request went: in a VCR cassette, a HAR file or a Postman collection."""

from roomscan.keys.detect.lazy import pattern

_REACH = 16384

# These formats give each exchange a `request` and then a `response`.
_PART = pattern(rb"""(?<![\w.-])(request|response)"?:[ \t]*+[\r\n{\[]""")
_ADDRESS = pattern(
    rb"""(?<![\w.\\-])"?(?:uri|url|raw)"?: ?["']?https?://(?:[^\s@/"']{0,200}@)?(\w[\w.-]*+)"""
)


def hosts_at(data: bytes, offset: int) -> list[str]:
    """The host of the recorded request that holds an offset, if one does."""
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
