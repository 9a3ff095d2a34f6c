"""Walks a job's steps in order, and notes what each agent among them is handed or can reach."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeVar

from roomscan import rulebook, services
from roomscan.agents.access import hides
from roomscan.agents.files import Files
from roomscan.agents.policy import Policy
from roomscan.agents.workflows import logins, script, starts
from roomscan.agents.workflows.document import YamlValue
from roomscan.agents.workflows.expressions import (
    JOB_TOKEN,
    ResolvedValue,
    Token,
    resolve,
    tokens_of,
)
from roomscan.agents.workflows.flow import Flow, KeyFiles
from roomscan.agents.workflows.ledger import OIDC, Ledger
from roomscan.agents.workflows.logins import Left
from roomscan.agents.workflows.script_files import ScriptFiles
from roomscan.agents.workflows.starts import Start
from roomscan.agents.workflows.steps import (
    MOST_NESTED,
    JobStep,
    Workflows,
    WrittenJob,
    known_in_action,
    prefixed,
    step_of,
    values,
    words_of,
)
from roomscan.model import Agent, BlindSpot, InputError, Location, Target, because, ordered_powers
from roomscan.model.jobs import AppToken, Job, KeyRoute, Writes
from roomscan.secret_names import Role, role_of

T = TypeVar("T")

_OIDC_VARIABLES = ("ACTIONS_ID_TOKEN_REQUEST_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_URL")
_ENV_OPTION = re.compile(r"(?:-e|--env=)?(\w++)=(.*)", re.DOTALL)
_OTHER_PROCESSES = "it does not read keys from the memory of the runner's other processes"


def read_job(
    written: WrittenJob, workflows: Workflows, files: Files, policy: Policy
) -> "JobReader":
    """A job that installs an agent, and shows no start of it, is read again to find that start."""
    reader = JobReader(written, workflows, files, policy)
    if reader.unstarted:
        return JobReader(written, workflows, files, policy, reader.unstarted)
    return reader


class JobReader:
    def __init__(
        self,
        written: WrittenJob,
        workflows: Workflows,
        files: Files,
        policy: Policy,
        sought: Collection[str] = (),
    ) -> None:
        """`sought` has the runtimes that any script with their model key is taken to start."""
        self._written, self._workflows, self._sought = written, workflows, sought
        self._files, self._policy = files, policy
        self._permissions = _permissions(written.permissions)
        self._ledger = Ledger(_writes(self._permissions))
        self._env: dict[str, ResolvedValue] = {}  # what every step has
        self._exported: set[str] = set()  # those of them that a step wrote to GITHUB_ENV
        self._left: list[Left] = []  # by the steps so far
        self._key_files = KeyFiles()
        self._has_checkout = False
        self._installed: set[str] = set()  # runtimes
        self._agents: list[Agent] = []
        self._app_tokens: list[tuple[Token, str]] = []  # each with its cure
        self._assumptions = [_OTHER_PROCESSES]
        self._doubts: list[str] = []  # assumptions that count once an agent follows
        self._unread: list[BlindSpot] = []  # and blind spots that do
        self.blind_spots: list[BlindSpot] = []
        runner = written.node.at("runs-on")
        if "self-hosted" in (each.text for each in (runner, *runner.items)):
            self._assumptions.append("its runner holds no key of its own; audit that machine too")
        for block in written.env:
            if "${{" in block.text:
                self._unread.append(BlindSpot(block.place.path, because("computed-env")))
            named = values(block, written.known | prefixed("env", self._env))
            self._env |= self._with_computed_keys(named)
        self._env |= _of_container_options(written)
        self._ledger.note_uses(self._env)
        self._walk(written.node.at("steps"), dict(written.known), None, depth=0)

    @property
    def runs_an_agent(self) -> bool:
        return bool(self._agents)

    @property
    def unstarted(self) -> set[str]:
        return self._installed - {agent.runtime for agent in self._agents}

    def job(self, agent_id: str) -> Job:
        """The job as one agent, which has whatever one of its agent steps has."""
        agents, ledger = self._agents, self._ledger
        denied = (*self._policy.denies, *self._policy.outer_denies)
        by_policy = [deny for name, deny in denied if name in (None, agent_id)]
        denies = (*_unique(deny for each in agents for deny in each.denies), *by_policy)
        agent = Agent(
            agent_id,
            agents[0].runtime,
            agents[0].declared,
            ordered_powers(power for each in agents for power in each.powers),
            _unique(tool for each in agents for tool in each.tools),
            tuple(ledger.grants(agent_id, denies, by_policy)),
            denies,
            assumptions=_unique(self._assumptions),
            hosts=_unique(host for each in agents for host in each.hosts),
            servers=_unique(server for each in agents for server in each.servers),
        )
        app_tokens = (
            AppToken(ledger.key(agent_id, token), token.writes or frozenset(), cure)
            for token, cure in self._app_tokens
        )
        permissions = None if self._permissions is None else tuple(self._permissions.items())
        place = self._written.permissions.place
        return Job(agent, tuple(ledger.keys(agent_id)), permissions, place, _unique(app_tokens))

    def _walk(
        self, steps: YamlValue, known: dict[str, ResolvedValue], caller: JobStep | None, depth: int
    ) -> None:
        """Adds the steps' outputs to `known`."""
        for node in steps.items:
            step = step_of(node, known | prefixed("env", self._env), caller)
            if not self._workflows.spend(node.place, step.size):
                return
            step = step._replace(
                inputs=self._with_computed_keys(step.inputs), env=self._with_computed_keys(step.env)
            )
            self._ledger.note_uses(step.env | step.inputs)
            if step.uses.startswith("./"):
                outputs = self._local_action(step, depth)
            else:
                outputs = self._plain_step(step)
            known |= prefixed(f"steps.{step.id}.outputs", outputs)

    def _local_action(self, step: JobStep, depth: int) -> dict[str, ResolvedValue]:
        """Walks a composite action's steps, and returns its outputs."""
        action = self._workflows.action(step) if depth < MOST_NESTED else None
        if action is None:
            spot = BlindSpot(step.place.path, because("unread-action", self._written.names[-1]))
            self._unread.append(spot)
            self._workflows.unread.append((spot, step.uses))
            return {}
        if action.at("runs", "steps").is_absent:
            return self._plain_step(step)
        known = known_in_action(action, step)
        self._walk(action.at("runs", "steps"), known, step, depth + 1)
        return {
            name: resolve(node.at("value").text, node.place, known)
            for name, node in action.at("outputs").fields.items()
        }

    def _plain_step(self, step: JobStep) -> dict[str, ResolvedValue]:
        """Reads a script or an action with no steps in the tree, and returns its outputs."""
        env = self._env | step.env
        script_files = ScriptFiles(step, self._written.folder, self._workflows, self._files)
        bodies = [step, *script_files.as_steps]
        self._installed.update(*map(starts.installed_by, bodies))
        shown = [start for each in bodies for start in starts.of_step(each, env)]
        for start in shown or self._hidden_starts(step, env):
            self._agent_step(step, start)
        if shown and step.uses:
            return {}
        entry = step.entry_in(logins.LOGINS)
        self._has_checkout |= rulebook.is_true(entry, "checks_out")
        flow = Flow(step, env, self._key_files, script_files)
        self._left += (*logins.left_by(step, env), *flow.logins)
        fetched = logins.fetched(step, env)
        exported = flow.exported | (fetched if logins.exports_what_it_fetches(step) else {})
        self._ledger.note_uses(exported)
        self._env |= exported
        self._exported.update(exported)
        outputs = logins.outputs(step) | fetched | flow.outputs
        for inner in step.scripts():
            outputs |= self._plain_step(inner)
        if step.uses and not entry and any(each.tokens for each in step.inputs.values()):
            self._doubts.append(
                f"the action at {step.place} is given a key, and leaves none behind"
            )
        return outputs

    def _hidden_starts(self, step: JobStep, env: Mapping[str, ResolvedValue]) -> list[Start]:
        """A script that has the model key of an installed runtime is taken to start it.

        A key in the job's `env` goes to every step, so it says less than one in the step's own.
        """
        if step.uses:
            is_known = step.entry_in(logins.LOGINS) or starts.installed_by(step)
            wrapped = [] if is_known else starts.wrapped_by(step, env)
            return [starts.hidden_start(step, runtime) for runtime in wrapped]
        keyed = starts.keyed(env, self._installed)
        programs = starts.other_programs(step) if keyed else []
        if not programs:
            return []
        if not any(self._file_names_an_agent(word) for words in programs for word in words[:3]):
            keyed &= {*self._sought, *starts.keyed(step.env, keyed)}
        return [starts.hidden_start(step, runtime) for runtime in sorted(keyed)]

    def _file_names_an_agent(self, word: str) -> bool:
        path = self._files.machine.resolve(word)
        try:
            text = self._files.text(path) if path and self._files.machine.in_tree(path) else None
        except InputError:
            return False  # a folder, or no text: not a script
        return starts.mentions_an_agent(text or "")

    def _with_computed_keys(self, named: Mapping[str, ResolvedValue]) -> dict[str, ResolvedValue]:
        """Under a key's name, an expression that cannot be resolved is taken for a key."""
        result = dict(named)
        for name, value in named.items():
            is_key_name = role_of(name) in (Role.PASSWORD, Role.SECRET, Role.TOKEN)
            if value.is_unresolved and is_key_name and not value.tokens:
                token = Token(f"computed {name}", "computed value", name)
                result[name] = value._replace(tokens=(token,))
        return result

    def _agent_step(self, step: JobStep, start: Start) -> None:
        from roomscan.agents.workflows import runtime  # most workflows need no importer

        described = runtime.describe(start, self._files, self._policy, self._has_checkout)
        agent = described.agent._replace(declared=step.place)
        self._agents.append(agent)
        self._assumptions += [*described.assumptions, *self._doubts]
        self.blind_spots += [*described.blind_spots, *self._unread]
        self._handed(step, start, agent)
        self._in_scope(step, start, agent)
        self._left_behind(step, agent)
        self._of_action(step, start.action, agent)

    def _handed(self, step: JobStep, start: Start, agent: Agent) -> None:
        """The keys that the step itself names. The ledger says which of them are grants."""
        for name, value in step.env.items():
            for token in value.tokens:
                self._ledger.hands(token, value.place, (name,))
                if _reads_variable(agent, name):
                    self._ledger.lets_read(token)
                if self._is_for_model(name, step, start):
                    self._ledger.serves_model(token, value.place)
        written = [*step.inputs.values(), resolve(step.body.text, step.place, step.known)]
        for value in written:
            for token in value.tokens:
                self._ledger.hands(token, value.place)
                if _has_a_shell(agent):
                    self._ledger.lets_read(token)
        self._own_tokens(step, start, agent, written)

    def _own_tokens(
        self, step: JobStep, start: Start, agent: Agent, written: list[ResolvedValue]
    ) -> None:
        """The tokens that the action itself works with, and the keys to its model."""
        given = step.env | step.inputs
        own = [given[name] for name in start.action.get("own_token", "").split() if name in given]
        own_tokens = list(tokens_of(own))
        if app_token := self._fetched_app_token(step, start.action):
            own_tokens = [app_token]
            if _has_a_shell(agent):
                self._ledger.lets_read(app_token)
        self._ledger.works_with(own_tokens, tokens_of([*step.env.values(), *written]))
        for name in start.action.get("model_inputs", "").split():
            for token in step.inputs[name].tokens if name in step.inputs else ():
                self._ledger.serves_model(token, step.inputs[name].place)

    def _in_scope(self, step: JobStep, start: Start, agent: Agent) -> None:
        """The secrets in variables that the step does not set or blank itself."""
        for name, value in self._env.items():
            is_for_model = self._is_for_model(name, step, start)
            if name in step.env or not (is_for_model or _reads_variable(agent, name)):
                continue
            if value.is_unresolved and value.tokens:
                self._assumptions.append(f"{name} ({value.place}) holds each key that it may hold")
            for token in value.tokens:
                self._ledger.reaches(token, self._route_of_variable(name, value), (name,))
                if is_for_model:
                    self._ledger.serves_model(token, value.place)

    def _is_for_model(self, name: str, step: JobStep, start: Start) -> bool:
        is_its_own = name in starts.model_variables(start.runtime)
        return is_its_own or services.of_name(name) in self._model_clouds(step)

    def _route_of_variable(self, name: str, value: ResolvedValue) -> KeyRoute:
        if name in self._exported:
            step = f"the step at {value.place} writes it to GITHUB_ENV, as {name}"
        else:
            step = f"`env` at {value.place} gives it to every step, as {name}"
        fix = f"move {name} from {value.place} to the `env` of each step that needs it"
        fix += ", and not to the agent's"
        return KeyRoute(value.place, step, fix)

    def _left_behind(self, step: JobStep, agent: Agent) -> None:
        in_key_files = self._key_files.left(step.runs_after_failure)
        blanked = {name for name, value in step.env.items() if not value.text}
        for token, route, variables, in_files in (*self._left, *in_key_files):
            in_variables = any(_reads_variable(agent, name) for name in {*variables} - blanked)
            if in_files or in_variables:
                self._ledger.reaches(token, route, variables)
                if token.target.service in self._model_clouds(step):
                    self._ledger.serves_model(token, route.place)

    def _of_action(self, step: JobStep, action: dict[str, Any], agent: Agent) -> None:
        """The keys that the runner and the agent's action add by themselves."""
        block = self._written.permissions.place
        variable = action.get("job_token_variable")
        if variable and _reads_variable(agent, variable):
            how = f"the action at {step.place} gives it to the agent, as {variable}"
            fix = f"state `permissions:` at {block} that write no more than the agent's own token"
            self._ledger.reaches(JOB_TOKEN, KeyRoute(block, how, fix), (variable,))
        if _level(self._permissions, "id-token") == "write":
            drops_oidc = rulebook.is_true(action, "drops_oidc")
            if not drops_oidc and _reads_variable(agent, _OIDC_VARIABLES[0]):
                place = self._written.permissions.at("id-token").place
                how = f"`id-token: write` at {place} gives it to every step"
                fix = f"remove `id-token: write` at {place}, and move what needs it to another job"
                self._ledger.reaches(OIDC, KeyRoute(place, how, fix), _OIDC_VARIABLES)
        if step.text(action.get("signs_in_with", "")):
            self._ledger.needs(OIDC)

    def _fetched_app_token(self, step: JobStep, action: dict[str, Any]) -> Token | None:
        if "app_writes" not in action or step.text(action["app_unless"]).lower() not in (
            "",
            "false",
        ):
            return None
        lines = step.text(action.get("app_permissions_input", "")).splitlines()
        added = (line.replace("_", "-").partition(":") for line in lines)
        writes = {scope.strip() for scope, _, level in added if level.strip() == "write"}
        writes = {*action["app_writes"].split(), *(writes & {*words_of("scopes")})}
        token = Token(f"app of {action['runtime']}", "App token", "", Target("github"))
        token = token._replace(writes=frozenset(writes))
        self._ledger.hands(token, step.place)
        self._ledger.needs(OIDC)
        self._app_tokens.append((token, action["app_cure"].format(step.place)))
        return token

    def _model_clouds(self, step: JobStep) -> set[str]:
        """The clouds at which the agent calls its model, as with `use_bedrock`."""
        given = {**self._env, **step.env, **step.inputs}
        switches = rulebook.table("workflow-words")["model-clouds"]
        is_on = (name for name in switches if name in given)
        return {switches[name] for name in is_on if given[name].text.lower() not in ("", "false")}


