"""Imports otter, which is most of the wait for a notebook's first cell and for `build`."""

import gc
import importlib
import sys

from labkit.running.live import overlaid


def import_otter() -> None:
    if "otter" in sys.modules:
        return
    # Where JupyterLab is installed, jsonschema finds this optional parser of web addresses, whose
    # import takes a second. No notebook's schema needs it.
    with overlaid(sys.modules, {"rfc3987_syntax": sys.modules.get("rfc3987_syntax")}):
        importlib.import_module("otter")
    gc.freeze()  # or the collector would stall a check now and then, to go through all of that
