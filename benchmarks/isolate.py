"""Times a passing `run` with and without --isolate, as home grows. See docs/isolate.md."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "fixtures"))

import full_home

from roomscan.system import stamps

from mint import Mint

LIMIT = 0.5  # seconds that isolation may add
MOST_TIMES_A_CHECK = 2
NODE = ".nvm/versions/node/v22.11.0"
PROFILE = "\n[job]\naws_access_key_id = {}\naws_secret_access_key = {}\n"
TEXT = "def add(first, second):\n    return first + second\n" * 80


def fill(folder: Path, files: int, ending: str) -> None:
    for number in range(files):
        (folder / str(number // 100)).mkdir(parents=True, exist_ok=True)
        (folder / str(number // 100) / f"{number}.{ending}").write_text(TEXT)


def new_home(folder: Path, files: int = 0, stores: bool = False) -> Path:
    """Half of the files are other projects' transcripts."""
    (folder / ".aws").mkdir(parents=True)
    if stores:
        full_home.lay_out(folder, Mint(0))
    with (folder / ".aws/credentials").open("a") as file:
        file.write(PROFILE.format(*Mint(1).aws()))
    fill(folder / "projects", files // 2, "py")
    fill(folder / ".claude/projects", files // 2, "jsonl")
    return folder


def new_tree(folder: Path, sources: int, installed: int = 0) -> Path:
    fill(folder, sources, "py")
    fill(folder / "node_modules", installed, "js")
    (folder / "roomscan.toml").write_text('[[grant]]\nservice = "aws"\nprofile = "job"\n')
    return folder


def with_nvm(home: Path) -> Path:
    """As many files as a version of Node has, most of them headers and npm's own."""
    fill(home / NODE / "include/node", 2_400, "h")
    fill(home / NODE / "lib/node_modules/npm", 2_300, "js")
    (home / NODE / "bin").mkdir()
    (home / NODE / "bin/node").write_bytes(b"\x7fELF".ljust(100 << 20, b"\0"))
    return home


def seconds(tree: Path, home: Path, name: str, *flags: str) -> float:
    """`name` is `run` or `check`."""
    command = [sys.executable, "-m", "roomscan", name, "--home", str(home), *flags]
    if name == "run":
        command += ["--", "true"]
    env = {"HOME": str(home), "PATH": os.pathsep.join([str(home / NODE / "bin"), os.defpath])}
    started = time.perf_counter()
    subprocess.run(command, cwd=tree, env=env, capture_output=True, check=True)
    return time.perf_counter() - started


def times_a_check(work: Path, runs: int) -> float:
    """How many plain repeat checks a repeat `run --isolate` takes, in a grown tree with nvm."""
    home, tree = with_nvm(new_home(work / "nvm")), new_tree(work / "grown", 5_000, 30_000)
    time.sleep(stamps.SETTLING_NS / 1e9)  # the cache passes over a file that has just been written
    rounds = [
        (seconds(tree, home, "check"), seconds(tree, home, "run", "--isolate"))
        for _ in range(runs + 1)
    ]
    plain, isolated = map(statistics.median, zip(*rounds[1:], strict=True))
    print("\n| Tree | Repeat `check` | Repeat `run --isolate` | Ratio |\n|---|---|---|---|")
    print(f"| 35,000 files, nvm | {plain:.2f} s | {isolated:.2f} s | {isolated / plain:.1f} |")
    return isolated / plain


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=7)
    runs, worst = parser.parse_args().runs, 0.0
    print("| Home | Tree | `run` | `run --isolate` | Added |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        bare, crowded = new_home(work / "bare"), new_home(work / "crowded", 50_000)
        full = new_home(work / "full", stores=True)
        small, large = new_tree(work / "small", 30), new_tree(work / "large", 2_000, 20_000)
        # Plain `run` fails on the full home, so there it is timed on the bare one.
        for title, plain_home, home, tree in (
            ("One profile | 30 files", bare, bare, small),
            ("And 50,000 files | 30 files", crowded, crowded, small),
            ("Every known store | 30 files", bare, full, small),
            ("One profile | 2,000 files, 20,000 installed", bare, bare, large),
        ):
            rounds = [
                (seconds(tree, plain_home, "run"), seconds(tree, home, "run", "--isolate"))
                for _ in range(runs + 1)
            ]
            plain, isolated = map(statistics.median, zip(*rounds[1:], strict=True))
            worst = max(worst, isolated - plain)
            print(f"| {title} | {plain:.2f} s | {isolated:.2f} s | {isolated - plain:.2f} s |")
        ratio = times_a_check(work, runs)
    return int(worst >= LIMIT or ratio >= MOST_TIMES_A_CHECK)


if __name__ == "__main__":
    sys.exit(main())
