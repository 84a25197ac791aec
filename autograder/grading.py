"""The work of `grade` and `report`: from paths to a results folder, and from that to reports."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from textwrap import shorten

import msgspec
from tqdm import tqdm

from autograder.disk import locked
from autograder.errors import Problem, unknown
from autograder.intake.downloads import Entry, Student, folded
from autograder.intake.students import folder_name, read_roster
from autograder.judging.pool import grade_all
from autograder.judging.result import Result, Status
from autograder.labs.prepare import PreparedLab
from autograder.marks.final import final
from autograder.marks.folder import LOCK, ResultsFolder, require_results, turn_of
from autograder.marks.records import Record, described
from autograder.reports.overview import Overview
from autograder.reports.publishing import OWN_FILES, publish, publish_one
from autograder.sandbox.worker.confinement import Guard
from autograder.settings import Settings

Say = Callable[[str], None]

tqdm.monitor_interval = 0  # its monitor is a thread, and the pool forks


@dataclass(frozen=True)
class Options:
    guard: Guard
    jobs: int | None = None
    canvas_title: str | None = None
    layout: str | None = None
    student: str | None = None  # whose a lone submission is


def grade_paths(
    lab: PreparedLab, paths: Sequence[Path], out: Path, options: Options, say: Say
) -> tuple[Overview, set[str], int]:
    """The whole folder's results, the submissions that this run stored, and how many it failed."""
    roster = read_roster(paths, out, lab.name, lab.terms.names, OWN_FILES, options.layout)
    for stray in roster.passed_over:
        say(f"Passed over {stray}: it holds no answers.")
    out.mkdir(parents=True, exist_ok=True)
    with _alone_in(out, say):
        folder = _opened_for(lab, out, say)
        arriving = folder.latest(_as_students(roster.entries, folder, options.student))
        entries = [entry for entry in arriving if entry.students]
        if older := [entry.folder for entry in arriving if not entry.students]:
            say(f"Passed over, since there is later work: {shorten(', '.join(older), 200)}")
        places = folder.places([(entry.folder, entry.students) for entry in entries])
        marks = folder.marks(arriving=places)  # a slip in it stops us before anything changes
        folder.lab.canvas_title = options.canvas_title or folder.lab.canvas_title
        folder.lab.is_class |= roster.is_class or len({*folder.records, *places}) > 1
        folder.save()
        stored, earlier, failed = set(), set(folder.records), 0
        hide_bar = None if roster.is_class else True  # None: shown on a terminal only
        done = grade_all(lab, options.guard, [entry.files for entry in entries], options.jobs)
        with closing(done):
            bar = tqdm(done, "Grading", len(entries), leave=False, disable=hide_bar)
            for index, (result, cells) in bar:
                entry, place = entries[index], places[index]
                failed += result.status is Status.GRADER_ERROR
                if not folder.add(place, _record(entry, result), list(cells), marks):
                    say(f"{place}: the grader failed, so the earlier mark stays.")
                    continue
                publish_one(
                    folder, final(place, folder.records[place], folder.lab, marks.get(place, {}))
                )
                stored.add(place)
        if earlier:
            again = len(earlier.intersection(stored))
            say(
                f"Added {len(stored) - again:,}, replaced {again:,}, kept {len(earlier) - again:,}."
            )
            is_named = roster.is_class or options.student
            if stored - earlier and not (is_named or entries[0].students[0].id):
                say(f"{places[0]} is a new row. To replace a student's work, pass --student.")
        # The review page may have saved a mark meanwhile.
        overview, notices = publish(folder, stored if folder.marks() == marks else ())
    for notice in notices:
        say(notice)
    return overview, stored, failed


def report(out: Path, settings: Settings | None, say: Say) -> Overview:
    """Without a file of settings, the deadlines are those that were last used."""
    require_results(out)
    with _alone_in(out, say):
        folder = ResultsFolder.read(out)
        assert folder
        lab = folder.lab
        if settings and lab.name:
            rules, points = settings.of(lab.name), settings.points.get(lab.name, {})
            same_points = all(points.get(q.id, q.points) == q.points for q in lab.questions)
            if rules.drop != lab.rules.drop or not same_points:
                say("New points or a new `drop` count once you `grade` any one submission.")
            lab.rules = msgspec.structs.replace(rules, drop=lab.rules.drop)
        folder.marks()
        folder.save()
        overview, notices = publish(folder)
    for notice in notices:
        say(notice)
    return overview


@contextmanager
def _alone_in(out: Path, say: Say) -> Iterator[None]:
    with locked(out / LOCK, lambda: say(f"Waiting for another run that is writing to {out}.")):
        yield


def _opened_for(lab: PreparedLab, out: Path, say: Say) -> ResultsFolder:
    new, folder = described(lab), ResultsFolder.read(out)
    if not folder:
        return ResultsFolder(out, new, {})
    old = folder.lab
    known = {*(question.id for question in new.questions), *lab.dropped}
    same = old.name == lab.name if old.name else known >= {one.id for one in old.questions}
    if folder.records and not same:
        raise Problem(f"{out} holds another lab, {old.name or old.title}. Choose another --out.")
    if old.name and folder.records and (old.questions, old.rules) != (new.questions, new.rules):
        say("The questions, points or deadlines have changed. That counts for the whole class.")
    kept = {"canvas_title": old.canvas_title, "is_class": old.is_class, "sheets": old.sheets}
    folder.lab = msgspec.structs.replace(new, **kept)
    return folder


def _as_students(entries: list[Entry], folder: ResultsFolder, student: str | None) -> list[Entry]:
    """With `student`, the one entry is that student's. It counts even if it is older."""
    if not student:
        return entries
    if len(entries) > 1:
        raise Problem(f"--student takes one submission, and these are {len(entries)}.")
    place, students, from_canvas = _whose(student, folder)
    whose = replace(entries[0], folder=place, students=students, from_canvas=from_canvas)
    return [replace(whose, handed_in_at=None, sequence=0)]


def _whose(typed: str, folder: ResultsFolder) -> tuple[str, list[Student], bool]:
    """A new row needs a name as well, so that a mistyped id never makes one."""
    named = re.fullmatch(r"\s*([^<]*\w[^<]*?)\s*<\s*([^<>\s]+)\s*>\s*", typed)
    key = named[2] if named else typed.strip()
    for place, record in folder.records.items():
        keys = (place, *(key for one in record.students for key in (one.id, one.email) if key))
        if record.students and folded(key) in map(folded, keys):
            return place, record.students, record.from_canvas
    if not named:
        cause = unknown("student", typed, folder.records)
        raise Problem(f'{cause} To add someone, give --student "Name <id or email>".')
    new = Student(named[1], email=key) if "@" in key else Student(named[1], key)
    on_canvas = any(record.from_canvas for record in folder.records.values())
    return folder_name(f"{new.name}_{key}"), [new], on_canvas and bool(new.id)


def _record(entry: Entry, result: Result) -> Record:
    # For a file inside a zip, the zip was the attachment, and Canvas would call the feedback a zip.
    names = entry.download_names
    fallback = next((name for name in names.values() if name.endswith(".ipynb")), "")
    returned = names.get(result.file, fallback)
    return Record(
        entry.students,
        result,
        entry.late,
        entry.from_canvas,
        entry.concerns,
        entry.handed_in_at,
        turn_of(entry),
        returned if returned.endswith(".ipynb") else "",
    )
