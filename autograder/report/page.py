"""The report as one HTML page that needs no network and runs no script."""

import os
import re
from collections import Counter
from datetime import datetime
from functools import cache
from pathlib import Path
from urllib.parse import quote

from autograder.assignments.outputs import output_path
from autograder.bank.results import Work
from autograder.course.progress import Progress
from autograder.files.writing import write_file
from autograder.gradebook.records import Records
from autograder.render.pages import render_page
from autograder.report.attention import notes, tasks
from autograder.report.class_results import ClassResults, StudentResults
from autograder.report.copying import Suspicion, copying
from autograder.report.failures import named_mistakes, unexplained_failures
from autograder.report.fairness import fairness
from autograder.report.fingerprints import row_of
from autograder.report.scores import distribution, part_scores, weakest

MOST_PAIRS_IN_FULL = 50
MOST_PARTS_SHOWN = 3
LONGEST_CODE = 4000
COMMAND = re.compile(r"`((?:uat |nbgrader |--)[^`]*)`")  # messages are not Markdown: they quote students


def write_report(records: Records, path: Path | None, progress: Progress) -> tuple[Path, int]:
    """Returns where the report is, by default in reports/, and how many graded students it covers."""
    class_results = ClassResults(records, progress)
    path = path or records.course.root / "reports" / f"{records.name}.html"
    write_file(path, _page(class_results, path))
    return path, len(class_results.graded)


def _page(class_results: ClassResults, path: Path) -> str:
    """`path` is where the page will be, for its links to students' feedback."""
    records, active = class_results.records, class_results.active
    parts, evidence, variants = part_scores(class_results), copying(class_results), fairness(class_results)

    @cache
    def feedback_link(student: StudentResults) -> str:
        """Empty if the student has no feedback on the work that is handed in now."""
        feedback, folder = output_path(records, "feedback", student.id).resolve(), path.resolve().parent
        reachable = student.state == "graded" and feedback.is_file() and feedback.anchor == folder.anchor
        return quote(Path(os.path.relpath(feedback, folder)).as_posix()) if reachable else ""

    return render_page(
        "report/report.html",
        title=records.course.title(records.name),
        name=records.name,
        written=f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}",
        states=Counter(student.state for student in class_results.students),
        tasks=tasks(class_results, variants, evidence),
        notes=notes(class_results),
        graded=len(class_results.graded),
        active=len(active),
        empty=len(class_results.graded) - len(active),
        distribution=distribution(class_results),
        parts=parts,
        weakest=weakest(parts),
        on_paper_and_in_notebooks=len({student.on_paper for student in active}) > 1,
        questions_marked_by_hand=any(
            answer.by_hand and work.question for student in active for work, answer in student.answers
        ),
        mistakes=named_mistakes(class_results),
        failures=unexplained_failures(class_results),
        fairness=variants,
        copying=evidence,
        code=[_side_by_side(class_results, pair) for pair in evidence.pairs[:MOST_PAIRS_IN_FULL]],
        where_alike=_where_alike,
        feedback_link=feedback_link,
        split_commands=COMMAND.split,
    )


def _part_numbers(student: StudentResults) -> dict[str, str]:
    """By the id of each part's grade cell, in the order of the assignment."""
    return {work.problem.row_of(answer.part): work.number_of(answer) for work, answer in student.answers}


def _where_alike(pair: Suspicion, student: StudentResults) -> str:
    """The part or problem, in the feedback of one of the pair, in which they are most alike."""
    numbers = _part_numbers(student)
    places = [numbers[row] for row in pair.parts if row in numbers]
    return next(iter([*places, *pair.numbers, *(fit.problem for fit in pair.fits)]), "")


def _side_by_side(class_results: ClassResults, pair: Suspicion) -> dict[str, list[str]]:
    """The two students' code, by the number of each part in which it is most alike."""
    both = [class_results.work(pair.first), class_results.work(pair.second)] if pair.parts else []
    rows = pair.parts[:MOST_PARTS_SHOWN]
    labels = {row: number for row, number in _part_numbers(pair.first).items() if row in rows}
    labels |= {row: row for row in rows if row not in labels}  # code outside any part
    return {label: [_code(cells, row) for cells in both] for row, label in labels.items()}


def _code(cells: list[Work], row: str) -> str:
    return "\n\n".join(cell.source for cell in cells if cell.source and row_of(cell) == row)[:LONGEST_CODE]
