"""The `neuronlab` command. Each subcommand imports what it needs, so --help stays instant."""

import io
import os
import signal
import sys
from typing import Any

import click

from autograder.cli.authoring import build, new, verify
from autograder.cli.marking import demo, grade, report, review
from autograder.errors import Problem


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


@click.group(
    cls=_Commands,
    commands=[new, build, verify, demo, grade, report, review],
    context_settings={"help_option_names": ["-h", "--help"]},
)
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
