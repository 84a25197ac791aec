"""Python's and numpy's error messages, put into a beginner's words."""

import re
from typing import NamedTuple

from labkit.running.left_out import OUT_OF_TIME, STOPPED, Error


class Family(NamedTuple):
    id: str
    pattern: str
    cause: str


UNKNOWN = Family("", "", "")
TOO_SLOW = Family(
    "too-slow",
    f"^{OUT_OF_TIME}",
    "It is too slow for the grader. Look for an endless loop, or for far more steps than it needs.",
)
FAMILIES = (
    Family(
        "pasted-character",
        r"SyntaxError: invalid (non-printable )?character",
        "That character often comes along when text is pasted from a page or a slide. "
        "Delete it and type the line again by hand.",
    ),
    Family(
        "syntax-error",
        r"^(Syntax|Indentation|Tab)Error",
        "Python could not read that line. Check its brackets, colons and indentation.",
    ),
    TOO_SLOW,
    Family(
        "missing-import",
        r"^(ModuleNotFound|Import)Error",
        "Check the spelling. If it is a file of your own, hand that in too.",
    ),
    Family(
        "missing-file",
        r"^(FileNotFound|Permission)Error",
        "The grader has only the files that you hand in, and no network.",
    ),
    Family(
        "assigned-too-late",
        r"^UnboundLocalError",
        "The function assigns to that name, so it means a variable of its own, which has no "
        "value yet. Give it one first, or use another name if a function already has this one.",
    ),
    Family(
        "undefined-name",
        r"^NameError",
        "A name is used before it has a value. Check its spelling and its capitals, "
        "and that the line which defines it is there. Text needs quotes around it.",
    ),
    Family(
        "arrays-outside-list",
        r"stack\(\) takes 1 positional|_vhstack_dispatcher|_column_stack_dispatcher",
        "This function takes its arrays in one list, between square brackets.",
    ),
    Family(
        "wrong-arguments",
        r"^TypeError: .*(positional argument|keyword argument|multiple values for)",
        "This call passes more or fewer arguments than the function takes. "
        "Compare it with that function's def line.",
    ),
    Family(
        "shapes-do-not-broadcast",
        r"broadcast",
        "+, - and * work element by element, so the shapes on their two sides must fit. "
        "Print the .shape of each.",
    ),
    Family(
        "shapes-do-not-multiply",
        r"matmul: |not aligned",
        "In a matrix product, the left side needs as many columns as the right side has rows. "
        "Print the .shape of each.",
    ),
    Family(
        "if-on-array",
        r"truth value of an array",
        "`if`, `and`, `or`, `min` and `max` take one number at a time. "
        "A comparison applied to a whole array answers for every element at once.",
    ),
    Family(
        "caret-for-power",
        r"bitwise_xor|operand type\(s\) for \^",
        "In Python, ^ is not a power. Powers are written **, and e to a power is np.exp.",
    ),
    Family(
        "comparisons-unbracketed",
        r"bitwise_(and|or)|operand type\(s\) for [&|]",
        "& and | join True and False, and Python works them out before a comparison. "
        "Put brackets round each comparison.",
    ),
    Family(
        "loop-over-number",
        r"'(int|float|numpy\.\w+)' object is not iterable",
        "A single number is used as if it were several. To repeat n times, loop over range(n).",
    ),
    Family(
        "array-for-number",
        r"arrays can be converted to Python scalars",
        "A function that takes one number, such as math.exp or float, got an array. "
        "numpy's functions take arrays, and .item() takes the one number out of an array.",
    ),
    Family(
        "tuple-for-size",
        r"'tuple' object cannot be interpreted as an integer",
        "A whole shape was given where one size belongs. Unlike np.zeros, np.random.randn takes "
        "its sizes one by one, without brackets of their own.",
    ),
    Family(
        "array-for-size",
        r"converted to a scalar index|cannot be interpreted as an integer",
        "A size or a count has to be a whole number, and here it is something else.",
    ),
    Family(
        "size-outside-brackets",
        r"Cannot interpret '\d+' as a data type",
        "np.zeros and np.ones take the whole shape as one tuple, in brackets of its own.",
    ),
    Family(
        "fixed-size",
        r"cannot reshape array",
        "The new shape does not fit this data. Take sizes from the arguments, "
        "since the checks use other data than the lesson does.",
    ),
    Family(
        "not-a-function",
        r"object is not callable",
        "Round brackets follow something that is not a function. Either a * is missing, "
        "or the brackets should be square or not there at all, "
        "or a variable has taken a function's name.",
    ),
    Family(
        "function-not-called",
        r"operand type.*'(function|numpy.ufunc|builtin_function_or_method)'",
        "A function is used as if it were a number. Call it, with its argument in round brackets.",
    ),
    Family("unfinished", r"\bellipsis\b", "A ... is still waiting to be filled in."),
    Family(
        "append-assigned",
        r"'NoneType' object has no attribute 'append'",
        "append changes the list itself and gives back None, so do not assign its result.",
    ),
    Family(
        "none-used",
        r"NoneType",
        "A value here is None, which is what a function gives back when it has no return.",
    ),
    Family(
        "wrong-unpacking",
        r"unpack",
        "The number of names left of the = differs from the number of values on its right.",
    ),
    Family(
        "tuple-for-array",
        r"'(tuple|list)'|multiply sequence",
        "A tuple or a list is used where an array belongs. "
        "Take several returned values apart first, and turn a list into an array with np.array.",
    ),
    Family(
        "list-not-grown",
        r"list assignment index",
        "A list does not grow when you assign to a position in it. Use append.",
    ),
    Family(
        "bad-index",
        r"^(Index|Axis)Error",
        "That position or axis does not exist. Counting starts at 0, "
        "and the checks use other sizes than the lesson does.",
    ),
    Family(
        "unknown-attribute",
        r"^AttributeError",
        "The name after the dot does not exist. Check its spelling.",
    ),
    Family("endless-recursion", r"^RecursionError", "The function keeps calling itself."),
)


def family(error: Error) -> Family:
    text = str(error)
    return next((known for known in FAMILIES if re.search(known.pattern, text)), UNKNOWN)


def is_own(error: Error) -> bool:
    """Whether the same would happen on the student's own machine."""
    elsewhere = error.package or error.earlier or error.type == STOPPED
    return not elsewhere and family(error).id not in ("missing-file", "syntax-error")


def locate(error: Error) -> str:
    """Where the error happened, as "cell 4, line 2, inside area"."""
    line = f"line {error.line}" if error.line else ""
    return ", ".join(filter(None, [error.file, line, error.inside and f"inside {error.inside}"]))
