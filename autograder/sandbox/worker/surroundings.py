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
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

import labkit
from autograder.sandbox.protocol import SLEPT, Setup
from autograder.sandbox.worker import versions
from labkit.running.left_out import UNSEEN

_PRELOADED = ("numpy.random", "tqdm", "zipfile")
_NOTEBOOK_ONLY = ("grader", "plots")

_entropy = random.Random()


class _PackageFinder:
    def __init__(self, specs: dict[str, ModuleSpec]) -> None:
        self._specs = specs

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return self._specs.get(name)


def prepare(scratch: Path, setup: Setup) -> None:
    _load_magics_reader()
    kit = (module.name for module in pkgutil.iter_modules(labkit.__path__))
    for name in (*_PRELOADED, *(f"labkit.{one}" for one in kit if one not in _NOTEBOOK_ONLY)):
        importlib.import_module(name)
    _limit_imports(scratch, setup.packages)
    # Only now, so that a package does not pick up others which happen to be installed.
    for name in setup.preloaded:
        importlib.import_module(name)
    versions.even_out()
    _imitate_notebook(setup.longest_sleep)
    _remove_entropy()


def reseed() -> None:
    np.random.seed(0)
    random.seed(0)
    reseed_entropy()


def reseed_entropy() -> None:
    _entropy.seed(0)


def _load_magics_reader() -> None:
    """IPython's, without the rest of IPython, which takes longer to load than all else here."""
    spec = find_spec("IPython")
    assert spec
    sys.modules["IPython"] = module_from_spec(spec)
    importlib.import_module("IPython.core.inputtransformer2")


def _pylab() -> ModuleType:
    """numpy, under the name that also brings pyplot along."""
    module = ModuleType("pylab")
    for part in (np, np.random, np.linalg):
        vars(module).update({name: vars(part)[name] for name in part.__all__ if name in vars(part)})
    for name in ("abs", "bool", "max", "min", "pow", "round"):
        vars(module)[name] = vars(builtins)[name]
    vars(module).update(np=np, plt=UNSEEN, __getattr__=UNSEEN.__getattr__)
    return module


def _imitate_notebook(longest_sleep: float) -> None:
    def sleep(seconds: float) -> None:
        if seconds > longest_sleep:
            os._exit(SLEPT)

    sys.modules["pylab"] = _pylab()
    vars(time)["sleep"] = sleep
    vars(builtins)["display"] = UNSEEN
    tqdm = sys.modules["tqdm"]
    tqdm.tqdm.monitor_interval = 0  # its monitor is a thread
    for name in ("auto", "autonotebook", "notebook"):
        sys.modules[f"tqdm.{name}"] = vars(tqdm)[name] = tqdm.std
    warnings.simplefilter("ignore")


def _remove_entropy() -> None:
    vars(np.random.bit_generator)["randbits"] = _entropy.getrandbits
    vars(os)["urandom"] = vars(random)["_urandom"] = _entropy.randbytes
    seed = random.Random.seed

    def seed_or_draw(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, _entropy.getrandbits(64) if a is None else a, version)

    random.Random.seed = seed_or_draw  # type: ignore[method-assign]
    vars(random)["seed"] = vars(random)["_inst"].seed


def _specs(packages: list[str]) -> dict[str, ModuleSpec]:
    return {name: spec for name in (*packages, "tqdm") if (spec := find_spec(name))}


def _limit_imports(scratch: Path, packages: list[str]) -> None:
    specs = _specs(packages)
    standard = Path(sysconfig.get_path("stdlib"))
    sys.path[:] = [str(scratch), str(standard), *(p for p in sys.path if p.endswith("lib-dynload"))]
    builtin_finders = [f for f in sys.meta_path if f.__module__.startswith("_frozen_importlib")]
    sys.meta_path[:] = [_PackageFinder(specs), *builtin_finders]
    sys.dont_write_bytecode = True


def libraries(packages: list[str]) -> list[Path]:
    """The packages' files, which must stay readable."""
    places = [
        Path(place)
        for spec in _specs(packages).values()
        for place in spec.submodule_search_locations or [str(spec.origin)]
    ]
    # Wheels keep their shared libraries in a folder beside the package.
    return places + [libs for home in {p.parent for p in places} for libs in home.glob("*.libs")]
