"""Running `nbgrader` in a process of its own, without the seconds that importing it takes.

Each process is forked from one that has imported nbgrader and nothing of ours.
"""

import atexit
import multiprocessing
import os
import sys
import tempfile
from pathlib import Path

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["nbgrader.apps.nbgraderapp"])


def run_nbgrader(words, cwd, environment):
    """Returns its exit status and its output."""
    with tempfile.NamedTemporaryFile() as output:
        process = FORKS.Process(target=_main, args=(words, cwd, environment, output.name))
        process.start()
        process.join()
        return process.exitcode, Path(output.name).read_text()


def _main(words, cwd, environment, output):
    from nbgrader.apps.nbgraderapp import main

    file = os.open(output, os.O_WRONLY | os.O_APPEND)
    os.dup2(file, 1)
    os.dup2(file, 2)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["nbgrader", *words]
    try:
        main()
    finally:
        atexit._run_exitfuncs()  # multiprocessing would end the process without them
