"""Shares jobs out between processes: forked ones, or spawned ones where forking is not safe."""

import contextlib
import functools
import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Generic, TypeVar

from roomscan.keys.scan.worker_error import WorkerError

if TYPE_CHECKING:
    from roomscan.keys.scan.spawning import SpawningPool

State = TypeVar("State")
Job = TypeVar("Job")
Result = TypeVar("Result")
Tick = Callable[[int], None]  # is told how many jobs have been taken

_MOST_PROCESSES = 16
_TICKET_SIZE = 2
_MOST_TICKETS = 2048  # they must fit in the smallest pipe


def available() -> int:
    """How many workers this machine is worth."""
    if sys.platform == "linux":
        cores = len(os.sched_getaffinity(0))
    else:
        cores = os.cpu_count() or 1
    return min(cores, _MOST_PROCESSES)


class Workers(contextlib.ExitStack, Generic[State]):
    """Does one list of jobs after another. The caller counts as one of the workers."""

    def __init__(self, state: State, most: int) -> None:
        """`state` is what every job needs. For spawned workers, it and the jobs must pickle."""
        super().__init__()
        self._state, self._most = state, most
        self._forked = self.enter_context(contextlib.ExitStack())
        self._pool: SpawningPool | None = None

    def share(
        self, work: Callable[[State, Job], Result], jobs: Sequence[Job]
    ) -> Callable[[Tick], list[Result]]:
        """Set the others going. Returns a function that joins in, and gives the results in order.

        It must be called before more jobs are shared.
        """
        workers = min(self._most, len(jobs))
        if workers <= 1 or _may_fork():
            self._forked.close()
            forked = _ForkedJobs(functools.partial(work, self._state), jobs, workers)
            return self._forked.enter_context(forked).results
        if self._pool is None:
            from roomscan.keys.scan import spawning

            self._pool = spawning.SpawningPool(self._state, self._most - 1)
            self.callback(self._pool.close)
        return self._pool.share(work, jobs)


def _may_fork() -> bool:
    """Whether this is the only thread: another's lock would stay held in a child.

    Only Linux lists a process's threads, with those that libraries have started.
    """
    try:
        return len(os.listdir("/proc/self/task")) == 1
    except OSError:
        return False


class _ForkedJobs(contextlib.ExitStack, Generic[Job, Result]):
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
        # With no room for another process, those that there are do all the work.
        with contextlib.suppress(OSError):
            for _ in range(workers - 1):
                self._helpers.append(self._fork())

    def results(self, tick: Tick) -> list[Result]:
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

    def _fork(self) -> Callable[[], dict[int, Result]]:
        if sys.platform == "win32":
            raise OSError("Windows cannot fork")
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
    if sys.platform == "win32":
        return
    # A caller that ignores SIGCHLD has had the child reaped already.
    with contextlib.suppress(ChildProcessError, ProcessLookupError):
        if not os.waitpid(child, os.WNOHANG)[0]:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
