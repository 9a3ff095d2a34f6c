"""Times the workers that a program gets where it cannot fork. See docs/speed.md.

python benchmarks/workers.py FOLDER [RUNS]
"""

import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "fixtures"))

from mint import Mint

# With another thread, Linux does as the other systems do.
PROGRAM = """
import threading, roomscan.cli
from roomscan.keys.scan import spawning
threading.Thread(target=threading.Event().wait, daemon=True).start()
spawning.SECONDS_BEFORE_SPAWNING = {seconds}
roomscan.cli.main()
"""
THRESHOLDS = {"Threads only": 1e9, "At once": 0, "After 0.1 s": 0.1, "After 0.3 s": 0.3}
MEGABYTES = (4, 16)
FILES = (2_000, 10_000, 50_000)


def write_log(folder: Path, megabytes: int) -> None:
    """Each line has a name that must be judged, which holds the interpreter's lock."""
    mint = Mint("workers")
    line = "INFO GET /v1/items token=/var/run/{{alnum:8}}/page status=200 took=12ms{}\n"
    block = "".join(mint(line.replace("{}", " ok" * 200)) for _ in range(1_500))
    (folder / "app.log").write_text(block * megabytes)


def write_files(folder: Path, files: int) -> None:
    for number in range(files):
        file = folder / str(number // 100) / f"{number}.py"
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"def add_{number}(left, right):\n    return left + right\n" * 40)


def seconds_of(folder: Path, threshold: float) -> float:
    program = PROGRAM.format(seconds=threshold)
    command = [sys.executable, "-Pc", program, "check", "--no-home", "--no-env", "--no-history"]
    began = time.perf_counter()
    subprocess.run(command, cwd=folder, env={}, capture_output=True, check=True)
    return time.perf_counter() - began


def main(top: Path, runs: int) -> None:
    inputs = [(f"A log of {size} MB", write_log, size) for size in MEGABYTES]
    inputs += [(f"{size:,} small files", write_files, size) for size in FILES]
    print(f"| Work | {' | '.join(THRESHOLDS)} |\n|---{'|---' * len(THRESHOLDS)}|")
    for name, write, size in inputs:
        folder = top / name
        if not folder.exists():
            folder.mkdir(parents=True)
            write(folder, size)
        rounds = [[seconds_of(folder, each) for each in THRESHOLDS.values()] for _ in range(runs)]
        best = (f"{min(times):.2f} s" for times in zip(*rounds, strict=True))
        print(f"| {name} | {' | '.join(best)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 5)
