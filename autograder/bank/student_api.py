"""What a student's notebook calls as `uat`: their numbers, self-checks and pictures. It holds no answers."""

import copy
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, suppress
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from autograder.bank.answer_status import (
    NOT_ANSWERED,
    PASSES,
    NoId,
    Status,
    is_starter,
    of_failed_cell,
    of_failed_self_check,
    of_short_answer,
)
from autograder.bank.reading import is_blank, is_within, plain_id, variant_index
from autograder.bank.run_log import OutOfTime, is_validating, log
from autograder.bank.saved_notebook import Landmark, NotFound, SavedNotebook, find_saved
from uatkit.sketch import Sketch

NO_ID = "Type your id in the STUDENT_ID cell near the top, between the quotes, and choose Run All."

# Filled by the setup cell. `pools` holds, by problem, each variant's "numbers" and "text".
_notebook = SimpleNamespace(
    pools={},
    blanks={},
    student="",
    issued_to="",
    ids=[],
    handed_out=[],
    on_screen={},
    figures={},
    answers=[],
    landmarks=[],
)


class _NoNumbers:
    def __getattr__(self, name: str) -> Any:
        raise NoId(NO_ID)


def load(
    pools: dict[str, Any],
    blanks: dict[str, Any],
    issued_to: str = "",
    figures: dict[str, str] | None = None,
    checklist: dict[str, Any] | None = None,
) -> None:
    """Take in what the setup cell carries. Marking passes no figures and no checklist."""
    from IPython import get_ipython

    vars(_notebook).update(pools=pools, blanks=blanks, issued_to=issued_to, student=issued_to)
    _notebook.figures = figures or {}
    if checklist and (shell := get_ipython()):
        vars(_notebook).update(checklist)
        log.follow(shell, [each["name"] for each in _notebook.answers if not each["is_essay"]])


def start(student_id: object = "") -> None:
    """Choose your numbers, by the id that you typed or else by your JupyterHub login."""
    typed = "" if is_blank(student_id) else plain_id(student_id)
    hub = plain_id(os.environ.get("JUPYTERHUB_USER", ""))
    before, _notebook.student = _notebook.student, plain_id(_notebook.issued_to) or typed or hub
    if not _notebook.student:
        print(NO_ID)
        return
    print(f"Numbers for {_notebook.student}")
    if _notebook.issued_to:
        return
    if hub:
        which = (
            "The id that you typed is the one that counts." if typed else "It is used until you type an id."
        )
        print(f"Your JupyterHub login is {hub}. {which}")
    print("Each id has its own questions, so make sure that this one is yours before you answer.")
    if earlier := _earlier_ids():
        print(
            f"\n⚠ THE QUESTIONS HAVE CHANGED. You used {' and '.join(earlier)} before. Answers that you "
            "worked out then are wrong now. Choose Run All, read your questions again, and redo them."
        )
    if before and before != _notebook.student:
        _show_again()


def _earlier_ids() -> list[str]:
    """The other ids used in this folder. A small file remembers them when the kernel is restarted."""
    file = Path(f".uat-ids-{'-'.join(_notebook.pools)}"[:200])
    with suppress(OSError, ValueError):
        _notebook.ids[:0] = file.read_text("utf-8").split()
    _notebook.ids = list(dict.fromkeys([*_notebook.ids, _notebook.student]))
    with suppress(OSError):
        file.write_text("\n".join(_notebook.ids), "utf-8")
    return [id for id in _notebook.ids if id != _notebook.student][-3:]


def _show_again() -> None:
    """Replace the numbers and questions that are on the screen, and those that code holds."""
    for problem, held in _notebook.handed_out:
        vars(held).update(copy.deepcopy(_mine(problem)["numbers"]))
    for part, handle in _notebook.on_screen.items():
        handle.update(_block(part))


def numbers(problem: str) -> Any:
    """Show your numbers for a problem, and return them for use in code."""
    ask(problem)
    if not _notebook.student:
        return _NoNumbers()
    mine = SimpleNamespace(**copy.deepcopy(_mine(problem)["numbers"]))
    _notebook.handed_out.append((problem, mine))
    return mine


