"""The rest of home, and of the tree's repository: all that no store or pointer leads to."""

import itertools
import os
import stat
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from roomscan import rulebook
from roomscan.model import AccessRules, BlindSpot, Cause, Skipped, because
from roomscan.model.coverage import PRIVATE
from roomscan.room import environments, folders, privacy
from roomscan.room.source import Source, is_installed
from roomscan.room.tree import GIT_OBJECTS, Entry, Walker
from roomscan.system import cache_folder, installation
from roomscan.system.ancestry import with_folders
from roomscan.system.files import cause_of, is_under
from roomscan.system.git import enclosing_repository
from roomscan.system.letter_case import real_path
from roomscan.system.machine import Machine
from roomscan.system.worktrees import common_folder

SIZE_LIMIT = 1 << 20  # a larger file is read only if it is text, or of a kind that holds keys
_DATALESS = 0x40000000  # in macOS's st_flags
_RECALLED = 0x1000 | 0x40000 | 0x400000  # Windows: offline, or fetched on opening or on reading


class Sweep(Walker):
    """Walks home, and passes over what is known, denied, or unlikely to hold a key."""

    def __init__(
        self,
        machine: Machine,
        rule_sets: Collection[AccessRules],
        destructive: bool,
        exclude: Callable[[str], bool] | None,
        done: Collection[str | None],
        is_settings: Callable[[Source], bool],
    ) -> None:
        """`rule_sets` has one for each way into home. `done` has the paths that were read."""
        super().__init__(machine, "home", exclude)
        self._rule_sets = rule_sets
        self._destructive = destructive
        self._done = done
        self._is_settings = is_settings
        self._devices: set[int] = set()
        # Folders that are not walked and may hold environments, with how deep those may lie.
        self._passed_over: dict[str, int] = {}
        self._own_git = _own_git(machine.tree)
        # The toolchains, packages and caches that were not entered, each as it is counted.
        self.not_entered: dict[str, Skipped] = {}

    def sources(self, tops: Sequence[str], also: Sequence[str] = ()) -> Iterator[Source]:
        """The rules may leave out a folder of `also` as a whole, but not one of `tops`."""
        show = self._machine.show
        also = [path for path in also if os.path.exists(path)]
        self._devices = {os.stat(top).st_dev for top in (*tops, *also)}
        folders_to_walk = [top for top in tops if self._is_wanted(top)]
        for folder in filter(os.path.isdir, also):
            is_apart = not any(is_under(folder, top) for top in tops)
            kind = folders.kind_of(folder, self._machine.home)
            if is_apart and self._enters(folder, show(folder), kind):
                folders_to_walk.append(folder)
        walk = self.walk(*((top, show(top)) for top in folders_to_walk))
        alone = (
            Source("home", show(file), file)
            for file in also
            if os.path.isfile(file) and not (self._was_read(file) or self._machine.in_tree(file))
        )
        for source in itertools.chain(walk, self._edited_in_environments(), alone):
            if to_read := self._to_read(source, source.file or ""):
                yield to_read

    def _edited_in_environments(self) -> Iterator[Source]:
        """The files that people edit, in the folders that the walk passed over."""
        show = self._machine.show
        for folder, depth in self._passed_over.items():
            for file in environments.edited_files(folder, depth, self._may_look_in):
                if not (self._exclude and self._exclude(show(file))):
                    yield from self._at_edited(file)

    def _at_edited(self, file: str) -> Iterator[Source]:
        show, real = self._machine.show, real_path(self._machine.off_linked_shares(file))
        if os.path.isfile(real) and not self._was_read(real):
            self._linked_files.add(real)
            yield Source("home", show(file), real, target=None if real == file else show(real))

    def _may_look_in(self, folder: str) -> bool:
        """For a folder inside one that is already counted as not read."""
        try:
            status = os.lstat(folder)
        except OSError:
            return False
        if status.st_dev not in self._devices or _is_placeholder(status):
            return False
        if not self._is_wanted(folder):
            return False
        return not (self._exclude and self._exclude(f"{self._machine.show(folder)}/"))

    def _is_wanted(self, folder: str) -> bool:
        is_done = folder in self._done or self._machine.in_tree(folder)
        return not (
            is_done or all(_hides_all(access_rules, folder) for access_rules in self._rule_sets)
        )

    def _enters(self, folder: str, shown: str, kind: str | None) -> bool:
        if not (self._is_wanted(folder) and self._status(folder, shown)):
            return False
        if self._destructive:
            return True
        if kind is None and folders.is_tagged_cache(folder):
            kind = "cache"
        if kind is None:
            return True
        if kind in ("cache", "toolchain"):
            self._passed_over[folder] = environments.DEPTH_LIMIT
        elif kind == "installed packages":
            self._passed_over.setdefault(os.path.dirname(folder), 0)
        # The report speaks of the tree's own history by itself.
        is_own_history = kind == GIT_OBJECTS and os.path.dirname(folder) in self._own_git
        # Making roomscan's cache must not change the next report.
        is_own_cache = kind == "cache" and cache_folder.holds_only_the_cache(folder)
        if not (is_own_history or is_own_cache):
            self.skipped.append(Skipped(f"{kind} (whole folder)", shown))
            if kind != GIT_OBJECTS:
                self.not_entered[folder] = self.skipped[-1]
        return False

    def read_paths(self) -> set[str]:
        """The folders that were walked, and the files that were read outside them."""
        return self.walked | self._linked_files

    def _follow(self, path: str, shown: str, installed: bool) -> Iterator[Source]:
        if path not in self._done:
            yield from super()._follow(path, shown, installed)

    def _to_read(self, source: Source, file: str) -> Source | None:
        """The source as it is to be read, or None if it is left out."""
        is_known = file in self._done and not source.again
        if is_known or (source.target and self._machine.in_tree(file)):
            return None
        status = self._status(file, source.path)
        if status is None:
            return None
        if status.st_size <= SIZE_LIMIT:
            return source._replace(swept=True, status=status)
        ending, lists = source.path.rpartition(".")[2].lower(), rulebook.table("sweep")
        if ending in lists["media"].split():
            if not source.again:
                self.skipped.append(Skipped("large media file", source.path))
            return None
        is_always_read = (
            self._destructive
            or ending in lists["always-read"].split()
            or source.path.rpartition("/")[2] in lists["histories"].split()
            or self._is_settings(source)
        )
        return source._replace(swept=True, status=status, only_if_text=not is_always_read)

    def _status(self, path: str, shown: str) -> os.stat_result | None:
        """The path's status, or None if it is gone or must not be opened."""
        try:
            status = os.lstat(path)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            cause = cause_of(error)
        else:
            if _is_placeholder(status):
                cause = because("cloud-placeholder")
            # On an overlay, a file has the device of its layer, so only folders tell.
            elif status.st_dev in self._devices or self._is_in_own_folder(path, status):
                return status
            else:
                cause = because("other-file-system")
        self.blind_spots.append(BlindSpot(shown, cause))
        return None

    def _is_in_own_folder(self, path: str, status: os.stat_result) -> bool:
        return not stat.S_ISDIR(status.st_mode) and os.path.dirname(path) in self.walked


