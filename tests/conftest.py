import compileall
import gc
import os
import re
import shutil

import pytest
from kit import ROOT, SMALL, CourseFixture

pytest_plugins = ["browsers", "lab", "scanned_exam", "served_class", "staffed_class", "student_kernel"]

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.pop("JUPYTERHUB_USER", None)


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A course whose one assignment, `hw`, is problem A. Do not change it: use `course`."""
    course = CourseFixture.new(tmp_path_factory.mktemp("built") / "course")
    course.uat("build")
    return course


@pytest.fixture
def course(built, tmp_path):
    return built.copy(tmp_path / "course")


@pytest.fixture(scope="session")
def built_with_t(tmp_path_factory):
    """A course whose `hw` is the sample problem T, then A. Do not change it: use `t_course`."""
    course = CourseFixture.new(
        tmp_path_factory.mktemp("built") / "course", SMALL.replace('["A"]', '["T", "A"]')
    )
    shutil.copytree(ROOT / "tests/sample_problems", course.root / "problems")
    course.uat("build")
    return course


@pytest.fixture
def t_course(built_with_t, tmp_path):
    return built_with_t.copy(tmp_path / "t-course")


def pytest_sessionstart():
    """Where PYTHONDONTWRITEBYTECODE is set, each process that a test starts would compile our code again."""
    for package in ("uatkit", "autograder"):
        compileall.compile_dir(ROOT / package, rx=re.compile("/(problems|starter)/"), quiet=1)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported here lasts for the whole run, so the garbage collector need never look through it."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("UAT_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
