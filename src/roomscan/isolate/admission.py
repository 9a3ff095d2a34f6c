"""Decides which files and variables are let in, by the keys that they hold."""

import glob
import os
import re
import stat
from collections import defaultdict
from collections.abc import Collection, Iterator

from roomscan import rulebook
from roomscan.isolate import runtimes
from roomscan.isolate.fresh import mounting
from roomscan.isolate.fresh.plan import FreshPlan
from roomscan.isolate.logins import Login
from roomscan.isolate.mounts import Mount, Mounts
from roomscan.isolate.review import belongs_outside
from roomscan.keys.copies import Copier
from roomscan.keys.copies.own_login import LoginSync, is_json
from roomscan.keys.copies.portion import Entry, Portion
from roomscan.keys.stores.copying import NamedFile
from roomscan.link.scene import Scene
from roomscan.model import Check, Key, Location, Report
from roomscan.system.files import is_under
from roomscan.system.git import enclosing_repository
from roomscan.system.machine import Machine
from roomscan.system.tracked import tracked

_HIDDEN = Mount("fixed")
# These quote the URL that was pulled, and git stops if it cannot write them.
_GIT_RECORDS = re.compile(r"/\.git/(?:.+/)?(?:logs/.+|FETCH_HEAD)\Z")


class Admission:
    def __init__(self, machine: Machine, mounts: Mounts, survey: Report) -> None:
        self._machine, self._mounts, self._survey = machine, mounts, survey
        self._copier = Copier(machine)
        self._rules = rulebook.table("isolate")
        self.scene = Scene(survey.agents, survey.keys)
        self.granted = {
            key_id: self.scene.keys[key_id]
            for each in self.scene.audited
            for key_id in each.granted
        }
        self.fresh = FreshPlan(machine, self.scene, mounts.is_writable, mounting.FOLDER)
        # A fresh key is handed in later. Its entries and caches stay out, like an ungranted key's.
        self._admitted = self.granted.keys() - self.fresh.keys.keys()
        self._entries = _entries_by_place(survey, machine)
        self._agent_files = {
            os.path.realpath(path) for agent in survey.agents for path, _ in agent.files
        }
        self._decided: set[str] = set()
        self.files: list[str] = []  # let in one by one, as they are or as copies
        self.logins: list[Login] = []
        self.hidden: list[str] = []  # variables, and files in folders that are let in
        self.mixed: list[Entry] = []  # granted keys that were kept out with the others beside them

    def _portion(self, place: str) -> Portion:
        entries = self._entries.get(place, ())
        return Portion(
            [entry for entry in entries if entry[0].id in self._admitted],
            [entry for entry in entries if entry[0].id not in self._admitted],
            list(self.granted.values()),
            declares_agent=place in self._agent_files,
        )

    def holds_granted(self, file: str) -> bool:
        return bool(self._portion(os.path.realpath(file)).granted)

    def holds_others(self, file: str) -> bool:
        return bool(self._portion(os.path.realpath(file)).others)

    def variables(self) -> dict[str, str]:
        """The variables that hold no key, or only granted ones."""
        selecting_ungranted = self._variables_that_select_no_grant()
        kept = {}
        for name, value in self._machine.env.items():
            portion, path = self._portion(f"${name}"), value.removeprefix("unix://")
            if portion.others or (name in selecting_ungranted and not os.path.exists(value)):
                self._hide_variable(name, path, portion)
                # Git stops if one of the GIT_CONFIG_COUNT pairs is missing.
                if name.startswith("GIT_CONFIG_KEY_"):
                    kept[name] = "roomscan.hidden"
                elif name.startswith("GIT_CONFIG_VALUE_"):
                    kept[name] = ""
            elif name not in self._rules["variables"]["removed"]:
                kept[name] = value
                # A granted variable may only point to its key: a file, or an agent's socket.
                if portion.granted and os.path.isabs(path):
                    self.let_in(path)
        return kept

    def _variables_that_select_no_grant(self) -> set[str]:
        """AWS_PROFILE=admin is one: it holds no key, but would make every call fail."""
        selected: dict[str, set[str]] = defaultdict(set)
        for key in self._survey.keys:
            for name in (name for at in key.locations for name in at.selection.selected_by):
                selected[name].add(key.id)
        return {name for name, keys in selected.items() if keys.isdisjoint(self.granted)}

    def _hide_variable(self, name: str, path: str, portion: Portion) -> None:
        self.hidden.append(f"${name}")
        self.mixed += portion.granted
        if _is_socket(path) and (place := self._mounts.place_of(os.path.realpath(path))):
            self._mounts.put(place, _HIDDEN)

    def granted_files(self, logins: Collection[str]) -> None:
        """Lets in the granted keys' files and settings. `logins` stay writable, for refreshes."""
        for path in filter(self.holds_granted, logins):
            self._let_in_login(path)
        self._let_in_files_of_grants(writable={*map(os.path.realpath, logins)})
        self._let_in_files_of_keys()
        self._let_in_settings()

    def fresh_files(self) -> dict[str, str]:
        """Points the tools' settings at the fresh keys. Returns those that get keys in the run."""
        renewed = mounting.mount(self.fresh, self._mounts, self.let_in)
        rewritten = (os.path.realpath(each.file) for each in self.fresh.rewrites)
        self.files = list(dict.fromkeys([*self.files, *rewritten]))
        replaced = {f"${name}" for name in self.fresh.variables}
        self.hidden = [each for each in self.hidden if each not in replaced]
        return renewed

    def _let_in_files_of_grants(self, writable: Collection[str]) -> None:
        for standing in self.scene.audited:
            for grant in standing.agent.grants:
                if grant.resolved_file and grant.resolved_file not in writable:
                    self.let_in(grant.resolved_file)
                    self._mounts.protect(grant.resolved_file)
                    self._keep_links(self._machine.resolve(grant.file or ""), grant.resolved_file)

    def _let_in_files_of_keys(self) -> None:
        for place in list(self._entries):
            for _, at in self._portion(place).granted:
                if at.zone != "env":
                    self.let_in(place)
                    self._keep_links(self._machine.resolve(at.path), place)
                if at.zone == "tree" and at.selection.live:
                    self._keep_store_links(place)

    def _let_in_settings(self) -> None:
        services = {each.service for key in self.granted.values() for each in key.opens}
        for group, templates in self._rules["settings"].items():
            if self._machine.home and group in ("always", *services):
                for path in runtimes.existing(self._machine, templates):
                    self.let_in(path)

    def _keep_links(self, path: str | None, real: str) -> None:
        if path and os.path.realpath(path) == real:
            self._mounts.keep_links(path)

    def _keep_store_links(self, real: str) -> None:
        """A tree of dotfiles holds the store itself, and home only a link to it."""
        for store in rulebook.tables("stores").values():
            for path in runtimes.existing(self._machine, store.get("paths", ())):
                self._keep_links(path, real)

    def _let_in_login(self, path: str) -> None:
        real = os.path.realpath(path)
        place = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
        portion = self._portion(real)
        sync = None if self._mounts.shows(place) else self._login_sync(real, portion)
        if sync and real not in self._decided:
            self._decided.add(real)
            self._mounts.scratch(path, sync.agreed)
            self.logins.append(Login(real, place, sync))
            self.files.append(place)
        elif not (sync or portion.others or self._mounts.is_writable(path)):
            self._mounts.bind(path, "write")

    def _login_sync(self, file: str, portion: Portion) -> LoginSync | None:
        """None unless the file is a JSON store from which each ungranted key can be taken."""
        copy = self._copier.copy(file, portion)
        document = copy and self._copier.document(file, copy.content)
        if copy and document and is_json(copy.content):
            return LoginSync(document)
        return None

    def let_in(self, path: str, store: str | None = None, at_any_rate: bool = False) -> None:
        """One file from outside the folders that are let in: as it is, as a copy, or not at all.

        `at_any_rate` is for an agent's own settings: if they cannot be split they come whole, and
        the audit inside fails on their keys.
        """
        real = os.path.realpath(path)
        if not os.path.exists(real) or os.path.isdir(real):
            return
        self._mounts.keep_links(path)
        if real in self._decided or self._mounts.place_of(real):
            return
        self._decided.add(real)
        portion = self._portion(real)
        copy = self._copier.copy(real, portion, store)
        if copy and self._copier.is_state(real):
            self._mounts.scratch(real, copy.content)
        elif copy and copy.is_needed:
            self._mounts.put(real, Mount("fixed", content=copy.content))
        elif at_any_rate or all(self._adds_nothing(key) for key, _ in portion.others):
            self._mounts.bind(real, "read")
        else:
            self._decided.remove(real)
            self.mixed += portion.granted
            return
        self.files.append(real)
        for named in copy.needs if copy else ():
            self._let_in_named(named, os.path.dirname(path))

    def _let_in_named(self, named: NamedFile, folder: str) -> None:
        if path := self._machine.resolve(named.path, folder):
            for each in glob.glob(path) if named.is_pattern else [path]:
                self.let_in(each, named.store)

    def _adds_nothing(self, key: Key) -> bool:
        """Whether an ungranted key opens nothing new, as a role of a granted SSO login does."""
        return key.expired or bool(key.sources and self.granted.keys() >= {*key.sources})

    def hide_the_rest(self, declaring: Collection[str]) -> None:
        """Hides or splits each untracked file with ungranted keys in a folder that is let in."""
        files = [
            file
            for file in self._with_unwanted_keys()
            if os.path.exists(file)
            and self._mounts.place_of(file)
            and file not in self._decided
            and file not in declaring
        ]
        # A commit would record a hidden file as emptied. None is made in a tool's own clone.
        top = enclosing_repository(self._machine.tree) or self._machine.tree
        at_work = [file for file in files if is_under(file, top) or self._mounts.is_writable(file)]
        for file in sorted({*files} - tracked(at_work, self._machine.tree)):
            portion, place = self._portion(file), self._mounts.place_of(file) or file
            if copy := self._copier.copy(file, portion):
                self._mounts.put(place, Mount("fixed", content=copy.content))
                self.files.append(place)
            else:
                self._mounts.put(place, Mount("sink") if _GIT_RECORDS.search(file) else _HIDDEN)
                self.mixed += portion.granted
            if not (copy and portion.granted):
                self.hidden.append(file)

    def _with_unwanted_keys(self) -> Iterator[str]:
        """A guess, a package's test data or an accepted key is no reason to blank a user's file."""
        survey = self._survey
        reported = {
            key_id: survey.fails(finding)
            for finding in reversed(survey.findings)
            if finding.severity != "note" and finding.check is not Check.EXPOSED_GRANT
            for key_id in finding.keys
        }

        def is_unwanted(key: Key, at: Location) -> bool:
            is_reported = key.id in reported and (key.sure or reported[key.id])
            is_waived = at.weight.accepted or at.weight.quieted
            return belongs_outside(key, at) or (is_reported and not is_waived)

        for place in self._entries:
            if not place.startswith("$") and any(
                is_unwanted(*entry) for entry in self._portion(place).others
            ):
                yield place


def _entries_by_place(survey: Report, machine: Machine) -> dict[str, list[Entry]]:
    """The keys outside git's history, by resolved file or by `$NAME`."""
    entries: dict[str, list[Entry]] = defaultdict(list)
    for key in survey.keys:
        for at in key.locations:
            if at.zone == "env":
                entries[at.path].append((key, at))
            elif at.commit is None and (file := at.file or machine.resolve(at.path)):
                entries[os.path.realpath(file)].append((key, at))
    return entries


def _is_socket(path: str) -> bool:
    return os.path.exists(path) and stat.S_ISSOCK(os.stat(path).st_mode)
