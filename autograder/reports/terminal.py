"""What the terminal shows."""

import shutil
import textwrap

from click import style

from autograder.judging.result import Mark, summary
from autograder.marks.final import Final, FinalMark
from autograder.reports.overview import Overview
from autograder.reports.results_file import remarks
from autograder.wording import counted

_SHOWN = 5


def feedback(final: Final, brief: bool = False) -> str:
    """`brief` leaves out the questions that are right."""
    total = f"{final.total:g}/{final.max_score:g}" if final.has_total else "no mark"
    lines = [style(f"{_plain(final.folder)}  {total}", bold=True)]
    lines += map(_indented, [summary(final.result), *final.lateness(total_shown=True)])
    for mark in [] if final.result.cause else final.marks:
        if mark.judged and not (brief and mark.judged.right):
            lines += [*_question(mark.judged, mark), *map(_indented, remarks(mark))]
    return "\n".join(lines)


def class_summary(overview: Overview) -> str:
    name = overview.lab.name or overview.lab.title
    lines = [
        style(f"{name}: {counted(len(overview.rows), 'submission')}", bold=True),
        f"  {len(overview.graded):,} graded: mean {overview.mean:.1f}, "
        f"median {overview.median:.1f}, out of {overview.max_score:g}",
    ]
    if mistakes := overview.mistakes():
        lines.append(style("Most common mistakes", bold=True))
        lines += (f"{len(g.entries):5}  {g.mistake} ({g.question})" for g in mistakes[:_SHOWN])
    if waiting := sum(mark.waits for row in overview.rows for mark in row.marks):
        lines.append(f"  {counted(waiting, 'answer')} to mark, which the totals count as 0.")
    if overview.lab.rules.late_percent_per_day:
        lines += map(_indented, _uncharged(overview))
    if rows := overview.needing_a_person:
        lines.append(style(f"{len(rows):,} for a person to look at", bold=True))
        lines += (_indented(f"{row.folder}: {row.concerns[0]}") for row in rows[:_SHOWN])
        if len(rows) > _SHOWN:
            lines.append("  The class report lists the rest.")
    return "\n".join(lines)


def _uncharged(overview: Overview) -> list[str]:
    """A late penalty that is set must not fail to apply in silence."""
    if untimed := sum(not row.record.handed_in_at for row in overview.rows):
        return [
            f"No late penalty is charged for {counted(untimed, 'submission')}: only a Gradescope "
            "export says when work was handed in. Lower a mark yourself in marks.csv."
        ]
    undue = f"No late penalty is charged until you set labs.{overview.lab.name}.due."
    return [] if overview.lab.rules.due else [undue]


def _question(mark: Mark, final: FinalMark) -> list[str]:
    colour = "green" if mark.right else "red" if mark.attempted else None
    heading = style(f"{mark.id}  {final.score:g}/{final.question.points:g}", fg=colour)
    if mark.right:
        return [heading, *map(_indented, mark.feedback.evidence)]
    return (
        [heading, _indented(str(mark.feedback))]
        if mark.attempted
        else [f"{heading}  not attempted"]
    )


def _indented(text: str) -> str:
    width = min(shutil.get_terminal_size().columns, 100)
    return "\n".join(
        textwrap.fill(f"  {_plain(line)}", width, subsequent_indent=" " * (2 + _depth(line)))
        for line in text.splitlines()
    )


def _depth(line: str) -> int:
    return min(len(line) - len(line.lstrip()), 8)


def _plain(text: str) -> str:
    """Without the control characters by which a student's text could drive the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
