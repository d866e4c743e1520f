"""Noticing what `nbgrader submit` sends while the server runs, and answering it through the exchange."""

from collections.abc import Iterator
from pathlib import Path

from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import default
from nbgrader.utils import notebook_hash

from autograder.course.folder import Course
from autograder.course.nbgrader_app import configured_app
from autograder.files.writing import write_file
from autograder.gradebook.arrivals import Arrival
from autograder.gradebook.attempts import Attempts, stored_attempt
from autograder.gradebook.spellings import Spellings
from autograder.integrations.nbgrader.app import use_exchange
from autograder.integrations.nbgrader.inbound import Upload, upload_at

SECRET = "submission_secret.txt"  # which `nbgrader submit` writes last


class ExchangeWatch:
    def __init__(self, course: Course) -> None:
        app = configured_app(course)
        folders = CourseDirectory(parent=app, root=str(course.root))
        self._folder = Path(default.Exchange(coursedir=folders, parent=app).root, folders.course_id)
        self._settled: set[str] = set()

    def new_uploads(self, since: int) -> Iterator[Upload]:
        """Yields the whole uploads that came after this time, and that have not been settled."""
        inbound = self._folder / "inbound"
        names = {path.name for path in inbound.iterdir()} if inbound.is_dir() else set()
        for name in sorted(names - self._settled):
            upload = upload_at(inbound / name)
            if not upload or upload.arrived < since:
                self._settled.add(name)
            elif _secret_in(upload.path):
                yield upload

    def settle(self, upload: Upload) -> None:
        self._settled.add(upload.path.name)

    def collect(self, course: Course, upload: Upload) -> Arrival | None:
        """Collect the student's work as `uat collect` does. Returns None if this upload was not taken."""
        use_exchange(course, "Collect", upload.assignment, upload.student, update=True)
        student = Spellings(course, upload.assignment).kept_under(upload.student)
        attempts, secret = Attempts(course, student, upload.assignment), _secret_in(upload.path)
        for folder in (attempts.current, *attempts.others()):
            if _secret_in(folder) == secret and (sent := stored_attempt(folder).sent):
                notebooks = sorted(folder.glob("[!.]*.ipynb"))
                hashes = [notebook_hash(secret=secret, notebook_id=each.stem) for each in notebooks]
                return Arrival(
                    upload.assignment,
                    student,
                    sent,
                    answer_to=[str(self._folder / "feedback" / f"{each}.html") for each in hashes],
                    is_filed=True,
                )
        return None


def answer(arrival: Arrival, page: str) -> None:
    """Leave a page for `nbgrader fetch_feedback`. Feedback that staff have returned stays."""
    for path in map(Path, arrival.answer_to):
        if not path.exists():
            write_file(path, page)
            path.chmod(0o644)


def _secret_in(folder: Path) -> str:
    path = folder / SECRET
    try:
        is_plain = path.is_file() and not path.is_symlink() and path.stat().st_size < 1000
        return path.read_text(errors="replace") if is_plain else ""
    except PermissionError:  # its modes are set a moment later
        return ""
