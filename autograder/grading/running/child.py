"""The trusted end of one confined child. Its limits are enforced from out here."""

import contextlib
import errno
import os
import select
import signal
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from autograder.grading import limits
from autograder.grading.running import machine
from autograder.grading.sandbox import confine, wire

TICK = 0.05
FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGXCPU)
TOO_MUCH_MEMORY = f"it used more than {limits.MEMORY_BYTES // limits.MB} MB of memory"
TOO_LARGE = "its result is too large to be an answer"


class Stopped(Exception):
    """The child is gone. The message completes "Your code was stopped because …"."""


@dataclass
class Failure(Exception):
    """An exception in the student's code, as the child tells it."""

    kind: str
    message: str
    statement: int
    line: int
    name: str = ""  # of its own class, where `kind` is that of the nearest built-in one


class Child:
    def __init__(self, pid: int, requests: int, replies: int, scratch: Path, inherited_memory: int) -> None:
        self.pid, self.requests, self.replies = pid, requests, replies
        self.scratch, self.inherited_memory = scratch, inherited_memory
        self.serial = 0
        self.handed_in = 0, 0  # the files and bytes that the scratch folder started with
        self.used = 0.0  # seconds charged for the last request
        os.set_blocking(requests, False)

    def ask(self, command: str, seconds: float, **arguments: Any) -> Any:
        self.serial += 1
        frame = self._exchange(wire.pack([self.serial, command, arguments]), seconds)
        try:
            reply = wire.unpack(frame)
            in_step = reply["serial"] == self.serial
            failure = msgspec.convert(reply["failure"], Failure) if "failure" in reply else None
            value = None if failure else reply["value"]
        except Exception:  # the student's code can write anything at all to the pipe
            in_step = False
        if in_step is not True:
            raise Stopped("it interfered with the grader")
        if failure and failure.kind in ("MemoryError", "TooLarge"):
            raise Stopped(TOO_LARGE if failure.kind == "TooLarge" else TOO_MUCH_MEMORY)
        self._check_space()
        if failure:
            machine.require_not_exhausted(failure.message)
            raise failure
        return value

    def close(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGKILL)
        os.close(self.requests)
        os.close(self.replies)

    def _exchange(self, request: bytes, seconds: float) -> bytes:
        unsent, received, size = memoryview(request), bytearray(), wire.HEADER.size
        started, blocked, self.used = self._cpu(), 0.0, 0.0
        last_look = began = time.monotonic()
        while len(received) < size:
            readable, writable, _ = select.select([self.replies], [self.requests] if unsent else [], [], TICK)
            if writable:
                try:
                    unsent = unsent[os.write(self.requests, unsent) :]
                except BrokenPipeError:
                    raise self._ending() from None
            if readable:
                if not (chunk := os.read(self.replies, 2**16)):
                    raise self._ending()
                received += chunk
                if len(received) >= wire.HEADER.size:
                    text, arrays = wire.HEADER.unpack_from(received)
                    if text > limits.REPLY_TEXT_BYTES or arrays > limits.REPLY_ARRAY_BYTES:
                        raise Stopped(TOO_LARGE)
                    size = wire.HEADER.size + text + arrays
            if time.monotonic() - last_look >= TICK:
                last_look = time.monotonic()
                # Waiting for a free core is never charged. Waiting for something that will not come is.
                blocked += TICK if not readable and not writable and self._is_blocked() else 0
                self.used = max(self._cpu() - started, blocked)
                if self.used > seconds:
                    raise Stopped(f"it ran for more than {seconds:g} seconds, perhaps in an endless loop")
                if last_look - began > max(limits.WALL_SECONDS, 10 * seconds):
                    raise machine.MachineFault(
                        "this machine is too busy to give the student's code its CPU time"
                    )
                self._check_space()
        self.used = max(self._cpu() - started, blocked)
        return bytes(received)

    def _ending(self) -> Exception:
        """Say why the child ended. Student code cannot send a signal, so a kill is the machine's fault."""
        exit_status = int(_stat_field(Path(f"/proc/{self.pid}/stat"), 52))
        if os.WIFSIGNALED(exit_status) and os.WTERMSIG(exit_status) in FROM_OUTSIDE:
            return machine.MachineFault(
                "the sandbox was killed, perhaps for want of memory or by `ulimit -t`"
            )
        machine.require_free_space(self.scratch)
        return Stopped("it ended or crashed the Python process")

    def _cpu(self) -> float:
        return time.clock_gettime((~self.pid << 3) | 2)  # what clock_getcpuclockid(pid) gives

    def _is_blocked(self) -> bool:
        threads = Path(f"/proc/{self.pid}/task").glob("*/stat")
        try:
            return all(_stat_field(stat, 3) in b"STZ" for stat in threads)
        except OSError:  # a thread has just ended
            return False

    def _check_space(self) -> None:
        if confine.address_space(self.pid) - self.inherited_memory > limits.MEMORY_BYTES:
            raise Stopped(TOO_MUCH_MEMORY)
        if _overfull(self.scratch, *self.handed_in):
            raise Stopped("it wrote too much to disk")
        machine.require_free_space(self.scratch)


def _stat_field(stat: Path, number: int) -> bytes:
    """Read one field, numbered as in proc(5). Field 2, the name, may hold spaces and brackets."""
    return stat.read_bytes().rpartition(b") ")[2].split()[number - 3]


def _overfull(scratch: Path, free_files: int, free_bytes: int) -> bool:
    folders, files, size = [str(scratch)], -free_files, -free_bytes
    while folders:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    files, size = files + 1, size + entry.stat(follow_symlinks=False).st_size
                    if files > limits.SCRATCH_FILES or size > limits.SCRATCH_BYTES:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        except FileNotFoundError:  # removed while we looked
            continue
        except OSError as error:
            if error.errno in (errno.ENAMETOOLONG, errno.EACCES):  # made too deep or too private to measure
                return True
            raise
    return False
