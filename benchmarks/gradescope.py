"""The zip on half a CPU, after the real setup.sh on Python 3.10: python -m benchmarks.gradescope"""

import io
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from autograder.labs.build import Built, build
from autograder.labs.folders import find
from autograder.labs.prepare import prepare
from autograder.labs.rehearsal import executed
from autograder.labs.samples import common_mistake, with_answers
from autograder.labs.scaffold import EXAMPLE
from autograder.settings import Settings
from benchmarks import classes
from benchmarks.measure import Command, busy, seconds, seconds_and_megabytes

# Fills a worker's memory, and then hangs.
GREEDY = "kept = []\nwhile len(kept) < 230: kept.append(np.ones(2**17))\nwhile True: pass"


def set_up(built: Built, root: Path) -> None:
    zipfile.ZipFile(io.BytesIO(built.autograder_zip())).extractall(root / "source")
    shutil.copy(root / "source" / "run_autograder", root)
    (root / "submission").mkdir()
    (root / "bin").mkdir()
    python = shutil.which("python3.10") or sys.exit("This needs python3.10 on the PATH.")
    (root / "bin" / "python3").symlink_to(os.path.realpath(python))
    variables = os.environ | {"PATH": f"{root / 'bin'}:{os.environ['PATH']}"}
    subprocess.run(
        ["bash", root / "source/setup.sh"], env=variables, check=True, capture_output=True
    )


def submissions(built: Built) -> dict[str, bytes]:
    lab, worked, draw = built.lab.declared, executed(built), random.Random(1)
    wrong = with_answers(worked, lab.names, [common_mistake(lab, draw) for _ in range(3)])
    document = json.loads(wrong)
    return {
        "right": worked,
        "three mistakes": wrong,
        "those ten times over": json.dumps(document | {"cells": 10 * document["cells"]}).encode(),
        "full memory and a hang": classes.with_cells(worked, [GREEDY]),
    }


def main(labs: list[str]) -> None:
    cores = os.sched_getaffinity(0)
    for lab in labs or ["neuron", "digits", str(EXAMPLE)]:
        built = build(prepare(find(lab), Settings()))
        with tempfile.TemporaryDirectory() as temporary:
            root = Path(temporary)
            set_up(built, root)
            run: Command = ["bash", root / "run_autograder"]
            for label, notebook in submissions(built).items():
                (root / "submission" / "work.ipynb").write_bytes(notebook)
                _, memory = seconds_and_megabytes(run, root, 0.02)
                os.sched_setaffinity(0, {min(cores)})
                with busy(1):
                    took = seconds(run, root, 3)
                os.sched_setaffinity(0, cores)
                score = json.loads((root / "results" / "results.json").read_bytes())["score"]
                print(
                    f"{built.lab.name:11}{label}: {took:.1f} s, {memory:.0f} MB, {score:g} points"
                )


if __name__ == "__main__":
    main(sys.argv[1:])