def _of_container_options(written: WrittenJob) -> dict[str, ResolvedValue]:
    """The keys that `container.options` puts in variables, as with `-e NAME=VALUE`."""
    options = written.node.at("container", "options")
    words = (word for command in script.commands(options.text) for word in command.words)
    settings = filter(None, map(_ENV_OPTION.fullmatch, words))
    named = {each[1]: resolve(each[2], options.place, written.known) for each in settings}
    return {name: value for name, value in named.items() if value.tokens}


def _has_a_shell(agent: Agent) -> bool:
    return any(way.zone == "env" for way in agent.openings)


def _reads_variable(agent: Agent, name: str) -> bool:
    location = Location("env", f"${name}")
    ways = (way for way in agent.openings if way.zone == "env")
    return any(not hides(way.access_rules, location) for way in ways)


def _permissions(block: YamlValue) -> dict[str, str] | None:
    """Each scope's level. None with no block, when a setting of the repository decides."""
    if block.text in ("read-all", "write-all"):
        return dict.fromkeys(words_of("scopes"), block.text.removesuffix("-all"))
    if not isinstance(block.value, dict):
        return None
    levels = {scope.lower(): node.text.lower() for scope, node in block.fields.items()}
    return {
        scope: "read" if level == "read" else "write"
        for scope, level in levels.items()
        if level != "none"
    }


def _level(permissions: dict[str, str] | None, scope: str) -> str | None:
    return permissions.get(scope) if permissions else None


def _writes(permissions: dict[str, str] | None) -> Writes:
    if permissions is None:
        return None
    return frozenset(scope for scope in permissions if permissions[scope] == "write") - {"id-token"}


def _unique(items: Iterable[T]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(items))
