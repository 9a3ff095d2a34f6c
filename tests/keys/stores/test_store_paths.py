"""Every path in rules/stores leads to the file that lies there."""

import full_home
import pytest

from roomscan import rulebook
from roomscan.audit.inputs import machine_for
from roomscan.keys.stores import catalog
from roomscan.room.home import BASE_FOLDERS, WINDOWS_FOLDERS

STORES = rulebook.tables("stores")


def places(template):
    """Each place that a template stands for, but for system-wide ones."""
    first, slash, rest = template.partition("/")
    bases = BASE_FOLDERS.get(first, [first])
    return [base + slash + rest for base in bases if base not in ("", "C:")]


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
        machine = machine_for(room.tree, home, env, False)
        if any(place in places(each) for each in templates if each.startswith(WINDOWS_FOLDERS)):
            machine = machine._replace(platform="win32")
        sources = catalog.known_files(machine, [])
        assert str(file.resolve()) in [source.file for source in sources], place


def test_the_benchmarks_home_holds_every_store_that_has_a_parser_and_a_file_there(room):
    full_home.lay_out(room.home, room.mint)
    wanted = {
        store
        for store, entry in STORES.items()
        if entry.keys() & {"code", "format"} and "socket" not in entry
        if any(path.startswith(("~", "{")) for path in entry.get("paths", ()))
    }
    sources = catalog.known_files(machine_for(room.tree, room.home, {}, False), [])
    # A system has Azure's token cache either encrypted or plain.
    assert wanted - {source.store for source in sources} == {"azure-encrypted"}
    assert not room.audit().blind_spots
