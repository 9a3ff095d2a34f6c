"""self-grant: an agent that can rewrite its own grants has no fixed ones."""

import os
from collections.abc import Iterator, Mapping

from roomscan.agents.policy import FILE_NAME
from roomscan.checks import wording
from roomscan.link.scene import Scene
from roomscan.model import Agent, Check, Finding, Place
from roomscan.system.ancestry import with_folders


def check(scene: Scene) -> Iterator[Finding]:
    for standing in scene.audited:
        agent = standing.agent
        writes_anywhere = "host-shell" in agent.powers
        in_its_folders = [
            shown
            for file, shown in agent.files
            # On Windows, a bare separator stands for every drive.
            if not {*with_folders(file), os.sep}.isdisjoint(agent.writes)
        ]
        files = [shown for _, shown in agent.files] if writes_anywhere else in_its_folders
        if not files:
            continue
        names = wording.listing(files)
        how = f"can write in a folder that holds {files[0]}"
        fixes = []
        if writes_anywhere:
            how = "can use host-shell, which writes anywhere"
            fixes.append(f"sandbox the shell that {agent.id} can use, or take it away")
        if in_its_folders:
            fix = f"keep {agent.id} from writing to {wording.listing(in_its_folders)}"
            if FILE_NAME in in_its_folders:
                fix += " (`--policy` reads a policy from any folder)"
            fixes.append(fix)
        yield wording.finding(
            Check.SELF_GRANT,
            agent.id,
            "warning",
            [agent],
            f"{agent.id} can rewrite {names}, where its grants are declared.",
            [f"{agent.id} {how}", f"{files[0]} says what it may do"],
            wording.sentence("; also ".join(fixes)),
            declared=Place(files[0]),
        )


def in_isolation(agent: Agent, files: Mapping[str, bool]) -> Finding:
    """The finding for settings files that the isolated room could not make read-only.

    `files` says for each whether it exists. One that exists was left writable for being a link.
    """
    missing = [file for file in files if not files[file]]
    linked = [file for file in files if files[file]]
    first = next(iter(files))
    actions, fixes = [], []
    if missing:
        actions.append(f"create {wording.listing(missing)}")
        fixes.append(f"create {wording.listing(missing)} with no settings")
    if linked:
        actions.append(f"replace {wording.listing(linked)}")
        fixes.append(f"make {wording.listing(linked)} a plain file with one name")
    return wording.finding(
        Check.SELF_GRANT,
        agent.id,
        "warning",
        [agent],
        f"{agent.id} can {' and '.join(actions)}, where the grants of its next run are declared.",
        [
            "the isolated room can make a file read-only only if it is there, and is no link",
            f"{first} says what {agent.id} may do",
        ],
        wording.sentence("; also ".join(fixes)),
        declared=Place(first),
    )
