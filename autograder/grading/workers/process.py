"""A worker process: one pytest session and one fork server, grading the jobs that arrive on a pipe.

Both ends of that pipe are trusted, so it carries pickles.
"""

import gc
import os
import shutil
import signal
import sys
import tempfile
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from types import ModuleType

from autograder.bank.public import public_sources
from autograder.bank.results import Result
from autograder.errors import UatError
from autograder.grading.checks.runner import CheckRunner
from autograder.grading.grade import Grader
from autograder.grading.inspection import Inspection
from autograder.grading.jobs import GradingSpec, Job, NoSandbox
from autograder.grading.running.forks import ForkServer
from autograder.grading.running.machine import MachineFault
from autograder.unpack import unpack

MOST_SERVERS = 3


class Service:
    """Answers each job on the connection with a result, or with the exception that prevented one."""

    def __init__(self, connection: Connection, folder: Path) -> None:
        self.connection, self.folder = connection, folder
        # An exam's copies differ in their problems, and so in their public code.
        self.servers: dict[str, tuple[ForkServer, ModuleType]] = {}
        self.grader: Grader | None = None

    def serve(self, runner: CheckRunner) -> None:
        while True:
            try:
                action, spec, job = self.connection.recv()
                self.connection.send(self._answer(action, spec, job, runner))
            except (EOFError, ConnectionError):  # whoever started us has gone
                return

    def close(self) -> None:
        while self.servers:
            _, (server, _) = self.servers.popitem()
            server.close()

    def _answer(
        self, action: str, spec: GradingSpec | None, job: Job, runner: CheckRunner
    ) -> Result | Inspection | Exception:
        try:
            if spec:
                self._prepare(spec, runner)
            assert self.grader
            return self.grader.grade(job) if action == "grade" else self.grader.inspect(job)
        except UatError as refusal:
            return refusal
        except Exception as fault:
            self.close()  # a fork server may be what failed
            if isinstance(fault, MachineFault):
                return fault
            place = traceback.extract_tb((fault.__cause__ or fault).__traceback__)[-1]
            return RuntimeError(
                f"{type(fault).__name__}: {fault} ({Path(place.filename).name}, line {place.lineno})"
            )

    def _prepare(self, spec: GradingSpec, runner: CheckRunner) -> None:
        handout = spec.handout(self.folder / f"{hash(tuple(spec.own_files.items())):x}")
        sources = public_sources(handout.problems)
        key = repr((sources, spec.confinement, spec.hidden))
        if key not in self.servers:
            if len(self.servers) >= MOST_SERVERS:
                self.close()
            uat = unpack(sources)  # first, so that a helper's fault is not taken for the sandbox's
            try:
                server = ForkServer(sources, spec.confinement, (*spec.hidden, str(self.folder)))
            except UatError as refusal:
                raise NoSandbox(str(refusal)) from None
            self.servers[key] = server, uat
        server, uat = self.servers[key]
        self.grader = Grader(handout, spec.seed, server, runner, uat)


def main() -> None:
    folder = tempfile.mkdtemp(prefix="uat-")
    service = Service(Connection(int(sys.argv[1])), Path(folder))

    def end(*_: object) -> None:
        service.close()
        shutil.rmtree(folder)
        os._exit(0)  # an exception would be caught by pytest, or taken for a check's failure

    signal.signal(signal.SIGTERM, end)
    gc.freeze()  # collecting garbage would take a tenth of the time
    gc.set_threshold(20_000)
    with suppress(OSError):  # so that a child's reply does not take the core from it while more calls wait
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    CheckRunner(service.serve).start(folder)
    end()


if __name__ == "__main__":
    main()
