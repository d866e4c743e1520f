"""Adding and updating students from a class list. Nobody is ever removed."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.bank.reading import plain_id
from autograder.course.folder import Course
from autograder.errors import UatError, some
from autograder.files.tables import read_table
from autograder.files.writing import is_usable_id
from autograder.gradebook.database import EnrolledStudent, Gradebook
from autograder.integrations.lms.classlist import (
    REVEAL_IDENTITIES,
    ClassList,
    StudentRow,
    is_markup,
    read_class_list,
)
from autograder.integrations.lms.student_index import StudentIndex, moodle_key, name_key, names_agree

NO_ID = re.compile(r"\s|^(names?|students|roster)$", re.IGNORECASE)
OR_CHOOSE = "or choose another column with --id-column."
# As in CAMPUS\kim, auth0|5f7c and kim_example.com#EXT#@tenant.example, but not a path, a formula or a number.
LOGIN = re.compile(r"(?![\d,.]+(E\+\d+)?$)[^\s./\\=#][^\s,;]*", re.IGNORECASE)


@dataclass
class Enrolment:
    added: list[str]
    updated: list[str]
    unchanged: list[str]
    absent: list[str]  # in the gradebook, but not in this file
    dropped: list[str]  # in this file, though they have left the course
    notes: list[str]


def import_roster(course: Course, path: Path, id_column: str = "") -> Enrolment:
    with course.lock("roster"), Gradebook(course, create=True) as gradebook:
        return _enrol(gradebook, path, id_column)


def _enrol(gradebook: Gradebook, path: Path, id_column: str) -> Enrolment:
    class_list = read_class_list(path, id_column) or _bare_list(path)
    if not class_list.rows:
        raise UatError(f"{path} has no students under its headings. Export the class again.")
    if class_list.is_anonymous:
        raise UatError(f"{path} names no student. {REVEAL_IDENTITIES}, or use an export of the gradebook.")
    index, notes = StudentIndex(gradebook), list(class_list.left_out)
    students: dict[str, tuple[StudentRow, EnrolledStudent]] = {}
    participants = {}
    for row, id in zip(class_list.rows, _ids(class_list, index, notes), strict=True):
        earlier, known = students.get(plain_id(id), (row, EnrolledStudent(id)))
        if earlier is not row:
            _require_one_person(path, id, earlier, row)
        repeats = {kind for kind in ("login", "number") if plain_id(row.ids.get(kind, "")) == plain_id(id)}
        other_ids = {kind: value for kind, value in row.ids.items() if kind not in (*repeats, "email")}
        names = _names(row, known if earlier is not row else index.roster.get(id, known))
        email = row.ids.get("email", known.email)
        # A student who is in several sections may have a row for each.
        sections = dict.fromkeys(filter(None, (known.section, class_list.cell(row.cells, "section"))))
        student = EnrolledStudent(known.id, *names, email, known.other_ids | other_ids, ", ".join(sections))
        students[plain_id(id)] = row, student
        if row.participant:
            participants[moodle_key(row.participant)] = student.id
            participants[moodle_key(row.participant, row.name)] = student.id
    gradebook.save_students(student for _, student in students.values())
    index.remember(participants)
    if sheets := class_list.table.other_sheets:
        notes.append(f"Only the sheet '{class_list.table.sheet}' was read, and not '{', '.join(sheets)}'.")
    before, after = index.roster, gradebook.students()
    ids, dropped = [student.id for _, student in students.values()], gradebook.dropped()
    notes += notes_on_moves(gradebook.course, before, after)
    return Enrolment(
        added=[id for id in ids if id not in before],
        updated=[id for id in ids if id in before and before[id] != after[id]],
        unchanged=[id for id in ids if before.get(id) == after[id]],
        absent=sorted(id for id in before.keys() - ids if plain_id(id) not in dropped),
        dropped=[id for id in ids if plain_id(id) in dropped],
        notes=notes,
    )


def notes_on_moves(
    course: Course, before: Mapping[str, EnrolledStudent], after: Mapping[str, EnrolledStudent]
) -> Iterator[str]:
    """A student's new section also sets the deadlines of the work that they handed in before they moved."""
    submitters = {
        name: set(map(plain_id, course.submitters(name)))
        for name in course.all_names
        if (schedule := course.schedule(name)) and schedule.due_by_section
    }
    for id, student in before.items():
        names = [name for name, ids in submitters.items() if plain_id(id) in ids]
        if names and student.section not in ("", after[id].section):
            yield (
                f"{id} has moved from section {student.section} to {after[id].section}, whose deadlines now "
                f"hold for the work that they have handed in for {some(names)}. Check `uat status --student "
                f"{id}`, and give the old deadline back with `uat extend`."
            )


