"""Imports a student's own modules statement by statement, as their notebook is run."""

from collections.abc import Callable
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from autograder.sandbox.worker import statements


class HelperImporter(Loader):
    def __init__(self, note: Callable[[BaseException, str, dict[str, Any]], None]) -> None:
        self._folder, self._note = Path.cwd(), note

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if (self._folder / f"{name}.py").is_file() else None

    def exec_module(self, module: ModuleType) -> None:
        label = module.__file__ = f"{module.__name__}.py"
        source = decode_source((self._folder / label).read_bytes())
        body, broken = statements.parse(source, label)
        for syntax_error, block in broken:
            self._note(syntax_error, block, vars(module))
        lines = source.split("\n")
        for statement in body:
            try:
                statements.run(statement, label, vars(module))
            except Exception as error:
                self._note(error, statements.text_of(statement, lines), vars(module))
