"""Workers for a program that cannot fork: a thread at first, and new interpreters for long work.

`multiprocessing` is no use here. Its spawn method imports the caller's main script again, and
puts the current folder, which may be the audited tree, on the import path.

All that a worker is told, and all that it finds, goes through its pipes. Its command line holds
nothing of the room.
"""

import contextlib
import gc
import marshal
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import IO, Any, NamedTuple, cast

from roomscan.keys.scan.worker_error import WorkerError
from roomscan.rulebook import cache as rules_cache
from roomscan.system import installation

# Work that has lasted about as long as an interpreter takes to start is likely to repay one.
SECONDS_BEFORE_SPAWNING = 0.1
# The interpreter starts with only its standard library, and then learns the caller's path.
_PROGRAM = (
    "import marshal, sys; sys.path += marshal.load(sys.stdin.buffer); "
    "from roomscan.keys.scan.spawning import serve; serve()"
)

Work = Callable[[Any, Any], Any]  # takes the state that all jobs share, and one job


class _Task(NamedTuple):
    work: Work
    job: object
    future: Future[Any]


class SpawningPool:
    """Whoever is free takes the next job, so the caller never waits for a process to start."""

    def __init__(self, state: object, processes: int) -> None:
        """`state`, each function, each job and each result must pickle."""
        self._state = state
        self._most_processes = processes
        self._tasks: queue.SimpleQueue[_Task | None] = queue.SimpleQueue()  # None ends a thread
        self._processes: list[tuple[subprocess.Popen[bytes], threading.Thread]] = []
        self._has_ready_process = threading.Event()
        self._is_closing = False
        self._thread = threading.Thread(target=self._work_until_relieved, daemon=True)
        with contextlib.suppress(RuntimeError):  # with no room for it, the caller does all
            self._thread.start()

    def share(
        self, work: Work, jobs: Sequence[object]
    ) -> Callable[[Callable[[int], None]], list[Any]]:
        """Set the workers going. Returns a function that joins in, and gives the results."""
        tasks = [_Task(work, job, Future()) for job in jobs]
        for task in tasks:
            self._tasks.put(task)

        def results(tick: Callable[[int], None]) -> list[Any]:
            own = {}
            for number, task in enumerate(tasks):
                if task.future.cancel():  # no worker has taken it, and now none will
                    own[number] = work(self._state, task.job)
                tick(number + 1)
            return [
                own[number] if number in own else task.future.result()
                for number, task in enumerate(tasks)
            ]

        return results

    def close(self) -> None:
        self._is_closing = True
        for _ in range(self._most_processes + 1):
            self._tasks.put(None)
        if self._thread.is_alive():
            self._thread.join()  # it starts the processes, so none can be added after this
        for process, thread in self._processes:
            process.kill()
            thread.join()

    def _do_next(self, do: Callable[[Work, object], object]) -> bool:
        """Wait for a task, and do it unless the caller has. False once the pool is closing."""
        task = self._tasks.get()
        if task is None or self._is_closing:
            return False
        if task.future.set_running_or_notify_cancel():
            try:
                task.future.set_result(do(task.work, task.job))
            except Exception as error:
                task.future.set_exception(error)
        return True

    def _work_until_relieved(self) -> None:
        """One thread is all that pays: only the first pass runs outside the interpreter's lock."""
        began, has_spawned = time.monotonic(), False
        while not self._has_ready_process.is_set():
            is_long = time.monotonic() - began >= SECONDS_BEFORE_SPAWNING
            if is_long and not has_spawned and not self._tasks.empty():
                has_spawned = True
                self._spawn()
            if not self._do_next(lambda work, job: work(self._state, job)):
                return

    def _spawn(self) -> None:
        build = installation.identity()
        # A frozen program's executable is that program, and no interpreter.
        if build is None or not sys.executable or hasattr(sys, "frozen"):
            return
        command = [sys.executable, "-I", "-S", "-X", f"utf8={sys.flags.utf8_mode}"]
        if sys.dont_write_bytecode:
            command.append("-B")
        greeting = (
            marshal.dumps([str(folder) for folder in sys.path if os.path.isabs(folder)])
            + pickle.dumps((build, rules_cache.is_on()))
            + pickle.dumps(self._state)
        )
        # With no room for another process, those that there are do all the work.
        with contextlib.suppress(OSError, RuntimeError):
            for _ in range(self._most_processes):
                process = subprocess.Popen(
                    [*command, "-c", _PROGRAM],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,  # a traceback may quote a secret
                )
                thread = threading.Thread(target=self._feed, args=(process, greeting), daemon=True)
                thread.start()
                self._processes.append((process, thread))

    def _feed(self, process: "subprocess.Popen[bytes]", greeting: bytes) -> None:
        """Hand tasks to one process. One that cannot start is given none."""
        inlet, outlet = cast("IO[bytes]", process.stdin), cast("IO[bytes]", process.stdout)

        def ask(message: bytes) -> object:
            try:
                inlet.write(message)
                inlet.flush()
                return pickle.load(outlet)
            except (OSError, EOFError, pickle.UnpicklingError):
                raise WorkerError from None

        with contextlib.suppress(WorkerError, OSError), process:
            ask(greeting)
            self._has_ready_process.set()
            while self._do_next(lambda work, job: ask(pickle.dumps((work, job)))):
                pass
            process.kill()  # an orderly exit would free each object, which takes time


def serve() -> None:
    """A worker's life. It ends when the caller does, since its input is then closed."""
    gc.disable()  # as in the command, which builds the same objects
    inlet, outlet = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr  # whatever a library prints must stay out of the answers
    build, uses_rules_cache = pickle.load(inlet)
    if build != installation.identity():
        return  # roomscan was upgraded while the caller ran, and would judge differently
    if uses_rules_cache:
        rules_cache.allow()
        rules_cache.choose([], destructive=False)
    state = pickle.load(inlet)
    answer = None  # the first one says that the rules are loaded
    while True:
        outlet.write(pickle.dumps(answer))
        outlet.flush()
        work, job = pickle.load(inlet)
        answer = work(state, job)
