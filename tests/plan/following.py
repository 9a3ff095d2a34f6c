"""A person who does just what a plan says. The plan is the JSON report's."""

import os
import re
import shlex
import shutil
import subprocess

from coding_agents import write_edits

from roomscan.model import Edit


class Person:
    def __init__(self, room, entries=None):
        """`entries` has the parts of each file that is edited by hand."""
        self._room, self._entries = room, entries
        self.safe_place = room.folder / "safe"
        self.safe_place.mkdir()
        self.env = {}  # further variables of their shell

    def take(self, step):
        """Whether the step could be taken on this machine, and not at a service or by judgement."""
        if not step["commands"]:
            write_edits(map(self._as_edit, step["edits"]))
        if accept := re.search(r"run `(roomscan accept --under .*?)`", step["step"]):
            self._run(accept[1])
            return True
        for command in step["commands"]:
            self._run(command)
        self._remove_entries(step["step"])
        self._clean_git(step)
        return bool(step["edits"] or step["commands"] or step["removes"]) or self._create(step)

    def _file(self, path):
        room = self._room
        return room.home / path[2:] if path.startswith("~/") else room.tree / path

    def _as_edit(self, edit):
        (field,) = edit.keys() - {"path", "at"}
        action = "set" if field == "value" else field
        return Edit(str(self._file(edit["path"])), "", tuple(edit["at"]), edit[field], action)

    def _run(self, command):
        room = self._room
        program, *arguments = shlex.split(command)
        if program == "unset":
            room.env = {name: value for name, value in room.env.items() if name not in arguments}
        elif program == "roomscan":
            if "--reason" in arguments:
                assert arguments[-2:] == ["--reason", "TEXT"], "the plan gave a reason of its own"
                arguments[-1] = "I looked at it"
            result = room.run(*arguments)
            assert result.returncode == 0, result.stderr
        elif command == "aws sso logout":
            # The real one would call AWS. On disk, it deletes the cached tokens.
            shutil.rmtree(room.home / ".aws/sso/cache")
        else:
            self.shell(command)

    def shell(self, command):
        """Runs a command, which must succeed, and returns its output."""
        room, program = self._room, command.split()[0]
        # The person's shell has none of the agent's keys. With GH_TOKEN, gh would not log out.
        env = {
            "HOME": str(room.home),
            "PATH": f"{os.path.dirname(shutil.which(program))}:/usr/bin:/bin",
            "SAFE_PLACE": str(self.safe_place),
            "GH_NO_UPDATE_NOTIFIER": "1",
            "GIT_CONFIG_NOSYSTEM": "1",
        } | self.env
        result = subprocess.run(
            ["sh", "-c", command], cwd=room.tree, env=env, capture_output=True, text=True
        )
        assert result.returncode == 0, (command, result.stderr)
        return result.stdout

    def _remove_entries(self, text):
        for clause in re.split("; (?:then )?", text):
            if clause.startswith("remove the ") and not clause.startswith("remove the grant"):
                for path, line in re.findall(r" at (\S+):(\d+)", clause):
                    self._remove_entry(self._file(path).resolve(), int(line))
            elif several := re.match(r"remove from (\S+) ", clause):
                for lines in re.findall(r"\(lines? ([\d, ]+)\)", clause):
                    for line in lines.split(", "):
                        self._remove_entry(self._file(several[1]).resolve(), int(line))

    def _remove_entry(self, file, line):
        (parts,) = (each for path, each in self._entries.items() if self._file(path) == file)
        end = 0
        for part in parts:
            end += part.count("\n")
            if line <= end:
                file.write_text(file.read_text().replace(part, ""))
                return

    def _clean_git(self, step):
        room, text = self._room, step["step"]
        if "rewrite git's history" in text:
            self._rewrite_history({each["path"] for each in step["removes"] if "commit" in each})
            room.git("gc", "--prune=now")

    def _rewrite_history(self, paths):
        """As `git filter-repo --invert-paths` does, for a history that may be squashed."""
        git = self._room.git
        staged = git("diff", "--cached", "--name-only").stdout.split()
        git("reset")
        git("rm", "--cached", "--force", "--ignore-unmatch", "--", *paths)
        commit = git("commit-tree", "-m", "rewritten", git("write-tree").stdout.strip())
        git("update-ref", "HEAD", commit.stdout.strip())
        git("update-ref", "-d", "ORIG_HEAD")
        git("reflog", "expire", "--expire=now", "--all")
        for path in staged:
            git("add", "--", path, check=False)

    def _create(self, step):
        wanted = re.fullmatch(r"create (.*) with no settings", step["step"])
        for path in re.split(", | and ", wanted[1]) if wanted else ():
            if not self._file(path).exists():
                self._room.write(path, "{}" if path.endswith(".json") else "")
        return bool(wanted)
