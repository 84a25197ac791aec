"""Lets stock `otter run` grade with our judge, so that student code never runs in its kernel."""

import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

import nbformat
from otter.plugins import AbstractOtterPlugin

from autograder.sandbox.worker.confinement import Guard, obstacle

UNCONFINED = "NEURONLAB_UNCONFINED"

_SCORE_HOLDER = """from otter.test_files import test_case
OK_FORMAT = False
name = {name!r}
judged = test_case(points={points!r})(lambda: None)
"""


class JudgePlugin(AbstractOtterPlugin):
    def before_grading(self, config: Any) -> None:
        guard = Guard.OPTIONAL if os.environ.get(UNCONFINED) == "1" else Guard.STRICT
        if guard is Guard.STRICT and (problem := obstacle(guard)):
            raise SystemExit(f"Student code cannot be confined: {problem}. See {UNCONFINED}=1.")
        notebook = Path(self.submission_path)
        root = notebook.parent.parent
        # Run from the zip's own folder, so that its engine, lab and settings are the ones used.
        judge = [sys.executable, "-m", "autograder.gradescope", str(root), guard.value]
        subprocess.run(judge, cwd=root / "source", check=True)
        self._results = json.loads((root / "results" / "results.json").read_bytes())
        # Otter would unpickle a submitted log, and its kernel would import submitted modules.
        (root / "judged").mkdir()
        for path in list(notebook.parent.iterdir()):
            if path.name != "tests":
                path.rename(root / "judged" / path.name)
        nbformat.write(nbformat.v4.new_notebook(), notebook)
        # It would also load each test file into its own Python, whose labkit is not the zip's.
        scored = (test for test in self._results["tests"] if "score" in test)
        self._marks = {test["name"].split()[0]: test for test in scored}
        for name, test in self._marks.items():
            text = _SCORE_HOLDER.format(name=name, points=test["max_score"])
            (notebook.parent / "tests" / f"{name}.py").write_text(text, "utf-8")

    def before_execution(self, submission: Any) -> Any:
        return nbformat.v4.new_notebook()

    def after_grading(self, results: Any) -> None:
        for name, test in self._marks.items():
            results.update_score(name, test["score"])
        # Otter's own version has no extra_data, and quotes the hidden tests.
        results.to_gradescope_dict = partial(_ours, self._results)


def _ours(results: dict[str, Any], config: Any) -> dict[str, Any]:
    return results
