"""The `neuronlab` command. Each subcommand imports what it needs, so --help stays instant."""

from __future__ import annotations

import io
import os
import shlex
import signal
import sys
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Any

import click

from autograder.errors import Problem

if TYPE_CHECKING:
    from autograder.labs.prepare import PreparedLab
    from autograder.settings import Settings

_FOLDER = click.Path(file_okay=False, path_type=Path)
_labs_argument = click.argument("labs", nargs=-1, metavar="[LAB]...")
_results_argument = click.argument(
    "results", metavar="DIR", type=click.Path(True, False, path_type=Path)
)
_dist_option = click.option(
    "--out", type=_FOLDER, default="dist", show_default=True, help="The folder for built labs."
)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Problem as problem:
            raise click.ClickException(str(problem)) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            where = error.filename2 or error.filename
            raise click.ClickException(
                f"{where}: {error.strerror}" if where else str(error)
            ) from None
        except KeyboardInterrupt:
            click.echo(
                "\nStopped. Each file written so far is whole. Run it again to finish.", err=True
            )
            ctx.exit(130)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="neuronlab")
def main() -> None:
    """Builds and grades notebook labs. Start with `neuronlab demo`.

    A LAB is the name of a bundled lab, or the path of a lab's folder, such as ./softmax. Settings
    are read from neuronlab.toml, in the working folder or the nearest one above it.
    """
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the arrays are tiny, and every core has a judge
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


@main.command(short_help="Start a lab of your own.")
@click.argument("folder", metavar="DIR", type=_FOLDER)
@click.option("--from", "source", metavar="LAB", help="Copy this lab, and not the small example.")
def new(folder: Path, source: str | None) -> None:
    """Write a lab into DIR that builds, verifies and grades as it stands."""
    from autograder.labs.folders import find
    from autograder.labs.scaffold import EXAMPLE, copy_lab

    files = copy_lab(find(source) if source else EXAMPLE, folder)
    path = shlex.quote(os.path.join(".", folder))
    click.echo(f"{folder}: {', '.join(files)}\nNext: neuronlab build {path}")


@main.command(short_help="Make each lab's notebook, and its zip for Gradescope.")
@_labs_argument
@_dist_option
def build(labs: tuple[str, ...], out: Path) -> None:
    """Write OUT/LAB/LAB.ipynb, two zips and solution.ipynb, for each LAB or for all.

    Give students LAB.ipynb or student.zip, and Gradescope autograder.zip. In a checkout,
    this also refreshes assignments/.
    """
    prepared = _prepare(labs)
    from autograder.labs.build import build

    for lab in prepared:
        built = build(lab)
        click.echo(f"{out / lab.name}: {', '.join(built.write(out / lab.name))}")
        if lab.handouts:
            click.echo(f"  Students also get: {', '.join(lab.handouts)}")
        checkout = lab.folder.parent.parent
        if (checkout / "assignments" / "labkit").is_dir() and Path.cwd().is_relative_to(checkout):
            built.refresh(checkout / "assignments")


@main.command(short_help="Grade one submission, or a whole class.")
@click.argument("lab")
@click.argument(
    "paths", nargs=-1, required=True, metavar="PATH...", type=click.Path(True, path_type=Path)
)
@click.option("--out", type=_FOLDER, required=True, help="The folder for results and reports.")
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
@click.option("--student", help="Whose a lone file is: an id, an email or a folder in OUT.")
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
    _require_posix()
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
    (prepared,) = _prepare((lab,))
    overview, stored, failed = grade_paths(prepared, paths, out, Options(guard, **options), _say)
    rows = [row for row in overview.rows if row.folder in stored]
    if len(rows) == 1:
        click.echo(f"{terminal.feedback(rows[0])}\nResults: {out / rows[0].folder}")
    if overview.lab.is_class:
        click.echo(f"{terminal.class_summary(overview)}\nClass report: {out / REPORT}")
    if failed:
        raise Problem(f"{failed} of the submissions could not be graded, and have no new mark.")


@main.command(short_help="Rewrite the sheets and pages of a results folder.")
@_results_argument
def report(results: Path) -> None:
    """Rewrite the sheets and pages in DIR from its stored results, DIR/marks.csv and the deadlines.

    No student's code is run.
    """
    _require_posix()
    from autograder import grading
    from autograder.reports import terminal
    from autograder.reports.publishing import REPORT

    path, settings = _settings()
    overview = grading.report(results, settings if path else None, _say)
    if overview.lab.is_class:
        click.echo(f"{terminal.class_summary(overview)}\nClass report: {results / REPORT}")
    else:
        click.echo(terminal.feedback(overview.rows[0]))


