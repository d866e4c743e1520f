"""The report as one HTML page that needs no network and runs no script."""

import os
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

from autograder.assignments.outputs import output_path
from autograder.bank.results import Work
from autograder.course.progress import Progress
from autograder.files.writing import write_file
from autograder.gradebook.records import Records
from autograder.render.pages import render_page
from autograder.report.class_results import ClassResults, StudentResults
from autograder.report.copying import Suspicion, copying
from autograder.report.failures import named_mistakes, unexplained_failures
from autograder.report.fairness import fairness
from autograder.report.fingerprints import row_of
from autograder.report.scores import distribution, part_scores

WEAK = 0.8  # a part on which the class earned less than this share may need teaching again
MOST_PAIRS_IN_FULL = 50
MOST_PARTS_SHOWN = 3
LONGEST_CODE = 4000


def write_report(records: Records, path: Path | None, progress: Progress) -> tuple[Path, int]:
    """Returns where the report is, by default in reports/, and how many graded students it covers."""
    class_results = ClassResults(records, progress)
    path = path or records.course.root / "reports" / f"{records.name}.html"
    write_file(path, _page(class_results, path))
    return path, len(class_results.graded)


def _page(class_results: ClassResults, path: Path) -> str:
    """`path` is where the page will be, for its links to students' feedback."""
    records = class_results.records
    active, parts, evidence = class_results.active, part_scores(class_results), copying(class_results)

    def feedback_link(student: StudentResults) -> str:
        feedback = output_path(records, "feedback", student.id)
        reachable = student.state == "graded" and feedback.anchor == path.resolve().anchor
        return quote(Path(os.path.relpath(feedback, path.resolve().parent)).as_posix()) if reachable else ""

    return render_page(
        "report.html",
        title=records.course.title(records.name),
        name=records.name,
        written=f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}",
        states=Counter(student.state for student in class_results.students).most_common(),
        active=len(active),
        empty=len(class_results.graded) - len(active),
        distribution=distribution(class_results),
        parts=parts,
        weakest=sorted((each for each in parts if each.earned < WEAK), key=lambda each: each.earned),
        mistakes=named_mistakes(active),
        failures=unexplained_failures(active),
        fairness=fairness(class_results),
        copying=evidence,
        code=[_side_by_side(records, pair) for pair in evidence.pairs[:MOST_PAIRS_IN_FULL]],
        unscored=class_results.in_state("held", "unreadable", "error"),
        ungraded=class_results.in_state("ungraded"),
        missing=class_results.in_state("missing"),
        waiting=[student for student in class_results.students if student.waiting],
        notes=_notes(class_results.graded),
        feedback_link=feedback_link,
    )


def _notes(students: list[StudentResults]) -> list[tuple[str, list[StudentResults]]]:
    """The grader's flags with the students that each is about, the rarest first."""
    about = defaultdict(list)
    for student in students:
        for flag in student.flags:
            if not flag.endswith("wait for hand marks."):  # those have a line of their own
                about[flag].append(student)
    return sorted(about.items(), key=lambda note: len(note[1]))


def _side_by_side(records: Records, pair: Suspicion) -> dict[str, list[str]]:
    """The two students' code, by the number of each part in which it is most alike."""
    problems = [work.problem for work in pair.first.problems.values()]
    numbers = {each.row_of(part): each.number_of(part) for each in problems for part in each.parts}
    both = [records.work(pair.first.id), records.work(pair.second.id)] if pair.parts else []
    rows = pair.parts[:MOST_PARTS_SHOWN]
    return {numbers.get(row, row): [_code(cells, row) for cells in both] for row in rows}


def _code(cells: list[Work], row: str) -> str:
    return "\n\n".join(cell.source for cell in cells if cell.source and row_of(cell) == row)[:LONGEST_CODE]
