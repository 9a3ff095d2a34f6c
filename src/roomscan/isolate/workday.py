"""What one run adds to a laid-out room, and what it records and says outside."""

import contextlib
import os
import shlex
import socket
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path

from roomscan.isolate import cautions, consent, remount
from roomscan.isolate.git import command as git_command
from roomscan.isolate.git import tracking
from roomscan.isolate.git.wrapper import GitWrapper
from roomscan.isolate.layout import Layout
from roomscan.isolate.mounts import Mount, links_on_way
from roomscan.isolate.project import folder, private
from roomscan.isolate.project.codex_trust import CodexTrust
from roomscan.isolate.recording import Recording
from roomscan.model import InputError
from roomscan.system.files import is_under
from roomscan.system.letter_case import real_path

_OWN_STATE = "state that the isolated room wrote (whole folder)"


class Workday:
    """`layout` is the room with these additions. `stack` ends them, after the room."""

    def __init__(self, layout: Layout, stack: contextlib.ExitStack) -> None:
        self.layout, self._declaring = layout, layout.declaring
        self._machine, self._project = layout.declaring.machine, layout.declaring.project
        self._answers: list[private.Answers | CodexTrust] = []
        self._git: GitWrapper | None = None
        self._file_mounts: remount.FileMounts | None = None
        self._descriptors: Mapping[str, int] = {}
        self.recording = Recording(layout.declaring, layout.needs, layout.scene, stack)
        self._hide_state_folder()
        if not layout.request.command:
            return
        if self._project:
            self._keep_private_state(self._project)
            self.recording.start(layout.request, layout.mounts)
        self._wrap_git()
        self._keep_path_in_login_shells()
        self._file_mounts = remount.FileMounts(self._machine, layout.mounts)

    def _hide_state_folder(self) -> None:
        state, mounts = self.layout.request.state_folder, self.layout.mounts
        if state is None:
            return
        real = real_path(state)
        opened = (mount.source for _, mount in mounts.in_order() if mount.kind == "write")
        if any(is_under(each, real) for each in opened) or any(
            mounts.kind_at(link) == "write" for link in links_on_way(state)
        ):
            raise InputError(
                f"the isolated room could write {self._machine.show(state)}, where roomscan keeps "
                "its records; take that out of `[isolate] write`, or set XDG_STATE_HOME"
            )
        if mounts.shows(real) and (mounts.is_writable(real) or os.path.isdir(real)):
            folder.make(Path(real))  # only what is there can be covered
            mounts.pin(mounts.put(real, Mount("private")))

    def _keep_private_state(self, project: Path) -> None:
        audited, mounts = self.layout.scene.audited, self.layout.mounts
        # An agent's own login gets another id each time that it is refreshed.
        keys = {
            f"login of {each.agent.id}" if consent.is_usual_login(grant, each.agent) else key
            for each in audited
            for key, grant in each.granted.items()
        }
        agents = [each.agent.id for each in audited]
        state = private.prepared(project, agents, keys, is_in_use=self.recording.runs.any_running)
        places = private.mount_caches(state, self._machine, mounts)
        unread = {**self.layout.audited.unread, **dict.fromkeys(places, _OWN_STATE)}
        self.layout = self.layout._replace(audited=self.layout.audited._replace(unread=unread))
        if any(each.agent.runtime == "claude-code" for each in audited):
            self._answers.append(private.Answers(state, self._machine, mounts))
        if any(each.agent.runtime == "codex" for each in audited):
            may_ask = os.isatty(0) and not self.layout.request.destructive
            self._answers.append(CodexTrust(state, self._machine, mounts, may_ask))

    def _wrap_git(self) -> None:
        layout = self.layout
        git = GitWrapper(self._machine, layout.mounts, layout.guarded)
        if not git.is_needed:
            return
        self._git = git
        env = self._git.install(layout.request.env, layout.import_path)
        self.layout = layout._replace(request=layout.request._replace(env=env))

    def _keep_path_in_login_shells(self) -> None:
        """Debian's /etc/profile resets PATH, and the user's own profile stays outside."""
        request, mounts = self.layout.request, self.layout.mounts
        profile = os.path.join(real_path(request.env["HOME"]), ".profile")
        taken = {path for path, _ in mounts.in_order()}
        if mounts.kind_at(profile) == "private" and profile not in taken and "PATH" in request.env:
            line = f"export PATH={shlex.quote(request.env['PATH'])}\n"
            mounts.scratch(profile, os.fsencode(line))

    def cautions(self) -> list[str]:
        """What was granted or declared, and will not work."""
        layout = self.layout
        obstacles = layout.needs.obstacles(dict(layout.request.env))
        return list(dict.fromkeys((*cautions.unmatched_grants(layout.scene), *obstacles)))

    @property
    def folders(self) -> tuple[str, ...]:
        """The room's own folders, and its namespace, of which `start` needs a descriptor."""
        folders = [git_command.FOLDER] if self._git else []
        folders += [os.path.dirname(each.place) for each in self._answers if each.place]
        if self._file_mounts:
            folders.append(remount.NAMESPACE)
        return tuple(folders)

    def start(self, descriptors: Mapping[str, int]) -> None:
        """Call it with the signals blocked: its thread must not take one of the command's."""
        self._descriptors = descriptors
        if self._file_mounts:
            self._file_mounts.keep(descriptors[remount.NAMESPACE], self.layout.import_path)
        if self._git:
            listener = socket.socket(socket.AF_UNIX)
            name = os.path.basename(git_command.SOCKET)
            listener.bind(f"/proc/self/fd/{descriptors[git_command.FOLDER]}/{name}")
            listener.listen()
            arguments = (listener, self._git.configs)
            threading.Thread(target=tracking.serve, args=arguments, daemon=True).start()

    def remarks(self) -> Iterator[str]:
        yield from self.recording.remarks()
        if self._git:
            yield from self._git.remarks()
        if self._file_mounts:
            yield from self._file_mounts.remarks()

    def end(self) -> None:
        """Call it once the room has ended."""
        for answers in self._answers:
            if answers.place and self._descriptors:
                answers.save(self._descriptors[os.path.dirname(answers.place)])
        self.recording.end()
