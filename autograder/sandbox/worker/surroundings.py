"""Makes the worker look enough like a notebook, and the same on every machine and run."""

import builtins
import importlib
import os
import pkgutil
import random
import sys
import sysconfig
import time
import warnings
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

import labkit
from autograder.sandbox.protocol import SLEPT
from autograder.sandbox.worker import versions

# All that a student can import besides the standard library, whatever else is installed.
PACKAGES = """numpy tqdm matplotlib mpl_toolkits PIL contourpy cycler dateutil fontTools
    kiwisolver packaging pyparsing six""".split()  # noqa: SIM905
_PRELOADED = ("labkit.data", "IPython.display", "tqdm", "zipfile", "matplotlib.colors")

_entropy = random.Random()


class Muted(ModuleType):
    """Our own plots and checks. They define nothing, so the grader need not run them."""

    def __getattr__(self, name: str) -> "Muted":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: Any, **keywords: Any) -> "Muted":
        return self


class _PackageFinder:
    def __init__(self, specs: dict[str, ModuleSpec]) -> None:
        self._specs = specs

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return self._specs.get(name)


def prepare(scratch: Path, longest_sleep: float) -> None:
    for name in _PRELOADED:
        importlib.import_module(name)
    versions.even_out()
    _mute_labkit()
    _imitate_notebook(longest_sleep)
    _remove_entropy()
    _limit_imports(scratch)


def reseed() -> None:
    np.random.seed(0)
    random.seed(0)
    _entropy.seed(0)


def close_figures(*args: Any, **keywords: Any) -> None:
    """What a notebook does after showing its figures. Nobody sees these, so none is drawn."""
    if plt.get_fignums():
        plt.close("all")


def _mute_labkit() -> None:
    muted = Muted("labkit.plots")
    modules = pkgutil.iter_modules([str(Path(labkit.__file__).with_name("plots"))], "labkit.plots.")
    for name in ("labkit.plots", *(module.name for module in modules)):
        sys.modules[name] = muted
    vars(labkit).update(plots=muted, open_lab=muted)


def _imitate_notebook(longest_sleep: float) -> None:
    def sleep(seconds: float) -> None:
        if seconds > longest_sleep:
            os._exit(SLEPT)

    vars(time)["sleep"] = sleep
    vars(plt).update(show=close_figures, pause=sleep)
    vars(builtins)["display"] = sys.modules["IPython.display"].display
    tqdm = sys.modules["tqdm"]
    tqdm.tqdm.monitor_interval = 0  # its monitor is a thread
    sys.modules["tqdm.notebook"] = sys.modules["tqdm.auto"] = vars(tqdm)["notebook"] = tqdm
    warnings.simplefilter("ignore")
    # The first figure loads fonts and fills caches. Do that once, for every worker to share.
    plt.plot([0, 1], label="line")
    plt.scatter([0], [0])
    plt.legend()
    plt.tight_layout()
    close_figures()


def _remove_entropy() -> None:
    vars(np.random.bit_generator)["randbits"] = _entropy.getrandbits
    vars(os)["urandom"] = vars(random)["_urandom"] = _entropy.randbytes
    seed = random.Random.seed

    def seed_or_draw(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, _entropy.getrandbits(64) if a is None else a, version)

    random.Random.seed = seed_or_draw  # type: ignore[method-assign]
    vars(random)["seed"] = vars(random)["_inst"].seed


def _specs() -> dict[str, ModuleSpec]:
    return {name: spec for name in PACKAGES if (spec := find_spec(name))}


def _limit_imports(scratch: Path) -> None:
    specs = _specs()
    standard = Path(sysconfig.get_path("stdlib"))
    sys.path[:] = [str(scratch), str(standard), *(p for p in sys.path if p.endswith("lib-dynload"))]
    builtin_finders = [f for f in sys.meta_path if f.__module__.startswith("_frozen_importlib")]
    sys.meta_path[:] = [_PackageFinder(specs), *builtin_finders]
    sys.dont_write_bytecode = True


def libraries() -> list[Path]:
    """The packages' files, which must stay readable."""
    places = [
        Path(place)
        for spec in _specs().values()
        for place in spec.submodule_search_locations or [str(spec.origin)]
    ]
    # Wheels keep their shared libraries in a folder beside the package.
    return places + [libs for home in {p.parent for p in places} for libs in home.glob("*.libs")]
