"""The machines that our code meets: an instructor's, a student's, Colab and Gradescope."""

import os
import shutil
import subprocess
import sys

import nbformat
import pytest

from probes import SECRET
from support import Results, run, unavailable, unzip, write

COLAB = """
    numpy==2.1.3 matplotlib==3.10.0 ipython==7.34.0 ipykernel==6.17.1 ipywidgets==7.7.1
    traitlets==5.7.1 pandas==2.2.3 scipy==1.16.3 scikit-learn==1.6.1
    seaborn plotly nbconvert nbclient jupytext dill wrapt tqdm rich requests click pip
"""
OTTER_ON_COLAB = "--no-deps otter-grader==7.0.0 fica python-frontmatter ipylab"
UV = [sys.executable, "-m", "uv"]


def find_python(version):
    python = shutil.which(f"python{version}")
    if not python or subprocess.run([python, "-c", "import venv"], capture_output=True).returncode:
        unavailable(f"needs python{version} on the PATH")
    return python


def environment(folder, *requirements, version=None):
    """The bin folder of a fresh environment. It has pip only if that is asked for."""
    python = find_python(version) if version else sys.executable
    run([python, "-m", "venv", "--without-pip", folder], None)
    install(folder / "bin", *requirements)
    return folder / "bin"


def install(tools, *requirements):
    run(
        [*UV, "pip", "install", "--compile-bytecode", "--python", tools / "python", *requirements],
        tools,
    )


@pytest.fixture(scope="session")
def installed(shared, checkout):
    """The bin folder of a Python 3.15 that has neuronlab from a wheel, and the newest numpy."""
    return environment(shared / "installed", checkout, version="3.15")


@pytest.fixture(scope="session")
def colab(shared):
    """The bin folder of a Python with Colab's versions and otter, and without neuronlab."""
    tools = environment(shared / "colab", *COLAB.split(), version="3.13")
    install(tools, *OTTER_ON_COLAB.split())
    return tools


@pytest.fixture(scope="session")
def system(shared):
    """Environment variables under which python3 is 3.10, as on Ubuntu 22.04."""
    links = write(shared / "ubuntu", {})
    (links / "python3").symlink_to(os.path.realpath(find_python("3.10")))
    return os.environ | {"PATH": f"{links}:{os.environ['PATH']}", "COURSE_TOKEN": SECRET}


@pytest.fixture(scope="session")
def image(dist, shared, system):
    """Gradescope's /autograder for the neuron lab, after the real setup.sh."""
    root = shared / "autograder"
    source = unzip(dist / "neuron" / "autograder.zip", root / "source")
    shutil.copy(source / "run_autograder", root)
    assert "is ready" in run(["bash", source / "setup.sh"], root, env=system).stdout
    assert "3.10" in run([root / "venv/bin/python", "--version"], root).stdout
    return root


def execute_with(tools, notebook, folder):
    """Runs all cells in a real kernel of that environment. Returns each code cell's outputs."""
    write(folder, {"run.ipynb": notebook})
    program = (
        "import nbclient, nbformat; notebook = nbformat.read('run.ipynb', 4);"
        "nbclient.execute(notebook, allow_errors=True); nbformat.write(notebook, 'run.ipynb')"
    )
    variables = {"PATH": f"{tools}:{os.defpath}", "HOME": str(tools.parent), "OMP_NUM_THREADS": "1"}
    run([tools / "python", "-c", program], folder, env=variables)
    cells = nbformat.read(folder / "run.ipynb", 4).cells
    return [cell.outputs for cell in cells if cell.cell_type == "code"]


def image_of(archive, image, folder):
    """An image for any lab's autograder.zip, which borrows the packages that `image` installed."""
    shutil.copy(unzip(archive, folder / "source") / "run_autograder", folder)
    (folder / "venv").symlink_to(image / "venv")
    return folder


def submit(root, files, prefix=(), **options):
    for folder in ("submission", "results"):
        shutil.rmtree(root / folder, ignore_errors=True)
    write(root / "submission", files)
    run([*prefix, "bash", root / "run_autograder"], root, **options)
    return Results(root / "results" / "results.json")
