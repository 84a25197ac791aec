"""Brightspace's download: a folder for each attempt, named user-assignment - name - time."""

import re
from collections import defaultdict
from datetime import datetime

from autograder.intake.downloads import Download, Entry, Student
from autograder.intake.files import File

_PATH = re.compile(
    r"(?P<id>\d{3,})(?:-\d+)? - (?P<name>[^/]+?)(?: - (?P<time>[^/]*\d{4}[^/]*))?/(?P<file>.+)"
)
_TIME = re.compile(r"\w{3} \d\d?, \d{4} \d{3,4} [AP]M")


def read(files: list[File]) -> Download:
    attempts: dict[Student, dict[str, list[File]]] = defaultdict(lambda: defaultdict(list))
    others = []
    for file in files:
        if match := _PATH.fullmatch(str(file.name)):
            student = Student(match["name"], match["id"])
            attempts[student][match["time"] or ""].append(file.named(match["file"]))
        elif file.name.parts != ("index.html",):
            others.append(file)
    # "2027 - Section A" and "2027 - Section B" are an instructor's own folders.
    shared_id = len({student.id for student in attempts}) < len(attempts)
    has_index = any(file.name.parts == ("index.html",) for file in files)
    has_time = any(_TIME.fullmatch(time) for times in attempts.values() for time in times)
    if shared_id or not (has_index or has_time):
        return Download([], files)
    entries = [_entry(student, by_time) for student, by_time in attempts.items()]
    return Download(sorted(entries, key=lambda entry: entry.folder), others)


def _entry(student: Student, by_time: dict[str, list[File]]) -> Entry:
    folder = f"{student.name}_{student.id}"
    try:
        latest = max(by_time, key=_sequence)
    except ValueError:  # with no order to go by, the attempts are rival files of one submission
        files = [file.named(time / file.name) for time, own in by_time.items() for file in own]
        return Entry(folder, [student], files)
    return Entry(folder, [student], by_time[latest], sequence=_sequence(latest))


def _sequence(time: str) -> int:
    padded = re.sub(r" (\d{3} [AP]M)$", r" 0\1", time)
    return int(f"{datetime.strptime(padded, '%b %d, %Y %I%M %p'):%Y%m%d%H%M}")
