"""The order in which papers are printed and handed out: by surname or id, within sections or rooms."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.bank.reading import plain_id
from autograder.errors import UatError
from autograder.exams.copies import Copy
from autograder.files.tables import read_table
from autograder.gradebook.database import EnrolledStudent

ID_HEADINGS = ("student", "student id", "id", "email", "email address")
MOST_NAMED = 10


@dataclass(frozen=True)
class Pile:
    """Papers that are handed out together, and have a sign-in list of their own."""

    title: str
    copies: list[Copy]


def piles(
    copies: Sequence[Copy], students: Mapping[str, EnrolledStudent], order: str, rooms: Mapping[str, str]
) -> list[Pile]:
    """`order` is surname, id, section or room. Copies without a name come last."""
    by_id = {plain_id(id): student for id, student in students.items()}
    named = {copy: by_id[plain_id(copy.student)] for copy in copies if copy.student}
    if order == "section" and not any(student.section for student in named.values()):
        raise UatError("No paper's student has a section. Give `uat roster` a column headed Section.")

    def title(student: EnrolledStudent) -> str:
        if order == "room":
            return rooms.get(student.id, "")
        return student.section if order == "section" else ""

    def place(copy: Copy) -> list[object]:
        student = named[copy]
        names = [] if order == "id" else [student.last_name or student.name or student.id, student.first_name]
        return [not title(student), *map(_sort_key, (title(student), *names, student.id))]

    grouped: dict[str, list[Copy]] = {}
    for copy in sorted(named, key=place):
        grouped.setdefault(title(named[copy]), []).append(copy)
    found = [Pile(_heading(order, name), own) for name, own in grouped.items()]
    if unnamed := [copy for copy in copies if not copy.student]:
        found.append(Pile("Spare copies" if named else "", unnamed))
    return found


def read_rooms(path: Path, students: Mapping[str, EnrolledStudent]) -> tuple[dict[str, str], list[str]]:
    """Each student's room by id, and notes on those whom the file and the roster do not share."""
    table = read_table(path, lambda headings: "room" in headings and bool(set(headings) & set(ID_HEADINGS)))
    if not table:
        raise UatError(f"{path} needs a column headed 'student', with ids, and one headed 'room'.")
    who = next(table.header.index(heading) for heading in ID_HEADINGS if heading in table.header)
    ids = {plain_id(alias): id for id, student in students.items() for alias in student.aliases}
    ids |= {plain_id(id): id for id in students}
    rooms: dict[str, str] = {}
    spellings: dict[str, str] = {}
    strangers = []
    for row, cells in table.records():
        typed = " ".join(cells[table.header.index("room")].split())
        room = spellings.setdefault(typed.casefold(), typed)
        if not (id := ids.get(plain_id(cells[who]))):
            strangers.append(f"'{cells[who][:40]}' (row {row})")
        elif room and rooms.setdefault(id, room) != room:
            raise UatError(f"{path} puts {id} in both {rooms[id]} and {room}. Mend row {row}.")
    if not rooms:
        raise UatError(f"{path} gives no student on the roster a room. Check the ids in it.")
    notes = [f"{path.name} lists ids that are not on the roster: {_some(strangers)}."] if strangers else []
    if roomless := [id for id in students if id not in rooms]:
        notes.append(f"{path.name} gives no room to {_some(roomless)}. Their papers come after the rooms'.")
    return rooms, notes


def _heading(order: str, name: str) -> str:
    if order not in ("section", "room"):
        return ""
    return f"{order.capitalize()}: {name}" if name else f"No {order}"


def _sort_key(text: str) -> list[str | int]:
    """Ávila sorts with Avila, and room 9 before room 10."""
    letters = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    pieces = re.split(r"([0-9]{1,30})", letters.casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more
