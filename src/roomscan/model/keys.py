"""Keys and where they lie."""

from typing import NamedTuple

from roomscan import rulebook
from roomscan.model.access import ShellPart
from roomscan.model.base import CERTAINTIES, UNKNOWN, Certainty, Place, Target, Zone

# In the path of a place in git's store, these follow the git folder.
STAGED = "/index!"  # and then the name of a staged file
UNREACHABLE = "!unreachable/"  # and then the id of a blob

# A `value_mark` is one of these two, or else a short fingerprint of a generated value.
GUESSABLE = "guessable"
CHOSEN = "chosen"


class Sign(NamedTuple):
    """A fact about a key, by its code in rules/signs.yaml."""

    code: str
    detail: str = ""

    def __str__(self) -> str:
        return str(rulebook.table("signs")[self.code]["says"]).format(self.detail)

    @property
    def is_privilege(self) -> bool:
        return rulebook.is_true(rulebook.table("signs")[self.code], "privilege")


class Selection(NamedTuple):
    """How a store's tool picks one entry."""

    live: bool = True  # the tool reads it: the store has not moved, and no namesake wins
    names: tuple[str, ...] = ()  # the store's own names for it
    selected_by: tuple[str, ...] = ()  # variables that name it or its file, such as AWS_PROFILE
    precedence: int | None = None  # the lowest for a service is the identity in effect
    stored_for: str | None = None  # whose names these are, if not those of the key's service
    logout: str | None = None  # a safely quoted command that removes it
    address: str | None = None  # its host, with any port and path: one host may have several
    in_keyring: bool = False  # the entry only points to a secret that a keyring holds
    make_default: str | None = None  # a safely quoted command that puts it in effect


class Weight(NamedTuple):
    """How much a key in this place counts."""

    evidence: Certainty = "sure"
    installed: bool = False
    swept: bool = False  # only the sweep of the rest of home came upon it
    quieted: bool = False
    ignored: bool = False  # git ignores its file; worked out only for keys in the tree
    accepted: bool = False  # a waiver names this key and this path
    historic: bool = False  # git alone holds this place, and history was read only by default


class Clues(NamedTuple):
    """What a value and its surroundings say about what it opens."""

    generated: bool = False  # no person chose the value
    vendor: bool = False  # its name, heading or host is that of a hosted vendor
    outside_host: bool = False  # it is tied to a host that is neither loopback nor a container
    production: bool = False
    shaped: bool = False  # it has the shape of one provider's keys
    stored: bool = False  # it is an entry of a credential store


class Location(NamedTuple):
    """One place where a key lies."""

    zone: Zone
    path: str
    line: int | None = None
    commit: str | None = None
    column: int | None = None
    file: str | None = None  # the resolved path on disk; never reported
    target: str | None = None  # where `path` leads, if it goes through a link
    variable: str | None = None  # the name that the value is stored under
    selection: Selection = Selection(live=False)
    weight: Weight = Weight()
    rule: str | None = None  # for a secret with no shape, the rule that took it for a key
    clues: Clues = Clues()
    # The path from the top of the repository, if git is known to track the key there.
    tracked_as: str | None = None
    member: str = ""  # for a member of an archive, the end of `path` from its `!` on
    assigned_to: str | None = None  # the name before it on its line, whatever that name suggests
    copy_of: str | None = None  # the resolved file that roomscan copied this one from
    in_shell: ShellPart | None = None  # what its line may leave in the user's shell at start-up
    # A variable that is known only by its value to hold the secret. No tool takes the key from it.
    is_echo: bool = False

    def __str__(self) -> str:
        place = str(Place(self.path, self.line))
        return f"{place} in commit {self.commit[:12]}" if self.commit else place

    @property
    def outer_path(self) -> str:
        """The path of its file, or of the archive that holds that. Any name may hold a `!`."""
        return self.path.removesuffix(self.member)

    @property
    def in_history(self) -> bool:
        """In git's own store: a commit, a message, the index, or an object that nothing names."""
        if self.commit:
            return True
        is_in_git_folder = ".git!" in self.path or STAGED in self.path
        return is_in_git_folder and self.zone != "env" and not self.file

    @property
    def is_staged(self) -> bool:
        return self.in_history and not self.commit and STAGED in self.path

    @property
    def is_committed(self) -> bool:
        """Whether only a rewrite of history takes the key out of this place."""
        return self.in_history and not (self.is_staged or self.is_unreachable)

    @property
    def is_unreachable(self) -> bool:
        """In a blob that no ref or reflog leads to, as one of a dropped stash is."""
        return self.in_history and UNREACHABLE in self.path

    @property
    def with_target(self) -> str:
        return f"{self} (a link to {self.target})" if self.target else str(self)


