"""Lets roomscan, as the command's parent, end as the command did."""

import resource
import signal

NOT_PASSED_ON = {signal.SIGCHLD, signal.SIGKILL, signal.SIGSTOP}


def take_signal(number: int) -> None:
    """Stop or die as the command did."""
    # This process has read every key, so it must leave no core file.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if number not in NOT_PASSED_ON:
        signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [number])
    signal.pthread_sigmask(signal.SIG_BLOCK, [number])
