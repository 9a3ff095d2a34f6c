"""Simple stores, whose entries say in `keys` where the keys are. See rules/stores/README.md."""

import functools
import os
import re
import shlex
from collections.abc import Iterable, Iterator
from typing import Any

from roomscan import rulebook, services
from roomscan.keys.detect import passes, user_names
from roomscan.keys.found import STORE_DEFAULT, Evidence, Found
from roomscan.keys.stores import logins, pointers
from roomscan.keys.stores.carriers import CARRIERS, decoded, host_of, literal
from roomscan.keys.stores.document import Document, Surroundings
from roomscan.keys.stores.fields import Field, Fields, FieldText, fill
from roomscan.keys.stores.formats.known import FORMATS
from roomscan.keys.stores.formats.times import to_seconds
from roomscan.model import UNKNOWN, Target
from roomscan.room.source import Source

KeyRule = dict[str, str]  # one line of `keys`, by its words

LABELS = ("profile", "host", "account", "principal")


@functools.cache
def rules(lines: str) -> list[KeyRule]:
    """Each `kind: word=expression …` line as a mapping."""
    return [
        {"kind": kind, **dict(re.findall(r'(\w+)=((?:"[^"]*"|[^\s"]+)+)', words))}
        for kind, _, words in (line.partition(": ") for line in lines.splitlines())
    ]


def from_variables(room: Surroundings, store: dict[str, Any], /) -> Iterator[Found]:
    fields = Fields(dict(room.env), room.env, lambda _name: None)
    for rule in rules(store["variable_keys"]):
        first_step, _, rest = rule["at"].partition("/")
        for variable in fields.find(first_step, fields.root):
            name = variable.name
            source = Source("env", f"${name}", live=True)
            for field in fields.find(rest, variable):
                for found in TableEntry(store, rule, fields, field, source, None).found():
                    rank = None if found.selection.precedence is None else 0
                    yield found._replace(variable=name).selected(precedence=rank)


def parse(document: Document) -> Iterator[Found]:
    for entry in entries(document):
        yield from entry.found()


def entries(document: Document) -> Iterator["TableEntry"]:
    """Each place at which a `keys` line looks, whether or not it holds a key."""
    store, fields = document.entry, fields_of(document)
    for rule in rules(store["keys"]):
        for field in fields.find(rule.get("at", "."), fields.root):
            yield TableEntry(store, rule, fields, field, document.source, document)


def fields_of(document: Document) -> Fields:
    tree = FORMATS[document.entry["format"]].read(document.text)
    return Fields(tree, document.room.env, functools.cache(functools.partial(_beside, document)))


def _beside(document: Document, name: str) -> object:
    return document.beside(name, FORMATS[name.rpartition(".")[2]].read)


