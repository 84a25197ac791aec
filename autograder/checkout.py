"""Finds the checkout that the command is run in, so that edits to a lab count at once."""

import json
import sys
from importlib import metadata
from pathlib import Path

import autograder


def enter() -> Path | None:
    """Puts the checkout around the working folder ahead of the copy that was installed from it.

    Any other checkout is left alone: it could be one that a student handed in.
    """
    folders = (Path.cwd(), *Path.cwd().parents)
    root = next((f for f in folders if (f / "assignments" / "labkit").is_dir()), None)
    if root is None or root == Path(autograder.__file__).resolve().parents[1]:
        return root
    origin = json.loads(metadata.distribution("neuronlab").read_text("direct_url.json") or "{}")
    if origin.get("url") != root.as_uri():
        if (root / "solutions").is_dir():
            advice = "To use this one, run `pip install -e .` in it."
            print(f"Using the installed labs, not those in {root}. {advice}", file=sys.stderr)
        return None
    sys.path[:0] = [str(root), str(root / "assignments")]
    autograder.__path__[:] = [str(root / "autograder")]
    return root
