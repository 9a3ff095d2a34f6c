"""The functions that a token rule's `reveal` can name."""

import re
from collections.abc import Callable

from roomscan.keys.detect.probe import Window
from roomscan.keys.detect.reveal import (
    aws,
    azure_signature,
    generated,
    gitlab,
    google,
    jwt,
    key_pair,
    private_key,
    pypi,
    web_key,
)
from roomscan.keys.found import Found

# Gives the find with more facts, or None if it is no key after all.
Reveal = Callable[[Found, re.Match[bytes], Window], Found | None]

REVEALS: dict[str, Reveal] = {
    "aws": aws.reveal,
    "azure_signature": azure_signature.reveal,
    "generated": generated.reveal,
    "gitlab": gitlab.reveal,
    "google": google.reveal,
    "jwt": jwt.reveal,
    "key_pair": key_pair.reveal,
    "private_key": private_key.reveal,
    "pypi": pypi.reveal,
    "web_key": web_key.reveal,
}
