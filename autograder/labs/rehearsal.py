"""Runs a built notebook as a student would: alone in a folder, in a real kernel."""

import subprocess
import tempfile
from collections.abc import Iterator

import nbclient
import nbformat
from jupyter_client.kernelspec import KernelSpecManager

from autograder.labs.build import Built

CELL_SECONDS = 120


def executed(built: Built) -> bytes:
    """The solution with its outputs. A cell that takes too long ends in a KeyboardInterrupt."""
    document = nbformat.reads(built.alone(built.solution).decode(), as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        client = nbclient.NotebookClient(
            document, allow_errors=True, timeout=CELL_SECONDS, interrupt_on_timeout=True
        )
        # Without the user's own kernels, "python3" is this Python.
        client.create_kernel_manager().kernel_spec_manager = KernelSpecManager(kernel_dirs=[])
        client.execute(cwd=folder, stderr=subprocess.DEVNULL)
    return nbformat.writes(document).encode()


def failures(notebook: bytes) -> Iterator[str]:
    """Pictures that say why they are not drawn, up to the first error, which causes the others."""
    for number, cell in enumerate(nbformat.reads(notebook.decode(), as_version=4).cells, 1):
        for output in cell.get("outputs", ()):
            if output.output_type == "error":
                yield f"Cell {number}: {output.ename}: {output.evalue}"
                return
            if output.get("text", "").startswith("This picture"):
                yield f"Cell {number}: {output.text.strip()}"
