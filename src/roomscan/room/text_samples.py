"""Tells a large text file from a binary one, by samples of it."""

import re
from typing import IO

from roomscan.room import content

_SAMPLES = 16
_SAMPLE_SIZE = 4096
# Control codes that text does not have, and bytes that could not be decoded. They make up over
# 3% of random data, in each of the encodings below.
_FOREIGN = re.compile("[\x01-\x06\x0e-\x1a\x1c-\x1f\ufffd]")
_MOST_FOREIGN = 0.01
# Once its NULs are gone, the first stands for every encoding of single bytes, and for UTF-8.
_ENCODINGS = ("latin-1", "utf-16-le", "utf-16-be")


def may_be_text(file: IO[bytes], size: int) -> bool:
    """Whether the file begins as text or is mostly text. Its position is left at the start.

    A NUL proves nothing. A dump can quote one, UTF-16 is half NULs, and a log that was truncated
    while in use begins with as many as it had bytes.
    """
    head = _sample(file, 0)
    if content.is_text(head):
        return True
    if content.kind_of(head):
        return False
    last = max(0, size - _SAMPLE_SIZE)
    samples = (_sample(file, last * number // (_SAMPLES - 1)) for number in range(_SAMPLES))
    are_text = [_is_text(sample) for sample in samples if sample.strip(b"\0")]
    # With only NULs in the samples, nothing speaks against text between them.
    return not are_text or are_text[0] or 2 * sum(are_text) >= len(are_text)


def _sample(file: IO[bytes], offset: int) -> bytes:
    file.seek(offset - offset % 2)  # UTF-16 has its characters at even offsets
    sample = file.read(_SAMPLE_SIZE)
    file.seek(0)
    return sample


def _is_text(sample: bytes) -> bool:
    for encoding in _ENCODINGS:
        text = sample.decode(encoding, errors="replace").replace("\0", "")
        # Much binary data is valid UTF-16, but little of that has spaces or line breaks.
        is_plausible = encoding == "latin-1" or " " in text or "\n" in text
        if is_plausible and len(_FOREIGN.findall(text)) <= _MOST_FOREIGN * len(text):
            return True
    return False
