"""Readies a kernel for a lab. A notebook runs this file before labkit or numpy can be imported."""

import importlib
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

HOME = Path(__file__).resolve().parent.parent
HANDOUTS = "handouts"  # the kit's folder for the lab's data and modules

Packages = dict[str, str]  # from the name that is imported to pip's requirement

_OTTER = "otter-grader==7.0.0"
_ALWAYS = {name: name for name in ("numpy", "matplotlib", "ipywidgets", "tqdm")} | {"otter": _OTTER}
# Colab has the rest. Left to itself, pip would replace the ipywidgets that Colab's page needs.
_OTTER_ON_COLAB = (_OTTER, "fica==0.4.1", "ipylab==1.1.0", "python-frontmatter==1.3.0")


def start(packages: Packages) -> None:
    """Makes this kit the one that `import labkit` finds."""
    require(packages)
    # As on the grader. Threads slow small arrays down, and far more so on a busy machine.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    sys.path[:] = [str(HOME), *(entry for entry in sys.path if entry != str(HOME))]
    if getattr(sys.modules.get("labkit"), "HOME", None) != HOME:
        loaded = [name for name in sys.modules if name.partition(".")[0] == "labkit"]
        for name in loaded:
            del sys.modules[name]
        if loaded:
            print("This kit replaces one that was loaded before. Run the cells below again.")
    for path in sorted((HOME / HANDOUTS).rglob("*")):
        if path.is_file():
            _hand_out(path, path.relative_to(HOME / HANDOUTS))
    importlib.invalidate_caches()


def require(packages: Packages) -> None:
    importlib.invalidate_caches()
    # A Colab machine is thrown away afterwards. On their own, students choose what is installed.
    if "google.colab" in sys.modules and not find_spec("otter"):
        sys.path.append(str(_otter_for_colab()))
    missing = {f'"{text}"' for name, text in (_ALWAYS | packages).items() if not find_spec(name)}
    if missing:
        raise SystemExit(
            f"Packages are missing. Run  %pip install {' '.join(sorted(missing))}  "
            "in a new cell, then run this cell again."
        )


def _otter_for_colab() -> Path:
    folder = HOME / ".packages"
    if not folder.is_dir():
        with tempfile.TemporaryDirectory(dir=HOME) as temporary:
            part = Path(temporary, "packages")
            pip = [sys.executable, "-m", "pip", "install", "--disable-pip-version-check"]
            options = ["--quiet", "--no-deps", "--no-compile", "--target", str(part)]
            done = subprocess.run([*pip, *options, *_OTTER_ON_COLAB], capture_output=True)
            if done.returncode:
                cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
                raise SystemExit(f"The checker was not installed. Run this cell again. {cause}")
            with suppress(OSError):  # another kernel was first
                part.rename(folder)
    return folder


def _hand_out(source: Path, name: Path) -> None:
    """Copies a lab's file beside the notebook, unless something there has that name."""
    try:
        if not os.path.lexists(name):
            name.parent.mkdir(parents=True, exist_ok=True)
            Path(shutil.copyfile(source, name.with_name(f".{name.name}.part"))).replace(name)
        elif name.read_bytes() != source.read_bytes():
            print(
                f"Your {name} differs from the lab's, which the grader uses. "
                "To get the lab's, rename yours and run this cell again."
            )
    except OSError as error:
        print(f"{name} could not be put beside this notebook: {error.strerror}. It is at {source}")
