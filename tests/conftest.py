import compileall
import gc
from pathlib import Path

import pytest

import simgpu
from simgpu.cli import COLLECT_AFTER


def pytest_configure():
    """As an install does. Where Python keeps no bytecode, each new process would take seconds."""
    compileall.compile_dir(Path(simgpu.__file__).parent, quiet=1)


def pytest_collection_finish():
    """The collector need not walk the modules and the tests again and again."""
    gc.freeze()
    gc.set_threshold(COLLECT_AFTER)


def pytest_sessionfinish():
    """Or Triton would report its objects as leaked."""
    gc.unfreeze()


@pytest.fixture(scope="session", autouse=True)
def user_cache(tmp_path_factory, worker_id):
    """A fresh one, which all of pytest's workers share."""
    own = tmp_path_factory.getbasetemp()
    session = own if worker_id == "master" else own.parent
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(session / "cache"))
        yield
