"""Settings files with no settings, which last for one run. Only what is there can be read-only."""

import os
from collections.abc import Iterable, Mapping

from roomscan.isolate.mounts import Mounts


def texts_for(files: Iterable[str]) -> dict[str, str]:
    def text(file: str) -> str:
        if file.endswith("mcp.json"):
            return '{"mcpServers": {}}\n'
        return "{}\n" if file.endswith((".json", ".jsonc")) else ""

    return {file: text(file) for file in files}


def create(texts: Mapping[str, str], mounts: Mounts) -> None:
    for file, text in texts.items():
        os.makedirs(os.path.dirname(file), exist_ok=True)
        with open(file, "x") as placeholder:
            placeholder.write(text)
        mounts.protect(file)
