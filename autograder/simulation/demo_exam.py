"""The demo's exam: simulated students fill in their papers, which are scanned, marked and mostly reviewed."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from autograder.assignments.class_grading import mark_scans
from autograder.assignments.hand_marking import mark_by_hand
from autograder.course.folder import Course
from autograder.course.progress import Progress
from autograder.exams.copies import Exam
from autograder.exams.scans.contact_sheets import confirm
from autograder.exams.scans.review import Review
from autograder.gradebook.database import Gradebook
from autograder.gradebook.records import Records
from autograder.render.paper import essays
from autograder.simulation.hand import Hand
from autograder.simulation.scanning import DRAFT, careless
from autograder.simulation.sitting import Sitting, as_written, drawing_dpi, scan

MOST_SITTERS = 12  # since each paper takes about a second to simulate
MARKER = "ta1"


def sit_exam(
    course: Course, name: str, uat: Callable[..., None], say: Callable[[str], None], progress: Progress
) -> None:
    """The last paper is left unreviewed, so that there is something to try in the server."""
    exam, rng = Exam(course, name), np.random.default_rng(0)
    sitting, copies, folder = Sitting(exam), exam.copies[:MOST_SITTERS], Path("exams", name, "scans")
    written = {copy.code: sitting.answers(copy, rng.uniform(0.6, 0.95), rng) for copy in copies}
    sheets = (
        (sheet, careless(rng, tears=0))
        for copy in progress.track(copies, len(copies), "Simulating")
        for sheet in sitting.sheets(copy, written[copy.code], Hand(rng), drawing_dpi(DRAFT))
    )
    scan(sheets, DRAFT, course.root / folder / "stack", rng)
    say(f"Simulated students filled in {len(copies)} of the papers, which were scanned askew and any way up.")
    uat("exam", "mark", name, folder.as_posix())
    reviewed = copies[:-1] or copies
    with Gradebook(course) as gradebook:
        records, review = Records(gradebook, name), Review(exam, gradebook)
        boxes = [box for box in review.to_review() if exam.copy(box.page.copy) in reviewed]
        confirm(review, as_written(boxes, written), MARKER)
        mark_scans(records)
        for copy in reviewed:
            if (record := records.record(copy.student)) and record.result.parts:
                for space in essays(exam.handout(copy, "paper")):
                    points = round(space.part.points * rng.uniform(0.8, 2)) // 2
                    mark_by_hand(records, copy.student, space.label, str(points))
    say(f"A simulated TA checked {len(boxes)} readings and marked the proofs on {len(reviewed)} papers.")
    uat("status", name)
