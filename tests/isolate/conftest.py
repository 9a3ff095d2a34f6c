import contextlib
import os
import shutil
import tempfile
from pathlib import Path

import laptop as laptops
import pytest
from host import made_up
from isolation import USERS, IsolatedRoom


@pytest.fixture
def new_room(request, no_outside):
    """Makes rooms outside pytest's own folder, which no other user can enter."""
    for program in ("bwrap", "pasta"):
        if not shutil.which(program):
            pytest.skip(f"not on PATH: {program}")
    with tempfile.TemporaryDirectory() as top:
        Path(top).chmod(0o755)

        def make(user, seed=request.node.nodeid):
            return IsolatedRoom(Path(tempfile.mkdtemp(dir=top)).resolve(), seed, user)

        yield make


@pytest.fixture(params=USERS)
def room(new_room, request):
    return new_room(request.param)


@pytest.fixture
def any_room(new_room):
    """For what does not depend on the user."""
    return new_room("unprivileged")


@pytest.fixture
def new_host(new_room):
    """Makes a made-up machine, with no network yet, around a new room."""
    if os.geteuid() != 0:
        pytest.skip("a made-up machine with two users needs root")
    with contextlib.ExitStack() as stack:
        yield lambda user: stack.enter_context(made_up(new_room(user)))


@pytest.fixture
def laptop(any_room):
    with laptops.made_up(any_room) as machine:
        yield machine