@main.command(short_help="Mark in a browser what needs a person.")
@_results_argument
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: any free one]")
@click.option(
    "--open/--no-open", "browse", default=None, help="Open a browser.  [default: on a terminal]"
)
def review(results: Path, port: int, browse: bool | None) -> None:
    """Serve a page, on this machine only, for the work in DIR that needs a person.

    Each mark is saved at once to DIR/marks.csv, and the sheets and feedback follow by themselves.
    """
    _require_posix()
    from autograder.grading import open_results
    from autograder.reports.review.serving import serve

    def announce(address: str) -> None:
        click.echo(f"Review page: {address}\nCtrl-C stops it.")
        if sys.stdout.isatty() if browse is None else browse:
            click.launch(address)

    open_results(results)
    serve(results, port, announce, _say)
    click.echo(f"Stopped. The sheets and pages in {results} hold every mark.")


@main.command(short_help="Prove each lab's zip before you upload it.")
@_labs_argument
@_dist_option
def verify(labs: tuple[str, ...], out: Path) -> None:
    """Prove OUT/LAB/autograder.zip, for each LAB or for all. A missing zip is built first.

    The zip runs in Gradescope's layout: the solution has to score all, and the untouched notebook
    nothing. Each declared mistake has to be caught, named as itself and charged once.
    """
    _require_posix()
    prepared = _prepare(labs)
    from autograder.labs.build import build
    from autograder.labs.verify import verify

    failed = []
    for lab in prepared:
        click.secho(lab.name, bold=True)
        built, archive = build(lab), out / lab.name / "autograder.zip"
        if not archive.exists():
            built.write(archive.parent)
        for claim, faults in verify(built, archive):
            verdict = click.style("FAILED", "red") if faults else click.style("ok    ", "green")
            click.echo("\n".join([f"  {verdict}  {claim}", *(indent(f, " " * 10) for f in faults)]))
            if faults:
                failed.append(lab.name)
    if failed:
        raise Problem(f"Do not upload: {', '.join(dict.fromkeys(failed))}.")


@main.command(short_help="Build a lab, and grade a made-up class.")
@_dist_option
def demo(out: Path) -> None:
    """Build a lab, grade a made-up class into OUT/demo, and show some of its feedback."""
    _require_posix()
    from autograder.disk import write_whole
    from autograder.grading import Options, grade_paths
    from autograder.labs.build import build
    from autograder.labs.folders import BUNDLED, course_home
    from autograder.labs.samples import demo_class
    from autograder.reports import terminal
    from autograder.reports.publishing import REPORT
    from autograder.sandbox.worker.confinement import Guard

    (lab,) = _prepare(((course_home() / BUNDLED / "demo.txt").read_text("utf-8").strip(),))
    built = build(lab)
    built.write(out / lab.name)
    click.echo(f"Built {out / lab.name}. Grading a made-up class.\n")
    folder, results = out / "demo" / "submissions", out / "demo" / "results"
    folder.mkdir(parents=True, exist_ok=True)
    notebooks = demo_class(lab.declared, built.solution, built.skeleton)
    for name, notebook in notebooks.items():
        write_whole(folder / name, notebook)
    paths = [folder / name for name in notebooks]  # only ours, since they may run unconfined
    overview, *_ = grade_paths(lab, paths, results, Options(Guard.OPTIONAL), _say)
    for row in overview.rows[:4]:
        click.echo(terminal.feedback(row, brief=True) + "\n")
    click.echo(terminal.class_summary(overview))
    click.echo(f"\nOpen the class report: {(results / REPORT).resolve().as_uri()}")


def _say(notice: str) -> None:
    click.echo(notice, err=True)


def _settings() -> tuple[Path | None, Settings]:
    from autograder.settings import find_settings, read_settings

    if path := find_settings(Path.cwd()):
        _say(f"Settings: {path}")
    return path, read_settings(path)


def _prepare(labs: tuple[str, ...]) -> list[PreparedLab]:
    from autograder.labs.folders import QUESTIONS, bundled, find
    from autograder.labs.prepare import prepare
    from autograder.settings import check_labs

    folders = list(dict.fromkeys(map(find, labs) if labs else bundled().values()))
    path, settings = _settings()
    if path:
        nearby = [
            one.parent for depth in ("*/", "*/*/") for one in path.parent.glob(depth + QUESTIONS)
        ]
        known = [*bundled(), *(folder.name for folder in folders + nearby)]
        for lab in check_labs(settings, known):
            click.echo(f"  It also names the lab {lab}, which is not here.", err=True)
    return [prepare(folder, settings) for folder in folders]


def _require_posix() -> None:
    if os.name != "posix":
        raise Problem("Grading needs Linux, WSL or macOS. `neuronlab build` works here.")