class Key(NamedTuple):
    """One identity that can be used."""

    id: str
    service: str
    kind: str
    locations: tuple[Location, ...]
    host: str | None = None
    profile: str | None = None
    account: str | None = None
    principal: str | None = None
    expires: str | None = None
    expired: bool = False
    pointer: bool = False
    signs: tuple[Sign, ...] = ()
    opens: tuple[Target, ...] = ()
    sources: tuple[str, ...] = ()  # ids of the keys that this one runs as
    family: str | None = None  # keys behind one login make one finding
    bare: bool = False  # a private key that nothing ties to a service
    ambient: bool = False  # no file holds it: the network hands it to any program that asks
    job: str | None = None  # the workflow's job whose key it is; no other agent reaches it
    in_effect: bool = False
    former_ids: tuple[str, ...] = ()  # those that a stored waiver or grant may know it by
    contested_ids: tuple[str, ...] = ()  # those that could mean another key too, so mean neither
    shared_ids: tuple[str, ...] = ()  # those former ids that keys with an equal value have too
    place_ids: tuple[str, ...] = ()  # those of all its ids that are made from its file and name
    value_mark: str | None = None  # what a waiver records of its value; gives nothing away
    in_settings: bool = False  # it lies in the environment, or in a file that configures a program

    @property
    def packaged(self) -> bool:
        """Whether the key is most likely some installed package's test data."""
        if not self.locations[0].weight.installed:
            return False
        return (self.bare or not self.sure) and all(at.weight.installed for at in self.locations)

    @property
    def swept(self) -> bool:
        return all(at.weight.swept for at in self.locations)

    @property
    def incidental(self) -> bool:
        """Whether the key is not sure and lies only in the rest of home."""
        return self.swept and not self.sure

    @property
    def acts_as(self) -> str | None:
        """Its role or user. A private key's principal is a fingerprint, which rotation changes."""
        is_fingerprint = self.service == "gnupg" or (self.principal or "").startswith("SHA256:")
        return None if is_fingerprint else self.principal

    def has_id(self, stored_id: str | None) -> bool:
        return stored_id in (self.id, *self.former_ids)

    @property
    def evidence(self) -> Certainty:
        return min((at.weight.evidence for at in self.locations), key=CERTAINTIES.index)

    @property
    def sure(self) -> bool:
        return any(at.weight.evidence == "sure" for at in self.locations)

    @property
    def privilege(self) -> tuple[str, ...]:
        return tuple(str(sign) for sign in self.signs if sign.is_privilege)

    @property
    def traits(self) -> tuple[str, ...]:
        return tuple(str(sign) for sign in self.signs if not sign.is_privilege)

    @property
    def facts(self) -> list[str]:
        """What is known of the key beyond its label."""
        facts = [f"account {self.account}"] if self.account else []
        if self.principal and self.profile not in (None, self.principal):
            facts.append(self.principal)
        return [*facts, *self.privilege, *self.traits]

    @property
    def comes_back_with_a_login(self) -> bool:
        """False for a secret that a person was given once, and that a file may be alone to hold."""
        return self.pointer or self.kind.endswith("login")

    @property
    def label(self) -> str:
        """How a sentence names this key."""
        named_by_kind = self.service == UNKNOWN or self.kind.lower().startswith(self.service)
        words = [self.kind] if named_by_kind else [self.service, self.kind]
        first = self.locations[0]
        name = self.profile or self.principal
        if not name and first.zone != "env":
            name = first.variable
        if name:
            # Straight after such a word, a quoted name would read as the secret itself.
            if self.kind.endswith(("password", "secret", "token")):
                words.append("of" if name == self.principal else "named")
            words.append(f"'{name}'")
        if self.host:
            words.append(f"for {self.host}")
        return " ".join(words)
