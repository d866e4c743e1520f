"""The report as one HTML page that needs no network and runs no script."""

import os
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

from autograder.assignments.outputs import output_path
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


@dataclass(frozen=True)
class SideBySide:
    number: str
    sources: list[str]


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

    def feedback_link(sheet: StudentResults) -> str:
        feedback = output_path(records, "feedback", sheet.student.id)
        reachable = sheet.state == "graded" and feedback.anchor == path.resolve().anchor
        return quote(Path(os.path.relpath(feedback, path.resolve().parent)).as_posix()) if reachable else ""

    return render_page(
        "report.html",
        title=records.course.title(records.name),
        name=records.name,
        written=f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}",
        states=Counter(sheet.state for sheet in class_results.sheets).most_common(),
        active=len(active),
        empty=len(class_results.graded) - len(active),
        distribution=distribution(class_results),
        parts=parts,
        weakest=sorted((each for each in parts if each.earned < WEAK), key=lambda each: each.earned),
        mistakes=named_mistakes(active),
        failures=unexplained_failures(active),
        fairness=fairness(class_results),
        copying=evidence,
        code=[_side_by_side(class_results, pair) for pair in evidence.pairs[:MOST_PAIRS_IN_FULL]],
        unscored=[sheet for sheet in class_results.sheets if sheet.state in ("held", "unreadable", "error")],
        ungraded=[sheet for sheet in class_results.sheets if sheet.state == "ungraded"],
        missing=[sheet for sheet in class_results.sheets if sheet.state == "missing"],
        waiting=[sheet for sheet in class_results.sheets if sheet.waiting],
        notes=_notes(class_results.graded),
        feedback_link=feedback_link,
    )


def _notes(sheets: list[StudentResults]) -> list[tuple[str, list[StudentResults]]]:
    """The grader's flags with the students that each is about, the rarest first."""
    about = defaultdict(list)
    for sheet in sheets:
        for flag in sheet.flags:
            if not flag.endswith("wait for hand marks."):  # those have a line of their own
                about[flag].append(sheet)
    return sorted(about.items(), key=lambda note: len(note[1]))


def _side_by_side(class_results: ClassResults, pair: Suspicion) -> list[SideBySide]:
    numbers = {
        attempt.problem.row_of(part): attempt.problem.number_of(part)
        for attempt in pair.first.attempts.values()
        for part in attempt.problem.parts
    }
    works = [
        class_results.records.work(sheet.student.id) for sheet in (pair.first, pair.second) if pair.parts
    ]
    return [
        SideBySide(
            numbers.get(row, row),
            [
                "\n\n".join(each.source for each in work if each.source and row_of(each) == row)[
                    :LONGEST_CODE
                ]
                for work in works
            ],
        )
        for row in pair.parts[:MOST_PARTS_SHOWN]
    ]
