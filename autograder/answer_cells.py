"""The text cell of a written answer, as `build` writes it and intake finds it."""

import re

LABEL = re.compile(r"\*{0,2}Your answer \((\w+)\):?\*{0,2}:?")
PLACEHOLDER = "Double-click here, and type your answer in place of this line."


def answer_cell(id: str, text: str = "") -> str:
    return f"**Your answer ({id}):**\n\n{text or f'*{PLACEHOLDER}*'}"
