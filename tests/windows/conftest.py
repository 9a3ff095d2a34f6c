import pytest
from wine import WindowsRoom, started


@pytest.fixture(scope="session")
def wine(tmp_path_factory):
    with started(tmp_path_factory.mktemp("wine")) as running:
        yield running


@pytest.fixture
def room(wine, request):
    return WindowsRoom(wine, seed=request.node.nodeid)
