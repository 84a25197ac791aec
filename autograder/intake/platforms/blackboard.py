"""Blackboard's download: assignment_user_attempt_time_file, and a receipt for each attempt."""

import os
import re
from collections import defaultdict

from autograder.disk import to_text
from autograder.intake.downloads import Download, Entry, Student
from autograder.intake.files import File

_NAME = re.compile(
    r"(?P<owner>[^/]+?_[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
_RECEIPT = re.compile(r"Name: (?P<name>.+) \((?P<user>.+)\)")


def read(files: list[File]) -> Download:
    by_owner, others = defaultdict(list), []
    for file in files:
        if match := _NAME.fullmatch(str(file.name)):
            by_owner[match["owner"]].append((match, file))
        else:
            others.append(file)
    entries, owners = [], sorted(by_owner)
    shared = os.path.commonprefix(owners).rpartition("_")[0] if len(owners) > 1 else ""
    for owner in owners:
        latest = max(match["time"] for match, _ in by_owner[owner])
        attempt = [(one["file"], file) for one, file in by_owner[owner] if one["time"] == latest]
        receipts = [file for name, file in attempt if not name]
        student = _student(owner, shared or owner.partition("_")[0], receipts)
        own = [file.named(name) for name, file in attempt if name]
        entries.append(Entry(student.id, [student], own, sequence=int(latest.replace("-", ""))))
    return Download(entries, others)


def _student(owner: str, assignment: str, receipts: list[File]) -> Student:
    """Both a title and a user name may hold underscores, so a receipt knows best."""
    for receipt in receipts:
        match = _RECEIPT.match(to_text(receipt.read()))
        if match and owner.endswith(f"_{match['user']}"):
            return Student(match["name"], match["user"])
    user = owner.removeprefix(f"{assignment}_")
    return Student(user, user)
