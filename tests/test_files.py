"""Whatever state a file is in, it gets the clean file's score, or a refusal with the cause."""

import io
import json
import zipfile

import nbformat
import pytest
from nbconvert import PythonExporter

from support import FULL, ROOT, code_of, edited, grade_class, neuronlab, write, zip_of


def changed(notebook, cell=lambda cell: cell, **top):
    document = json.loads(notebook)
    return json.dumps(document | {"cells": list(map(cell, document["cells"]))} | top).encode()


def accented(notebook, encoding):
    document = json.loads(edited(notebook, before=["# réglé à la main, “naïve”"]))
    return json.dumps(document, ensure_ascii=False).encode(encoding, errors="replace")


def with_output(notebook, megabytes):
    document = json.loads(notebook)
    output = {"output_type": "stream", "name": "stdout", "text": "x" * megabytes * 2**20}
    document["cells"][1]["outputs"] = [output]
    return json.dumps(document).encode()


def script(notebook):
    return PythonExporter().from_notebook_node(nbformat.reads(notebook.decode(), 4))[0]


def nested(notebook, depth):
    return zip_of({"in.zip": nested(notebook, depth - 1)} if depth > 1 else {"n.ipynb": notebook})


def linking(notebook):
    link = zipfile.ZipInfo("helpers.py")
    link.external_attr = 0o120777 << 16
    return zip_of({"neuron.ipynb": notebook, link: "../elsewhere.py"})


def unpacking_to(megabytes):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("neuron.ipynb", b" " * megabytes * 2**20)
    return buffer.getvalue()


def assignments():
    folder = ROOT / "assignments"
    files = (path for path in folder.rglob("*") if path.suffix in (".py", ".ipynb"))
    return {str(path.relative_to(ROOT)): path.read_bytes() for path in files}


def one(notebook):
    return {"neuron.ipynb": notebook}


COLAB = {"colab": {"provenance": []}, "kernelspec": {"name": "conda-env-ml-py"}}
HELPER = "import numpy as np\ndef squash(Z):\n    return 1 / (1 + np.exp(-Z))\n"
USES_HELPER = "from helpers import squash\ndef model(X, W, b):\n    return squash(X @ W + b)"

