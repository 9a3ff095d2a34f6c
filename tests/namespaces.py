"""Namespaces in which a test can reach nothing but its own servers and processes."""

import contextlib
import ctypes
import os
import shutil
import socket
import subprocess

import pytest

IP = shutil.which("ip", path=f"{os.environ.get('PATH', '')}:/usr/sbin:/sbin")
_CLONE_NEWNET = 0x40000000


@contextlib.contextmanager
def network_of_its_own():
    """Puts this thread, and all that it starts, on a network that leads nowhere."""
    if not IP:
        pytest.skip("not on PATH: ip")
    libc = ctypes.CDLL(None, use_errno=True)
    with open("/proc/thread-self/ns/net", "rb") as before:
        if libc.unshare(_CLONE_NEWNET) != 0:
            if [name for _, name in socket.if_nameindex()] != ["lo"]:
                pytest.skip("needs root, or a network namespace with loopback alone")
            yield
            return
        try:
            subprocess.run([IP, "link", "set", "lo", "up"], check=True)
            yield
        finally:
            assert libc.setns(before.fileno(), _CLONE_NEWNET) == 0
