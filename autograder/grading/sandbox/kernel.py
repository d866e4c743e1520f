"""Runs statements and answers calls inside a confined child. The grader trusts nothing that it says."""

import __future__

import ast
import base64
import builtins
import copy
import gc
import importlib.util
import inspect
import io
import itertools
import json
import linecache
import math
import os
import random
import sys
import threading
import traceback
import zlib
from collections.abc import Coroutine, Sequence
from contextlib import redirect_stdout, suppress
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from autograder.grading import limits
from autograder.grading.sandbox import wire
from autograder.grading.sandbox.figures import Figures, describe, render
from autograder.grading.sandbox.shell import make_shell
from autograder.grading.sandbox.watching import watched_call
from autograder.unpack import unpack

FILE_PREFIX = "<statement "
FLAGS = __future__.annotations.compiler_flag | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT


class Printed(io.TextIOBase):
    """Keeps the start of what is printed, so that a flood costs nothing."""

    def __init__(self) -> None:
        self.text = ""

    def write(self, text: str) -> int:
        if len(self.text) <= limits.OUTPUT_CHARACTERS:
            self.text += text[: limits.OUTPUT_CHARACTERS + 1]
        return len(text)


class Kernel:
    def __init__(self, public: dict[str, str]) -> None:
        self.figures = Figures()
        self.uat = unpack(public)
        self.classes = dict(vars(self.uat))
        self.sketches: list[Any] = []
        vars(sys.modules["uat.student_api"]).update(_draw=self.sketches.append)
        self.shell = make_shell(self.figures.keep)
        self.names = self.shell.user_ns
        self.is_blank = self.uat.is_blank
        # What the setup cell defines.
        self.provided: dict[str, Any] = {"math": math, "np": np, "plt": plt, "uat": self.uat}
        self.provided |= {"base64": base64, "json": json, "zlib": zlib}
        self.given: dict[str, Any] = {}
        self.printed = Printed()
        # As in Jupyter, a module beside the notebook comes after Python's own and before installed ones.
        installed = (place for place, entry in enumerate(sys.path) if entry.endswith("-packages"))
        sys.path.insert(next(installed, len(sys.path)), "")
        sys.dont_write_bytecode = True
        threading.stack_size(
            8 * limits.MB
        )  # or it would follow `ulimit -s`, and count as the student's memory
        for lazy in ("numpy.random", "numpy.polynomial"):  # or each child would import them again
            importlib.import_module(lazy)
        gc.freeze()  # or each child's first collection would copy every page

    def serve(self, requests: int, replies: int) -> None:
        nowhere = os.open(os.devnull, os.O_RDWR)
        for standard in (0, 1, 2):
            os.dup2(nowhere, standard)
        with open(requests, "rb") as reader, open(replies, "wb") as writer:
            for serial in itertools.count():
                if not (header := reader.read(wire.HEADER.size)):
                    return
                frame = header + reader.read(sum(wire.HEADER.unpack(header)))
                command, arguments = wire.unpack(frame, self.classes)
                sys.stdout = sys.stderr = self.printed
                try:
                    reply = wire.pack([True, getattr(self, command)(**arguments)])
                except BaseException as error:
                    reply = wire.pack([False, _failure(error)])
                writer.write(wire.SERIAL.pack(serial) + reply)
                writer.flush()

    def begin(
        self,
        folder: str,
        student: str,
        numbers: dict[str, Any],
        names: dict[str, str],
        answers: list[str],
        forms: dict[str, Any],
    ) -> None:
        self.answers = set(answers)
        _fix_randomness()
        with suppress(OSError):  # it exists only if files were handed in beside the notebook
            os.chdir(folder)
        self.uat.load({id: [{"numbers": mine, "text": {}}] for id, mine in numbers.items()}, forms, student)
        self.numbers_names = names
        self.provided.update({names[id]: self.uat.numbers(id) for id in numbers}, STUDENT_ID=student)
        self.names.update(self.provided)

    def renew_numbers(self, problem: str) -> None:
        self.names[self.numbers_names[problem]] = self.uat.numbers(problem)

    def run(self, source: str, index: int, echo: bool, answers: Sequence[str] = ()) -> None:
        """Run one statement. `answers` are the names of the answers that it sets."""
        file = f"{FILE_PREFIX}{index}>"
        linecache.cache[file] = len(source), None, source.splitlines(True), file  # for inspect.getsource
        if "import" in source:  # the statement before may have written the module
            importlib.invalidate_caches()
        code = compile(source, file, "eval" if echo else "exec", FLAGS)
        value = eval(code, self.names)
        if code.co_flags & inspect.CO_COROUTINE:
            value = _awaited(value)
        self.given |= {name: self.names[name] for name in answers if not self.is_blank(self.names.get(name))}
        if value is not None:
            vars(builtins).update(_=value)
            print(repr(value), file=self.printed)

    def borrow(self, sources: list[tuple[str, int]], keep: list[str]) -> None:
        """Run statements from further down, and leave the names in `keep` as they were."""
        kept = {name: self.names[name] for name in keep if name in self.names and not self.undefined([name])}
        try:
            for source, index in sources:
                self.run(source, index, echo=False)
        finally:
            self.names.update(kept)

    def end_cell(self, images: int) -> dict[str, Any]:
        """Returns what the cell printed and drew. An answer that it blanked gets its last value back."""
        self.names.update(
            {name: last for name, last in self.given.items() if self.is_blank(self.names.get(name))}
        )
        # After `%reset`, the student would have run the setup cell again.
        self.names.update({name: self.provided[name] for name in self.provided.keys() - self.names.keys()})
        self.shell.events.trigger("post_execute")  # for `%autoreload`, which acts between cells
        self.shell.events.trigger("pre_run_cell", None)
        text, self.printed = self.printed.text, Printed()
        sketches = [_with_arrays(sketch) for sketch in self.sketches[:images]]
        self.sketches.clear()
        return {"text": text, "sketches": sketches, "images": list(map(render, self.figures.take()[:images]))}

    def replay(self, commands: list[tuple[str, dict[str, Any]]]) -> list[bool]:
        """Returns whether each command worked."""
        worked = []
        for command, arguments in commands:
            sys.stdout = sys.stderr = self.printed
            try:
                getattr(self, command)(**arguments)
                worked.append(True)
            except BaseException:
                worked.append(False)
        return worked

    def read(self, name: str) -> Any:
        return self.names.get(name)

    def undefined(self, names: list[str]) -> list[str]:
        """The names that have no value. An answer that is None has none, but a helper may be None."""
        blank = {name for name in self.answers.intersection(names) if self.is_blank(self.names.get(name))}
        return [
            name for name in names if name in blank or not (name in self.names or hasattr(builtins, name))
        ]

    def not_installed(self, names: list[str]) -> list[str]:
        return [name for name in names if name not in sys.modules and not importlib.util.find_spec(name)]

    def passes(self, source: str) -> bool:
        """Whether a self-check reports a pass, whatever the function itself prints."""
        with redirect_stdout(io.StringIO()) as printed:
            exec(source, self.names)
        return "passes this self-check" in printed.getvalue()

    def call(self, name: str, args: tuple[Any, ...], figure: bool) -> dict[str, Any]:
        function = self.names[name]
        unused_args = copy.deepcopy(args) if np.geterr()["over"] == "raise" else None
        with self.figures.drawn_on() as drawn:
            returned, overflowed, used_other_chance = watched_call(function, args)
            if overflowed and unused_args is not None:  # the student has numpy raise, and may catch that
                with suppress(FloatingPointError):
                    returned, overflowed = function(*unused_args), False
        return {
            "returned": describe(returned, drawn) if figure else returned,
            "overflowed": overflowed,
            "used_other_chance": used_other_chance,
        }


