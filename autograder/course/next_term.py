"""`uat init DIR --from OLD`: a course that asks what another did, with a new secret and no students."""

import ast
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from itertools import count
from pathlib import Path

from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader

from autograder.course import private
from autograder.course.folder import Course
from autograder.course.lasting_settings import lasting_settings, with_course_key
from autograder.course.permissions import protect
from autograder.course.scaffold import STARTER
from autograder.errors import UatError, some
from autograder.files.writing import PUBLIC, make_folder, write_file

DISPOSABLE = (".git", "__pycache__", ".*_cache", ".ipynb_checkpoints", ".*.draft")
# What a config may say of the old course alone: its students, its folder, and its name in the exchange.
OF_THE_OLD_COURSE = (
    *("db_students", "student_id", "student_id_exclude", "db_assignments"),
    *("CourseDirectory.root", "db_url", "course_id"),
)
SHORTEST_ID = 3  # a shorter one in a comment is likelier to be a word or a number


@dataclass(frozen=True)
class NextTerm:
    course: Course
    kept: list[str]
    notes: list[str]  # what the instructor must know or do


def next_term(root: Path, old_root: Path) -> NextTerm:
    """Nothing is written in the old course, and a refusal leaves no trace of the new one."""
    _require_usable(root, old_root)
    old, root = Course(old_root), root.resolve()
    with _removed_on_failure(root):
        examples = (STARTER / "course.toml").read_text("utf-8").splitlines(keepends=True)
        settings = lasting_settings(old.settings_file.text, _student_ids(old), examples)
        if (exchange := Path(old.settings.course.exchange)).is_relative_to(old.root):
            settings = with_course_key(settings, "exchange", exchange.relative_to(old.root).as_posix())
        write_file(root / "course.toml", settings)
        protect(root)
        copied = [_copy(path, old.root, root) for path in _lasting_files(old)]
        _write_ignore_list(old.root, root)
        old_id, notes = _write_config(old, root)
        notes += _choose_id(root, old_id)
        protect(root)
        course = Course(root)
        course.seed()  # makes the secret
    ordinary = sorted({path.parts[1] for path in copied if path.parts[0] == "source" and len(path.parts) > 2})
    kept = ["course.toml", "nbgrader_config.py"]
    if any(path.parts[0] == "problems" for path in copied):
        kept.append("problems/")
    kept += [f"source/{name}/" for name in ordinary]
    own = [name for name in ordinary if name not in course.settings.assignments]
    if old.settings.lti:
        notes.append(
            "No course of the LMS is connected to the new course. `uat lti` says how to connect one."
        )
    return NextTerm(course, kept, [*_notes_on_dates(old, own), *notes, *_notes_on_other_files(old, root)])


def _require_usable(root: Path, old_root: Path) -> None:
    if not (old_root / "course.toml").exists():
        raise UatError(f"{old_root} is not a course, since it has no course.toml. Give --from its folder.")
    if (root / "course.toml").exists():
        raise UatError(f"{root} is already a course. Choose another folder.")
    if root.resolve().is_relative_to(old_root.resolve()):
        raise UatError(f"{root} lies inside the course {old_root}. Choose a folder outside it.")
    if root.exists() and any(path.name != ".git" for path in root.iterdir()):
        raise UatError(f"{root} already holds files. With --from, name a new or empty folder.")


@contextmanager
def _removed_on_failure(root: Path) -> Iterator[None]:
    new_folders = [folder for folder in (root, *root.parents) if not folder.exists()]
    root.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except BaseException:
        for path in root.iterdir():
            if path.is_dir() and path.name != ".git":
                shutil.rmtree(path)
            elif path.name != ".git":
                path.unlink()
        for folder in new_folders:
            folder.rmdir()
        raise


def _student_ids(old: Course) -> set[str]:
    schedules = [each for named in old.settings.schedules.values() for each in named.values()]
    ids = [*old.settings.students, *(id for schedule in schedules for id in schedule.extensions)]
    ids += [id for student in private.roster(old.root) for id in student if id]
    return {id.casefold() for id in ids if len(id) >= SHORTEST_ID}


def _lasting_files(old: Course) -> Iterator[Path]:
    for folder in (old.root / "problems", old.root / "source"):
        if folder.is_dir():
            yield from (path for path in _files_under(folder, ()) if not _has_numbers(path, old))


def _files_under(folder: Path, parents: tuple[Path, ...]) -> Iterator[Path]:
    """Links are followed, so that editing a copy never changes the old course."""
    parents = (*parents, *folder.resolve().parents, folder.resolve())
    for path in sorted(folder.iterdir()):
        if any(map(path.match, DISPOSABLE)):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in parents:
            yield from _files_under(path, parents)


def _has_numbers(path: Path, old: Course) -> bool:
    """Whether `uat build` made it, perhaps for an assignment that course.toml no longer lists."""
    if path.suffix != ".ipynb" or not path.is_relative_to(old.root / "source"):
        return False
    if path.stem == path.parent.name and path.stem in old.names:
        return True
    with suppress(ValueError, LookupError, TypeError):
        return "uat" in json.loads(path.read_bytes())["metadata"]
    return False


