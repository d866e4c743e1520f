"""Packing an assignment, with our own source, as a Gradescope autograder."""

import json
import sys
from collections import defaultdict
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

import uatkit
from autograder.assignments.batch import Batch
from autograder.bank.folder import folder_files
from autograder.bank.reading import plain_id
from autograder.course.progress import Progress
from autograder.errors import UatError
from autograder.exams.notebooks import NoCopy
from autograder.files.writing import zipped
from autograder.gradebook.database import EnrolledStudent
from autograder.gradebook.records import Records
from autograder.grading.jobs import GradingSpec
from autograder.integrations.gradescope.bundle import INDEX, Bundle, Member, encode
from autograder.integrations.gradescope.results import ungraded

SCRIPTS = Path(__file__).with_name("scripts")
# At the versions installed here, so that both places give the same marks.
PINNED = ("ipython", "jinja2", "matplotlib", "msgspec", "numpy", "pytest")
LINUX_ONLY = "pyseccomp>=0.1.2"
SECONDS_TO_SPARE = 30
UNFINISHED = "The autograder failed or ran out of time. Tell your course staff, who can grade it again."


class Packer:
    def __init__(self, records: Records, domain: str, packages: Sequence[str], progress: Progress) -> None:
        self.batch, self.domain = Batch(records), domain.strip().lstrip("@")
        self.requirements = [*map(_pinned, (*PINNED, *packages)), LINUX_ONLY]
        self.members: list[Member] = []
        self.left_out: dict[str, list[str]] = defaultdict(list)  # ids, by what they lack
        self._specs: dict[str, bytes] = {}
        self._owners: dict[str, str] = {}  # by email
        self._common = "" if self.batch.handouts.exam else self._pack_spec("")
        students = self.batch.class_status.students.values()
        for student in progress.track(students, len(students), f"Packing {records.name}"):
            self._add(student)

    def _add(self, student: EnrolledStudent) -> None:
        """Gradescope tells an autograder only the submitter's email."""
        at_domain = {plain_id(f"{student.id}@{self.domain}")} if self.domain else set()
        emails = sorted(each for each in student.plain_ids | at_domain if "@" in each)
        for email in emails:
            if self._owners.setdefault(email, student.id) != student.id:
                raise UatError(
                    f"{self._owners[email]} and {student.id} share the email {email}, so Gradescope cannot "
                    "tell whose work is whose. Mend the roster and run `uat roster` again."
                )
        if not emails:
            self.left_out["no email on the roster"].append(student.id)
            return
        try:
            spec = self._common or self._pack_spec(student.id)
            self.members.append(Member(student.id, self.batch.class_status.aliases(student.id), emails, spec))
        except NoCopy:
            self.left_out["no copy of the exam"].append(student.id)

    def zip(self, show: str, minutes: int) -> bytes:
        if not self.members:
            and_copy = "" if self._common else " and notebook from `uat exam build --format notebook`"
            raise UatError(
                f"No student can be graded on Gradescope, which needs each one's email{and_copy}. "
                "Import a roster with `uat roster FILE`. If it has no emails, add --domain, like "
                "--domain example.edu."
            )
        # Read as text, so that a checkout with Windows line ends still gives scripts that run.
        scripts = {name: (SCRIPTS / name).read_text("utf-8") for name in ("setup.sh", "run_autograder")}
        python = f"{sys.version_info.major}.{sys.version_info.minor}"
        files: dict[str, str | bytes] = {
            **scripts,
            "settings.sh": f"python={python}\nseconds={60 * minutes - SECONDS_TO_SPARE}\n",
            "requirements.txt": "".join(f"{line}\n" for line in self.requirements),
            "unfinished.json": json.dumps(ungraded(UNFINISHED).results),
            INDEX: encode(Bundle(self.members, self._common, show)),
            **self._specs,
        }
        for package in (Path(uatkit.__file__).parent, Path(__file__).parents[2]):
            files |= {f"{package.name}/{name}": content for name, content in folder_files(package).items()}
        return zipped(files, executable=scripts)

    def _pack_spec(self, student: str) -> str:
        """Add what grading the student needs to the zip, and return its name there."""
        given = self.batch.handouts.given_to(student, self.batch.records.record(student), as_notebook=True)
        name = f"briefs/{len(self._specs)}.json"
        self._specs[name] = encode(GradingSpec.of(given.handout, self.batch.seed, "user"))
        return name


def _pinned(package: str) -> str:
    try:
        installed = metadata.distribution(package)
    except (metadata.PackageNotFoundError, ValueError):
        raise UatError(
            f"'{package}' is not installed here. Install it, so that Gradescope gets the same version."
        ) from None
    return f"{installed.name}=={installed.version.partition('+')[0]}"