class TableEntry:
    """One rule, applied to one entry of a store."""

    def __init__(
        self,
        store: dict[str, Any],
        rule: KeyRule,
        fields: Fields,
        field: Field,
        source: Source,
        document: Document | None,
    ) -> None:
        self._service = store.get("service", UNKNOWN)
        self._rule = rule
        self._fields = fields
        self._source = source
        self._document = document
        self._labels = dict(field.captures)
        self._field = field._replace(captures=self._labels)
        self.address = field.address
        self.is_login = "refresh" in rule  # its tokens are replaced as they expire
        self.holds_settings = "keep_entry" in rule  # so a copy keeps it even without its key
        for word in LABELS:
            if word in rule and (label := self._first(word)):
                self._labels[word] = label
        self._token: Found | None = None
        self._masked: tuple[str, ...] = ()
        if user := self._first("user"):
            self._take_user(user)

    def _take_user(self, user: str) -> None:
        """Records a user name as the principal or, if it is the token itself, as the key."""
        self._masked = user_names.masked(user)
        # A pattern picks the passwords that this rule is for; any other is a password too.
        fields = self._rule.get("secret", '""').partition("~")[0]
        passwords = [text.value for text in self._fields.texts(fields, self._field)]
        passwords += map(decoded, self._all("base64"))
        if all(user_names.is_token(user, password) for password in passwords or [""]):
            self._token = Found(UNKNOWN, "", user)
            if self._document:
                self._document.harmless.update(passwords, self._all("base64"))
        else:
            self._labels["principal"] = user

    def texts(self, *words: str) -> list[FieldText]:
        """What these words of the rule give for this entry."""
        expressions = (self._rule[word] for word in words if word in self._rule)
        return [text for each in expressions for text in self._fields.texts(each, self._field)]

    def own_texts(self) -> list[FieldText]:
        """Every value that lies directly in this entry, whether or not the rule names it."""
        return self._fields.texts("*", self._field)

    def _all(self, word: str) -> list[str]:
        return [text.value for text in self.texts(word)] if word in self._rule else []

    def _first(self, word: str) -> str | None:
        values = self._all(word)
        return values[0] if values else None

    def found(self) -> Iterator[Found]:
        if ("when" in self._rule and not self._all("when")) or self._all("unless"):
            return
        keys: Iterable[Found]
        if CARRIERS.keys().isdisjoint(self._rule):
            # A package's own settings name helpers and keyrings that nobody here has.
            keys = () if self._source.installed or self._token else self._pointers()
        elif self._token:
            keys = [self._described(self._token)]
        else:
            keys = self._secrets()
        yield from (self._in_store(self._with_named_service(found)) for found in keys)

    def _with_named_service(self, found: Found) -> Found:
        """The key, with the id that it has if its entry's name decides in place of its host."""
        hosts = map(host_of, self._all("service"))
        if found.secret is None or _hosted_servers().keys().isdisjoint(hosts):
            return found
        by_name = found._replace(service=services.of_name(found.profile or ""))
        return found._replace(replaces=(*found.replaces, by_name))

    def _secrets(self) -> Iterator[Found]:
        keys = [
            found
            for word, carrier in CARRIERS.items()
            if word in self._rule
            for found in carrier(self.texts(word), self._source)
        ]
        refresh = tuple(filter(None, map(literal, self._all("refresh"))))
        if refresh and not keys:
            keys = [Found(UNKNOWN, "", refresh[0])]
        for found in keys:
            if key_id := self._first("key_id"):
                found = self._paired(key_id, found)
            parts = (*found.parts, *refresh, *filter(literal, self._all("parts")))
            parts = tuple(part for part in parts if part != found.secret)
            found = self._described(found if parts == found.parts else found._replace(parts=parts))
            yield self._as_login(found) if refresh else found

    def _as_login(self, found: Found) -> Found:
        """A key whose tokens rotate, and whose id therefore comes from whose login it is."""
        # Logins that name nobody may be different people's, so their files tell them apart.
        path = self._document.id_path if self._document else self._source.path
        who = found.principal or f"{path} {found.profile}"
        identity = f"{found.service} {found.kind} {found.host} {found.account} {who}"
        found = found._replace(identity=identity).lasting(renewable=True, rotates=True)
        if "endpoint" not in self._rule or not found.selection.address:
            return found
        # A stored id may be that of the login at its host alone.
        at_endpoint = f"{identity} {found.selection.address}"
        return found._replace(identity=at_endpoint, replaces=(*found.replaces, found))

    def _paired(self, key_id: str, found: Found) -> Found:
        """The key as a token rule reads it beside its id, so that copies of it merge."""
        for pair in passes.in_text(self._source, f"{key_id} {found.secret}"):
            if pair.evidence is Evidence.SHAPE and found.secret in pair.values:
                return pair._replace(parts=(*pair.parts, *found.parts)).placed(offset=None)
        return found._replace(parts=(*found.parts, key_id))

    def _pointers(self) -> Iterator[Found]:
        blank = self._described(Found(UNKNOWN, ""))
        labels = (blank.service, blank.kind, blank.host, blank.profile, blank.principal)
        identity = " ".join(map(str, (*labels, blank.account)))
        if "helper" in self._rule:
            if command := " ".join(self._all("helper")):
                target = pointers.command_target(command)
                own = blank._replace(identity=f"{identity} {target}")
                if "shared" in self._rule:
                    own = self._shared(own, target)
                yield own.placed(near=self._first("helper"))
        elif "file" in self._rule:
            yield from self._key_files(blank._replace(identity=identity))
        else:
            # A file outside the store's own place does not show that the keyring holds the login.
            evidence = Evidence.STORE if self._source.store else Evidence.GUESS
            login = blank._replace(identity=identity, evidence=evidence).selected(in_keyring=True)
            yield login.placed(near=self._first("when"))
            if self._document and "harmless" in self._rule:
                self._document.harmless.update(self._all("harmless"))

    def _shared(self, own: Found, target: str) -> Found:
        """One pointer for every entry that names this command. It opens what each of them does."""
        by_name = services.of_name(own.profile or "")
        labels = (own.kind, own.host, own.profile, own.principal, own.account, target)
        # A stored id may be that of the entry alone, with the service of its host or its name.
        alone = (
            own._replace(identity=" ".join(map(str, (service, *labels))))
            for service in dict.fromkeys((own.service, by_name, "mcp"))
        )
        return own._replace(identity=f"{own.kind} {target}", replaces=tuple(alone))

    def _key_files(self, pointer: Found) -> Iterator[Found]:
        """The key in the file becomes a part of the pointer, so that the two are one key."""
        document = self._document
        assert document
        names = self._all("file")
        paths = [document.resolve(name) for name in names]
        if not any(path is None or os.path.lexists(path) for path in paths):
            return
        parts = list(filter(literal, self._all("parts")))
        for path in paths:
            text = document.room.follow_and_read(path).strip()
            inside = [value for key in passes.in_text(self._source, text) for value in key.values]
            parts += inside or ([text] if len(text.split()) == 1 else [])
        yield pointer._replace(parts=tuple(parts)).placed(near=names[0])

    def _described(self, found: Found) -> Found:
        labels, expiry = self._labels, self._first("expires")
        host = labels.get("host", "")
        if dot := self._first("dot"):
            host = host.replace(dot + "_", "-").replace(dot, ".")
        candidates = (found.service, *map(_service_of, self._all("service")), self._service)
        service = next((each for each in candidates if each != UNKNOWN), UNKNOWN)
        # libpq takes a list of hosts. In a URL, a comma may be part of the password.
        in_list = map(host_of, map(str.strip, host.split(","))) if _is_list(host) else ()
        opens = [Target(service, each) for each in in_list if each]
        is_endpoint = "endpoint" in self._rule and host
        return (
            found._replace(
                service=service,
                kind=found.kind or self._rule["kind"],
                host=found.host or (host_of(host) if host else None),
                profile=labels.get("profile"),
                account=found.account or labels.get("account"),
                principal=found.principal or labels.get("principal"),
                masked=self._masked,
            )
            .lasting(expires=found.lifetime.expires or (to_seconds(expiry) if expiry else None))
            .linked(opens=(*found.links.opens, *opens, *map(Target, self._all("opens"))))
            .selected(names=(*found.selection.names, *self._all("alias")))
            .selected(address=services.endpoint(host) if is_endpoint else logins.address(host))
        )

    def _in_store(self, found: Found) -> Found:
        """The key, marked with whether the store's tool uses it and with how to remove it."""
        if "logout" in self._rule:
            found = found.selected(logout=self._command("logout", found))
        if "make_default" in self._rule:
            found = found.selected(make_default=self._command("make_default", found))
        found = passes.with_shape(found, self._source)
        if found.service not in (self._service, found.profile):
            # Its name here means nothing to that service's tools, so no grant may match on it.
            return found.selected(live=False)
        if "active" not in self._rule:
            return found if found.profile else found.selected(precedence=STORE_DEFAULT)
        labels = self._labels
        for choice in self.texts("active")[:1]:
            if choice.value in (labels.get("profile"), labels.get("host")):
                variables = (choice.name[1:],) if choice.name.startswith("$") else ()
                return found.selected(precedence=STORE_DEFAULT, selected_by=variables)
        return found

    def _command(self, field: str, found: Found) -> str | None:
        command = self._rule[field].strip('"')
        labels = {word: getattr(found, word) for word in LABELS if f"{{{word}}}" in command}
        if any(not text or text[0] == "-" or text in found.values for text in labels.values()):
            return None
        return fill(command, {word: shlex.quote(text) for word, text in labels.items()})


def _is_list(host: str) -> bool:
    return "," in host and "@" not in host


@functools.cache
def _hosted_servers() -> dict[str, str]:
    """The service of each known MCP server, by its host."""
    known = (each for each in rulebook.table("mcp-servers").values() if "service" in each)
    return {host: each["service"] for each in known for host in each.get("hosts", "").split()}


def _service_of(text: str) -> str:
    """The service that a host, a URL or a name stands for."""
    if text in services.known():
        return text
    if "." in text and (host := host_of(text)):
        return _hosted_servers().get(host) or services.of_host(host).service
    return services.of_name(text)
