"""Times roomscan beside Kingfisher, with ripgrep as the floor. See docs/speed.md."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1] / "fixtures"))

ROOMSCAN = str(Path(sys.executable).with_name("roomscan"))
OFFLINE = ("--no-validate", "--no-update-check", "--redact")
PLANTED = {"github", "stripe"}
API = "import roomscan, sys; roomscan.audit(sys.argv[1], home=sys.argv[2], env={})"
GROWTH = {"files": 5_000, "keys": 500, "profiles": 500, "soots": 50}


class Timing(NamedTuple):
    seconds: float
    megabytes: float


class Bench:
    def __init__(self, work: Path, kingfisher: str, runs: int) -> None:
        self.home, self.kingfisher, self.runs = work / "empty-home", kingfisher, runs
        self.home.mkdir(parents=True, exist_ok=True)
        # Kingfisher keeps its compiled rules under HOME; roomscan is given the empty one.
        self.env = {"HOME": str(work), "PATH": os.defpath}

    def roomscan(self, command: str, *options: object, home: Path | None = None) -> list[str]:
        return [ROOMSCAN, command, "--home", str(home or self.home), *map(str, options)]

    def _once(self, command: list[str], folder: Path) -> Timing:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=self.env, **quiet)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        # 200 is how Kingfisher says that it found something.
        if process.returncode not in (0, 1, 200) and not (
            process.returncode == 3 and "keys" in command
        ):
            sys.exit(f"{command} ended with {process.returncode}")
        return Timing(seconds, usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10)))

    def in_turn(self, folder: Path, *commands: list[str]) -> list[Timing]:
        """Median time and highest memory of each command, after one round to warm the cache."""
        rounds = [[self._once(each, folder) for each in commands] for _ in range(self.runs + 1)]
        return [
            Timing(statistics.median(t.seconds for t in each), max(t.megabytes for t in each))
            for each in zip(*rounds[1:], strict=True)
        ]

    def compare(self, name: str, folder: Path, ours: list[str], *theirs: str) -> float:
        run = subprocess.run(
            [*ours, "--format", "json"], cwd=folder, env=self.env, capture_output=True
        )
        report = json.loads(run.stdout)
        if report["blind_spots"] or not {key["service"] for key in report["keys"]} >= PLANTED:
            sys.exit(f"{name}: a planted key was missed, or something went unread")
        commands = [ours, [self.kingfisher, "scan", ".", *OFFLINE, *theirs]]
        if "none" in theirs and (ripgrep := shutil.which("rg")):
            commands.append([ripgrep, "-uuu", "--count", "ghp_[0-9A-Za-z]{36}", "."])
        own, peer, *floor = self.in_turn(folder, *commands)
        size = f"{report['coverage']['files']:,} files, {report['coverage']['size'] / 1e6:,.0f} MB"
        ratio = peer.seconds / own.seconds
        row(
            name,
            size if "none" in theirs else "",
            *(f"{each.seconds:.2f} s, {each.megabytes:.0f} MB" for each in (own, peer)),
            f"{ratio:.1f}x",
            f"{floor[0].seconds:.2f} s" if floor else "",
        )
        return ratio


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def table(*titles: str) -> None:
    print()
    row(*titles)
    row(*["---"] * len(titles))


def beside_kingfisher(bench: Bench, paths: dict[str, Path]) -> None:
    table("Work", "Size", "roomscan", "Kingfisher", "Ratio", "ripgrep")
    check, no_history = bench.roomscan("check"), ("--git-history", "none")
    trees = ("Small source tree", "Large source tree", "Python environment", "node_modules")
    ratios = [bench.compare(name, paths[name], check, *no_history) for name in trees]
    row("Geometric mean of those four", "", "", "", f"{statistics.geometric_mean(ratios):.1f}x", "")
    bench.compare("`hook`, ten files", paths["staged"], bench.roomscan("hook"), "--staged")
    bench.compare("`--history`, 5,000 commits", paths["history"], [*check, "--history"])
    # By default, Kingfisher passes over a file of this size.
    bench.compare("One log", paths["log"], check, *no_history, "--max-file-size", "0")


def growth(bench: Bench, paths: dict[str, Path]) -> None:
    table("Ten times the", "From", "Before", "After", "Growth")
    for what, count in (*GROWTH.items(), ("bytes", "200 MB")):
        rooms = [paths[f"{what} {size}"] for size in ("small", "large")]
        commands = [
            bench.roomscan("check", room)
            if what == "bytes"
            else bench.roomscan("check", room / "tree", home=room / "home")
            for room in rooms
        ]
        small, large = (each.seconds for each in bench.in_turn(bench.home, *commands))
        row(what, str(count), f"{small:.2f} s", f"{large:.2f} s", f"{large / small:.1f}x")


def interfaces(bench: Bench, paths: dict[str, Path]) -> None:
    table("Interface", "Demo room", "Crowded room")
    forms = [f"check --format {form}" for form in ("text", "json", "sarif", "html")]
    for name in (*forms, "check --destructive", "keys", "grants", "Python API"):
        commands = [
            [sys.executable, "-c", API, str(room / "tree"), str(room / "home")]
            if name == "Python API"
            else bench.roomscan(*name.split(), room / "tree", home=room / "home")
            for room in (paths["demo"], paths["crowded"])
        ]
        row(name, *(f"{each.seconds:.2f} s" for each in bench.in_turn(bench.home, *commands)))


def stores(bench: Bench, paths: dict[str, Path]) -> None:
    table("Tree", "Empty home", "Home with every store", "Added")
    for name, tree in (("Empty", bench.home), ("Demo", paths["demo"] / "tree")):
        homes = [bench.roomscan("check", tree, home=home) for home in (bench.home, paths["stores"])]
        empty, full = (each.seconds * 1000 for each in bench.in_turn(bench.home, *homes))
        row(name, *(f"{time:.0f} ms" for time in (empty, full, full - empty)))


def build(work: Path) -> dict[str, Path]:
    import crowded
    import demo
    import full_home
    from speed_inputs import Inputs

    inputs = Inputs(work)
    mint = inputs.mint
    paths = {
        "Small source tree": inputs.planted(inputs.sources(23)),
        "Large source tree": inputs.planted(inputs.sources(2000)),
        "Python environment": inputs.planted(inputs.python_environment()),
        "node_modules": inputs.planted(inputs.node_modules()),
        "staged": inputs.staged(),
        "history": inputs.history(),
        "log": inputs.log(),
        "bytes small": inputs.log(205 << 20),
        "bytes large": inputs.log(),
        "demo": inputs.once("demo", lambda folder: demo.lay_out(folder, mint)),
        "crowded": inputs.once("crowded", lambda folder: crowded.lay_out(folder, mint)),
        "stores": inputs.once("full-home", lambda home: full_home.lay_out(home, mint)),
    }
    for what, count in GROWTH.items():
        paths[f"{what} small"] = inputs.growing(what, count)
        paths[f"{what} large"] = inputs.growing(what, count * 10)
    return paths


PARTS = {"peers": beside_kingfisher, "growth": growth, "interfaces": interfaces, "stores": stores}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the inputs, kept between runs (4 GB)")
    parser.add_argument("--kingfisher", required=True, help="the binary inside kingfisher-bin")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--only", choices=PARTS)
    options = parser.parse_args()
    work = options.work.resolve()
    # In a process of its own: a child's peak memory counts that of the parent it came from.
    with ProcessPoolExecutor(1) as builder:
        paths = builder.submit(build, work).result()
    bench = Bench(work, str(Path(options.kingfisher).resolve()), options.runs)
    for name, part in PARTS.items():
        if options.only in (None, name):
            part(bench, paths)


if __name__ == "__main__":
    main()
