"""A notebook's last cell, which lists what is still to do, and the self-check of an essay."""

import sys
from textwrap import fill
from typing import Any

from autograder.bank.answer_status import (
    NOT_ANSWERED,
    Answer,
    Status,
    is_starter,
    of_failed_cell,
    of_short_answer,
)
from autograder.bank.run_log import VALIDATE_SECONDS, Definition, OutOfTime, is_validating, log
from autograder.bank.saved_notebook import NotFound, SavedNotebook
from autograder.bank.student_api import _notebook, _report, _saved

WIDTH = 82  # Validate cuts off longer lines
HOW_TO_WRITE = "Double-click the cell above, write your answer, and save the notebook."
NOT_RUN = Status("✗", "no code cell that has been run sets it.", "NameError")
NOT_SAVED = Status("✗", "the saved notebook does not have the cell that set it.")
WRITTEN = Status("●", "written.")
NOT_TRIED = Status("●", "written, but not tried by its self-check.")


def check_essay(number: str) -> None:
    """Say whether an essay is written in the notebook as it was last saved."""
    try:
        saved = _saved()
    except NotFound as cause:
        print(f"{cause} Check for yourself that you have written {number} in the cell above.")
        return
    if words := len(saved.essays.get(number, "").split()):
        length = f"{words} word{'' if words == 1 else 's'}"
        _report(number, Status("●", f"{length} in the notebook as last saved. A person marks it."))
    else:
        _report(number, Status("○", f"not answered yet in the notebook as last saved. {HOW_TO_WRITE}"))


def checklist() -> None:
    """List what is unanswered or needs mending. It cannot say whether an answer is right."""
    answers = [Answer(**each) for each in _notebook.answers]
    if not answers:  # marking loads none
        return
    try:
        saved, cause = _saved(), ""
    except NotFound as error:
        saved, cause = None, str(error)
    statuses = {each: _status(each, saved) for each in answers if saved or not each.is_essay}
    to_do = _to_do(statuses)
    unseen = [each.number for each in answers if each not in statuses]
    if to_do:
        lines = ["Still to do:", "", *to_do]
    elif unseen:
        lines = ["● Everything apart from the essays is answered."]
    else:
        lines = ["✓ Everything is answered. Marking will show whether the answers are right."]
    lines += ["", *_notes(statuses, saved)]
    if unseen:
        lines.append(f"{cause} The essays were not checked, so check them yourself: {', '.join(unseen)}.")
    elif cause:
        lines.append(f"{cause} Remember to save it before you hand it in.")
    _show(lines, is_ready=not to_do and not unseen)


def _to_do(statuses: dict[Answer, Status]) -> list[str]:
    lines = [] if _notebook.student else ["○ Your id: type it in the STUDENT_ID cell, and choose Run All."]
    for answer, status in statuses.items():
        if not status.is_fine and status is not NOT_SAVED:
            lines.append(status.line(answer.label))
    if unsaved := dict.fromkeys(each.number for each in statuses if statuses[each] is NOT_SAVED):
        lines.append(
            f"✗ {', '.join(unsaved)}: the code that was run is not in the saved notebook. Save it, and run "
            "this cell again. If this line stays, choose Run All."
        )
    return lines


def _notes(statuses: dict[Answer, Status], saved: SavedNotebook | None) -> list[str]:
    notes = []
    if untried := [each.name for each in statuses if statuses[each] is NOT_TRIED]:
        notes.append(f"No self-check has tried the latest version of {', '.join(untried)}.")
    if saved:
        unrun = [source for source, problem in saved.code.items() if problem and source not in log.sources]
        if unrun:
            notes.append(
                "Some saved cells have not been run, so this list may be out of date. Choose Run All."
            )
        notes.append(f"This list goes by {saved.path.name} as it was last saved.")
    return notes


def _show(lines: list[str], is_ready: bool) -> None:
    stream = sys.stderr if is_validating() and not is_ready else sys.stdout
    for line in lines:
        print(fill(line, WIDTH, subsequent_indent="  " if line.startswith(("○", "✗")) else ""), file=stream)


def _status(answer: Answer, saved: SavedNotebook | None) -> Status:
    if answer.is_essay:
        return WRITTEN if saved and answer.number in saved.essays else NOT_ANSWERED
    definition = _definition_that_counts(answer, saved)
    status = _status_of(answer.name, definition) if definition else NOT_RUN
    if saved and log.ran_out_of_time and status.error in (OutOfTime.__name__, "NameError"):
        return _status_without_running(answer, saved)
    if saved and definition and status.is_fine and definition.source not in saved.code:
        return NOT_SAVED
    return status


def _definition_that_counts(answer: Answer, saved: SavedNotebook | None) -> Definition | None:
    """As in marking, the last answer within the problem counts, and a stray starter does not undo it."""
    definitions = log.definitions[answer.name]
    if not saved or not definitions or definitions[-1].source not in saved.code:
        return definitions[-1] if definitions else None

    def rank(definition: Definition) -> tuple[bool, ...]:
        is_answer = not definition.error and not is_starter(definition.value)
        return is_answer, saved.code[definition.source] == answer.problem, bool(definition.error)

    return max((each for each in reversed(definitions) if each.source in saved.code), key=rank)


def _status_of(name: str, definition: Definition) -> Status:
    form = _notebook.blanks.get(name, ())
    if definition.error:
        return of_failed_cell(definition.error, form)
    return of_short_answer(definition.value, form) if form else _function_status(name, definition.value)


def _function_status(name: str, function: Any) -> Status:
    if is_starter(function):
        return NOT_ANSWERED
    if not callable(function):
        return Status("✗", "it is not a function.")
    tried, status = log.self_checks.get(name, (None, NOT_TRIED))
    return status if tried is function else NOT_TRIED


def _status_without_running(answer: Answer, saved: SavedNotebook) -> Status:
    """Validate cannot wait as long as marking does, so the self-check that was saved speaks for slow code."""
    if shown := saved.shown_status(answer.name):
        return shown
    if answer.seconds > VALIDATE_SECONDS:
        return WRITTEN
    return Status("✗", "it took too long for Validate. Choose Run All, save, and validate again.")
