"""Canvas's download: one file for each attachment, named name[_LATE]_user_attachment_original."""

import re
import unicodedata
from collections import defaultdict
from statistics import median
from typing import NamedTuple

from autograder.intake.downloads import Download, Entry, Student, by_top_name
from autograder.intake.files import File
from autograder.intake.notebooks import is_notebook, is_script

# Python's \w lacks the combining marks that Canvas keeps, so take all that is beyond ASCII.
_NAME = re.compile(r"[a-z0-9_\x80-\U0010ffff]+")
_ORIGINAL = r"_(?:(?P<attachment>[1-9]\d{2,})_(?P<original>[^/]+)|(?:text|link)\.html)"
_AFTER_NAME = re.compile(rf"(?P<late>_LATE)?_(?P<id>[1-9]\d*){_ORIGINAL}")
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<name>anon_[^\W_]+){_ORIGINAL}")
_COPY_NUMBER = re.compile(r"-(\d+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.\w+$)")


class _Attachment(NamedTuple):
    student: Student
    late: bool
    id: str
    original: str
    file: File


def read(files: list[File]) -> Download:
    readings = [_readings(file) for file in files]
    others = [file for file, ways in zip(files, readings, strict=True) if not ways]
    usual_digits = median([len(ways[0].id) for ways in readings if len(ways) == 1] or [0])

    def doubt(one: _Attachment) -> tuple[int, float]:
        """A short number is rather a group's, or part of the file's own name."""
        unusual = abs(len(one.id) - usual_digits) if usual_digits else 0
        return -min(len(one.student.id), 3), unusual

    by_student = defaultdict(list)
    for ways in filter(None, readings):
        attachment = min(ways, key=doubt)
        by_student[attachment.student].append(attachment)
    ids = [student.id for student in by_student if student.id]
    work = [file for file in others if is_notebook(file) or is_script(file) or file.is_zip]
    # In ann_101_202_lab.ipynb and bo_101_202_lab.ipynb, the numbers are a course and a lab.
    if len(by_top_name(work)) > len(by_student) or len(set(ids)) < len(ids):
        return Download([], files)
    entries = [_entry(student, attachments) for student, attachments in by_student.items()]
    return Download(sorted(entries, key=lambda entry: entry.folder), others)


def _readings(file: File) -> list[_Attachment]:
    """A name such as team_1_109_9009_lab.ipynb can be split in several ways."""
    text = unicodedata.normalize("NFC", str(file.name))
    if match := _ANONYMOUS.fullmatch(text):
        splits = [(Student(match["name"]), match)]
    else:
        splits = [
            (Student(text[: gap.start()], match["id"]), match)
            for gap in re.finditer("_", text)
            if (match := _AFTER_NAME.fullmatch(text, gap.start()))
            and _NAME.fullmatch(text, 0, gap.start())
        ]
    return [
        _Attachment(who, bool(one["late"]), one["attachment"] or "", one["original"] or text, file)
        for who, one in splits
    ]


def _entry(student: Student, attachments: list[_Attachment]) -> Entry:
    newest_first = sorted(attachments, key=lambda one: -int(one.id or 0))
    # Canvas numbers a file that comes again, but the student's code uses the name that it had.
    # A script cannot be imported with the number. Data may have had it all along.
    files: dict[str, File] = {}
    for one in newest_first:
        name = _COPY_NUMBER.sub("", one.original) if is_script(one.file) else one.original
        files.setdefault(name, one.file)
    for name, file in list(files.items()):
        if not (is_notebook(file) or file.is_zip):
            files.setdefault(_COPY_NUMBER.sub("", name), file)
    anonymous = "It is anonymous, so Canvas cannot match its row in canvas.csv."
    return Entry(
        f"{student.name}_{student.id}" if student.id else student.name,
        [student],
        [file.named(name) for name, file in files.items()],
        late=any(one.late for one in attachments),
        from_canvas=True,
        concerns=[] if student.id else [anonymous],
        sequence=int(newest_first[0].id or 0),
        download_names={name: file.name.name for name, file in files.items()},
    )
