"""The machines that our code meets: an instructor's, a student's, Colab and Gradescope.

NEURONLAB_TEST_CACHE may name a folder that keeps other people's packages between runs. Our own code
never goes there, so checkouts can share it. Delete it to get newer releases.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import msgspec
import nbclient
import nbformat
import pytest
from jupyter_client import AsyncKernelManager
from playwright.sync_api import expect, sync_playwright

from probes import SECRET
from support import COMMAND, ROOT, Results, once, run, unavailable, unzip, write

CACHE = os.environ.get("NEURONLAB_TEST_CACHE")
DEPENDENCIES = msgspec.toml.decode((ROOT / "pyproject.toml").read_bytes())["project"][
    "dependencies"
]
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


def install(tools, *requirements):
    python = tools / "python"
    run([*UV, "pip", "install", "--compile-bytecode", "--python", python, *requirements], tools)


def copy_environment(source, folder):
    """Packages are linked where that is possible: installers replace files, and never edit them."""

    def copy(old, new):
        if "site-packages" in old and os.stat(old).st_dev == folder.stat().st_dev:
            os.link(old, new)
        else:
            shutil.copy2(old, new)

    return shutil.copytree(source, folder, symlinks=True, copy_function=copy, dirs_exist_ok=True)


@pytest.fixture(scope="session")
def environment(shared):
    """Makes an environment with these lines of a requirements file, and gives its bin folder.

    Each set is installed once, and the caller gets a copy. It has pip only if that is asked for.
    """
    store = Path(CACHE).expanduser().resolve() if CACHE else shared / "packages"

    def make(folder, *requirements, version=None):
        python = os.path.realpath(find_python(version) if version else sys.executable)
        listed = "\n".join(requirements)

        def fill(original):
            run([*UV, "venv", "--relocatable", "--python", python, original], None)
            install(original / "bin", "-r", write(original, {"listed.txt": listed}) / "listed.txt")

        key = hashlib.sha256(f"{python}\n{listed}".encode()).hexdigest()[:16]
        return copy_environment(once(store / key, fill), folder) / "bin"

    return make


@pytest.fixture(scope="session")
def install_neuronlab(environment):
    """Makes an environment that has neuronlab from this folder or URL, and gives its bin folder."""

    def make(folder, source, *others, version=None):
        tools = environment(folder, *DEPENDENCIES, *others, version=version)
        install(tools, source)
        return tools

    return make


@pytest.fixture(scope="session")
def installed(shared, checkout, install_neuronlab):
    """The bin folder of a Python 3.15 that has neuronlab from a wheel, and the newest numpy."""

    def make(folder):
        install_neuronlab(folder, checkout, version="3.15")

    return once(shared / "installed", make) / "bin"


@pytest.fixture(scope="session")
def colab(shared, environment):
    """The bin folder of a Python with Colab's versions and otter, and without neuronlab."""

    def make(folder):
        install(environment(folder, *COLAB.split(), version="3.13"), *OTTER_ON_COLAB.split())

    return once(shared / "colab", make) / "bin"


@pytest.fixture(scope="session")
def system(shared):
    """Environment variables under which python3 is 3.10, as on Ubuntu 22.04."""
    python = os.path.realpath(find_python("3.10"))
    links = once(shared / "ubuntu", lambda links: (write(links, {}) / "python3").symlink_to(python))
    return os.environ | {"PATH": f"{links}:{os.environ['PATH']}", "COURSE_TOKEN": SECRET}


@pytest.fixture(scope="session")
def image(dist, shared, system, environment):
    """Gradescope's /autograder for the neuron lab, after the real setup.sh."""

    def set_up(root):
        source = unzip(dist / "neuron" / "autograder.zip", root / "source")
        shutil.copy(source / "run_autograder", root)
        if CACHE:  # setup.sh still runs, and finds nothing left to install
            pins = (source / "requirements.txt").read_text("utf-8")
            environment(root / "venv", "pip", pins, version="3.10")
        assert "is ready" in run(["bash", source / "setup.sh"], root, env=system).stdout
        assert "3.10" in run([root / "venv/bin/python", "--version"], root).stdout

    return once(shared / "autograder", set_up)


@pytest.fixture
def container(image, open_folder):
    """A copy of the image, for one test to submit into or to change."""
    return copy_environment(image, open_folder)


@pytest.fixture
def page():
    browsers = map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])
    if not (program := next(filter(None, browsers), None)):
        unavailable("needs Chromium on the PATH")
    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        page = browser.new_page(viewport={"width": 1100, "height": 900})
        page.set_default_timeout(90_000)
        yield page
        browser.close()


def execute_with(tools, notebook, folder):
    """Runs all cells in a real kernel of that environment. Returns each code cell's outputs."""
    document, manager = nbformat.reads(notebook, 4), AsyncKernelManager()
    manager.kernel_spec.argv[0] = str(tools / "python")
    variables = {"PATH": f"{tools}:{os.defpath}", "HOME": str(tools.parent), "OMP_NUM_THREADS": "1"}
    client = nbclient.NotebookClient(
        document, manager, allow_errors=True, shutdown_kernel="immediate"
    )
    client.execute(cwd=str(write(folder, {})), env=variables, cleanup_kc=True)
    return [cell.outputs for cell in document.cells if cell.cell_type == "code"]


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


def otter_run(archive, notebook, folder):
    write(folder, {"neuron.ipynb": notebook})
    run([COMMAND.with_name("otter"), "run", "-a", archive, "-o", ".", "neuron.ipynb"], folder)
    return Results(folder / "results.json")
