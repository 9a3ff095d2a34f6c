"""Times roomscan beside Kingfisher, as rooms grow, and in each interface. See docs/speed.md."""

import argparse
import functools
import json
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1] / "fixtures"))

import crowded
import demo
import full_home
import speed_home
from speed_inputs import SETS, Inputs, git
from speed_timing import Bench, Command, Trial, first_run

OFFLINE = ("--no-validate", "--no-update-check", "--redact")
NO_HISTORY = ("--git-history", "none")
PLANTED = {"github", "stripe"}
API = "import roomscan, sys; roomscan.audit(sys.argv[1], home=sys.argv[2], env={})"
COMPARED = ("Read", "First run", "Repeat run", "Kingfisher", "Ratio, first", "Ratio, repeat")
GROWTH = {"files": 5_000, "keys": 500, "profiles": 500, "Soots": 50, "Soots and keys": 50}


class Run(NamedTuple):
    bench: Bench
    inputs: Inputs
    kingfisher: str
    repository: Path | None

    def report(self, folder: Path, command: Command) -> bytes:
        as_json = [*command, "--format", "json"]
        return subprocess.run(as_json, cwd=folder, env=self.bench.env, capture_output=True).stdout

    def compare(self, name: str, folder: Path, ours: Command, *theirs: str) -> "Ratios":
        """Prints a row for a first run, a repeat run after one change, and Kingfisher."""
        peer = Trial([self.kingfisher, "scan", ".", *OFFLINE, *theirs])
        repeat = Trial(ours, functools.partial(change_one_file, folder))
        trials = (first_run(ours), repeat, peer)
        seconds = self.bench.in_turn(folder, *trials)
        costs = [
            f"{taken:.2f} s, {self.bench.megabytes(folder, trial):.0f} MB"
            for taken, trial in zip(seconds, trials, strict=True)
        ]
        ratios = Ratios(first=seconds[2] / seconds[0], repeat=seconds[2] / seconds[1])
        row(name, self._checked_coverage(name, folder, ours), *costs, *ratios.cells())
        return ratios

    def _checked_coverage(self, name: str, folder: Path, ours: Command) -> str:
        """How much was read. Stops if a key was missed, or if the cache changed the report."""
        written = self.report(folder, ours)
        if written != self.report(folder, [*ours, "--no-cache"]):
            sys.exit(f"{name}: the report differs from that of --no-cache")
        report = json.loads(written)
        if not {key["service"] for key in report["keys"]} >= PLANTED:
            sys.exit(f"{name}: a planted key was missed")
        covered = report["coverage"]
        amounts = [f"{covered['files'] + covered['home_files']:,} files"]
        if covered["size"] >= 1e6:
            amounts.append(f"{covered['size'] / 1e6:,.0f} MB")
        if covered["history_blobs"]:
            amounts.append(f"{covered['history_blobs']:,} blobs")
        if report["blind_spots"]:
            amounts.append(f"{len(report['blind_spots'])} blind spots")
        return ", ".join(amounts)


class Ratios(NamedTuple):
    """Kingfisher's time, divided by roomscan's."""

    first: float
    repeat: float

    def cells(self) -> list[str]:
        return [f"{ratio:.1f}x" for ratio in self]


def change_one_file(folder: Path) -> None:
    """In the input for history, the change is committed too."""
    (folder / "changed.txt").write_text(f"changed at {time.time()}\n")
    if folder.name == "history":
        git(folder, "add", "-f", "changed.txt")
        git(folder, "commit", "-q", "-m", "change one file")


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def table(*titles: str) -> None:
    print()
    row(*titles)
    row(*["---"] * len(titles))


def trees(run: Run) -> None:
    table("Work", *COMPARED)
    inputs, check = run.inputs, run.bench.roomscan("check")
    folders = {
        "Small source tree": inputs.sources(23),
        "Large source tree": inputs.sources(2000),
        "Python packages": inputs.python_environment(),
        "`node_modules`": inputs.node_modules(),
    }
    ratios = [
        run.compare(name, inputs.planted(folder), check, *NO_HISTORY)
        for name, folder in folders.items()
    ]
    means = Ratios(*map(statistics.geometric_mean, zip(*ratios, strict=True)))
    row("Geometric mean of those four", "", "", "", "", *means.cells())
    if run.repository:
        run.compare("History", inputs.history(run.repository), check)
    run.compare("`hook`", inputs.staged(), run.bench.roomscan("hook"), "--staged")


