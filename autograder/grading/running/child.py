"""The trusted end of one confined child. Its limits are enforced from out here."""

import contextlib
import errno
import os
import select
import signal
import time
from collections.abc import Iterator, Sequence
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
INTERFERED = "it interfered with the grader"


class Stopped(Exception):
    """The child is gone. The message completes "Your code was stopped because …"."""


class OutOfTime(Stopped):
    pass


@dataclass
class Failure(Exception):
    """An exception in the student's code, as the child tells it."""

    kind: str
    message: str
    statement: int
    line: int
    name: str = ""  # of its own class, where `kind` is that of the nearest built-in one


def read_reply(frame: bytes) -> Any:
    """Returns the value in a reply, or raises the failure that it tells of."""
    try:
        worked, value = wire.unpack(frame)
        failure = None if worked is True else msgspec.convert(value, Failure)
    except Exception:  # the student's code can write anything at all to the pipe
        raise Stopped(INTERFERED) from None
    if not failure:
        return value
    if failure.kind in ("MemoryError", "TooLarge"):
        raise Stopped(TOO_LARGE if failure.kind == "TooLarge" else TOO_MUCH_MEMORY)
    machine.require_not_exhausted(failure.message)
    raise failure


class Child:
    def __init__(self, pid: int, requests: int, replies: int, scratch: Path, inherited_memory: int) -> None:
        self.pid, self.requests, self.replies = pid, requests, replies
        self.scratch, self.inherited_memory = scratch, inherited_memory
        self.handed_in = 0, 0  # the files and bytes that the scratch folder started with
        self.used = 0.0  # seconds charged for the last exchange
        self._serial = 0  # of the next reply
        self._unsent, self._received = memoryview(b""), bytearray()
        self._memory = confine.AddressSpace(pid)
        os.set_blocking(requests, False)

    def ask(self, command: str, seconds: float, **arguments: Any) -> Any:
        (frame,) = self.exchange([wire.request(command, **arguments)], seconds)
        return read_reply(frame)

    def exchange(self, requests: Sequence[bytes], seconds: float) -> Iterator[bytes]:
        """Send the requests at once, and yield their replies. Each has `seconds` from the reply before it."""
        self._unsent, self.used = memoryview(b"".join(requests)), 0.0
        for left in reversed(range(len(requests))):
            frame = self._take_reply() or self._wait_for_reply(seconds)
            if not left:
                self._check_space()
            yield frame

    def close(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGKILL)
        os.close(self.requests)
        os.close(self.replies)
        self._memory.close()

    def _wait_for_reply(self, seconds: float) -> bytes:
        started, blocked = self._cpu(), 0.0
        last_look = began = time.monotonic()
        try:
            while True:
                has_moved = self._transfer()
                if frame := self._take_reply():
                    return frame
                if time.monotonic() - last_look < TICK:
                    continue
                last_look = time.monotonic()
                # Waiting for a free core is never charged. Waiting for something that will not come is.
                blocked += TICK if not has_moved and self._is_blocked() else 0
                if max(self._cpu() - started, blocked) > seconds:
                    raise OutOfTime(f"it ran for more than {seconds:g} seconds, perhaps in an endless loop")
                if last_look - began > max(limits.WALL_SECONDS, 10 * seconds):
                    raise machine.MachineFault(
                        "this machine is too busy to give the student's code its CPU time"
                    )
                self._check_space()
        finally:
            self.used += max(self._cpu() - started, blocked)

    def _transfer(self) -> bool:
        """Send what the pipe takes, and wait up to a tick for the child. Returns whether it did anything."""
        try:
            if self._unsent:
                self._unsent = self._unsent[os.write(self.requests, self._unsent) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:  # it has ended, but may have answered some of the requests first
            self._unsent = memoryview(b"")
        readable, writable, _ = select.select(
            [self.replies], [self.requests] if self._unsent else [], [], TICK
        )
        if readable:
            if not (chunk := os.read(self.replies, 2**16)):
                raise self._ending()
            self._received += chunk
        return bool(readable or writable)

    def _take_reply(self) -> bytes:
        """The next reply, which is empty until all of it has come."""
        received, start = self._received, wire.SERIAL.size
        if len(received) < start + wire.HEADER.size:
            return b""
        if wire.SERIAL.unpack_from(received) != (self._serial,):
            raise Stopped(INTERFERED)
        text, arrays = wire.HEADER.unpack_from(received, start)
        if text > limits.REPLY_TEXT_BYTES or arrays > limits.REPLY_ARRAY_BYTES:
            raise Stopped(TOO_LARGE)
        if len(received) < (end := start + wire.HEADER.size + text + arrays):
            return b""
        frame = bytes(received[start:end])
        del received[:end]
        self._serial += 1
        return frame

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
        if self._memory.size() - self.inherited_memory > limits.MEMORY_BYTES:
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
