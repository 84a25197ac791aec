"""The baseline: the same cases in a plain `otter generate` zip, graded by `otter run`."""

import io
import json
import re
import tempfile
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from autograder.judging.pool import available_cores
from autograder.labs.build import Built
from autograder.labs.otter_tests import otter_test
from benchmarks.measure import TOOLS, seconds


def generate(built: Built, folder: Path) -> Path:
    zipfile.ZipFile(io.BytesIO(built.student_zip())).extractall(folder)
    (folder / "tests").mkdir()
    for check in built.lab.checks:
        (folder / "tests" / f"{check.id}.py").write_text(
            otter_test(built.lab.explaining(check.id), True)
        )
    seconds([TOOLS / "otter", "generate", "--no-requirements", "labkit", "checks"], folder)
    return folder / "autograder.zip"


def score(archive: Path, notebook: Path) -> float:
    with tempfile.TemporaryDirectory() as out:
        bare = _bare(notebook, Path(out))
        seconds([TOOLS / "otter", "run", "-a", archive, "-o", out, bare], Path(out))
        tests = json.loads(Path(out, "results.json").read_bytes())["tests"]
    return round(sum(test.get("score", 0) for test in tests), 2)


def rate(archive: Path, notebooks: list[Path]) -> float:
    """Submissions a second, with one `otter run` on each core."""
    start = time.perf_counter()
    with ThreadPoolExecutor(available_cores()) as cores:
        list(cores.map(lambda notebook: score(archive, notebook), notebooks))
    return len(notebooks) / (time.perf_counter() - start)


def _bare(notebook: Path, folder: Path) -> Path:
    """We skip the packed kit and the lab's own pictures, so for equal work otter must too."""
    document = json.loads(re.sub(rb"(?s)# BEGIN KIT.*# END KIT", b"", notebook.read_bytes()))
    cells = [c for c in document["cells"] if not "".join(c["source"]).startswith("plots.")]
    (folder / notebook.name).write_text(json.dumps(document | {"cells": cells}))
    return folder / notebook.name
