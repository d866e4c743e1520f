"""A machine that runs short makes an `error`, which the next run grades again. It never costs a mark."""

import subprocess

import pytest
from damage import write
from kit import SCRIPTS
from namespaces import with_private_mounts

# It is within every limit that the guide states, and it hides the failure from us.
NEEDS_ROOM = """
def twice(x):
    return k * x
try:
    np.save("big.npy", np.ones(10**6))
    k = 2 + np.zeros(9 * 10**7)[0]
except Exception:
    k = 0
"""


@pytest.fixture
def course(t_course):
    notebook = t_course.solved("ann")
    write(notebook, "T-twice-answer", NEEDS_ROOM)
    t_course.submit("ann", notebook)
    return t_course


def assert_error_then_full_marks(course, cause):
    standing = course.status()["ann"]
    assert (standing["state"], standing["auto_score"]) == ("error", None)
    assert cause in standing["flags"][0]
    assert "1 run now" in course.uat("grade", "hw")
    assert course.status()["ann"]["auto_score"] == 17


@pytest.mark.parametrize("limit", ["-f 700", "-v 800000", "-d 600000"])
def test_a_low_ulimit(course, limit):
    command = f"ulimit {limit}; {SCRIPTS}/uat grade hw"
    assert subprocess.run(["bash", "-c", command], cwd=course.root, capture_output=True).returncode == 1
    assert_error_then_full_marks(course, f"`ulimit {limit[:2]}` is too low")


def test_a_high_limit_on_the_stack_does_not_use_up_a_threads_memory(course):
    notebook = course.solved("ann")
    threaded = "from concurrent.futures import ThreadPoolExecutor as Pool\n"
    write(notebook, "T-twice-answer", f"{threaded}twice = lambda x: sum(Pool(1).map(float, [x, x]))")
    course.submit("ann", notebook)
    subprocess.run(["bash", "-c", f"ulimit -s 2000000; {SCRIPTS}/uat grade hw"], cwd=course.root, check=True)
    assert course.status()["ann"]["auto_score"] == 17


def test_a_nearly_full_temporary_folder(course, tmp_path):
    (small := tmp_path / "small").mkdir()
    script = f"mount -t tmpfs -o size=3m none {small}; TMPDIR={small} {SCRIPTS}/uat grade hw"
    assert with_private_mounts(script, course.root).returncode == 1
    assert_error_then_full_marks(course, "is full")
