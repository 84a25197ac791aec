"""Packs files into a zip or into a notebook's cell, as the same bytes on every machine."""

import base64
import bz2
import io
import json
import zipfile
from pathlib import Path

from autograder.labs.handouts import Contents
from labkit.running.left_out import GUARD
from labkit.starting import Packages

TEMPLATES = Path(__file__).parents[1] / "templates"

# For Colab, and for JupyterLab and VS Code.
_FOLDED = {"cellView": "form", "jupyter": {"source_hidden": True}}


def template(name: str) -> str:
    return (TEMPLATES / name).read_text("utf-8").strip()


def zipped(contents: Contents) -> bytes:
    """The same bytes for the same contents: fixed order, dates and modes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(contents.items()):
            member = zipfile.ZipInfo(name)
            member.create_system = 3  # Unix, so that the modes count wherever this is built
            member.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(member, content)  # stored, since zlib's versions compress differently
    return buffer.getvalue()


def set_up_cell(lab: str, kit: str = "") -> str:
    return template("setup_cell.txt").format(lab=json.dumps(lab), kit=kit)


def kit_code(kit: Contents, packages: Packages) -> str:
    """Code that holds the kit, and unpacks it."""
    # Unlike zlib and xz, bzip2 has one compressor, whose output has long stopped changing.
    packed = base64.b64encode(bz2.compress(zipped(kit))).decode()
    code = template("kit.txt").replace("{guard}", GUARD)
    return code.replace("{packages}", json.dumps(packages)).replace("{packed}", packed) + "\n"


def with_kit(notebook: bytes, lab: str, code: str) -> bytes:
    """The notebook with this code in its set-up cell, which is the first that has code."""
    document = json.loads(notebook)
    cell = next(cell for cell in document["cells"] if cell["cell_type"] == "code")
    cell["source"] = set_up_cell(lab, code).splitlines(keepends=True)
    cell["metadata"] |= _FOLDED
    return (json.dumps(document, indent=1) + "\n").encode()
