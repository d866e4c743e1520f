"""IPython for grading. Magics mean what they do in Jupyter, but none installs, waits or starts a process."""

import builtins
import re
import sys
import time
from collections.abc import Callable
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from matplotlib.figure import Figure
from traitlets.config import Config

IGNORED_MAGICS = "pip conda mamba micromamba uv matplotlib debug"


def make_shell(show_figure: Callable[[Figure], None]) -> InteractiveShell:
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}), colors="nocolor")
    vars(shell).update(system=_nothing, getoutput=_nothing, enable_gui=_nothing)
    vars(shell).update(enable_matplotlib=lambda gui=None: (None, "agg"), ask_yes_no=lambda *_, **__: True)
    shell.db = {}  # `%cd` keeps its history here, which is otherwise a folder that a child cannot write
    for name in IGNORED_MAGICS.split():
        shell.register_magic_function(_nothing, "line", name)
    _time_once(shell)
    assert shell.display_formatter
    shell.display_formatter.ipython_display_formatter.for_type(Figure, show_figure)
    del shell.user_ns["_"]  # the last result is kept among the builtins, where a student's own `_` hides it
    vars(builtins).update(get_ipython=lambda: shell, input=_no_input, breakpoint=_nothing)
    vars(builtins).update(exit=sys.exit, quit=sys.exit)
    for name in ("exit", "quit"):
        del shell.user_ns[name]
    vars(time).update(sleep=_nothing)
    return shell


def _time_once(shell: InteractiveShell) -> None:
    """`%timeit` runs its code once, unless the student says how often."""
    timeit = shell.find_line_magic("timeit")

    def once(line: str = "", cell: str | None = None) -> Any:
        counts = [f"{option}1" for option in ("-n", "-r") if not re.search(rf"(^|\s){option}\s*\d", line)]
        return timeit(" ".join([*counts, line]), cell, local_ns=shell.user_ns)

    vars(once).update(vars(timeit))  # IPython's marks, such as the one against expanding `{name}`
    vars(once).pop("needs_local_scope", None)
    shell.register_magic_function(once, "line_cell", "timeit")


def _nothing(*args: Any, **kwargs: Any) -> None:
    pass


def _no_input(prompt: object = "") -> str:
    raise EOFError("input() gets no answer while a notebook is being graded")
