import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from support import ROOT, neuronlab, run

pytest_plugins = ["environments"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def dist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    neuronlab("build", cwd=folder)
    return folder / "dist"


@pytest.fixture(scope="session")
def solution(dist):
    return (dist / "neuron" / "solution.ipynb").read_bytes()


@pytest.fixture(scope="session")
def skeleton():
    return (ROOT / "assignments" / "neuron.ipynb").read_bytes()


@pytest.fixture(scope="session")
def shared():
    """A folder that other users can enter, which pytest's own is not."""
    with tempfile.TemporaryDirectory(prefix="neuronlab-tests-") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.fixture(scope="session")
def checkout(shared):
    """A copy of the working tree, committed to a repository of its own."""
    copy = shared / "checkout"
    ignored = [".git", *(ROOT / ".gitignore").read_text().replace("/", "").split()]
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(*ignored))
    git = ["git", "-c", "user.name=tests", "-c", "user.email=tests@example.com"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Copy the working tree"]):
        run([*git, *arguments], copy)
    return copy
