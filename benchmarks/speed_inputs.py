"""Builds the inputs of the speed benchmark, once, and plants fresh keys in them."""

import functools
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from speed_texts import Texts

from mint import Mint


class Choice(NamedTuple):
    """What one set of inputs is made of."""

    seed: int
    python_packages: str
    sources: str  # those of the packages that stand for a project's own code
    api_client: str
    npm_packages: str


# Profile on the first, and publish the figures of the second.
SETS = {
    "profile": Choice(
        1,
        "scipy matplotlib sympy botocore flask networkx stripe",
        "flask networkx sympy",
        "stripe",
        "@mui/material@5 @mui/icons-material@5 react@18 react-dom@18 typescript@5 vue@3 express@4 "
        "lodash@4 firebase@10 three@0.160",
    ),
    "publish": Choice(
        2,
        "ansible-core beets ipython mkdocs mypy pymongo sentry-sdk tornado twilio",
        "IPython ansible beets jedi mkdocs mypy mypyc pygments pymongo sentry_sdk tornado",
        "twilio",
        "svelte@4 vite@5 jest@29 prettier@3 highcharts@11 leaflet@1 mathjs@12 fastify@4 "
        "sequelize@6 bootstrap@5 monaco-editor@0.45 ramda@0.29",
    ),
}
KIND_SIZE = 20 << 20
LOG_SIZE = 2 << 30
GIT_ENV = {"PATH": os.defpath, "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull}


class Inputs:
    def __init__(self, work: Path, choice: Choice) -> None:
        self.work, self.choice, self.mint = work, choice, Mint()

    @functools.cached_property
    def texts(self) -> Texts:
        code = [file.read_text(errors="replace") for _, file in self.source_files()]
        return Texts(self.choice.seed, [text for text in code if text])

    def once(self, name: str, build) -> Path:
        folder, done = self.work / name, self.work / f"{name}.done"
        if not done.exists():
            print(f"building {name} ...", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            build(folder)
            done.touch()
        return folder

    def planted(self, folder: Path) -> Path:
        """With one key at the top, and one after the rest of a deep folder."""
        folders = (path for path in folder.iterdir() if path.is_dir() and path.name[0] != ".")
        deep = min(folders, default=folder)
        (folder / ".env").write_text(f"GH_TOKEN={self.mint.github()}\n")
        (deep / "zz_planted.js").write_text(f'pay("{self.mint.stripe()}")\n')
        return folder

    def python_environment(self) -> Path:
        def build(folder: Path) -> None:
            target = folder / "lib/site-packages"
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", target]
            subprocess.run([*pip, *self.choice.python_packages.split()], check=True)

        return self.once("python", build)

    def node_modules(self) -> Path:
        def build(folder: Path) -> None:
            (folder / "package.json").write_text("{}")
            npm = ["npm", "install", "--silent", "--ignore-scripts", "--no-audit", "--no-fund"]
            subprocess.run([*npm, *self.choice.npm_packages.split()], cwd=folder, check=True)

        return self.once("node", build)

    def source_files(self) -> list[tuple[str, Path]]:
        packages = self.choice.sources.split()
        top = self.python_environment() / "lib/site-packages"
        files = (file for package in packages for file in sorted((top / package).rglob("*.py")))
        return [(f"src/{file.relative_to(top)}", file) for file in files]

    def sources(self, count: int) -> Path:
        """Real source files, outside any folder of installed packages."""

        def build(folder: Path) -> None:
            for name, file in self.source_files()[:count]:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, folder / name)

        return self.once(f"sources-{count}", build)

    def history(self, repository: Path) -> Path:
        """A real repository, in which two keys then come and go."""

        def build(folder: Path) -> None:
            git(folder, "-c", "safe.directory=*", "clone", "-q", "--no-local", repository, ".")
            for text in (f"{self.mint.github()}\n{self.mint.stripe()}\n", ""):
                (folder / "notes.txt").write_text(text)
                git(folder, "add", "-f", "notes.txt")
                git(folder, "commit", "-q", "-m", "edit")

        return self.once("history", build)

    def kinds(self) -> dict[str, Path]:
        """A tree for each kind of file that may be slow."""

        def generated(
            name: str, record: Callable[[Texts], str], count: int = 1, start: str = ""
        ) -> Path:
            def build(folder: Path) -> None:
                for number in range(count):
                    text = self.texts.repeated(record, KIND_SIZE // count)
                    (folder / f"{number}-{name}").write_text(start + text)

            return self.once(record.__name__, build)

        def notebooks(folder: Path) -> None:
            for number in range(100):
                (folder / f"{number}.ipynb").write_text(self.texts.notebook())

        def client(folder: Path) -> None:
            package = self.python_environment() / "lib/site-packages" / self.choice.api_client
            shutil.copytree(package, folder / "client", ignore=shutil.ignore_patterns("*.pyc"))

        def bundles(folder: Path) -> None:
            for number, file in enumerate(sorted(self.node_modules().rglob("*.js"))):
                data = file.read_bytes() if file.is_file() else b""
                if len(data) > 50_000 and len(data) > 1_000 * data.count(b"\n"):
                    (folder / f"{number}.min.js").write_bytes(data)

        def locks(folder: Path) -> None:
            lock = (self.node_modules() / "package-lock.json").read_text()
            for number in range(KIND_SIZE // len(lock)):
                (folder / str(number)).mkdir()
                (folder / f"{number}/package-lock.json").write_text(lock + "\n" * number)

        return {
            "Chatty log": generated("app.log", Texts.chatty_log),
            "JSON lines with a `token` field": generated("events.jsonl", Texts.json_log),
            "Agent transcripts": generated("session.jsonl", Texts.transcript, 20),
            "Generated API client": self.once("client", client),
            "Minified bundles": self.once("bundles", bundles),
            "Lock files": self.once("locks", locks),
            "Notebooks": self.once("notebooks", notebooks),
            "SQL dump": generated("dump.sql", Texts.sql_dump),
            "Large YAML": generated("all.yaml", Texts.manifest),
            "Large CSV": generated(
                "export.csv", Texts.table_row, start="id,time,kind,amount,note\n"
            ),
        }

    def staged(self) -> Path:
        """A repository of 2,000 files, with ten changed and staged."""

        def build(folder: Path) -> None:
            shutil.copytree(self.sources(2000) / "src", folder / "src")
            (folder / "roomscan.toml").write_text('[[deny]]\nservice = "aws"\n')
            git(folder, "init", "-q", "-b", "main")
            git(folder, "add", ".")
            git(folder, "commit", "-q", "-m", "start")
            keys = [self.mint.github(), self.mint.stripe(), *"abcdefgh"]
            for file, key in zip(sorted(folder.rglob("*.py"))[100::150], keys, strict=False):
                file.write_bytes(file.read_bytes() + f'\nadded = "{key}"\n'.encode())
            git(folder, "add", ".")

        return self.once("staged", build)

    def log(self, size: int = LOG_SIZE) -> Path:
        def build(folder: Path) -> None:
            block = self.texts.repeated(Texts.quiet_log, 1 << 20).encode()
            with (folder / "app.log").open("wb") as log:
                for _ in range(size // len(block)):
                    log.write(block)
                log.write(f"{self.mint.github()}\n{self.mint.stripe()}\n".encode())

        return self.once(f"log-{size >> 20}", build)

    def growing(self, what: str, count: int) -> Path:
        """A `tree` and a `home` with this many files, keys, profiles, Soots, or Soots and keys."""

        def build(folder: Path) -> None:
            files = {"tree/README": "", "home/.profile": ""}
            if what == "files":
                files |= {f"tree/{n % 100}/{n}.py": f"value = {n}\n" * 50 for n in range(count)}
            elif what == "keys":
                files |= {f"tree/{n}/.env": f"T={self.mint.github()}\n" for n in range(count)}
            elif what == "profiles":
                section = "[p{}]\naws_access_key_id={}\naws_secret_access_key={}\n"
                profiles = (section.format(n, *self.mint.aws()) for n in range(count))
                files["home/.aws/credentials"] = "".join(profiles)
            else:
                soots = {f"soots/s{n}.json": '{"packs": ["toolbox"]}' for n in range(count)}
                files |= {f"tree/{name}": text for name, text in soots.items()}
                files["tree/deployment.json"] = json.dumps({"soots": list(soots)})
                keys = range(2 if what == "Soots" else count)
                files["home/.profile"] = "".join(f"T{n}={self.mint.github()}\n" for n in keys)
            for name, text in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_text(text)

        return self.once(f"{what.replace(' ', '-')}-{count}", build)


def git(folder: Path, *arguments: object) -> None:
    who = ["-c", "user.name=bench", "-c", "user.email=bench@example.test"]
    subprocess.run(["git", *who, *arguments], cwd=folder, env=GIT_ENV, check=True)
