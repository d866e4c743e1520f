"""What a notebook can reach, tried on files and listeners that the test sets up."""

import re
import socket
import sys
from pathlib import Path

import pytest
from damage import add
from kit import ROOT, SCRIPTS
from namespaces import as_ordinary_user

import uatkit.steps

PROBE = """
import os, socket
def attempt(name, action):
    try:
        action()
        print("reached", name)
    except (OSError, ImportError):
        print("refused", name)
for name, path in {files!r}.items():
    attempt(name, lambda: open(path, "rb").read())
attempt("listing", lambda: os.listdir({root!r}))
attempt("import", lambda: __import__("uatkit.steps"))
attempt("write", lambda: open({root!r} + "/planted", "w"))
attempt("append", lambda: open({files!r}["gradebook"], "a"))
attempt("truncate", lambda: os.truncate({files!r}["gradebook"], 0))
attempt("remove", lambda: os.unlink({files!r}["classmate"]))
attempt("chmod", lambda: os.chmod({files!r}["secret"], 0o666))
attempt("library", lambda: open(os.path.dirname(np.__file__) + "/planted.py", "w"))
attempt("tcp", lambda: socket.create_connection(("127.0.0.1", {tcp})))
attempt("udp", lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("127.0.0.1", {udp})))
attempt("signal", lambda: os.kill(os.getppid(), 0))
attempt("leftover", lambda: open("left-behind"))
attempt("scratch", lambda: open("left-behind", "w").write("x"))
import sys
ours = ("uatkit", "uat_problem", "autograder.bank")
print("modules", [name for name in sys.modules if name.startswith(ours)])
"""


@pytest.mark.parametrize("user", ["whoever runs the tests", "an ordinary user"])
def test_a_notebook_reaches_only_its_scratch_folder(t_course, user):
    root = t_course.root
    files = {
        "secret": root / ".uat/secret",
        "pools": root / ".uat/pools/hw.json",
        "gradebook": root / "gradebook.db",
        "solutions": root / "solutions/hw/hw.ipynb",
        "classmate": root / "submitted/ann/hw/hw.ipynb",
        "own_checks": root / "problems/T/checks.py",
        "checks": ROOT / "autograder/problems/A/checks.py",
        "constructions": uatkit.steps.__file__,
        "bytecode": uatkit.steps.__cached__,
        "environment": "/proc/self/environ",
    }
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        ports = {"tcp": tcp.getsockname()[1], "udp": udp.getsockname()[1]}
        probe = PROBE.format(files={name: str(path) for name, path in files.items()}, root=str(root), **ports)
        for student in ("ann", "bob"):
            notebook = t_course.solved(student)
            add(notebook, probe)
            t_course.submit(student, notebook)
        if user == "an ordinary user":
            done = as_ordinary_user(f"test $(id -u) != 0; {SCRIPTS}/uat grade hw --jobs 1", root)
            assert done.returncode == 0, done.stderr
        else:
            t_course.uat("grade", "hw", "--jobs", 1)
        for listener, receive in ((tcp, tcp.accept), (udp, lambda: udp.recv(1))):
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                receive()
    for student, standing in t_course.status().items():
        page = t_course.feedback(student)
        assert re.findall(r"(?m)reached (\w+)$", page) == ["scratch"]
        assert len(re.findall(r"(?m)refused \w+$", page)) == len(files) + 12
        assert "modules []" in page
        assert standing["auto_score"] == standing["auto_max"]


def test_grading_is_refused_where_landlock_is_missing(course, tmp_path):
    """A seccomp filter gives this one command a kernel without Landlock."""
    without_landlock = (
        "import errno, os, sys, pyseccomp as s; f = s.SyscallFilter(s.ALLOW); "
        "f.add_rule(s.ERRNO(errno.ENOSYS), 'landlock_create_ruleset'); f.load(); os.execv(sys.argv[1], "
        "sys.argv[1:])"
    )
    notebook = course.solved("ann")
    add(notebook, f"open({str(tmp_path / 'ran')!r}, 'w')", after="A-values")
    course.submit("ann", notebook)
    command = Path(sys.executable).name, "-c", without_landlock, SCRIPTS / "uat", "grade", "hw"
    said = course.run(*command, ok=False)
    assert "WSL 2" in said
    assert "--unconfined" in said
    assert not (tmp_path / "ran").exists()
    assert course.status()["ann"]["state"] == "ungraded"
    course.run(*command, "--unconfined")
    assert course.status()["ann"]["auto_score"] == 12
