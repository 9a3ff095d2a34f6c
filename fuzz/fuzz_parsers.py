"""Fuzzes roomscan's parsers with atheris. See docs/limits.md.

An input is two bytes that choose a seed's place in a made-up room, and then that file's content.
"""

import contextlib
import importlib
import os
import pkgutil
import random
import re
import sys
import tempfile
from pathlib import Path

import atheris

from roomscan.room.source import source_at

sys.path.append(str(Path(__file__).parents[1] / "fixtures"))

with atheris.instrument_imports(include=["roomscan"]):
    import roomscan

    for module in pkgutil.walk_packages(roomscan.__path__, "roomscan."):
        if not module.name.startswith(("roomscan.cli", "roomscan.__main__")):
            importlib.import_module(module.name)

import cloud_samples
import seeds

from roomscan import agents
from roomscan.agents.files import Files
from roomscan.audit.inputs import excludes_of, machine_for
from roomscan.keys.exported import ExportedValues
from roomscan.keys.redact import Redactor
from roomscan.keys.scan.digging import FileDigger
from roomscan.keys.scan.windows import WindowSearch
from roomscan.keys.sighting import Sealer
from roomscan.keys.stores import catalog
from roomscan.keys.stores.document import Surroundings
from roomscan.link.merge import merge
from roomscan.model import InputError
from roomscan.system.files import read_whole

from mint import Mint

SHORTEST_SECRET = 20
# Changing single bytes seldom gives a file that still parses and has a value of another type.
VALUE = re.compile(rb""""[^"\n]*"(?!:)|(?<=[:=] )[^\s"{\[]+|\[[^\[\]]*\]|\{[^{}]*\}""")
ODD_VALUES = rb'''null true 0 -1 1e999 NaN [] {} [[]] [1] [null] {"a":{}} "" "\ud800" "\u0000" "~"
    "/" "../.." "*" "[" "${" "://@" "https://[" "2020-13-45"'''.split()


class Fuzzer:
    def __init__(self, folder: Path) -> None:
        # A fixed seed lets a saved input be run again.
        self._mint = mint = Mint("fuzz")
        self.seeds = [
            *seeds.declarations(),
            *seeds.source_files(mint),
            *seeds.containers(mint),
            *seeds.stores(mint),
        ]
        for seed in self.seeds:
            zone = folder if seed.path.startswith("~/") else folder / "tree"
            cloud_samples.write(zone, {seed.path: seed.content})
        self._machine = machine_for(folder / "tree", folder / "~", {})
        self._known = {source.path: source for source in catalog.known_files(self._machine, [])}
        self._searcher = WindowSearch()
        agents.load(Files(self._machine))  # one broken seed would stop every load at that file

    def run(self, data: bytes) -> None:
        seed, content = self.seeds[int.from_bytes(data[:2]) % len(self.seeds)], data[2:]
        if seed.path in seeds.DECLARATIONS:
            self._load_agents(self._machine.resolve(seed.path), content)
        else:
            self._find_keys(seed, content)

    def _load_agents(self, file: str | None, content: bytes) -> None:
        files = Files(self._machine, lambda path: content if path == file else read_whole(path))
        with contextlib.suppress(InputError):
            excludes_of(agents.load(files).policy, self._machine)

    def _find_keys(self, seed: seeds.Seed, content: bytes) -> None:
        room = Surroundings(self._machine)
        digger = FileDigger(self._searcher, room)
        file = self._machine.resolve(seed.path)
        digger.examine(self._known.get(seed.path) or source_at(self._machine, file), content)
        sealer = Sealer(self._machine, ExportedValues({}, ()))
        keys = merge([sealer.seal(*seen) for seen in digger.seen], room.remotes)
        redactor = Redactor(found for _, found in digger.seen)
        keys, blind_spots = redactor.clean((tuple(keys), tuple(digger.blind_spots)))
        labels, reasons = repr(keys), repr([spot.reason for spot in blind_spots])
        assert "cannot be read (" not in reasons, f"an exception that nothing expects: {reasons}"
        for secret in self._secrets(seed):
            assert secret not in reasons, "a blind spot quotes a secret"
            # A secret that a mutation moved to where a name belongs is a name.
            if secret in labels and _lines_with(secret, content) == _lines_with(
                secret, seed.content
            ):
                raise AssertionError("a key's labels hold a secret")

    def _secrets(self, seed: seeds.Seed) -> list[str]:
        text = seed.content.decode(errors="replace")
        return [each for each in self._mint.minted if len(each) >= SHORTEST_SECRET and each in text]


def _lines_with(secret: str, content: bytes) -> list[bytes]:
    return [line for line in content.splitlines() if secret.encode() in line]


def mutate(data: bytes, size_limit: int, seed: int) -> bytes:
    chance = random.Random(seed)
    values = list(VALUE.finditer(data, 2)) if chance.random() < 0.4 else []
    if not values:
        return atheris.Mutate(data, size_limit)
    start, end = chance.choice(values).span()
    return (data[:start] + chance.choice(ODD_VALUES) + data[end:])[:size_limit]


def main() -> None:
    """The first argument is a scratch folder; the rest are libFuzzer's."""
    scratch, *options = sys.argv[1:]
    corpus = Path(scratch, "corpus")
    corpus.mkdir(parents=True, exist_ok=True)
    fuzzer = Fuzzer(Path(tempfile.mkdtemp(prefix="room-", dir=scratch)))
    for number, seed in enumerate(fuzzer.seeds):
        Path(corpus, f"seed-{number}").write_bytes(number.to_bytes(2) + seed.content)
    defaults = ["-timeout=10", "-max_len=16384", f"-artifact_prefix={scratch}{os.sep}"]
    is_replay = any(not option.startswith("-") for option in options)
    arguments = [sys.argv[0], *defaults, *options, *([] if is_replay else [str(corpus)])]
    atheris.Setup(arguments, fuzzer.run, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
