"""Starting a course from the files in starter/."""

import json
from pathlib import Path

from autograder.course.folder import Course
from autograder.course.hooks import existing_course_id
from autograder.course.permissions import protect
from autograder.errors import UatError
from autograder.files.writing import write_file

STARTER = Path(__file__).with_name("starter")


def new_course(root: Path) -> Course:
    """An existing nbgrader course keeps its own config and ignore list, with ours added after them."""
    if (root / "course.toml").exists():
        raise UatError(f"{root} is already a course. Choose another folder.")
    root.mkdir(parents=True, exist_ok=True)
    settings = (STARTER / "course.toml").read_text("utf-8")
    is_nbgrader_course = (root / "source").is_dir() or any(root.glob("nbgrader_config.*"))
    if is_nbgrader_course and (id := existing_course_id(root)):
        settings = settings.replace('id = "uat"', f"id = {json.dumps(id, ensure_ascii=False)}", 1)
    for name, target in (("nbgrader_config.py", "nbgrader_config.py"), ("gitignore", ".gitignore")):
        with (root / target).open("ab") as file:
            file.write((b"\n" if file.tell() else b"") + (STARTER / name).read_bytes())
    write_file(root / "course.toml", settings)
    protect(root.resolve())
    course = Course(root)
    course.seed()  # makes the secret
    return course