def _copy(path: Path, old_root: Path, root: Path) -> Path:
    """Returns its place in the course. The copy can be edited, even if the old course is read-only."""
    place = path.relative_to(old_root)
    make_folder((root / place).parent)
    shutil.copyfile(path, root / place)
    (root / place).chmod(path.stat().st_mode & 0o777 | 0o600)
    return place


def _write_ignore_list(old_root: Path, root: Path) -> None:
    """The old list, and whatever ours has gained since."""
    old = old_root / ".gitignore"
    lines = old.read_bytes().splitlines() if old.exists() else []
    lines += [line for line in (STARTER / "gitignore").read_bytes().splitlines() if line not in lines]
    write_file(root / ".gitignore", b"\n".join([*lines, b""]), PUBLIC)


def _write_config(old: Course, root: Path) -> tuple[str, list[str]]:
    """Returns the id that the old course has in the exchange, and notes."""
    python = old.root / "nbgrader_config.py"
    source = (python if python.exists() else STARTER / python.name).read_bytes()
    try:
        statements = ast.parse(source).body
    except (SyntaxError, ValueError) as error:
        raise UatError(f"{python} does not load ({error}). Mend it first.") from None
    lines, id = source.splitlines(keepends=True), old.settings.course.id
    left_out: list[str] = []
    for statement in reversed(statements):
        if not isinstance(statement, ast.Assign):
            continue
        target = ast.unparse(statement.targets[0])
        if target.endswith(tuple(f".{key}" for key in OF_THE_OLD_COURSE)):
            del lines[statement.lineno - 1 : statement.end_lineno]
            left_out.insert(0, target)
            if target.endswith("course_id") and isinstance(statement.value, ast.Constant):
                id = str(statement.value.value).strip() if id == old.settings.course.id else id
    write_file(root / python.name, b"".join(lines), PUBLIC)
    notes = []
    if left_out:
        notes.append(f"nbgrader_config.py no longer sets {some(left_out)}, which described the old course.")
    if os.fsencode(old.root) + b"/" in b"".join(lines):
        notes.append(f"nbgrader_config.py still has a path in {old.root}. Change it before you go on.")
    return id, notes


def _choose_id(root: Path, old_id: str) -> list[str]:
    """Keep the id only if the exchange is the course's own. A shared one has the old work under that id."""
    settings, config, notes = (root / "course.toml").read_text("utf-8"), Config(), []
    try:
        config = PyFileConfigLoader(str(root / "nbgrader_config.py")).load_config()
    except Exception as error:
        notes.append(f"nbgrader_config.py does not load here ({error!r}). Copy what it needs, or mend it.")
    exchange = (root / config.Exchange["root"]).resolve() if "root" in config.Exchange else None
    id = old_id if exchange and exchange.is_relative_to(root) else _unused_id(old_id, exchange)
    stated = Course(root).settings.course.id
    if id != stated:
        write_file(root / "course.toml", with_course_key(settings, "id", id))
    if id != old_id and (computed := config.CourseDirectory.get("course_id", stated)) != stated:
        notes.append(
            f"nbgrader_config.py still gives the course the id {computed}. Change that before you release "
            "anything, or the old submissions in the exchange will be collected."
        )
    elif id != old_id:
        notes.append(
            f"The course's id is now {id}, because an exchange outside the course keeps the old submissions "
            f"under {old_id}, and they would be collected. Give students the new id. To use {old_id} again, "
            "first move its folder out of the exchange."
        )
    return notes


def _unused_id(old_id: str, exchange: Path | None) -> str:
    """The id with this year at its end, as in uat-2027 or uat-2027-2."""
    year = date.today().year
    parts = re.fullmatch(r"(.+?)(?:-(20\d\d)(?:-(\d+))?)?", old_id, re.DOTALL)
    assert parts
    first = int(parts[3] or 1) + 1 if parts[2] == str(year) else 1
    ids = (f"{parts[1][:85]}-{year}" + (f"-{number}" if number > 1 else "") for number in count(first))
    return next(id for id in ids if not (exchange and (exchange / id).exists()))


def _notes_on_dates(old: Course, ordinary: list[str]) -> list[str]:
    named = {name: each for table in old.settings.schedules.values() for name, each in table.items()}
    notes = []
    if dated := [name for name, each in named.items() if each.due is not None or each.due_by_section]:
        notes.append(
            f"The old due dates of {some(dated)} are now comments in course.toml. Until you write new ones, "
            "no work is late."
        )
    if ordinary:
        notes.append(
            f"Run `nbgrader generate_assignment` for {some(ordinary)}. Due dates that were set in nbgrader "
            "are not kept."
        )
    return notes


def _notes_on_other_files(old: Course, root: Path) -> list[str]:
    """We cannot tell whether the instructor's other files name students, so they are only listed."""
    known = {*private.FOLDERS, *(path.name for path in root.iterdir()), "source", "release", "exchange"}
    known |= {path.name for path in private.private_paths(old.root)}
    others = [path for path in sorted(old.root.glob("[!._]*")) if path.name not in known]
    names = [path.name + ("/" if path.is_dir() else "") for path in others]
    return [f"Not copied, so copy any that you need: {some(names)}."] if names else []
