"""Every path in rules/stores leads to the file that lies there."""

import pytest

from roomscan import rulebook
from roomscan.inputs import machine_for
from roomscan.keys.stores import catalog
from roomscan.room.home import BASE_FOLDERS

STORES = rulebook.tables("stores")


def places(template):
    """Each place that a template stands for, but for system-wide ones."""
    first, slash, rest = template.partition("/")
    return [base + slash + rest for base in BASE_FOLDERS.get(first, [first]) if base]


@pytest.mark.parametrize("store", STORES)
def test_a_file_at_each_path_is_picked_up(room, store):
    entry = STORES[store]
    templates = [*entry.get("paths", ()), *entry.get("moved", ())]
    for number, place in enumerate(each for template in templates for each in places(template)):
        first, _, rest = place.partition("/")
        home = room.folder / f"home{number}"
        base = home if first == "~" else room.folder / f"moved{number}"
        file = base / rest.replace("**", "below/file").replace("*", "any")
        for folder in (home, file.parent):
            folder.mkdir(parents=True, exist_ok=True)
        file.write_text("\n")
        env = {} if first == "~" else {first.strip("$[]"): str(base)}
        sources = catalog.known_files(machine_for(room.tree, home, env, False), [])
        assert str(file.resolve()) in [source.file for source in sources], place
