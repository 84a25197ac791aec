"""The subcommands that work on a results folder: grade, report, review and demo."""

import sys
from pathlib import Path
from typing import Any

import click

from autograder.cli.common import (
    FOLDER,
    dist_option,
    nearest_settings,
    prepare_labs,
    require_posix,
    say,
)
from autograder.errors import Problem

_results_argument = click.argument(
    "results", metavar="DIR", type=click.Path(True, False, path_type=Path)
)


@click.command(short_help="Grade one submission, or a whole class.")
@click.argument("lab")
@click.argument(
    "paths", nargs=-1, required=True, metavar="PATH...", type=click.Path(True, path_type=Path)
)
@click.option("--out", type=FOLDER, required=True, help="The folder for results and reports.")
@click.option(
    "--jobs", "-j", type=click.IntRange(1, 256), help="How many at once.  [default: all cores]"
)
@click.option(
    "--title", "canvas_title", help="The assignment's title in canvas.csv.  [default: LAB]"
)
@click.option(
    "--layout",
    type=click.Choice(["student", "class", "sections"]),
    help="What each PATH holds, where its names do not tell.",
)
@click.option(
    "--unconfined",
    is_flag=True,
    help="Go on where student code cannot be confined, as on macOS. It then runs with your rights.",
)
@click.option(
    "--student",
    help='Whose a lone file is: an id, an email or a folder in OUT. "Name <id>" adds a student.',
)
def grade(lab: str, paths: tuple[Path, ...], out: Path, unconfined: bool, **options: Any) -> None:
    """Grade each PATH for LAB, and add the results to OUT.

    A PATH is a notebook, a script or a zip. Or it is a class: a download from Gradescope, Canvas,
    Moodle, Brightspace or Blackboard, or a folder with a file or a subfolder for each student.
    New work replaces a student's earlier work, and everybody else stays. A class also gets a
    gradebook and a report, OUT/index.html.

    \b
    Examples:
      neuronlab grade ./softmax submissions.zip --out results --title "Lab 2"
      neuronlab grade ./softmax late.ipynb --out results --student one@example.edu
    """
    require_posix()
    from autograder.grading import Options, grade_paths
    from autograder.reports import terminal
    from autograder.reports.publishing import REPORT
    from autograder.sandbox.worker.confinement import Guard, obstacle

    guard = Guard.OPTIONAL if unconfined else Guard.STRICT
    if not unconfined and (reason := obstacle(guard)):
        raise Problem(
            f"Student code cannot be confined here: {reason}. Grade on Linux, WSL or Gradescope, "
            "or pass --unconfined to let it run with your own rights."
        )
    (prepared,) = prepare_labs((lab,))
    overview, stored, failed = grade_paths(prepared, paths, out, Options(guard, **options), say)
    rows = [row for row in overview.rows if row.folder in stored]
    if len(rows) == 1:
        click.echo(f"{terminal.feedback(rows[0])}\nResults: {out / rows[0].folder}")
    if overview.lab.is_class:
        click.echo(f"{terminal.class_summary(overview)}\nClass report: {out / REPORT}")
    if failed:
        raise Problem(f"{failed} of the submissions could not be graded, and got no new mark.")


@click.command(short_help="Rewrite the sheets and pages of a results folder.")
@_results_argument
def report(results: Path) -> None:
    """Rewrite the sheets and pages in DIR from its stored results, DIR/marks.csv and the deadlines.

    No student's code is run.
    """
    require_posix()
    from autograder import grading
    from autograder.reports import terminal
    from autograder.reports.publishing import REPORT

    path, settings = nearest_settings()
    overview = grading.report(results, settings if path else None, say)
    if overview.lab.is_class:
        click.echo(f"{terminal.class_summary(overview)}\nClass report: {results / REPORT}")
    else:
        click.echo(terminal.feedback(overview.rows[0]))


@click.command(short_help="Mark in a browser what needs a person.")
@_results_argument
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: any free one]")
@click.option(
    "--open/--no-open", "browse", default=None, help="Open a browser.  [default: on a terminal]"
)
def review(results: Path, port: int, browse: bool | None) -> None:
    """Serve a page, on this machine only, for the work in DIR that needs a person.

    Each mark is saved at once to DIR/marks.csv, and the sheets and feedback follow by themselves.
    """
    require_posix()
    from autograder.reports.review.serving import serve

    def announce(address: str) -> None:
        click.echo(f"Review page: {address}\nCtrl-C stops it.")
        if sys.stdout.isatty() if browse is None else browse:
            click.launch(address)

    serve(results, port, announce, say)
    click.echo(f"Stopped. The sheets and pages in {results} hold every mark.")


@click.command(short_help="Build a lab, and grade a made-up class.")
@dist_option
def demo(out: Path) -> None:
    """Build a lab, grade a made-up class into OUT/demo, and show some of its feedback."""
    require_posix()
    from autograder.disk import write_whole
    from autograder.grading import Options, grade_paths
    from autograder.labs.build import build
    from autograder.labs.folders import BUNDLED, course_home
    from autograder.labs.samples import demo_class
    from autograder.reports import terminal
    from autograder.reports.publishing import REPORT
    from autograder.sandbox.worker.confinement import Guard

    (lab,) = prepare_labs(((course_home() / BUNDLED / "demo.txt").read_text("utf-8").strip(),))
    built = build(lab)
    built.write(out / lab.name)
    click.echo(f"Built {out / lab.name}. Grading a made-up class.\n")
    folder, results = out / "demo" / "submissions", out / "demo" / "results"
    folder.mkdir(parents=True, exist_ok=True)
    notebooks = demo_class(lab.declared, built.solution, built.skeleton)
    for name, notebook in notebooks.items():
        write_whole(folder / name, notebook)
    paths = [folder / name for name in notebooks]  # only ours, since they may run unconfined
    overview, *_ = grade_paths(lab, paths, results, Options(Guard.OPTIONAL), say)
    for row in overview.rows[:4]:
        click.echo(terminal.feedback(row, brief=True) + "\n")
    click.echo(terminal.class_summary(overview))
    click.echo(f"\nOpen the class report: {(results / REPORT).resolve().as_uri()}")