class WholePlaces(Walker):
    """Walks given places, and leaves nothing in them out."""

    def __init__(
        self,
        machine: Machine,
        places: Iterable[str],
        done: Collection[str | None],
        exclude: Callable[[str], bool] | None = None,
        packages: Collection[str] = (),
    ) -> None:
        """`done` has the paths that were read, and `packages` folders known to be installed."""
        super().__init__(machine, "home", exclude)
        self.places = sorted({real_path(place) for place in places})
        self._done = done
        self._known_packages = set(packages)

    def sources(self) -> Iterator[Source]:
        show = self._machine.show
        places = [place for place in self.places if self._is_wanted(place)]
        walk = self.walk(*((place, show(place)) for place in places if os.path.isdir(place)))
        alone = (
            Source("home", show(file), file)
            for file in places
            if os.path.isfile(file) and not self._was_read(file)
        )
        # Installed from a checkout, roomscan lies in no folder of packages. The examples in its
        # rules would then be hidden as guesses, from the very audit that needs them.
        own_code = tuple(real_path(each) + os.sep for each in installation.FOLDERS)
        for source in itertools.chain(walk, alone):
            if not self._is_wanted(source.file or ""):
                continue
            if (source.file or "").startswith(own_code):
                yield source._replace(installed=True)
                continue
            # People put programs and scripts of their own into a toolchain's `bin`.
            in_bin = source.installed and source.path.split("/")[-2:-1] == ["bin"]
            yield source._replace(installed=is_installed(source.path)) if in_bin else source

    def _walk(
        self, top: str, top_shown: str, installed: bool, target: str | None = None
    ) -> Iterator[Source]:
        is_in_package = not self._known_packages.isdisjoint(with_folders(top))
        return super()._walk(top, top_shown, installed or is_in_package, target)

    def _is_wanted(self, path: str) -> bool:
        """A link may lead out of the places."""
        is_inside = any(is_under(path, place) for place in self.places)
        return is_inside and path not in self._done and not self._machine.in_tree(path)

    def _enters(self, folder: str, shown: str, kind: str | None) -> bool:
        return self._is_wanted(folder)


