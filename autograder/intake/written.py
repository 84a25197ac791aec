"""Finds written answers by the words around them, since a cell's metadata is often lost.

An answer starts at its label or, if that was deleted, at the end of its prompt. It runs up to
the next of the lab's own lines, so it may take any number of text cells.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from autograder.answer_cells import LABEL, PLACEHOLDER
from autograder.intake.notebooks import Cell

_MAX_LINES = 20_000  # of text, on whose size a submission has no limit of its own
_FIRST_WORDS = 8
_WORD = re.compile(r"[^\W\d_]+")
_POINTS = re.compile(r"\([\d.]+ points?\)")
_QUOTES = "\"'“”‘’„"
_CODE_LINE = re.compile(r"\n(?:#|[\w.]+\(.*\) *(?:#.*)?$|\w+ *= *[\"'(\[.])", re.MULTILINE)


class Finder:
    def __init__(self, lesson: Sequence[str]) -> None:
        """`lesson` has the text cells that students get."""
        lines = [line for cell in lesson for line in cell.split("\n") if _WORD.search(line)]
        keys = list(map(_key, lines))
        counts = Counter(keys)
        self._prompts: dict[str, tuple[str, str]] = {}
        self._later: dict[str, set[str]] = {}  # a student may well quote an earlier line
        for index, line in enumerate(lines):
            if label := LABEL.match(line):
                later = lines[index + 2 :]
                self._later[label[1]] = {
                    _key(one) for one in later if one[0] == "#" or len(_WORD.findall(one)) > 2
                } - {_key(PLACEHOLDER)}
                if counts[keys[index - 1]] == 1:
                    self._prompts[keys[index - 1]] = label[1], lines[index - 1].strip()

    def answers(self, cells: Sequence[Cell], values: dict[str, str]) -> dict[str, str]:
        """`values` has what a variable of each answer's name held, once the notebook had run."""
        found: dict[str, list[str]] = {id: [] for id in values}
        for id, line in self._lines(cells):
            found[id].append(line)
        answers = {}
        for id, value in values.items():
            before, *assigned = _assignment(id).split("\n".join(found[id]))
            texts = [_in_code(cells, id, value), before, *map(_unquoted, assigned)]
            kept = (text.strip() for text in texts if text.strip(". \t\n…"))
            answers[id] = "\n\n".join(dict.fromkeys(kept))
        return answers

    def _lines(self, cells: Sequence[Cell]) -> Iterator[tuple[str, str]]:
        id = ""
        for line in islice((line for cell in cells for line in _prose(cell)), _MAX_LINES):
            key, label = _key(line), LABEL.search(line)
            assigned = re.match(r"\s*(\w+) *=", line)
            if label and label[1] in self._later:
                id, line = label[1], line.replace(label[0], "")
            elif assigned and assigned[1] in self._later:
                id = assigned[1]
            elif key in self._prompts and self._prompts[key][0] != id:
                id, prompt = self._prompts[key]
                line = line.partition(prompt)[2]
            elif id and key in self._later[id]:
                id = ""
            if id:
                yield id, _without_placeholder(line)


def _key(line: str) -> str:
    """Enough to know a line again after its number, its points or its end were changed."""
    return _first_words(line[:300])


@lru_cache(4096)  # most lines are the lesson's, in every notebook
def _first_words(line: str) -> str:
    return " ".join(_WORD.findall(_POINTS.sub("", line))[:_FIRST_WORDS])


def _prose(cell: Cell) -> list[str]:
    """An answer's cell may have been turned into a code cell."""
    text = cell.source if not cell.is_code or LABEL.match(cell.source) else cell.prose
    return [*text.split("\n", _MAX_LINES), ""] if text else []


def _without_placeholder(line: str) -> str:
    if line.strip().startswith("*") and line.count("*") == 2 and PLACEHOLDER in line:
        line = line.replace("*", "")  # typed inside its italics
    return line.replace(f"*{PLACEHOLDER}*", "").replace(PLACEHOLDER, "")


def _assignment(id: str) -> re.Pattern[str]:
    return re.compile(rf"^ ?{id} *=(?!=)", re.MULTILINE)


def _in_code(cells: Sequence[Cell], id: str, value: str) -> str:
    """The variable's value, unless Python could not read what was typed, or misread it."""
    sources = (cell.source for cell in cells if cell.is_code)
    rests = [rest for source in sources for rest in _assignment(id).split(source)[1:]]
    codes = [_CODE_LINE.split(rest.partition(f"\n{id}")[0])[0].strip() for rest in rests]
    code = next((one for one in reversed(codes) if not re.match(r"(\.{3}|None) *(#|$)", one)), "")
    typed, value = _unquoted(code), value.strip()
    misread = re.search(r"\\([abfv]|[nrt][a-z])", code) and re.search(r"[\a-\r]", value)
    cut_short = code.endswith(tuple(_QUOTES)) and typed.startswith(value)
    return typed if not value or misread or cut_short else value


def _unquoted(code: str) -> str:
    """Without Python's punctuation. No parser would do: this is for what it refuses."""
    text = re.sub(r"""(?<=["']) {1,9}#[^"'\n]*\Z""", "", code.strip()).removeprefix("...").strip()
    opening = re.match(rf"(\(\s*)?[rf]?([{_QUOTES}])(\2\2)?", text)
    if not opening:
        return text
    text = text[opening.end() :]
    text = text.removesuffix(")").rstrip() if opening[1] else text
    text = re.sub(rf"[{_QUOTES}]{{1,{3 if opening[3] else 1}}}\Z", "", text)
    text = re.sub(rf" ?{opening[2]}[ ,+\\]{{0,9}}\n {{0,40}}{opening[2]}", " ", text)
    return re.sub(r"\\([\"'\\])", r"\1", text).strip()
