"""The files that Codex itself sends to the model: instructions, memory, prompts and skills."""

import os
from collections.abc import Iterator

from roomscan.agents.codex import RUNTIME
from roomscan.agents.codex.config import Config
from roomscan.agents.coding import project_folders
from roomscan.agents.coding.loaded import LoadedFile, in_room, matching
from roomscan.system.letter_case import real_path

_NAMES = RUNTIME.fields["prompt_files"]
_PROMPT_SETTINGS = ("model_instructions_file", "experimental_compact_prompt_file")


def files(config: Config) -> list[LoadedFile]:
    """Those that it reads outside its sandbox."""
    machine, own = config.machine, list(filter(None, [config.found.home]))
    found = matching(machine, own, (*_NAMES["instructions"], *_NAMES["customisations"]))
    if config.get(bool, "features", "memories"):
        found += matching(machine, own, _NAMES["memory"])
    with_skills = filter(None, (machine.home, *project_folders(machine)))
    found += matching(machine, with_skills, _NAMES["skills"])
    found += matching(machine, config.folders, _NAMES["subagents"])
    return list(dict.fromkeys(in_room(machine, (*found, *_named_by_settings(config)))))


def needed_to_start(config: Config) -> list[str]:
    """A project's instructions. Codex reads them in its sandbox, and stops if one is denied."""
    others = (name for _, name in config.texts("project_doc_fallback_filenames"))
    names = [*_NAMES["instructions"], *others]
    paths = (os.path.join(each, name) for each in project_folders(config.machine) for name in names)
    return list(map(real_path, filter(os.path.isfile, map(config.machine.off_shares, paths))))


def _named_by_settings(config: Config) -> Iterator[str]:
    for name in _PROMPT_SETTINGS:
        if layer := config.deciding(name):
            path = config.machine.resolve(layer.get(str, name), layer.folder)
            if path and os.path.isfile(config.found.files.off_shares(path)):
                yield path
