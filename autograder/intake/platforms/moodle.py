"""Moodle's download: name_id_assignsubmission_kind, as a folder or before each file's name."""

import re
from collections import defaultdict

from autograder.intake.downloads import Download, Entry, Student
from autograder.intake.files import File

_PATH = re.compile(r"(?P<name>[^/]+?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)")


def read(files: list[File]) -> Download:
    by_student, others = defaultdict(list), []
    for file in files:
        if match := _PATH.fullmatch(str(file.name)):
            by_student[Student(match["name"], match["id"])].append(file.named(match["file"]))
        else:
            others.append(file)
    entries = [Entry(f"{who.name}_{who.id}", [who], own) for who, own in by_student.items()]
    return Download(sorted(entries, key=lambda entry: entry.folder), others)
