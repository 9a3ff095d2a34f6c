"""Decides which files and variables are let in, by the keys that they hold."""

import glob
import os
from collections import defaultdict
from collections.abc import Collection

from roomscan import rulebook
from roomscan.isolate import runtimes
from roomscan.isolate.fresh import mounting
from roomscan.isolate.logins import Login
from roomscan.isolate.mounts import Mount, Mounts
from roomscan.isolate.survey import Survey
from roomscan.isolate.unreadable import is_socket_at
from roomscan.keys.copies import Copier
from roomscan.keys.copies.own_login import LoginSync, is_json
from roomscan.keys.copies.portion import Entry, Portion
from roomscan.keys.stores.copying import NamedFile
from roomscan.model import Grant, Key
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine


class Admission:
    def __init__(self, machine: Machine, mounts: Mounts, survey: Survey) -> None:
        self._machine, self._mounts, self.survey = machine, mounts, survey
        self.copier = Copier(machine)
        self._rules = rulebook.table("isolate")
        self.scene, self.granted, self.fresh = survey.scene, survey.granted, survey.fresh
        self._decided: set[str] = set()
        self.files: list[str] = []  # let in one by one, as they are or as copies
        self.logins: list[Login] = []
        self.hidden: list[str] = []  # variables, and files in folders that are let in
        self.mixed: list[Entry] = []  # granted keys that were kept out with the others beside them

    def has_decided(self, file: str) -> bool:
        """Whether a file has been let in by itself."""
        return file in self._decided

    def holds_granted(self, file: str) -> bool:
        return bool(self.survey.portion(real_path(file)).granted)

    def fetched_by_agent(self) -> dict[str, Grant]:
        """By key id, the grants of the keys that no runtime hands over: commands need those."""
        return {
            key.id: grant
            for standing in self.scene.audited
            for grant, keys in standing.matches
            for key in keys
            if not grant.handed_over
        }

    def holds_others(self, file: str) -> bool:
        return bool(self.survey.portion(real_path(file)).others)

    def variables(self) -> dict[str, str]:
        """The variables that hold no key, or only granted ones."""
        selecting_ungranted = self._variables_that_select_no_grant()
        kept = {}
        for name, value in self._machine.env.items():
            portion, path = self.survey.portion(f"${name}"), value.removeprefix("unix://")
            selects_ungranted = name in selecting_ungranted and not os.path.exists(value)
            if portion.others or selects_ungranted or self.survey.unwanted_values.are_in(value):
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
        # A sandbox starts in home if PWD leads to the project through a link that it does not show.
        if os.path.isdir(kept.get("PWD", "")):
            kept["PWD"] = real_path(kept["PWD"])
        return kept

    def grants_socket(self, path: str) -> bool:
        """Whether a grant names the socket at a resolved path, or a variable that leads to it."""
        grants = (grant for standing in self.scene.audited for grant in standing.agent.grants)
        named = {grant.resolved_file for grant in grants}
        for name, value in self._machine.env.items():
            if self.survey.portion(f"${name}").granted and "\0" not in value:
                named.add(real_path(value.removeprefix("unix://")))
        return path in named or self.holds_granted(path)

    def _variables_that_select_no_grant(self) -> set[str]:
        """AWS_PROFILE=admin is one: it holds no key, but would make every call fail."""
        selected: dict[str, set[str]] = defaultdict(set)
        for key in self.scene.keys.values():
            for name in (name for at in key.locations for name in at.selection.selected_by):
                selected[name].add(key.id)
        return {name for name, keys in selected.items() if keys.isdisjoint(self.granted)}

    def _hide_variable(self, name: str, path: str, portion: Portion) -> None:
        self.hidden.append(f"${name}")
        self.mixed += portion.granted
        if is_socket_at(path) and (place := self._mounts.place_of(real_path(path))):
            self._mounts.put(place, Mount("fixed"))

    def granted_files(self, logins: Collection[str]) -> None:
        """Lets in the granted keys' files and settings. `logins` stay writable, for refreshes."""
        for path in filter(self.holds_granted, logins):
            self._let_in_login(path)
        self._let_in_files_of_grants(writable={*map(real_path, logins)})
        self._let_in_files_of_keys()
        self._let_in_settings()

    def fresh_files(self) -> dict[str, str]:
        """Points the tools' settings at the fresh keys. Returns those that get keys in the run."""
        renewed = mounting.mount(self.fresh, self._mounts, self.let_in)
        rewritten = (real_path(each.file) for each in self.fresh.rewrites)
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
        for place in self.survey.places:
            for _, at in self.survey.portion(place).granted:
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
        if path and real_path(path) == real:
            self._mounts.keep_links(path)

    def _keep_store_links(self, real: str) -> None:
        """A tree of dotfiles holds the store itself, and home only a link to it."""
        for store in rulebook.tables("stores").values():
            for path in runtimes.existing(self._machine, store.get("paths", ())):
                self._keep_links(path, real)

    def _let_in_login(self, path: str) -> None:
        real = real_path(path)
        place = os.path.join(real_path(os.path.dirname(path)), os.path.basename(path))
        portion = self.survey.portion(real)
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
        copy = self.copier.copy(file, portion)
        document = copy and self.copier.document(file, copy.content)
        if copy and document and is_json(copy.content):
            return LoginSync(document)
        return None

    def let_in(self, path: str, store: str | None = None, at_any_rate: bool = False) -> None:
        """One file from outside the folders that are let in: as it is, as a copy, or not at all.

        `at_any_rate` is for an agent's own settings: if they cannot be split they come whole, and
        the audit inside fails on their keys.
        """
        real = real_path(path)
        if not os.path.exists(real) or os.path.isdir(real):
            return
        self._mounts.keep_links(path)
        if real in self._decided or self._mounts.place_of(real):
            return
        self._decided.add(real)
        portion = self.survey.portion(real)
        copy = self.copier.copy(real, portion, store)
        if copy and self.copier.is_state(real):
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