def ask(part: str) -> None:
    """Show a question with your numbers in it."""
    from IPython.display import display

    if not _notebook.student:
        what = f"Question {part} appears" if "." in part else f"Your numbers for {part} appear"
        print(f"{what} here once you have typed your id near the top and chosen Run All.")
    elif block := _block(part):
        _notebook.on_screen[part] = display(block, display_id=f"uat-{part}")


def _block(part: str) -> Any:
    from IPython.display import Markdown

    text = _mine(part.partition(".")[0])["text"].get(part)
    return text and Markdown(f"{text}\n\n*For the id* `{_notebook.student.replace('`', '')}`")


def _mine(problem: str) -> dict[str, Any]:
    pool = _notebook.pools[problem]
    return pool[variant_index(_notebook.student, problem, len(pool))]


def check_form(*names: str) -> None:
    """Say whether short answers are in a form that can be marked. It cannot say if they are right."""
    for name in names:
        form = _notebook.blanks.get(name, ["number"])
        if error := log.last_error(name):
            _report(name, of_failed_cell(error, form))
        else:
            _report(name, of_short_answer(sys._getframe(1).f_globals.get(name), form))


@contextmanager
def self_check(name: str) -> Iterator[None]:
    """Try a function on the worked example, and report the outcome without stopping the notebook."""
    function = sys._getframe(2).f_globals.get(name)
    try:
        with redirect_stderr(sys.stdout if is_validating() else sys.stderr):  # a warning is no failure
            yield
    except BaseException as error:
        status = of_failed_self_check(function, error, [each["name"] for each in _notebook.answers])
        log.self_checks[name] = function, status
        if isinstance(error, OutOfTime):
            log.stop_validating_after(1)  # the cell may hold another self-check
        elif not isinstance(error, Exception):
            raise
    else:
        status = NOT_ANSWERED if is_starter(function) else PASSES
        log.self_checks[name] = function, status
    failure = log.last_error(name)
    _report(name, of_failed_cell(failure) if failure else status)


def expect(value: Any, expected: Any, tolerance: float = 1e-4) -> None:
    """Require the value to have the worked example's shape and, within the tolerance, its numbers."""
    assert value is not None, "it returned nothing. Is a `return` missing?"
    got, wanted = np.asarray(value, dtype=float), np.asarray(expected, dtype=float)
    assert np.squeeze(got).shape == np.squeeze(wanted).shape, f"the shape is {got.shape}, not {wanted.shape}."
    close = is_within(np.squeeze(got), np.squeeze(wanted), tolerance)
    assert close.all(), f"it gives {np.round(got, 6).tolist()} where the example has {wanted.tolist()}."


@contextmanager
def no_overflow() -> Iterator[None]:
    """Turn numpy's overflow warning into a failed self-check."""
    with np.errstate(over="raise", invalid="raise"):
        yield


@contextmanager
def picture(title: str = "") -> Iterator[Sketch]:
    """Draw what the `with` block adds: plot.curve(f, a, b), plot.points(x, y), plot.level(y, a, b)."""
    sketch = Sketch(title)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield sketch
    except NoId:
        print("The picture appears once you have typed your id.")
    except Exception:
        print("The picture appears once the code above is written and passes its self-check.")
    else:
        _draw(sketch)


def interactive_figure(name: str) -> None:
    """Show one of the lessons' interactive figures. Marking loads none, so there it does nothing."""
    from IPython.display import display

    if name in _notebook.figures:
        plain = f"The interactive figure '{name}'"
        display({"text/html": _notebook.figures[name], "text/plain": plain}, raw=True)
    elif _notebook.figures:
        print(f"This notebook has no figure called {name!r}. It has: {', '.join(_notebook.figures)}.")


def _draw(sketch: Sketch) -> None:
    import matplotlib.pyplot as plt

    sketch.draw(plt.subplots(figsize=(6.4, 3.2), layout="constrained")[1])
    plt.show()


def _saved() -> SavedNotebook:
    return find_saved(log, [Landmark(**each) for each in _notebook.landmarks])


def _report(name: str, status: Status) -> None:
    # Validate fails the cells that write to stderr. That is left to the last cell, if it is still there.
    fails = is_validating() and not status.is_fine and not _has_checklist()
    print(status.line(name), file=sys.stderr if fails else sys.stdout)


@cache
def _has_checklist() -> bool:
    try:
        return "uat.checklist()" in _saved().code
    except NotFound:
        return False
