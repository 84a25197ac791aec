"""Finds the submissions that have both their own words and their wrong code in common."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from autograder.judging.result import Mark
from autograder.marks.final import Final

MIN_BYTES = 35  # about eight words. In UTF-8, so that fewer will do in a denser script
FEW = 5

_DOCSTRING = r'''^[ \t]*(?:"""(?s:.*?)"""|\'\'\'(?s:.*?)\'\'\')'''
_STRING = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_PROSE = re.compile(rf"(?P<prose>{_DOCSTRING}|#.*)|{_STRING}", re.MULTILINE)
_PUNCTUATION = re.compile(r"[\s!-/:-@\[-`{-~‘’“”]+")


class Alike(NamedTuple):
    entries: list[Final]
    words: dict[str, str]  # by question
    code: list[str]  # the questions


def wrong_code(mark: Mark) -> str:
    """Without comments and spacing. Empty for a right answer, a stub, or a record without code."""
    if mark.right or not mark.attempted:
        return ""
    return "\n".join(_parted(code.source)[0] for code in mark.code)


def alike(finals: list[Final], handed_out: Collection[str]) -> list[Alike]:
    """The largest first. Each submission goes into buckets, and no two are ever compared."""
    given = {_letters(line) for source in handed_out for line in _parted(source)[1]}
    writers: dict[tuple[str, str], list[tuple[Final, str]]] = defaultdict(list)
    for final in finals:
        for question, words in _own_words(final, given):
            if len((letters := _letters(words)).encode()) >= MIN_BYTES:
                writers[question, letters].append((final, words))
    found: dict[tuple[str, ...], Alike] = {}
    for (about, _), wrote in writers.items():
        sharing = defaultdict(list)
        for final, _ in wrote if wrote[1:] else ():
            for mark in final.result.marks:
                if code := wrong_code(mark):
                    sharing[mark.id, code].append(final)
        for (question, _), entries in sharing.items():
            # Words that many wrote, most of them beside other code, are the textbook's.
            if entries[1:] and len(wrote) <= max(FEW, 2 * len(entries)):
                one = found.setdefault(tuple(e.folder for e in entries), Alike(entries, {}, []))
                one.words[about] = next(words for final, words in wrote if final is entries[0])
                if question not in one.code:
                    one.code.append(question)
    return sorted(found.values(), key=lambda one: -len(one.entries))


def _own_words(final: Final, given: set[str]) -> Iterator[tuple[str, str]]:
    yield from final.result.written.items()
    for mark in final.result.marks:
        if mark.attempted and mark.code:
            prose = _parted(mark.code[0].source)[1]
            yield mark.id, "\n".join(line for line in prose if _letters(line) not in given)


@lru_cache(maxsize=2**15)
def _parted(source: str) -> tuple[str, list[str]]:
    """The code, and the lines of its comments and docstrings. It need not be valid Python."""
    prose: list[str] = []

    def without_prose(match: re.Match[str]) -> str:
        prose.extend(line.strip() for line in (match["prose"] or "").splitlines())
        return "" if match["prose"] else match[0]

    lines = [line for line in _PROSE.sub(without_prose, source).splitlines() if line.strip()]
    depths = [len(line) - len(line.lstrip()) for line in lines]
    levels = {depth: level for level, depth in enumerate(sorted(set(depths)))}
    pairs = zip(depths, lines, strict=True)
    return "\n".join(" " * levels[depth] + "".join(line.split()) for depth, line in pairs), prose


@lru_cache(maxsize=2**12)
def _letters(words: str) -> str:
    return _PUNCTUATION.sub("", words).casefold()
