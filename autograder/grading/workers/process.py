"""A worker process: one pytest session and one fork server, grading the jobs that arrive on a pipe.

Both ends of that pipe are trusted, so it carries pickles.
"""

import os
import shutil
import signal
import sys
import tempfile
import traceback
from multiprocessing.connection import Connection
from pathlib import Path
from types import ModuleType

from autograder.bank.public import public_sources
from autograder.bank.results import Result
from autograder.errors import UatError
from autograder.grading.checks.runner import CheckRunner
from autograder.grading.grade import Grader
from autograder.grading.jobs import GradingSpec, Job
from autograder.grading.running.forks import ForkServer
from autograder.grading.running.machine import MachineFault
from autograder.unpack import unpack

MOST_SERVERS = 3


class Service:
    def __init__(self, connection: Connection, folder: Path) -> None:
        self.connection, self.folder = connection, folder
        # An exam's copies differ in their problems, and so in their public code.
        self.servers: dict[str, tuple[ForkServer, ModuleType]] = {}
        self.grader: Grader | None = None

    def serve(self, judge: CheckRunner) -> None:
        while True:
            try:
                spec, job = self.connection.recv()
                self.connection.send(self._answer(spec, job, judge))
            except (EOFError, ConnectionError):  # whoever started us has gone
                return

    def close(self) -> None:
        while self.servers:
            self.servers.popitem()[1][0].close()

    def _answer(self, spec: GradingSpec | None, job: Job, judge: CheckRunner) -> Result | Exception:
        try:
            if spec:
                self._prepare(spec, judge)
            assert self.grader
            return self.grader.grade(job)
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

    def _prepare(self, spec: GradingSpec, judge: CheckRunner) -> None:
        handout = spec.handout(self.folder / f"{hash(tuple(spec.own_files.items())):x}")
        settings = public_sources(handout.problems), spec.confinement, (*spec.hidden, str(self.folder))
        if (key := repr(settings)) not in self.servers:
            if len(self.servers) >= MOST_SERVERS:
                self.close()
            self.servers[key] = ForkServer(*settings), unpack(settings[0])
        server, uat = self.servers[key]
        self.grader = Grader(handout, spec.seed, server, judge, uat)


def main() -> None:
    folder = tempfile.mkdtemp(prefix="uat-")
    service = Service(Connection(int(sys.argv[1])), Path(folder))

    def end(*_: object) -> None:
        service.close()
        shutil.rmtree(folder)
        os._exit(0)  # an exception would be caught by pytest, or taken for a check's failure

    signal.signal(signal.SIGTERM, end)
    CheckRunner(service.serve).start(folder)
    end()


if __name__ == "__main__":
    main()
