"""results.json, in Gradescope's format."""

import json
from typing import Any, get_args

from autograder.judging.result import summary
from autograder.marks.final import Final, FinalMark
from autograder.settings import Visibility


def document(final: Final) -> dict[str, Any]:
    result = final.result
    tests = [_entry(mark) for mark in final.marks if mark.judged]
    withheld = [m.judged for m in final.marks if m.judged and m.judged.visibility != "visible"]
    if withheld:
        lines = [f"{mark.id}: {mark.public_feedback}" for mark in withheld]
        heading = "Your instructor releases the marks for these. Their public checks say:"
        tests.append({"name": "Public checks", "output": "\n\n".join([heading, *lines])})
    tests += (
        _written(m)
        for m in final.marks
        if m.question.id in result.written or (m.question.written and m.by_person)
    )
    if withheld and (late := final.lateness(total_shown=True)):
        last = max((mark.visibility for mark in withheld), key=get_args(Visibility).index)
        tests.append({"name": "Late penalty", "output": late[0], "visibility": last})
    return {
        "score": final.total,
        "output": "\n".join([*final.lateness(total_shown=not withheld), summary(result)]),
        # Gradescope would otherwise render the student's text as HTML.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"status": result.status.value},
        "tests": tests,
    }


def to_json(results: dict[str, Any]) -> str:
    return json.dumps(results, indent=2, allow_nan=False) + "\n"


def remarks(mark: FinalMark) -> list[str]:
    """What a person added."""
    comment = [f"Your instructor writes: {mark.comment}"] if mark.comment else []
    return ["Your instructor set this mark.", *comment] if mark.by_person else comment


def _entry(mark: FinalMark) -> dict[str, Any]:
    assert mark.judged
    passed = mark.score == mark.question.points if mark.by_person else mark.judged.right
    return {
        "name": f"{mark.question.id} - {mark.question.title}",
        "score": mark.score,
        "max_score": mark.question.points,
        "status": "passed" if passed else "failed",
        "output": "\n".join([str(mark.judged.feedback), *remarks(mark)]),
        "visibility": mark.judged.visibility,
        "extra_data": {"mistake": mark.judged.mistake} if mark.judged.mistake else {},
    }


def _written(mark: FinalMark) -> dict[str, Any]:
    """It has points only once a person has marked it."""
    entry = {
        "name": f"{mark.question.id} - for your instructor to read",
        "output": "\n".join([mark.text or "Not attempted.", *remarks(mark)]),
    }
    return entry | (
        {"score": mark.score, "max_score": mark.question.points} if mark.by_person else {}
    )