def _awaited(coroutine: Coroutine[Any, None, Any]) -> Any:
    """Finish an `await` that stands outside a function. With no event loop, it cannot wait for anything."""
    while True:
        try:
            coroutine.send(None)
        except StopIteration as end:
            return end.value


def _fix_randomness() -> None:
    """Seed every random generator from a fixed stream, so that a regrade gives the same marks."""
    entropy, seed = random.Random(0).getrandbits, random.Random.seed

    def seeded(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, entropy(64) if a is None else a, version)

    random.Random.seed = seeded  # type: ignore[method-assign]
    vars(np.random.bit_generator).update(randbits=entropy)
    random.seed(0)
    np.random.seed(0)


def _with_arrays(sketch: Any) -> dict[str, Any]:
    series = [{**vars(each), "x": np.array(each.x), "y": np.array(each.y)} for each in sketch.series]
    return {"title": str(sketch.title), "series": series}


def _failure(error: BaseException) -> dict[str, Any]:
    places = [
        (int(frame.f_code.co_filename[len(FILE_PREFIX) : -1]), line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename.startswith(FILE_PREFIX)
    ]
    statement, line = places[-1] if places else (-1, 0)
    known = next(
        kind for kind in type(error).__mro__ if kind.__module__ == "builtins" or kind is wire.TooLarge
    )
    names = {"kind": known.__name__, "name": type(error).__name__}
    return {**names, "message": str(error)[:500], "statement": statement, "line": line}
