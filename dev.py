"""Sets up .venv with all that is needed, then runs the demo, the tests or the linters.

python dev.py demo
python dev.py quick [options for pytest]    all but the slow tests
python dev.py test [options for pytest]
python dev.py lint
"""

import os
import shlex
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
TOOLS = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")
# Neighbouring tests share fixtures, and worksteal hands them out in long runs.
PYTEST = "pytest --numprocesses logical --dist worksteal"
TASKS = {
    "demo": ["neuronlab demo"],
    "quick": [f"{PYTEST} -m 'not slow'"],
    "test": [PYTEST],
    "lint": ["ruff check", "ruff format --check", "mypy", "lint-imports"],
}


def run(tool: str, *arguments: str) -> None:
    if code := subprocess.call([str(TOOLS / tool), *arguments], cwd=ROOT):
        sys.exit(code)


def install(target: str) -> None:
    """Does nothing if these same requirements are already installed."""
    wanted = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = TOOLS.parent / f"installed{target.lstrip('.')}"
    if not stamp.exists() or stamp.read_bytes() != wanted:
        print("Installing into .venv. This takes a minute or two, once.", flush=True)
        venv.create(TOOLS.parent, with_pip=True, symlinks=os.name != "nt")
        run("python", "-m", "pip", "install", "--quiet", "-c", "constraints.txt", "-e", target)
        stamp.write_bytes(wanted)


def main(task: str = "", *options: str) -> None:
    if task not in TASKS:
        sys.exit(__doc__)
    install("." if task == "demo" else ".[dev]")
    for command in TASKS[task]:
        run(*shlex.split(command), *options)


if __name__ == "__main__":
    main(*sys.argv[1:])