def _names(row: StudentRow, known: EnrolledStudent) -> tuple[str, str]:
    """The first and last name. A guess at where the last name starts never replaces what is known."""
    if row.is_split_guessed and known.first_name and known.last_name and names_agree(row.name, known.name):
        return known.first_name, known.last_name
    return row.first_name or known.first_name, row.last_name or known.last_name


def _ids(class_list: ClassList, index: StudentIndex, notes: list[str]) -> list[str]:
    """Each row's student id. Someone already here keeps theirs, since it decides their numbers."""
    emails = {plain_id(row.ids["email"]) for row in class_list.rows if "email" in row.ids}
    mailboxes = Counter(email.partition("@")[0] for email in emails)
    owned = {index.find(dict([row.main_id])) for row in class_list.rows}
    usual = Counter(row.main_id[0] for row in class_list.rows).most_common(1)[0][0]
    padded = {id.lstrip("0"): id for id in index.roster if re.fullmatch(r"0\d+", id)}
    taken = {plain_id(id) for row in class_list.rows for id in row.ids.values()} | set(mailboxes)
    ids, new_ids = [], {}
    for row in class_list.rows:
        where = f"Row {row.number} of {class_list.table.path}"
        if not row.ids:
            advice = "Use an export of the gradebook" if row.participant else "Give it one, or delete the row"
            raise UatError(f"{where} ({row.label}) has no id or email address. {advice}.")
        kind, id = row.main_id
        by_other_id = index.find(row.ids)
        if known := index.find({kind: id}) or (by_other_id not in owned and by_other_id):
            ids.append(known)
            continue
        if kind == "email":
            mailbox = id.partition("@")[0]
            if mailboxes[plain_id(mailbox)] == 1:
                id = index.by_mailbox(id) or (id if index.with_id(mailbox) else mailbox)
        if not is_usable_id(id) and LOGIN.fullmatch(id):
            if id not in new_ids:
                new_ids[id] = respelled(id, taken, index)
                taken.add(plain_id(new_ids[id]))
                notes.append(f"'{id}' cannot name a folder, so the student's id is {new_ids[id]}.")
            id = new_ids[id]
        _require_usable(where, id, padded)
        if kind != usual:
            notes.append(f"Row {row.number} ({row.label}) has no {usual}, so the student's id is {id}.")
        ids.append(id)
    return ids


def respelled(login: str, taken: set[str], index: StudentIndex) -> str:
    """An id that can name a folder and is nobody else's. The student may still type their login."""
    id = re.sub(r"[^\w.@'-]|^\W|\.$", "_", login)
    while plain_id(id) in taken or index.with_id(id):
        id += "_"
    return id


def _require_usable(where: str, id: str, padded: dict[str, str]) -> None:
    has_id = f"{where} has the id '{id}', which"
    as_text = "Export the file again, or format the column as text."
    if re.fullmatch(r"\d+([.,]\d+)?E\+\d+|\d+[.,]0+|\d{1,3}([,. ]\d{3})+", id, re.IGNORECASE):
        raise UatError(f"{has_id} a spreadsheet has taken for a number. {as_text}")
    if id in padded:
        raise UatError(f"{has_id} looks like {padded[id]} without its zeros. {as_text}")
    if " " in id:
        raise UatError(f"{has_id} must have no spaces. Delete the row if it is no student, {OR_CHOOSE}")
    if not is_usable_id(id):
        raise UatError(f"{has_id} cannot name a folder. Keep to letters, digits and . _ - + @, {OR_CHOOSE}")


def _require_one_person(path: Path, id: str, one: StudentRow, other: StudentRow) -> None:
    if one.name and other.name and name_key(one.name) != name_key(other.name):
        raise UatError(
            f"Rows {one.number} and {other.number} of {path} give the id '{id}' to both {one.label} and "
            f"{other.label}. Correct one, {OR_CHOOSE}"
        )


def _bare_list(path: Path) -> ClassList:
    """One id or email address on each line, under no heading."""
    table = read_table(path, any)
    rows = [[] if is_markup(row) else row for row in table.rows] if table else []
    lines = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    if not table or any(len(line) > 1 or NO_ID.search(line[0]) for line in lines if line):
        raise UatError(
            f"{path} has no column of ids. Head one with id, username or email, or name it with --id-column."
        )
    kind = "email" if all("@" in line[0] for line in lines if line) else "id"
    class_list = ClassList(replace(table, rows=[[kind], *lines], header_row=0))
    class_list.rows = [replace(row, number=row.number - 1) for row in class_list.rows]
    return class_list
