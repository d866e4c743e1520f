"""However a run ends, the next one gives the gradebook and the pages of an undisturbed run."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import time
from random import Random

import psutil
import pytest
from damage import add
from kit import ROOT, SCRIPTS
from namespaces import with_private_mounts

pytestmark = pytest.mark.slow

CLASS = 30


@pytest.fixture(scope="module")
def handed_in(built_with_t, tmp_path_factory):
    course = built_with_t.copy(tmp_path_factory.mktemp("class") / "course")
    course.simulate(CLASS)
    return course


@pytest.fixture(scope="module")
def undisturbed(handed_in, tmp_path_factory):
    course = handed_in.copy(tmp_path_factory.mktemp("calm") / "course")
    course.uat("grade", "hw", "--jobs", 2)
    return outcome(course)


def outcome(course):
    files = [
        path
        for step in ("feedback", "autograded")
        for path in (course.root / step).rglob("*")
        if path.is_file()
    ]
    assert course.sql("PRAGMA integrity_check") == [("ok",)]
    return (
        course.rows(),
        course.status(),
        {path.relative_to(course.root): path.read_bytes() for path in files},
    )


def start(course, *words):
    return subprocess.Popen(
        [SCRIPTS / "uat", *words],
        cwd=course.root,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def wait_until(condition):
    for _ in range(12_000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("Waited two minutes.")


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_twenty_interruptions(handed_in, undisturbed, tmp_path):
    course, rng = handed_in.copy(tmp_path / "course"), Random(0)
    interrupted = 0
    for attempt in range(20):
        written = course.root.joinpath("gradebook.db").stat().st_mtime_ns
        run = start(course, "grade", "hw", "--jobs", "1", *["--force"] * (attempt % 4 == 3))
        if attempt % 5:  # most strike while marks are being written, and the rest during start-up
            wait_until(
                lambda run=run, written=written: (
                    run.poll() is not None
                    or course.root.joinpath("gradebook.db").stat().st_mtime_ns != written
                )
            )
        time.sleep(rng.uniform(0, 0.06 if attempt % 5 else 1.2))
        helpers = psutil.Process(run.pid).children(recursive=True) if run.poll() is None else []
        run.send_signal(rng.choice([signal.SIGINT, signal.SIGKILL]))
        run.communicate()
        interrupted += run.returncode != 0
        wait_until(lambda helpers=helpers: all(map(is_gone, helpers)))
    assert interrupted >= 10
    course.uat("grade", "hw")
    assert outcome(course) == undisturbed


def test_a_full_disk(handed_in, undisturbed, tmp_path):
    (tmp_path / "disk").mkdir()
    script = f"""
        mount -t tmpfs -o size=$(( $(du -sk {handed_in.root} | cut -f1) + 700 ))k none disk
        cp -r {handed_in.root} disk/course
        (cd disk/course; {SCRIPTS}/uat grade hw) || echo failed
        cp -r disk/course course
    """
    done = with_private_mounts(script, tmp_path)
    assert "failed" in done.stdout
    assert "Finished work is kept" in done.stderr
    assert "Traceback" not in done.stderr
    course = type(handed_in)(tmp_path / "course")
    assert {row["state"] for row in course.status().values()} == {"graded", "ungraded"}
    course.uat("grade", "hw")
    assert outcome(course) == undisturbed


def test_two_graders_at_once(handed_in, undisturbed, tmp_path):
    course = handed_in.copy(tmp_path / "course")
    runs = [start(course, "grade", "hw", "--jobs", "1") for _ in range(2)]
    said = "".join(run.communicate()[0] for run in runs)
    assert [run.returncode for run in runs] == [0, 0]
    assert f"0 run now, {CLASS} unchanged" in said
    assert outcome(course) == undisturbed


@pytest.mark.parametrize("victim", ["grading.worker", "sandbox.server"])
def test_a_killed_helper_costs_no_student_a_mark(handed_in, undisturbed, tmp_path, victim):
    course = handed_in.copy(tmp_path / "course")
    run = start(course, "grade", "hw", "--jobs", "1")
    wait_until((course.root / "feedback").exists)
    # The first match is the parent: its forks have the same command line.
    next(
        each
        for each in psutil.Process(run.pid).children(recursive=True)
        if victim in " ".join(each.cmdline())
    ).kill()
    assert run.communicate() and run.returncode == 0
    assert outcome(course) == undisturbed


@pytest.mark.parametrize("generation", [0, 1], ids=["the child", "its fork server"])
def test_a_kill_from_outside_is_not_blamed_on_the_running_function(t_course, generation):
    notebook = t_course.solved("ann")
    slow = "def twice(x):\n    import time\n    while time.process_time() < 0.4: pass\n    return 2 * x"
    add(notebook, slow, after="T-twice-answer")
    t_course.submit("ann", notebook)
    run = start(t_course, "grade", "hw", "--jobs", "1")
    busy = []

    def find_busy_child():
        with contextlib.suppress(psutil.Error):
            forks = [
                fork
                for worker in psutil.Process(run.pid).children()
                for server in worker.children()
                for fork in server.children()
            ]
            busy.extend(fork for fork in forks if sum(fork.cpu_times()[:2]) > 0.1)
        return busy or run.poll() is not None

    wait_until(find_busy_child)
    for fork in busy:
        [fork, fork.parent()][generation].kill()
    assert run.communicate() and run.returncode == 0
    assert t_course.status()["ann"]["auto_score"] == 17


def test_time_spent_waiting_for_a_core_is_not_charged(t_course):
    notebook = t_course.solved("ann")
    add(
        notebook,
        "import time\nend = time.process_time() + 0.3\nwhile time.process_time() < end: "
        "pass\nprint('done' * 2)",
    )
    t_course.submit("ann", notebook)
    core = str(psutil.Process().cpu_affinity()[0])
    run = subprocess.Popen(["taskset", "-c", core, SCRIPTS / "uat", "grade", "hw"], cwd=t_course.root)
    hogs = [
        subprocess.Popen(["taskset", "-c", core, "sh", "-c", "while :; do :; done"], start_new_session=True)
        for _ in range(2)
    ]
    try:
        assert run.wait() == 0
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    assert "Stopped" not in t_course.feedback("ann")
    assert "donedone" in t_course.feedback("ann")


@pytest.fixture
def cluster(tmp_path):
    """Starts real Dask processes on loopback: `cluster()` adds a worker."""
    processes, listing = [], tmp_path / "scheduler.json"

    def dask(*words, env=None):
        command = [
            SCRIPTS / "dask",
            *words,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
        ]
        processes.append(
            subprocess.Popen(
                [*command, "--scheduler-file", listing], cwd=tmp_path, env=env, stderr=subprocess.DEVNULL
            )
        )
        return processes[-1]

    def worker(env=None):
        return dask("worker", "--nthreads", "1", "--no-nanny", env=env)

    dask("scheduler", "--port", "0")
    wait_until(lambda: listing.exists() and listing.read_text().endswith("}"))
    worker.address = json.loads(listing.read_text())["address"]
    yield worker
    for process in processes:
        process.kill()
        process.wait()


def test_a_dask_cluster_that_loses_a_worker(handed_in, undisturbed, tmp_path, cluster):
    course = handed_in.copy(tmp_path / "course")
    first = cluster()
    run = start(course, "grade", "hw", "--scheduler", cluster.address)
    wait_until(lambda: (course.root / "feedback").exists() or run.poll() is not None)
    first.kill()
    assert len(list(course.root.glob("feedback/*"))) < CLASS
    cluster()
    said = run.communicate()[0]
    assert run.returncode == 0, said
    assert outcome(course) == undisturbed


def test_a_dask_worker_with_other_code_is_refused(course, tmp_path, cluster):
    for package in ("uatkit", "autograder"):
        shutil.copytree(ROOT / package, tmp_path / "other" / package)
    (tmp_path / "other/uatkit/newer.py").touch()
    cluster(env=os.environ | {"PYTHONPATH": str(tmp_path / "other")})
    course.simulate(1)
    assert "Install the same there" in course.run(
        "uat", "grade", "hw", "--scheduler", cluster.address, ok=False
    )
    assert course.status()["sim0"]["state"] == "ungraded"
