"""The web pages. Each is one file that needs no network and runs no script."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from autograder.intake.downloads import Entry
from autograder.judging.result import Result, summary
from autograder.reports.overview import Overview

_pages = Environment(
    loader=FileSystemLoader(Path(__file__).parents[1] / "templates" / "report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_pages.filters["points"] = lambda number: f"{round(number, 2):g}"
_pages.filters["who"] = lambda entry: ", ".join(student.name for student in entry.students)


def feedback(title: str, entry: Entry, result: Result) -> str:
    page = _pages.get_template("feedback.html")
    return page.render(title=title, entry=entry, result=result, summary=summary(result))


def class_report(overview: Overview, sheets: list[str]) -> str:
    return _pages.get_template("index.html").render(overview=overview, sheets=sheets)
