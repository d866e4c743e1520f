"""The trusted end of the fork server, and the test of its confinement."""

import errno
import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import matplotlib
import numpy

from autograder.errors import UatError
from autograder.grading.running.child import Child, Failure, Stopped
from autograder.grading.running.machine import require_free_space, require_generous_limits
from autograder.grading.sandbox.confine import NOBODY, our_files

WAYS_OUT = (
    "Grading needs Linux 5.13 or newer with Landlock enabled, and libseccomp. Use WSL 2 or a Linux container "
    "that allows Landlock, or, on a machine you can throw away, pass --unconfined to `uat grade`."
)
WAYS_OUT_AS_NOBODY = (
    "Grading as another user needs root and libseccomp. The user nobody must be able to read Python and its "
    "libraries, and unable to enter the folders that hold uatkit and the course."
)
IMPOSSIBLE_PATH = (errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.ENAMETOOLONG)


class ForkServer:
    def __init__(self, public: Mapping[str, str], mode: str, hidden: Sequence[str]) -> None:
        self.as_nobody = mode == "user"
        self.ways_out = WAYS_OUT_AS_NOBODY if self.as_nobody else WAYS_OUT
        if self.as_nobody and os.geteuid():
            raise UatError(self.ways_out)
        require_generous_limits()
        require_free_space(Path(tempfile.gettempdir()))
        self.home = Path(tempfile.mkdtemp(prefix="uat-"))
        self.scratch = self.home / "scratch"
        self.scratch.mkdir()
        if self.as_nobody:
            self.home.chmod(0o711)
            os.chown(self.scratch, NOBODY, NOBODY)
        self.control, theirs = socket.socketpair()
        with theirs, (self.home / "log").open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "autograder.grading.sandbox.server", str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                cwd=self.scratch,
                env=self._environment(),
                pass_fds=[theirs.fileno()],
            )
        assert self.process.stdin
        with self.process.stdin as settings:
            settings.write(json.dumps({"public": public, "mode": mode, "hidden": hidden}).encode())
        try:
            self.inherited_memory = self._receive()
            if mode != "none":
                self._test_confinement(hidden)
        except (ChildProcessError, Stopped):
            cause = (self.home / "log").read_text().strip().rpartition("\n")[2]
            self.close()
            raise UatError(f"The sandbox did not start ({cause}). {self.ways_out}") from None
        except BaseException:
            self.close()
            raise

    def fork(self, files: Mapping[str, bytes]) -> Child:
        """A fresh child, in a scratch folder that holds only these files. Close the last one first."""
        their_requests, requests = os.pipe()
        replies, their_replies = os.pipe()
        socket.send_fds(self.control, [b"f"], [their_requests, their_replies])
        os.close(their_requests)
        os.close(their_replies)
        child = Child(self._receive(), requests, replies, self.scratch, self.inherited_memory)
        _empty(self.scratch)  # only now is the last child surely dead
        try:
            if files:
                child.handed_in = self._fill_scratch(files)
        except OSError:
            child.close()
            raise
        return child

    def _fill_scratch(self, files: Mapping[str, bytes]) -> tuple[int, int]:
        """Returns how many files and folders the scratch folder now holds, and their size."""
        for name, content in files.items():
            try:
                (self.scratch / name).parent.mkdir(parents=True, exist_ok=True)
                (self.scratch / name).write_bytes(content)
            except OSError as error:
                if error.errno not in IMPOSSIBLE_PATH:
                    raise
        paths = list(self.scratch.rglob("*"))
        for path in paths if self.as_nobody else []:
            os.chown(path, NOBODY, NOBODY)
        return len(paths), sum(path.stat().st_size for path in paths)

    def close(self) -> None:
        self.control.close()
        self.process.kill()
        self.process.wait()
        _empty(self.home)
        self.home.rmdir()

    def _receive(self) -> int:
        if not (number := self.control.recv(20, socket.MSG_WAITALL)):
            raise ChildProcessError("the fork server has ended")
        return int(number)

    def _environment(self) -> dict[str, str]:
        inherited = ("PYTHONPATH", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "PATH")
        return {name: os.environ[name] for name in inherited if name in os.environ} | {
            "HOME": str(self.scratch),
            "TMPDIR": str(self.scratch),
            "PYTHONUSERBASE": os.environ.get("PYTHONUSERBASE", str(Path.home() / ".local")),
            "IPYTHONDIR": str(self.home / "ipython"),
            "MPLCONFIGDIR": matplotlib.get_cachedir(),
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
            "OPENBLAS_NUM_THREADS": "1",
            "OMP_NUM_THREADS": "1",
            "MALLOC_ARENA_MAX": "1",  # or each thread would count as 64 MB
        }

    def _test_confinement(self, hidden: Sequence[str]) -> None:
        canary = self.home / "canary"
        canary.touch(0o600)
        checks = Path(__file__).parents[2] / "problems" / "A" / "checks.py"
        secrets = [Path(folder) / "course.toml" for folder in hidden]
        forbidden = {
            **{
                f"read {path}": f"open({str(path)!r})" for path in (canary, checks, *secrets) if path.exists()
            },
            "write outside its folder": f"open({str(self.home / 'new')!r}, 'w')",
            "change a file's mode": f"import os; os.chmod({str(canary)!r}, 0o600)",
            "open a socket": "import _socket; _socket.socket()",
            "signal another process": f"import os; os.kill({self.process.pid}, 0)",
            "start a process": "import os; os.fork() or os._exit(0)",
        }
        if self.as_nobody:  # only permissions stand in the way, and a closed folder hides all that it holds
            folders = [str(folder) for folder in (*map(Path, hidden), *our_files()) if folder.exists()]
            forbidden |= {f"enter {folder}": f"import os; os.chdir({folder!r})" for folder in folders}
        # Without these a right answer could fail at its first import.
        needed = {f"read {library.__file__}": f"open({library.__file__!r})" for library in (json, numpy)}
        child = self.fork({})
        try:
            for action, source in (forbidden | needed).items():
                if _is_refused(child, source) == (action in needed):
                    fault = f"could not {action}" if action in needed else f"could {action}"
                    raise UatError(f"The sandbox failed its test: student code {fault}. {self.ways_out}")
        finally:
            child.close()


def _is_refused(child: Child, source: str) -> bool:
    try:
        child.ask("run", 10, source=source, index=0, echo=False)
    except Failure as failure:
        return failure.kind == "PermissionError"
    return False


def _empty(folder: Path) -> None:
    # Student code can nest folders deeper than shutil.rmtree can follow.
    if any(folder.iterdir()):
        subprocess.run(["chmod", "-R", "u+rwx", folder], check=False)
        subprocess.run(["find", folder, "-mindepth", "1", "-delete"], check=True)
