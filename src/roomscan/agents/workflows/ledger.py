"""The keys of one job, gathered as its steps are read."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from roomscan import services
from roomscan.agents.workflows.expressions import EVERY_SECRET, JOB_TOKEN, ResolvedValue, Token
from roomscan.agents.workflows.steps import words_of
from roomscan.model import (
    UNKNOWN,
    Deny,
    Grant,
    Key,
    Location,
    Place,
    Selection,
    Sign,
    Target,
    Weight,
)
from roomscan.model.base import make_id
from roomscan.model.jobs import JobKey, KeyRoute, Writes

OIDC = Token("oidc", "OIDC token minter", target=Target("github-actions"))

_MINTED_FOR = tuple(map(Target, ("aws", "gcp", "azure")))
_KINDS_OF_SECRETS = ("secret", "computed value", "fetched secret")


class Ledger:
    """Its keys go by their `source`, since several steps may name one."""

    def __init__(self, job_writes: Writes) -> None:
        self._job_writes = job_writes
        self._tokens: dict[str, Token] = {}
        self._names: dict[str, list[str]] = defaultdict(list)  # under which any step uses it
        self._routes: dict[str, dict[KeyRoute, tuple[str, ...]]] = defaultdict(dict)
        self._handed: dict[str, Place] = {}
        self._for_model: dict[str, Place] = {}
        self._needed: set[str] = set()
        self._readable: set[str] = set()  # handed to an agent that can read its variables
        self._own: set[str] = set()  # the GitHub tokens with which the agents' actions work
        self._beside_own: set[str] = set()  # handed to a step that has such a token

    def note_uses(self, named: Mapping[str, ResolvedValue]) -> None:
        for name, value in named.items():
            for token in value.tokens:
                self._names[token.source].append(name)

    def reaches(self, token: Token, route: KeyRoute, variables: tuple[str, ...] = ()) -> None:
        known = self._tokens.setdefault(token.source, token)
        if known.target.service == UNKNOWN:
            self._tokens[token.source] = token
        self._routes[token.source][route] = variables

    def hands(self, token: Token, place: Place, variables: tuple[str, ...] = ()) -> None:
        fix = f"take it from the agent's step at {place}, or grant it with `roomscan grant`"
        self.reaches(
            token, KeyRoute(place, f"{place} hands it to the agent's step", fix), variables
        )
        self._handed.setdefault(token.source, place)

    def lets_read(self, token: Token) -> None:
        self._readable.add(token.source)

    def works_with(self, own: Sequence[Token], handed: Sequence[Token]) -> None:
        """An action's own GitHub token, and all the keys that its step is handed."""
        self._own.update(token.source for token in own)
        if own:
            self._beside_own.update(token.source for token in handed)

    def serves_model(self, token: Token, place: Place) -> None:
        self._for_model.setdefault(token.source, place)

    def needs(self, token: Token) -> None:
        self._needed.add(token.source)

    def service_of(self, token: Token) -> str:
        """By what it is given to, then by the names under which it is used, then by its own."""
        token = self._tokens.get(token.source, token)
        names = [*self._names[token.source], token.name]
        candidates = [token.target.service, *map(services.of_name, names)]
        if "pat" in services.words(token.name):
            candidates.append("github")  # in a workflow, a personal access token is GitHub's
        return next((service for service in candidates if service != UNKNOWN), UNKNOWN)

    def grants(self, agent_id: str, denies: Sequence[Deny], binding: Sequence[Deny]) -> list[Grant]:
        """The keys that the workflow grants. A step's naming a key lifts none of the `denies`.

        An action cannot run without its own token, so only the `binding` ones withhold that.
        """
        grants = []
        for source, token in self._tokens.items():
            key = self.key(agent_id, token)
            grant = Grant(key.service, Place(""), key=key.id, name=key.label)
            limits = binding if source in self._own else denies
            is_denied = any(deny.target.covers(each) for deny in limits for each in key.opens)
            is_rival = key.service == "github" and source in self._beside_own - self._own
            is_withheld = (is_denied or is_rival) and source in self._readable
            is_handed = source in self._handed and not is_withheld
            is_for_model = is_handed and services.is_a(key.service, "model-provider")
            if source in self._for_model or is_for_model:
                place = self._for_model.get(source) or self._handed[source]
                grants.append(grant._replace(declared=place, kind="model", optional=True))
            elif is_handed and key.sure:
                grants.append(grant._replace(declared=self._handed[source], kind="step"))
        return grants

    def keys(self, agent_id: str) -> list[JobKey]:
        return [
            JobKey(
                self.key(agent_id, token),
                (*self._routes[name],),
                self._writes(token),
                name in self._needed,
                name in self._own and name in self._readable,
            )
            for name, token in self._tokens.items()
        ]

    def key(self, agent_id: str, token: Token) -> Key:
        service = self.service_of(token)
        host = token.target.host or next(iter(services.listed(service, "host")), None)
        opens = [Target(service, host)]
        if token == OIDC:
            opens += _MINTED_FOR
        elif token == EVERY_SECRET:
            opens += map(Target, sorted(services.known()))
        weight = Weight("guess" if self._is_setting(token) else "sure")
        locations = {
            route.place: Location(
                "tree", *route.place, selection=Selection(False, (), variables), weight=weight
            )
            for route, variables in self._routes[token.source].items()
        }
        return Key(
            make_id("k", "workflow", agent_id, token.source),
            service,
            token.kind,
            tuple(locations.values()),
            host=token.target.host if token.target.service != "github" else None,
            profile=token.name or None,
            pointer=True,
            job=agent_id,
            signs=self._signs(token),
            opens=tuple(opens),
        )

    def _writes(self, token: Token) -> Writes:
        return self._job_writes if token.source == JOB_TOKEN.source else token.writes

    def _signs(self, token: Token) -> tuple[Sign, ...]:
        writes = self._writes(token)
        if token == OIDC:
            return (Sign("any-audience"),)
        if writes is None:
            return (Sign("default-permissions"),) if token.source == JOB_TOKEN.source else ()
        return (Sign("writes", ", ".join(sorted(writes))) if writes else Sign("writes-nothing"),)

    def _is_setting(self, token: Token) -> bool:
        """Whether each of its names ends like AWS_REGION. Such values are often kept as secrets."""
        names = filter(None, [*self._names[token.source], token.name])
        endings = {word for name in names for word in services.words(name)[-1:]}
        is_named = token.kind in _KINDS_OF_SECRETS and bool(endings)
        return is_named and endings <= {*words_of("settings")}
