"""The long work that staff can start. Each calls its command's function, and says what came of it."""

import tempfile
from pathlib import Path

from autograder.assignments.class_grading import GradingOptions, grade_class
from autograder.course.folder import Course
from autograder.course.progress import Progress
from autograder.errors import UatError, counted
from autograder.exams.notebooks import ARCHIVE
from autograder.gradebook.database import Gradebook
from autograder.gradebook.dates import require_readable_dates
from autograder.gradebook.export import export_table, why_blank
from autograder.gradebook.opening import records_of
from autograder.gradebook.records import Records
from autograder.integrations.lms.exporting import ExportOptions, export_into
from autograder.integrations.lms.return_notes import WHERE_TO_UPLOAD, return_warnings
from autograder.integrations.lms.returning import return_feedback
from autograder.integrations.nbgrader.grading import grade_ordinary
from autograder.report.page import write_report
from autograder.server.staff.filters import without_commands
from autograder.server.staff.tasks import Outcome


def can_release(course: Course, name: str) -> bool:
    """Whether students get it from us: a homework, or an exam that has notebooks."""
    return name in course.settings.assignments or (course.root / "exams" / name / ARCHIVE).exists()


def release(name: str, gradebook: Gradebook, progress: Progress) -> Outcome:
    if name in gradebook.course.settings.exams:
        require_readable_dates(gradebook.course)
        gradebook.note_release(name)
        return Outcome(["Each student can now download their own copy here."])
    from autograder.integrations.nbgrader.app import release_assignment  # this takes seconds

    release_assignment(gradebook.course, name, progress)
    return Outcome([f"Students can now download it here, or run `nbgrader fetch_assignment {name}`."])


def collect(name: str, gradebook: Gradebook, progress: Progress) -> Outcome:
    from autograder.integrations.nbgrader.app import use_exchange  # this takes seconds

    step = use_exchange(gradebook.course, "Collect", name, update=True)
    progress.warn(getattr(step, "notes", []))  # a site's own exchange has none
    submissions = counted(len(gradebook.course.submitters(name)), "submission")
    return Outcome([f"The course now has {submissions}. Next, grade what has changed."])


def grade(name: str, jobs: int, gradebook: Gradebook, progress: Progress) -> Outcome:
    records, options = records_of(gradebook, name), GradingOptions(jobs=jobs)
    if isinstance(records, Records):
        summary = grade_class(records, options, progress)
    else:
        summary = grade_ordinary(records, options, progress)
    if not summary.states:
        return Outcome(["Nothing has been handed in that can be graded."])
    progress.warn(without_commands([summary.unscored[id] for id in sorted(summary.unscored)]))
    states = ", ".join(f"{number} {state}" for state, number in summary.states.most_common())
    unchanged = summary.states.total() - summary.run
    return Outcome(
        [
            f"The work of {counted(summary.run, 'student')} was run, and {unchanged} had not changed.",
            f"Now: {states}.",
        ]
    )


def hand_back(name: str, solutions: bool, gradebook: Gradebook, progress: Progress) -> Outcome:
    returned = return_feedback(records_of(gradebook, name), solutions, None, progress)
    progress.warn(return_warnings(returned, solutions))
    if not returned.statuses and not returned.kept_back:
        raise UatError("Nobody has feedback yet, so nothing was returned.")
    outcome = Outcome([f"Feedback has been returned to {counted(len(returned.statuses), 'student')}."])
    if returned.by_exchange:
        outcome.sentences.append(
            f"{len(returned.by_exchange)} of them can also run `nbgrader fetch_feedback {name}`."
        )
    if returned.by_zip:
        packed = counted(sum(map(len, returned.by_zip.values())), "student")
        advice = (WHERE_TO_UPLOAD[system] for system in returned.by_zip)
        outcome.sentences.append(" ".join([f"A zip has the files of {packed}.", *advice]))
        outcome.link = "Download the zip", "downloads.returned_zip"
    return outcome


def report(name: str, gradebook: Gradebook, progress: Progress) -> Outcome:
    _, graded = write_report(Records(gradebook, name), None, progress)
    sentence = f"The report covers {counted(graded, 'graded student')}."
    return Outcome([sentence], link=("Open the report", "downloads.report"))


def table(name: str, suffix: str, gradebook: Gradebook, progress: Progress) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, f"{name or 'all'}-grades.{suffix}")
        rows = export_table(gradebook, name or None, out)
        content = out.read_bytes()
    progress.warn(without_commands(why_blank(rows)))
    blank = sum(row["score"] is None for row in rows)
    sentence = f"The table has {counted(len(rows) - blank, 'final grade')}, with {blank} left blank."
    return Outcome([sentence], file=(out.name, content))


def lms_file(
    name: str, file: tuple[str, bytes], options: ExportOptions, gradebook: Gradebook, progress: Progress
) -> Outcome:
    """`file` has a name that is safe in a path, and its contents."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, file[0])
        source.write_bytes(file[1])
        # An LMS may refuse a file that is called something else, and a workbook must end in .xlsx.
        out = Path(folder, "filled", source.name)
        try:
            columns = export_into(gradebook, name or None, source, out, options)
        except UatError as error:
            raise UatError(str(error).replace(f"{folder}/", "")) from None
        outcome = Outcome([], file=(out.name, out.read_bytes()))
    for each, filled in columns.items():
        if filled:
            written = counted(len(filled.grades), "grade")
            outcome.sentences.append(f"{each} has {written} under “{filled.column.heading}”.")
            progress.warn(note if name else f"{each}: {note}" for note in filled.notes)
        else:
            progress.warn(
                [f"{each} has no column of that name or title. Export it alone, and name its column."]
            )
    return outcome
