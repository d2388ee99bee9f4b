"""Imports a submission's own modules as its main file runs: a statement that fails is left out."""

import os
import sys
from importlib import machinery
from types import ModuleType

from grader.submission.document import read_document
from grader.submission.program import Program

failures: list[BaseException] = []  # for the judge to report


class _StatementLoader(machinery.SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        source = self.get_data(self.path)
        program = Program(read_document(self.path, source + b"\npass"), self.path)
        failures.extend(SyntaxError(f"{note.location}: {note.message}") for note in program.notes)
        for instruction in program.instructions:
            try:
                exec(instruction.code, vars(module))
            except MemoryError:
                raise
            except (Exception, SystemExit) as error:
                failures.append(error)


def install(scratch: str) -> None:
    def find_in(folder: str) -> machinery.FileFinder:
        folder = os.path.abspath(folder)
        if not ((folder + os.sep).startswith(scratch + os.sep) and os.path.isdir(folder)):
            raise ImportError("not a folder of the submission")
        return machinery.FileFinder(
            folder,
            (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
            (_StatementLoader, machinery.SOURCE_SUFFIXES),
            (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
        )

    sys.path_hooks.insert(0, find_in)
