"""The fewest steps from a fail to a pass. What a step closes is found by checking again."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from roomscan import checks
from roomscan.agents import Declarations
from roomscan.agents.coding import programs
from roomscan.agents.files import Files
from roomscan.checks import wording
from roomscan.checks.waivers import Waivers
from roomscan.link.scene import Scene
from roomscan.model import BlindSpot, Check, Finding, Key, Report, Step
from roomscan.plan import fixtures, isolation, needs, opening, removals, trust
from roomscan.plan.removal_steps import Describer
from roomscan.plan.search import Change, Search
from roomscan.plan.state import State

_HOW_TO_KEEP_A_ROLE = (
    "To keep it working, skip this step and start the agent with `roomscan run --isolate`."
)


class Planner:
    """Plans for one report. `load` imports the agents from a set of files, edited or not."""

    def __init__(
        self,
        report: Report,
        scene: Scene,
        declared: Declarations,
        files: Files,
        load: Callable[[Files], Declarations],
        check_in_isolation: Callable[[Scene], Sequence[Finding]] | None = None,
    ) -> None:
        """`check_in_isolation` is given in the isolated room, which has findings of its own."""
        self._report, self._load, self._check_in_isolation = report, load, check_in_isolation
        self._policy = declared.policy
        self._waivers = Waivers(declared.policy.waivers, files.machine.now)
        self._audited = [standing.agent.id for standing in scene.audited]
        failing = list(filter(report.fails, report.findings))
        # A widened grant is kept apart, since only a person can tell whether it was meant.
        self._widened = [finding for finding in failing if finding.check == Check.WIDENED_GRANT]
        # By id, the failing findings that no step has closed so far.
        self._open = {each.id: each for each in failing if each.check != Check.WIDENED_GRANT}
        self._start = State(files, scene, list(self._open.values()), declared.narrowers)

    def steps(self) -> tuple[Step, ...]:
        """The plan, with the steps that close the most first. Call this only once."""
        changes = Search(self._start, self._audit).changes()
        steps: list[Step] = []
        new_spots: list[BlindSpot] = []
        for change in changes:
            if change.narrowings:
                steps = _merged(self._narrowing_step(change), steps)
                new_spots = self._new_spots(change.after)
            else:
                steps += self._removal_steps(change)
        steps += self._by_hand(changes[-1].after if changes else self._start)
        # A step that would reopen a file with an ungranted key waits until that key is gone.
        steps.sort(key=lambda step: (bool(step.opens), -len(step.closes)))
        steps = [part for step in steps for part in trust.for_servers(step)]
        # The new blind spots can be accepted only after the edits that bring them.
        after_edits = max((index + 1 for index, step in enumerate(steps) if step.edits), default=0)
        steps[after_edits:after_edits] = trust.for_programs(new_spots)
        if not self._check_in_isolation:
            steps = isolation.offers(self._start, steps, self._policy, self._report) + steps
        return tuple(_with_caution(step, self._start.scene) for step in steps)

    def _narrowing_step(self, change: Change) -> Step:
        before, after = change.before.scene, change.after.scene
        servers = wording.listing(needs.switched_off(before, after))
        cautions = [each.caution for each in change.narrowings if each.caution]
        if servers:
            cautions.append(f"This switches off the MCP tools of {servers}.")
        edits = tuple(change.edits)
        return Step(
            "; ".join(dict.fromkeys(each.text for each in change.narrowings if each.text)),
            self._close(change.after),
            edits=edits,
            opens=opening.opened(edits, before, after, change.before.files.machine),
            breaks=tuple(needs.lost(before, after)),
            caution=" ".join(dict.fromkeys(cautions)),
        )

    def _new_spots(self, state: State) -> list[BlindSpot]:
        """The blind spots that hooks and plugins would become, once a sandbox is closed."""
        agents = (standing.agent for standing in state.scene.everyone)
        spots = programs.blind_spots(program for agent in agents for program in agent.programs)
        new = (spot for spot in dict.fromkeys(spots) if spot not in self._report.blind_spots)
        return [spot for spot in new if not self._waivers.accepts(spot)]

    def _by_hand(self, state: State) -> list[Step]:
        """Steps for the findings that no edit or removal closes, such as a key to be reissued."""
        # A finding's id changes with its agents' powers, so the report's id is found by topic.
        reported = (*self._open.values(), *self._widened)
        ids_by_topic = defaultdict(list)
        for finding in reported:
            for topic in finding.topics:
                ids_by_topic[topic].append(finding.id)
        ids_by_fix: dict[str, list[str]] = defaultdict(list)
        for finding in (*state.failing, *self._widened):
            ids = ids_by_fix[_own_fix(state, finding)]
            for topic in sorted(finding.topics):
                ids += ids_by_topic.pop(topic, ())
        return [Step(fix, tuple(dict.fromkeys(ids))) for fix, ids in ids_by_fix.items()]

    def _audit(self, files: Files, keys: Sequence[Key]) -> State:
        """The state of a room that has these settings files and these keys."""
        declared = self._load(files)
        scene = Scene(declared.agents, keys, self._audited)
        if self._check_in_isolation:
            findings = list(filter(self._report.fails, self._check_in_isolation(scene)))
            # A granted key that a step removes looks like one that the room lost. It is not.
            reported = {each.subject for each in self._start.failing}
            findings = [
                each
                for each in findings
                if each.check != Check.MISSING_KEY or each.subject in reported
            ]
        else:
            findings = checks.run(scene, self._report.failing_severities)
        failing = [each for each in findings if not self._waivers.accepts(each)]
        return State(files, scene, failing, declared.narrowers)

    def _close(self, state: State) -> tuple[str, ...]:
        """Takes the findings that this state no longer has off the open list; returns their ids."""
        still = {topic for finding in state.failing for topic in finding.topics}
        closed = [name for name, finding in self._open.items() if still.isdisjoint(finding.topics)]
        for name in closed:
            del self._open[name]
        return tuple(closed)

    def _removal_steps(self, change: Change) -> list[Step]:
        needed, before, after = change.removals, change.before, change.after
        step_of = {key: index for index, each in enumerate(needed) for key in each.locations}
        step_of_service = {before.scene.keys[key].service: index for key, index in step_of.items()}
        for key in before.scene.keys.values():
            step_of.setdefault(key.id, step_of_service.get(key.service, 0))
        key_of = {name: finding.key for name, finding in self._open.items()}
        closes = defaultdict(list)
        for name in self._close(after):
            # A finding that closes as a side effect counts for a step of its service, or the first.
            closes[step_of.get(key_of[name] or "", 0)].append(name)
        describer = Describer(before, after)
        steps = []
        for index, broken in enumerate(needs.broken(before.scene, needed)):
            removal = needed[index]
            step = fixtures.describe(removal) or describer.step(removal)
            breaks_a_role = any(before.scene.keys[key].sources for key in broken)
            caution = f"{_HOW_TO_KEEP_A_ROLE if breaks_a_role else ''} {step.caution}".strip()
            steps.append(
                step._replace(closes=tuple(closes[index]), breaks=tuple(broken), caution=caution)
            )
        return steps


def _own_fix(state: State, finding: Finding) -> str:
    """How a person closes this finding, as a clause."""
    sources = sorted(removals.sources_in_reach(state, finding) - {*finding.keys})
    if sources and finding.check in (Check.SECOND_KEY, Check.STRAY_KEY):
        key, source = state.scene.keys[finding.keys[0]], state.scene.keys[sources[0]]
        return (
            f"at its service, stop the {source.label} from acting as the {key.label}, and only "
            f"then delete {key.locations[0]}; or run `roomscan grant {key.id}`"
        )
    return finding.fix[0].lower() + finding.fix[1:-1]


def _merged(step: Step, earlier: list[Step]) -> list[Step]:
    """The earlier steps and this one, which is joined to any that edit the same setting.

    The plan is sorted afterwards, so steps whose order matters must become one.
    """
    apart = [each for each in earlier if not (_overwrites(step, each) or _overwrites(each, step))]
    chain = [*(each for each in earlier if each not in apart), step]
    joined = Step(
        "; then ".join(each.step for each in chain if each.step),
        tuple(name for each in chain for name in each.closes),
        edits=tuple(edit for each in chain for edit in each.edits),
        breaks=tuple(key for each in chain for key in each.breaks),
        opens=tuple(dict.fromkeys(key for each in chain for key in each.opens)),
        caution=" ".join(filter(None, (each.caution for each in chain))),
    )
    return [*apart, joined]


def _overwrites(step: Step, other: Step) -> bool:
    """Whether `step` sets, or removes from, a setting that `other` edits too."""
    changed = {(edit.file, edit.at) for edit in step.edits if edit.action != "add"}
    return any((edit.file, edit.at) in changed for edit in other.edits)


def _with_caution(step: Step, scene: Scene) -> Step:
    """The step, with a caution that names the granted keys it cuts off, and others it opens."""
    breaks = tuple(sorted(set(step.breaks)))
    sentences = []
    if step.opens:
        names = wording.listing(scene.keys[key].label for key in step.opens)
        sentences.append(f"These settings would open the ungranted {names}: remove that first.")
    if breaks:
        names = wording.listing(scene.keys[key].label for key in breaks)
        sentences.append(f"This also cuts off the granted {names}.")
    return step._replace(breaks=breaks, caution=" ".join([*sentences, step.caution]).rstrip())
