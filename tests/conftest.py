import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from support import COMMAND, ROOT, neuronlab, once, run, solution_of, write

pytest_plugins = ["environments"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
threadpool_limits(1)  # as in a lab's notebook, and on the grader

# A test that uses one of these, even through another fixture, installs packages or opens a browser.
SLOW_FIXTURES = {"environment", "page"}
SHARED = pytest.StashKey[str]()


def pytest_configure(config):
    if hasattr(config, "workerinput"):
        config.stash[SHARED] = config.workerinput["shared"]
    else:
        folder = tempfile.TemporaryDirectory(prefix="neuronlab-tests-")
        config.add_cleanup(folder.cleanup)
        os.chmod(folder.name, 0o755)
        config.stash[SHARED] = folder.name
    os.environ["XDG_CACHE_HOME"] = f"{config.stash[SHARED]}/cache"  # notebooks unpack there


def pytest_configure_node(node):
    node.workerinput["shared"] = node.config.stash[SHARED]


def pytest_itemcollected(item):
    if SLOW_FIXTURES.intersection(item.fixturenames):
        item.add_marker("slow")


@pytest.fixture(scope="session")
def shared(pytestconfig):
    """One folder for all of xdist's workers. No test may change what a session fixture put here."""
    return Path(pytestconfig.stash[SHARED])


@pytest.fixture
def open_folder(shared):
    """Like tmp_path, but other users can enter it."""
    folder = Path(tempfile.mkdtemp(dir=shared))
    folder.chmod(0o755)
    return folder


@pytest.fixture(scope="session")
def dist(shared):
    def build(folder):
        neuronlab("build", cwd=write(folder, {}), command=COMMAND)

    return once(shared / "built", build) / "dist"


@pytest.fixture(scope="session")
def solution(dist):
    return solution_of(dist, "neuron")


@pytest.fixture(scope="session")
def skeleton():
    return (ROOT / "assignments" / "neuron.ipynb").read_bytes()


@pytest.fixture(scope="session")
def checkout(shared):
    """A copy of the working tree, committed to a repository of its own."""

    def commit(copy):
        ignored = [".git", *(ROOT / ".gitignore").read_text().replace("/", "").split()]
        shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(*ignored))
        git = ["git", "-c", "user.name=tests", "-c", "user.email=tests@example.com"]
        for arguments in (["init"], ["add", "."], ["commit", "-m", "Copy the working tree"]):
            run([*git, *arguments], copy)

    return once(shared / "checkout", commit)
