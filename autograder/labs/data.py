"""Where a lab's data is: in its folder, or in a cache if a script of the lab's makes it."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from autograder.errors import Problem

MAKE_DATA = "make_data.py"

_NO_DATA = shutil.ignore_patterns("*.py", "*.ipynb", "__pycache__", ".*")


def data_home(folder: Path) -> Path:
    """The lab's own folder is never written to: it may be installed, or under version control."""
    if not (folder / MAKE_DATA).is_file():
        return folder
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    home = caches / "neuronlab" / "data" / _digest(folder)
    if not home.is_dir():
        _make(folder, home)
    return home


def _digest(folder: Path) -> str:
    """Of all that the script might read or import."""
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if path.is_file() and path.suffix not in (".ipynb", ".pyc") and str(name)[0] != ".":
            status = path.stat()
            digest.update(os.fsencode(name) + _hashed(path, status.st_size, status.st_mtime_ns))
    return digest.hexdigest()[:16]


@cache
def _hashed(path: Path, *version: int) -> bytes:
    """Each question asks where the data is, but a file is read again only if it has changed."""
    return hashlib.sha256(path.read_bytes()).digest()


def _make(folder: Path, home: Path) -> None:
    home.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=home.parent) as temporary:
        part = shutil.copytree(folder, Path(temporary, "data"), ignore=_NO_DATA)
        part.chmod(0o700)
        command = [sys.executable, "-B", str(folder / MAKE_DATA)]
        done = subprocess.run(command, cwd=part, capture_output=True, text=True, errors="replace")
        if done.returncode:
            cause = done.stderr.strip().rpartition("\n")[2].rstrip(".")
            raise Problem(f"{folder / MAKE_DATA} failed: {cause}. Run it yourself to see where.")
        with suppress(OSError):  # another run was first
            part.rename(home)
