"""The subcommands that make a lab: new, build and verify."""

import os
import shlex
from pathlib import Path
from textwrap import indent

import click

from autograder.cli.common import FOLDER, dist_option, prepare_labs, require_posix
from autograder.errors import Problem

_labs_argument = click.argument("labs", nargs=-1, metavar="[LAB]...")


@click.command(short_help="Start a lab of your own.")
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.option("--from", "source", metavar="LAB", help="Copy this lab, and not the small example.")
def new(folder: Path, source: str | None) -> None:
    """Write a lab into DIR that builds, verifies and grades as it stands."""
    from autograder.labs.folders import find
    from autograder.labs.scaffold import EXAMPLE, copy_lab

    files = copy_lab(find(source) if source else EXAMPLE, folder)
    path = shlex.quote(os.path.join(".", folder))
    click.echo(f"{folder}: {', '.join(files)}\nNext: neuronlab build {path}")


@click.command(short_help="Make each lab's notebook, and its zip for Gradescope.")
@_labs_argument
@dist_option
def build(labs: tuple[str, ...], out: Path) -> None:
    """Write OUT/LAB/LAB.ipynb, two zips and solution.ipynb, for each LAB or for all.

    Give students LAB.ipynb or student.zip, and Gradescope autograder.zip. In a checkout,
    this also refreshes assignments/.
    """
    prepared = prepare_labs(labs)
    from autograder.labs.build import build

    for lab in prepared:
        built = build(lab)
        click.echo(f"{out / lab.name}: {', '.join(built.write(out / lab.name))}")
        if lab.handouts:
            click.echo(f"  Students also get: {', '.join(lab.handouts)}")
        checkout = lab.folder.parent.parent
        if (checkout / "assignments" / "labkit").is_dir() and Path.cwd().is_relative_to(checkout):
            built.refresh(checkout / "assignments")


@click.command(short_help="Prove each lab's zip before you upload it.")
@_labs_argument
@dist_option
def verify(labs: tuple[str, ...], out: Path) -> None:
    """Prove OUT/LAB/autograder.zip, for each LAB or for all. A missing zip is built first.

    The zip runs in Gradescope's layout: the solution has to score all, and the untouched notebook
    nothing. Each declared mistake has to be caught, named as itself and charged once. The solution
    also has to run in a Jupyter kernel, with its pictures.
    """
    require_posix()
    prepared = prepare_labs(labs)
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
