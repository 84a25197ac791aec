"""Which imports the grader has."""

import sys
from collections.abc import Collection
from pathlib import Path

# Besides a lab's own list. pylab is numpy under another name, once its plots are taken out.
ALWAYS = ("labkit", "pylab", "tqdm")
# These only show things, so they are left out without a word.
SHOWING = ("IPython", "matplotlib", "mpl_toolkits", "plots")


def lacking(module: str, listed: Collection[str]) -> str:
    """The package that this import needs and the grader lacks, or ""."""
    package = module.removeprefix("labkit.").partition(".")[0]
    if package in SHOWING and package not in listed:
        return package
    package = module.partition(".")[0]
    known = package in sys.stdlib_module_names or package in ALWAYS or package in listed
    handed_in = not known and (Path(f"{package}.py").is_file() or Path(package).is_dir())
    return "" if known or handed_in else package
