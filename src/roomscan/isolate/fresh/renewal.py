"""Keeps one fresh key in the room: asks for it, and again before it expires."""

import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from roomscan.isolate.fresh import asking
from roomscan.isolate.fresh.asking import ToolError, ToolTimeoutError
from roomscan.isolate.fresh.provision import Answer, Supply
from roomscan.isolate.fresh.shelf import Shelf


class Timing(NamedTuple):
    """In seconds."""

    timeout: float = 30
    patience: float = 10  # at the start, until the user is told what the wait is for
    least_pause: float = 1  # between two questions, however often the room wants one
    unstated_life: float = 600  # a key that states no expiry may have one all the same
    longest_retry: float = 60
    retry_after_timeout: float = 900  # each try may open a prompt or a browser
    tick: float = 0.1


class Renewal:
    """Times are the wall clock's, as expiry is. No other clock counts a laptop's sleep."""

    def __init__(
        self,
        supply: Supply,
        shelf: Shelf,
        tell: Callable[[str], None],
        timing: Timing,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._supply, self._shelf, self._tell = supply, shelf, tell
        self._timing, self._clock = timing, clock
        self._answer: Answer | None = None
        self._account: str | None = None  # that of the first answer
        self._asked = self._due = float("-inf")
        self._retry = timing.least_pause
        self._has_told = False
        self._has_tried = threading.Event()

    def run(self, stop: threading.Event) -> None:
        try:
            while not stop.is_set():
                self.step(stop)
                self._has_tried.set()
                stop.wait(self._timing.tick)
        finally:
            self._has_tried.set()

    def wait_for_first_try(self) -> None:
        if not self._has_tried.wait(self._timing.patience):
            self._tell(f"Waiting for {self._supply.command.name} to give the {self._supply.label}.")
            self._has_tried.wait()

    def step(self, stop: threading.Event) -> None:
        """Asks the tool if it is time to."""
        self._drop_if_expired()
        now, file = self._clock(), self._supply.file
        may_ask = abs(now - self._asked) >= self._timing.least_pause
        is_wanted = self._answer is None and self._shelf.is_wanted(file)
        if not (may_ask and (now >= self._due or is_wanted)):
            return
        try:
            self._accept(self._fetch(stop))
        except ToolError as error:
            if not stop.is_set():
                self._put_off(error)
        self._asked = self._clock()
        self._shelf.end_wait(file)

    def _drop_if_expired(self) -> None:
        if self._answer and self._has_expired(self._answer):
            self._answer = None
            self._shelf.put(self._supply.file, self, None)
            self._due = self._clock()

    def _has_expired(self, answer: Answer) -> bool:
        return answer.expires is not None and answer.expires <= self._clock()

    def _fetch(self, stop: threading.Event) -> Answer:
        command = self._supply.command
        name = command.name
        output = asking.ask(command, self._timing.timeout, stop)
        try:
            answer = self._supply.read(output)
        except Exception:  # a parser's own message may quote the output
            raise ToolError(f"{name} gave no key for it") from None
        if self._has_expired(answer):
            raise ToolError(f"{name} gave a key that has expired")
        if self._account not in (None, answer.account):
            raise ToolError(f"{name} now answers for another account")
        return answer

    def _accept(self, answer: Answer) -> None:
        self._answer, self._account = answer, answer.account
        self._shelf.put(self._supply.file, self, answer)
        self._shelf.explain(self._supply.file, f"The {self._supply.label} is being renewed.")
        self._retry, self._has_told = self._timing.least_pause, False
        now = self._clock()
        # A tool answers from its own cache until close to the end. Halving the rest each time
        # finds that moment with few questions.
        if answer.expires is None:
            self._due = now + self._timing.unstated_life
        else:
            self._due = now + (answer.expires - now) / 2

    def _put_off(self, error: ToolError) -> None:
        self._retry = min(2 * self._retry, self._timing.longest_retry)
        if isinstance(error, ToolTimeoutError):
            pause = self._timing.retry_after_timeout
        elif self._answer and self._answer.expires is None:
            pause = self._timing.unstated_life
        else:
            pause = self._retry
        self._due = self._clock() + pause
        self._drop_if_expired()
        message = (
            f"The {self._supply.label} cannot be fetched: {error}. Outside the room, "
            f"{self._supply.cure}; the room then gets the key."
        )
        self._shelf.explain(self._supply.file, message)
        # While the last key still works, there is nothing that a person must do.
        if self._answer is None and not self._has_told:
            self._has_told = True
            self._tell(message)
