"""The downloads of the platforms that collect students' work."""

from autograder.intake.downloads import Download
from autograder.intake.files import File, one_level_down
from autograder.intake.platforms import blackboard, brightspace, canvas, gradescope, moodle

# Canvas comes last, since its names are the least distinctive.
_READERS = (gradescope.read, moodle.read, brightspace.read, blackboard.read, canvas.read)


def read_download(files: list[File]) -> Download | None:
    """The download that these files are, in however many enclosing folders."""
    while files:
        for read in _READERS:
            if (download := read(files)).entries:
                return download
        files = one_level_down(files)
    return None
