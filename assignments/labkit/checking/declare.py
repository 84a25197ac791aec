"""What a lab's author writes. Everything else about a question is derived from this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from numpy.random import RandomState

from labkit.checking.check import Case, Part

Cases = Callable[[RandomState], list[Case]]


@dataclass(frozen=True)
class Mistake:
    """A mistake that learners make. It is named when an answer does what its `wrong` code does."""

    id: str
    explanation: str
    wrong: Sequence[str]  # each a function body, or whole definitions
    like: str = ""  # also named if this regex finds "<general id> <part> <error>" in each failure
    by_shape: bool = False  # wrong values need only have the same shape
    untouched: bool = False  # this is the code as handed out, so it reads "not attempted"


def changed(source: str, *changes: tuple[str, str]) -> str:
    """Wrong code for a mistake: right code with some of its text replaced."""
    for old, new in changes:
        assert old in source, old
        source = source.replace(old, new)
    return source


@dataclass(frozen=True)
class Question:
    id: str
    title: str = ""  # by default, its heading in the master
    points: float = 1
    asks: str = ""  # "area(w, h)" for a function, "a, b" for variables. By default, the id
    public: Cases | None = None
    hidden: Cases | None = None  # by default, `public` with other random numbers
    hints: Sequence[str] = ()
    gives: Sequence[Part] = ()
    reference: Callable[..., Any] | None = None  # by default, the master's solution
    # Earlier questions that an answer may call, though the solution need not.
    needs: Sequence[str] = ()
    helpers: dict[str, Callable[..., Any]] = field(default_factory=dict)  # stand in along with it
    mistakes: Sequence[Mistake] = ()
    guessable: bool = False  # uploading again and again would reveal the answer

    @property
    def is_function(self) -> bool:
        return "(" in self.asks

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name.strip() for name in self.asks.partition("(")[0].split(","))


@dataclass(frozen=True)
class Written:
    """An answer in words, typed into a text cell. A person marks it."""

    id: str
    title: str = ""
    points: float = 0
    rubric: str = ""  # for the marker alone


@dataclass(frozen=True)
class Lab:
    title: str
    questions: Sequence[Question]
    written: Sequence[Written | str] = ()  # an id alone stands for Written(id)
    given: dict[str, Callable[..., Any]] = field(default_factory=dict)  # for `wrong` code to call
    packages: Sequence[str] = ()  # that answers may use besides numpy, as pip names them

    @property
    def written_ids(self) -> list[str]:
        return [one if isinstance(one, str) else one.id for one in self.written]

    @property
    def names(self) -> tuple[str, ...]:
        """A written answer's too, since a notebook may give it as a variable."""
        return (*(name for one in self.questions for name in one.names), *self.written_ids)