SAME = {
    "byte-order-mark": lambda nb, _: one(accented(nb, "utf-8-sig")),
    "utf-16": lambda nb, _: one(accented(nb, "utf-16")),
    "code-page": lambda nb, _: {"Übung für Zoë.ipynb": accented(nb, "cp1252")},
    "crlf": lambda nb, _: one(nb.replace(b"\n", b"\r\n").replace(b'\\n"', b'\\r\\n"')),
    "duplicate-ids": lambda nb, _: one(changed(nb, lambda c: c | {"id": "a"}, nbformat_minor=5)),
    "missing-ids": lambda nb, _: one(changed(nb, nbformat_minor=5)),
    "nbformat-3": lambda nb, _: one(nbformat.writes(nbformat.reads(nb.decode(), 4), version=3)),
    "colab": lambda nb, _: one(changed(nb, metadata=COLAB, nbformat_minor=0)),
    "no-metadata": lambda nb, _: one(json.dumps({"cells": json.loads(nb)["cells"]})),
    "numbered": lambda nb, _: {"neuron (1).ipynb": nb},
    "capitals": lambda nb, _: {"Copy of neuron.IPYNB": nb},
    "json": lambda nb, _: {"neuron.ipynb.json": nb},
    "no-extension": lambda nb, _: {"neuron": nb},
    "script": lambda nb, _: {"neuron.py": script(edited(nb, before=["%matplotlib inline"]))},
    "script-utf-16": lambda nb, _: {"neuron.py": script(nb).replace("\n", "\r\n").encode("utf-16")},
    "bare-script": lambda nb, _: {"answers.py": "\n\n".join(code_of(nb))},
    "zipped": lambda nb, blank: {
        "work.zip": zip_of(
            {
                "a/b/neuron.ipynb": nb,
                "__MACOSX/a/b/._neuron.ipynb": b"\0\5",
                "a/b/.ipynb_checkpoints/neuron-checkpoint.ipynb": blank,
            }
        )
    },
    "zip-in-zip": lambda nb, _: {"work.zip": nested(nb, 3)},
    "whole-folder": lambda nb, _: assignments() | {"assignments/neuron.ipynb": nb},
    "beside-untouched": lambda nb, blank: {"neuron.ipynb": blank, "neuron-Copy1.ipynb": nb},
    "own-helpers": lambda nb, _: one(edited(nb, USES_HELPER)) | {"helpers.py": HELPER},
    "edited-kit": lambda nb, _: (
        one(nb) | dict.fromkeys(("labkit/__init__.py", "tests/model.py"), "raise SystemExit")
    ),
    "saved-output": lambda nb, _: one(with_output(nb, 50)),
}
REFUSED = {
    "cut-off": (lambda nb, _: one(nb[:5000]), "cut off"),
    "cut-off-beside-untouched": (lambda nb, blank: one(blank) | {"b.ipynb": nb[:5000]}, "cut off"),
    "conflict": (
        lambda nb, _: one(nb.replace(b"{", b"<<<<<<< HEAD\n=======\n>>>>>>> main\n{", 1)),
        "merge-conflict",
    ),
    "pdf": (lambda *_: {"neuron.pdf": b"%PDF-1.7"}, "only neuron.pdf"),
    "pdf-renamed": (lambda *_: one(b"%PDF-1.7\n\xff\xfe"), "is not a notebook"),
    "other-json": (lambda *_: one(b'{"cells": [1]}'), "is not a notebook"),
    "deep-json": (lambda *_: one(b"[" * 100_000), "is not a notebook"),
    "nothing": (lambda *_: {}, "Nothing was handed in"),
    "empty": (lambda *_: one(b""), "is empty"),
    "other-lab": (lambda *_: one((ROOT / "assignments/xor.ipynb").read_bytes()), "the xor lab"),
    "other-course": (lambda *_: {"hello.py": "print(1)"}, "none of the answers"),
    "damaged-zip": (lambda nb, _: {"work.zip": zip_of(one(nb))[:300]}, "is damaged"),
    "too-large": (lambda *_: {"work.zip": unpacking_to(210)}, "200 MB"),
    "too-many": (lambda *_: {"work.zip": zip_of({f"{i}": "" for i in range(2001)})}, "2,000 files"),
    "too-deep": (lambda nb, _: {"work.zip": nested(nb, 4)}, "nested"),
    "too-much-code": (lambda nb, _: one(edited(nb, after=["1"] * 5001)), "5,000 cells"),
    "leads-outside": (lambda nb, _: {"work.zip": zip_of({"../../out.ipynb": nb})}, "outside"),
    "link": (lambda nb, _: {"work.zip": linking(nb)}, "is a link"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("files")


@pytest.fixture(scope="module")
def graded(folder, solution, skeleton):
    makers = SAME | {label: make for label, (make, _) in REFUSED.items()}
    return grade_class(folder, {label: make(solution, skeleton) for label, make in makers.items()})


@pytest.mark.parametrize("label", SAME)
def test_same_score_as_the_clean_file(graded, label):
    assert graded[label].score == FULL, graded[label].summary


@pytest.mark.parametrize("label", REFUSED)
def test_refused_with_the_cause_and_what_to_do(graded, label):
    assert graded[label].score == 0
    assert REFUSED[label][1] in graded[label].summary
    assert "hand" in graded[label].summary.rpartition(". ")[2].lower()


def test_says_which_file_was_graded(graded):
    assert graded["beside-untouched"].summary == "Graded neuron-Copy1.ipynb."
    assert graded["whole-folder"].summary == "Graded assignments/neuron.ipynb."


def test_nothing_is_unpacked_or_written_elsewhere(graded, folder):
    assert {path.name for path in folder.iterdir()} == {"class", "out"}
    assert not list(folder.parent.rglob("out.ipynb"))


def test_a_students_zip_with_two_versions_is_one_submission(tmp_path, solution):
    older = edited(solution, "or_weights = (0, 0, 0)")
    write(tmp_path, {"ann.zip": zip_of({"neuron.ipynb": solution, "neuron (old).ipynb": older})})
    shown = neuronlab("grade", "neuron", "ann.zip", "--out", "out", cwd=tmp_path).stdout
    assert "ann  30/30" in shown
    assert "(old).ipynb also holds answers" in shown