def home(run: Run) -> None:
    table("Home", *COMPARED)
    folder = run.inputs.once("home", functools.partial(speed_home.lay_out, run.inputs))
    check = run.bench.roomscan("check", folder / "code/project-9", home=folder)
    run.compare("300,000 files", folder, check, *NO_HISTORY)


def kinds(run: Run) -> None:
    table("Kind", *COMPARED)
    check = run.bench.roomscan("check")
    for name, folder in run.inputs.kinds().items():
        run.compare(name, run.inputs.planted(folder), check, *NO_HISTORY)


def large_log(run: Run) -> None:
    table("Log", *COMPARED)
    check = run.bench.roomscan("check")
    # By default, Kingfisher passes over a file of this size.
    run.compare("One quiet log", run.inputs.log(), check, *NO_HISTORY, "--max-file-size", "0")


def growth(run: Run) -> None:
    table("Ten times the", "From", "Before", "After", "Time grows", "JSON report grows")
    for what, count in GROWTH.items():
        rooms = [run.inputs.growing(what, size) for size in (count, count * 10)]
        commands = [run.bench.roomscan("check", at / "tree", home=at / "home") for at in rooms]
        small, large = run.bench.in_turn(run.bench.home, *map(first_run, commands))
        short, long = (len(run.report(run.bench.home, command)) for command in commands)
        times = (f"{small:.2f} s", f"{large:.2f} s", f"{large / small:.1f}x")
        row(what, f"{count:,}", *times, f"{long / short:.1f}x")


def interfaces(run: Run) -> None:
    def full(folder: Path) -> None:
        demo.lay_out(folder, run.inputs.mint)
        shutil.rmtree(folder / "home")
        (folder / "home").mkdir()
        full_home.lay_out(folder / "home", run.inputs.mint)

    table("Interface", "Demo room", "Crowded room", "Every store at home")
    rooms = [
        run.inputs.once("demo", lambda folder: demo.lay_out(folder, run.inputs.mint)),
        run.inputs.once("crowded", lambda folder: crowded.lay_out(folder, run.inputs.mint)),
        run.inputs.once("stores", full),
    ]
    names = [f"check --format {form}" for form in ("text", "json", "sarif", "html")]
    names += ["check --destructive", "check --isolate", "check --isolate-with agent --agent codex"]
    names += ["keys", "grants", "grant KEY-ID"]
    names += ["accept --under . --reason data", "fix --yes", "roomscan.audit()"]
    for name in names:
        row(f"`{name}`", *(f"{_interface(run, name, room):.2f} s" for room in rooms))


def _interface(run: Run, name: str, room: Path) -> float:
    """On a fresh copy each time, since some of them write."""
    scratch = room.with_name("scratch")

    def reset() -> None:
        shutil.rmtree(scratch, ignore_errors=True)
        shutil.copytree(room, scratch, symlinks=True)

    reset()
    tree, at_home = scratch / "tree", scratch / "home"
    if "KEY-ID" in name:
        report = json.loads(run.report(tree, run.bench.roomscan("check", home=at_home)))
        name = name.replace("KEY-ID", report["findings"][0]["keys"][0])
    command = run.bench.roomscan(*name.split(), home=at_home)
    if name == "roomscan.audit()":
        command = [sys.executable, "-c", API, str(tree), str(at_home)]
    return run.bench.in_turn(tree, Trial(command, reset))[0]


PARTS = {part.__name__: part for part in (trees, home, kinds, large_log, growth, interfaces)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the inputs, kept between runs (7 GB)")
    parser.add_argument("--kingfisher", required=True, help="the binary inside kingfisher-bin")
    parser.add_argument("--repository", type=Path, help="a full clone, whose history is timed")
    parser.add_argument("--set", choices=SETS, default="publish")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--only", choices=PARTS, action="append")
    options = parser.parse_args()
    work = options.work.resolve() / options.set
    run = Run(
        Bench(work, options.runs),
        Inputs(work, SETS[options.set]),
        str(Path(options.kingfisher).resolve()),
        options.repository and options.repository.resolve(),
    )
    for name in options.only or PARTS:
        PARTS[name](run)


if __name__ == "__main__":
    main()
