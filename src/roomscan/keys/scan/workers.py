"""Shares a list of jobs out between processes, or between threads where forking is not safe."""

import contextlib
import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Generic, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

_MOST_PROCESSES = 16
_MOST_THREADS = 2  # only the first pass runs outside the interpreter's lock
_TICKET_SIZE = 2
_MOST_TICKETS = 2048  # they must fit in the smallest pipe


class WorkerError(Exception):
    """A worker died, so some files went unread."""


def available() -> int:
    """How many workers this machine is worth."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return min(cores or 1, _MOST_PROCESSES)


def _may_fork() -> bool:
    """Whether this is the only thread: another's lock would stay held in a child.

    Only Linux lists a process's threads, with those that libraries have started.
    """
    try:
        return len(os.listdir("/proc/self/task")) == 1
    except OSError:
        return False


class SharedJobs(contextlib.ExitStack, Generic[Job, Result]):
    """The helpers begin at once. The caller joins in when it asks for the results.

    A forked helper inherits the jobs and the compiled rules, and takes job numbers from a pipe.
    """

    def __init__(self, work: Callable[[Job], Result], jobs: Sequence[Job], workers: int) -> None:
        super().__init__()
        self._work, self._jobs = work, jobs
        self._tickets, feed = os.pipe()
        self.callback(os.close, self._tickets)
        with open(feed, "wb") as pipe:
            count = min(len(jobs), _MOST_TICKETS)
            pipe.write(b"".join(number.to_bytes(_TICKET_SIZE) for number in range(count)))
        self._helpers: list[Callable[[], dict[int, Result]]] = []
        workers = min(workers, len(jobs))
        if workers > 1 and _may_fork():
            start = self._fork
        else:
            start, workers = self._start_thread, min(workers, _MOST_THREADS)
        # With no room for another process, those that there are do all the work.
        with contextlib.suppress(OSError, RuntimeError):
            for _ in range(workers - 1):
                self._helpers.append(start())

    def results(self, tick: Callable[[int], None]) -> list[Result]:
        """In the order of the jobs. `tick` is told how many have been taken."""
        with self:
            done = {}
            for number, result in self._take():
                done[number] = result
                tick(number + 1)
            for helper in self._helpers:
                done |= helper()
        tick(len(self._jobs))  # the last ones may have gone to other workers
        return [done[number] for number in range(len(self._jobs))]

    def _take(self) -> Iterator[tuple[int, Result]]:
        while ticket := os.read(self._tickets, _TICKET_SIZE):
            for number in range(int.from_bytes(ticket), len(self._jobs), _MOST_TICKETS):
                yield number, self._work(self._jobs[number])

    def _start_thread(self) -> Callable[[], dict[int, Result]]:
        from concurrent.futures import ThreadPoolExecutor

        pool = self.enter_context(ThreadPoolExecutor(1))
        # With the tickets gone, it stops after the job in hand.
        self.callback(os.read, self._tickets, _MOST_TICKETS * _TICKET_SIZE)
        return pool.submit(lambda: dict(self._take())).result

    def _fork(self) -> Callable[[], dict[int, Result]]:
        import pickle

        outlet, inlet = os.pipe()
        pipe = self.enter_context(open(outlet, "rb"))  # noqa: SIM115
        with open(inlet, "wb") as answer:
            child = os.fork()
            if child == 0:
                try:
                    pipe.close()
                    gc.freeze()  # the caller's garbage is not the child's to finalise
                    pickle.dump(dict(self._take()), answer)
                    answer.flush()
                finally:
                    os._exit(0)
        self.callback(_end, child)

        def receive() -> dict[int, Result]:
            try:
                done: dict[int, Result] = pickle.load(pipe)
            except (EOFError, pickle.UnpicklingError):
                raise WorkerError from None
            return done

        return receive


def _end(child: int) -> None:
    # A caller that ignores SIGCHLD has had the child reaped already.
    with contextlib.suppress(ChildProcessError, ProcessLookupError):
        if not os.waitpid(child, os.WNOHANG)[0]:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
