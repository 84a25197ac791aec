"""From a lab's list of packages to the names that are imported."""

from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from autograder.errors import Problem


def import_names(requirements: Iterable[str]) -> tuple[str, ...]:
    """What answers may import. numpy is always there."""
    found = (name for text in requirements for name in _provided(_installed(text)))
    return tuple(dict.fromkeys(["numpy", *found]))


def with_dependencies(requirements: Iterable[str]) -> list[str]:
    """The same, and all that those need in turn."""
    wanted = list(requirements)
    for text in wanted:
        for needed in map(Requirement, _installed(text).requires or ()):
            applies = not needed.marker or needed.marker.evaluate({"extra": ""})
            if applies and needed.name not in wanted:
                wanted.append(needed.name)
    return list(import_names(wanted))


def installed_in(folder: Path) -> set[str]:
    """The names that other projects' packages provide from there."""
    others = (one for one in metadata.distributions(path=[str(folder)]) if one.name != "neuronlab")
    return {name for one in others for name in _provided(one)}


@cache
def _installed(text: str) -> metadata.Distribution:
    try:
        return metadata.distribution(Requirement(text).name)
    except (InvalidRequirement, metadata.PackageNotFoundError):
        raise Problem(
            f"The lab lists the package {text!r}, which is not installed here. "
            'Name it as pip does, such as "scikit-learn", and install it.'
        ) from None


@cache
def _provided(distribution: metadata.Distribution) -> list[str]:
    tops = {path.parts[0].removesuffix(".py") for path in distribution.files or ()}
    return sorted(top for top in tops if top.isidentifier() and top != "__pycache__")
