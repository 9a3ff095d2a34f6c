"""A system call filter for what mounts cannot close: the terminal's input, and kernel keyrings.

A new session would close the first too, but would cost the command its terminal.
"""

import errno
import os
import struct
from typing import NamedTuple


class _Abi(NamedTuple):
    audit_arch: int
    ioctl: tuple[int, ...]
    keyring: tuple[int, ...]  # add_key, request_key, keyctl


class GitCalls(NamedTuple):
    """The numbers of the calls that git's wrapper answers, and of the one that adds a filter."""

    seccomp: int
    rename: int | None
    rename_at: tuple[int, int]  # renameat, renameat2
    open: int | None
    open_at: int


_GIT_CALLS = {
    "x86_64": GitCalls(317, 82, (264, 316), 2, 257),
    "aarch64": GitCalls(277, None, (38, 276), None, 56),
}
_X32 = 0x40000000
_ABIS = {
    "x86_64": _Abi(
        0xC000003E, (16, _X32 | 514), (248, 249, 250, _X32 | 248, _X32 | 249, _X32 | 250)
    ),
    "i386": _Abi(0x40000003, (54,), (286, 287, 288)),
    "aarch64": _Abi(0xC00000B7, (29,), (217, 218, 219)),
    "arm": _Abi(0x40000028, (54,), (309, 310, 311)),
}
_TIOCSTI, _TIOCLINUX = 0x5412, 0x541C
_LOAD, _AND, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x54, 0x15, 0x06
_ALLOW, _FAIL, _NOTIFY = 0x7FFF0000, 0x00050000, 0x7FC00000
# Offsets in seccomp_data. The kernel reads only the low half of an ioctl's request.
_NUMBER, _ARCH, _REQUEST = 0, 4, 24
_OPEN_FLAGS, _OPEN_AT_FLAGS = 24, 32

MACHINES = ("x86_64", "aarch64")


def program() -> bytes:
    """Classic BPF, as `bwrap --seccomp` reads it."""
    steps = [_step(_LOAD, _ARCH)]
    for abi in _ABIS.values():
        steps += _if_equal(abi.audit_arch, _filter_for(abi))
    return b"".join([*steps, _step(_RETURN, _FAIL | errno.ENOSYS)])


def native() -> GitCalls:
    return _GIT_CALLS[os.uname().machine]


def notifying(of_reads: bool) -> bytes:
    """Another filter, for `git/calls.py`: it hands each rename to a listener.

    With `of_reads`, it also hands over each read-only open with O_NOFOLLOW, which is rare.
    """
    calls, allow, notify = native(), _step(_RETURN, _ALLOW), _step(_RETURN, _NOTIFY)
    by_number = [_step(_LOAD, _NUMBER)]
    for number in filter(None, (calls.rename, *calls.rename_at)):
        by_number += _if_equal(number, [notify])
    if of_reads:
        masked = _step(_AND, os.O_ACCMODE | os.O_DIRECTORY | os.O_NOFOLLOW)
        by_flags = [masked, *_if_equal(os.O_RDONLY | os.O_NOFOLLOW, [notify]), allow]
        for number in filter(None, (calls.open, calls.open_at)):
            flags = _step(_LOAD, _OPEN_FLAGS if number == calls.open else _OPEN_AT_FLAGS)
            by_number += _if_equal(number, [flags, *by_flags])
    of_this_machine = _if_equal(_ABIS[os.uname().machine].audit_arch, [*by_number, allow])
    return b"".join([_step(_LOAD, _ARCH), *of_this_machine, allow])


def _filter_for(abi: _Abi) -> list[bytes]:
    ioctl = [_step(_LOAD, _REQUEST)]
    for request in (_TIOCSTI, _TIOCLINUX):
        ioctl += _if_equal(request, [_step(_RETURN, _FAIL | errno.EPERM)])
    steps = [_step(_LOAD, _NUMBER)]
    for number in abi.ioctl:
        steps += _if_equal(number, [*ioctl, _step(_RETURN, _ALLOW)])
    for number in abi.keyring:
        steps += _if_equal(number, [_step(_RETURN, _FAIL | errno.ENOSYS)])
    return [*steps, _step(_RETURN, _ALLOW)]


def _if_equal(value: int, steps: list[bytes]) -> list[bytes]:
    """The instructions that run `steps`, which must end in a return, if `value` was loaded."""
    return [_step(_JUMP_IF_EQUAL, value, skip=len(steps)), *steps]


def _step(code: int, value: int, skip: int = 0) -> bytes:
    return struct.pack("=HBBI", code, 0, skip, value)
