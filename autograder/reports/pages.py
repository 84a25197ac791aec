"""The web pages. Each report is one file that needs no network and runs no script."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from autograder.judging.result import summary
from autograder.marks.final import Final
from autograder.reports.overview import Overview
from autograder.reports.results_file import remarks
from autograder.wording import counted

TEMPLATES = Path(__file__).parents[1] / "templates"

_pages = Environment(
    loader=FileSystemLoader(TEMPLATES),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_pages.filters["points"] = lambda number: f"{round(number, 2):g}"
_pages.filters["who"] = lambda final: ", ".join(student.name for student in final.record.students)
_pages.filters["whose"] = lambda final: ", ".join(
    dict.fromkeys(student.email or student.id or final.folder for student in final.record.students)
)
_pages.filters["counted"] = counted
_pages.globals.update(summary=summary, remarks=remarks)


def render(template: str, **values: object) -> str:
    return _pages.get_template(template).render(values)


def feedback(title: str, final: Final) -> str:
    return render("report/feedback.html", title=title, final=final)


def class_report(overview: Overview, sheets: list[str]) -> str:
    return render("report/index.html", overview=overview, sheets=sheets)
