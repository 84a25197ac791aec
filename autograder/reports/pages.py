"""The web pages. Each is one file that needs no network and runs no script."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from autograder.judging.result import summary
from autograder.marks.deadlines import explained
from autograder.marks.final import Final
from autograder.reports.overview import Overview
from autograder.reports.results_file import remarks

_pages = Environment(
    loader=FileSystemLoader(Path(__file__).parents[1] / "templates" / "report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_pages.filters["points"] = lambda number: f"{round(number, 2):g}"
_pages.filters["who"] = lambda final: ", ".join(student.name for student in final.record.students)


def feedback(title: str, final: Final) -> str:
    late = (
        explained(final.raw, final.penalty, not final.hides_a_mark) if final.penalty.percent else ""
    )
    page = _pages.get_template("feedback.html")
    return page.render(
        title=title, final=final, summary=summary(final.result), late=late, remarks=remarks
    )


def class_report(overview: Overview, sheets: list[str]) -> str:
    return _pages.get_template("index.html").render(overview=overview, sheets=sheets)
