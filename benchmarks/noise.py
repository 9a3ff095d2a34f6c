"""Counts what is reported on ordinary repositories, beside Kingfisher.

    python benchmarks/noise.py FOLDER --set unseen --kingfisher PATH

repositories.txt lists the sets. A repository that FOLDER lacks is cloned from GitHub. Both
scanners run offline, with an empty home and no inherited variables. No secret is printed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import accuracy

SEVERITIES = ("error", "warning", "note")
REPOSITORIES = Path(__file__).with_name("repositories.txt")


def checkout(folder: Path, repository: str, commit: str) -> Path:
    tree = folder / repository.replace("/", "+")
    if not tree.exists():
        # Made aside, so that a failed clone leaves no empty tree to be counted as quiet.
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            partial = Path(scratch) / tree.name
            url = f"https://github.com/{repository}"
            subprocess.run(["git", "clone", "-q", "--no-checkout", url, partial], check=True)
            subprocess.run(["git", "-C", partial, "checkout", "-q", commit], check=True)
            partial.rename(tree)
    return tree


def main() -> None:
    parser = argparse.ArgumentParser(description="Noise on public repositories.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--set", choices=("tuned", "unseen"), default="unseen")
    parser.add_argument("--kingfisher", type=Path, metavar="PATH")
    parser.add_argument("--reports", type=Path, metavar="FOLDER", help="keep each JSON report")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    rows = map(str.split, REPOSITORIES.read_text(encoding="utf-8").splitlines())
    trees = [checkout(folder, *row) for kind, *row in rows if kind == arguments.set]
    columns = [*SEVERITIES, *(["Kingfisher"] if arguments.kingfisher else [])]
    total: Counter[str] = Counter()
    print("repository", *columns, sep="\t")
    with tempfile.TemporaryDirectory() as home:
        for tree in trees:
            command = [sys.executable, "-m", "roomscan", "check", *accuracy.TREE_ONLY]
            output = accuracy.output_of(command, tree, Path(home))
            if arguments.reports:
                (arguments.reports / f"{tree.name}.json").write_text(output, encoding="utf-8")
            report = json.loads(output)
            counts = Counter(finding["severity"] for finding in report["findings"])
            if arguments.kingfisher:
                program = str(arguments.kingfisher.resolve())
                counts["Kingfisher"] = len(accuracy.kingfisher(program, tree, Path(home)))
            print(tree.name, *(counts[column] for column in columns), sep="\t", flush=True)
            total += counts
    print(f"all {len(trees)}", *(total[column] for column in columns), sep="\t")


if __name__ == "__main__":
    main()