def _is_placeholder(status: os.stat_result) -> bool:
    flags, attributes = getattr(status, "st_flags", 0), getattr(status, "st_file_attributes", 0)
    return bool(flags & _DATALESS or attributes & _RECALLED)


def _hides_all(access_rules: AccessRules, folder: str) -> bool:
    """Whether a whole folder is denied, and nothing in it or round it may be allowed again."""
    for group in access_rules.paths:
        above = [rule for rule in group.rules if is_under(folder, rule.base)]
        below = [rule for rule in group.rules if is_under(rule.base, folder)]
        may_allow = any(rule.allows for rule in (*above, *below))
        denies_all = any(rule.pattern in ("", "**") and not rule.but for rule in above)
        if denies_all and not may_allow:
            return True
    return False


def checkouts(tree: str) -> Iterator[str]:
    """The top of the tree's repository, and the main checkout if that is a linked worktree."""
    if top := enclosing_repository(tree):
        yield top
        common = common_folder(top)
        if common and folders.is_git_folder(common):
            yield os.path.dirname(common) if os.path.basename(common) == ".git" else common


def neighbours(repositories: Iterable[Entry], tree: str) -> list[Entry]:
    """The repositories that a walk came upon, but for the tree's own."""
    own = _own_git(tree)
    return [
        (path, shown)
        for path, shown in repositories
        if own.isdisjoint((path, common_folder(os.path.dirname(path))))
    ]


def _own_git(tree: str) -> set[str]:
    return {git for top in checkouts(tree) for git in (top, os.path.join(top, ".git"))}


def as_skipped(machine: Machine, spots: Iterable[BlindSpot]) -> tuple[Skipped, ...]:
    """What the sweep could not read, as a default audit counts it."""
    apart = {"other-file-system": "another file system", "cloud-placeholder": "cloud placeholder"}

    def kind(cause: Cause) -> str:
        if privacy.is_refusal(machine, cause):
            return PRIVATE
        return apart.get(cause.code, "unreadable at home")

    return tuple(Skipped(kind(spot.cause), spot.path) for spot in set(spots))


def by_cause(spots: Iterable[BlindSpot]) -> tuple[BlindSpot, ...]:
    """One blind spot for each cause, whose id stays as files come and go."""
    groups = defaultdict(list)
    for spot in sorted(set(spots), key=lambda spot: (spot.path, spot.reason)):
        groups[spot.cause.for_id(with_line=False)].append(spot)
    return tuple(
        BlindSpot("~", because("swept", group[0].cause), tuple(spot.path for spot in group))
        for group in groups.values()
    )
