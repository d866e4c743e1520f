"""Forming an assignment's groups, from ids that staff type or from a table."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from autograder.assignments.batch import Batch
from autograder.errors import UatError
from autograder.gradebook.database import Gradebook
from autograder.gradebook.groups import MOST_MEMBERS
from autograder.gradebook.records import Records
from autograder.integrations.lms.classlist import read_class_list
from autograder.integrations.lms.student_index import StudentIndex


def form_groups(records: Records, typed: Sequence[Sequence[str]]) -> list[list[str]]:
    """Store all of these groups, or none. Returns them with each id as the roster has it."""
    if records.name in records.course.settings.exams:
        raise UatError(f"{records.name} is an exam, in which each student has a copy of their own.")
    with records.course.lock(records.name):
        index = StudentIndex(records.gradebook)
        groups = [list(map(index.require, members)) for members in typed]
        if twice := [id for id, times in Counter(id for each in groups for id in each).items() if times > 1]:
            raise UatError(f"{twice[0]} is listed twice, and a student can be in only one group.")
        for members in groups:
            if len(members) > MOST_MEMBERS:
                raise UatError(
                    f"The group of {members[0]} has {len(members)} members, and the limit is {MOST_MEMBERS}. "
                    "If these are sections, give them to `uat roster` in a column headed Section."
                )
        batch = Batch(records)
        named = (batch.groups.spelling(id) for members in groups for id in members)
        affected = {member for id in named for member in batch.groups.members(id)}
        with records.gradebook.transaction():
            for id in affected:
                batch.history.share_hand_marks(batch.groups.members(id))
            for members in groups:
                batch.groups.form(members)
        for id in sorted(affected):  # nobody may keep the feedback of a group that they have left
            batch.refresh(id)
    return groups


def groups_in_file(gradebook: Gradebook, path: Path) -> list[list[str]]:
    """A student whose cell for the group is empty works alone."""
    class_list = read_class_list(path)
    if not class_list or "group" not in class_list.columns:
        raise UatError(f"{path} needs a column of ids or email addresses, and one headed Group.")
    index = StudentIndex(gradebook)
    groups: dict[object, dict[str, None]] = defaultdict(dict)
    for row in class_list.rows:
        student = index.find(row.ids) or index.by_mailbox(row.ids.get("email", ""))
        if not student:
            raise UatError(
                f"Row {row.number} of {path} ({row.label}) is not on the roster. Run `uat roster` first."
            )
        groups[class_list.group_of(row).casefold() or (student,)][student] = None
    return list(map(list, groups.values()))
