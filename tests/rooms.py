"""A made-up tree, home and environment, and the one way in which tests run roomscan on them."""

import base64
import json
import os
import shutil
import subprocess
import sys
import time

import roomscan
from roomscan.report import json as json_report
from roomscan.report import text as text_report
from roomscan.system import records, stamps

from mint import Mint

GIT_FOLDER = os.path.dirname(shutil.which("git") or "/usr/bin/git")
SHORTEST_SECRET = 12
PIECE = 12


class Room:
    """Every output, and the cache, is searched for all the keys that `mint` has minted."""

    def __init__(self, folder, seed):
        self.folder = folder
        self.tree, self.home = folder / "tree", folder / "home"
        self.tree.mkdir()
        self.home.mkdir()
        self.cache = folder / "cache"  # for `audit(cache=...)`; the command's own is in the home
        self.env = {}
        self.mint = Mint(seed)

    def write(self, path, content=""):
        """`~/…` is in the home. Text is written as it is; a dict or list as JSON."""
        file = self.home / path[2:] if path.startswith("~/") else self.tree / path
        file.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict | list):
            content = json.dumps(content, indent=2)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def policy(self, text):
        return self.write("roomscan.toml", text)

    def soots(self, soots, **deployment):
        """A workspace. `soots` maps each id to its packs, or to its whole file."""
        paths = {name: f"soots/{name}/soot.json" for name in soots}
        for name, soot in soots.items():
            self.write(paths[name], soot if isinstance(soot, dict) else {"packs": soot})
        self.write("deployment.json", {"soots": list(paths.values()), **deployment})

    def aws_profiles(self, *names, path="~/.aws/credentials", account="210987654321"):
        pairs = {name: self.mint.aws(account) for name in names}
        section = "[{}]\naws_access_key_id = {}\naws_secret_access_key = {}\n\n"
        self.write(path, "".join(section.format(name, *pair) for name, pair in pairs.items()))
        return pairs

    def audit(self, **options):
        """Through the Python API."""
        report = roomscan.audit(self.tree, **{"home": self.home, "env": self.env, **options})
        for output in (repr(report), json_report.check(report), text_report.check(report)):
            self.assert_no_secret(output)
        self.assert_no_secret(self.cache_content().decode("latin-1"))
        return report

    def settle(self):
        """Wait until the cache will remember the files that have just been written."""
        time.sleep(stamps.SETTLING_NS / 1e9 + 0.01)

    def cache_content(self):
        """The names and bytes of the cache's files, and what those bytes decode to."""
        parts = []
        for folder in (self.cache, self.home / ".cache/roomscan"):
            for file in filter(os.path.isfile, sorted(folder.glob("*.clean"))):
                content = file.read_bytes()
                parts += [file.name.encode(), content]
                parts += (data for _, data in records.decode(file.stem, content))
        return b"\n".join(parts)

    def process_env(self):
        return {"HOME": str(self.home), "PATH": GIT_FOLDER, **self.env}

    def run(self, *arguments, home=True, **options):
        """Through the command line, in the tree. `home=False` is for commands with no --home."""
        command = [sys.executable, "-m", "roomscan", *map(str, arguments)]
        if home and not {"--home", "--no-home"} & set(arguments):
            command[4:4] = ["--home", str(self.home)]
        options = {"cwd": self.tree, "env": self.process_env(), "timeout": 120, **options}
        result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
        self.assert_no_secret(result.stdout + result.stderr)
        self.assert_no_secret(self.cache_content().decode("latin-1"))
        assert "Traceback" not in result.stderr
        return result

    def git(self, *arguments, check=True, cwd=None):
        who = {"NAME": "test", "EMAIL": "test@example.test"}
        env = {
            f"GIT_{role}_{field}": who[field] for role in ("AUTHOR", "COMMITTER") for field in who
        }
        env |= {"HOME": str(self.home), "PATH": GIT_FOLDER, "GIT_CONFIG_NOSYSTEM": "1"}
        return subprocess.run(
            ["git", *map(str, arguments)],
            cwd=cwd or self.tree,
            env=env,
            capture_output=True,
            text=True,
            check=check,
        )

    def commit(self, message="change"):
        if not (self.tree / ".git").exists():
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD").stdout.strip()

    def assert_no_secret(self, output):
        unfolded = "".join(output.split())
        pieces = {unfolded[start : start + PIECE] for start in range(len(unfolded))}
        for secret in self.mint.minted:
            if len(secret) >= SHORTEST_SECRET:
                for form in (secret, base64.b64encode(secret.encode()).decode()):
                    assert pieces.isdisjoint([form[:PIECE], form[-PIECE:]]), "a secret leaked"


def findings(report, check=None):
    """(check, severity) of each finding; with `check`, those findings themselves."""
    if check:
        return [finding for finding in report.findings if finding.check == check]
    return [(finding.check, finding.severity) for finding in report.findings]


def places(report):
    """Each key as (service, [locations])."""
    return [(key.service, [str(at) for at in key.locations]) for key in report.keys]
