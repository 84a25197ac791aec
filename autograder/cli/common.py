"""What the subcommands share."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.errors import Problem

if TYPE_CHECKING:
    from autograder.labs.prepare import PreparedLab
    from autograder.settings import Settings

FOLDER = click.Path(file_okay=False, path_type=Path)
dist_option = click.option(
    "--out", type=FOLDER, default="dist", show_default=True, help="The folder for built labs."
)


def say(notice: str) -> None:
    click.echo(notice, err=True)


def nearest_settings() -> tuple[Path | None, Settings]:
    from autograder.settings import find_settings, read_settings

    if path := find_settings(Path.cwd()):
        say(f"Settings: {path}")
    return path, read_settings(path)


def prepare_labs(labs: tuple[str, ...]) -> list[PreparedLab]:
    from autograder.labs.folders import QUESTIONS, bundled, find
    from autograder.labs.prepare import prepare
    from autograder.settings import check_labs

    folders = list(dict.fromkeys(map(find, labs) if labs else bundled().values()))
    path, settings = nearest_settings()
    known = [*bundled(), *(folder.name for folder in folders)]
    if path and not {*settings.points, *settings.labs} <= {*known}:  # the search enters results too
        nearby = (one for depth in ("*/", "*/*/") for one in path.parent.glob(depth + QUESTIONS))
        for lab in check_labs(settings, [*known, *(one.parent.name for one in nearby)]):
            say(f"  It also names the lab {lab}, which is not here.")
    return [prepare(folder, settings) for folder in folders]


def require_posix() -> None:
    if os.name != "posix":
        raise Problem("Grading needs Linux, WSL or macOS. `neuronlab build` works here.")
