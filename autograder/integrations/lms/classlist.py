"""Any table with a row for each student: a plain roster, or an LMS's grades file."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from autograder.errors import UatError, nearest
from autograder.files.tables import Table, heading, read_table

# For each kind of column, its headings in order of preference. Moodle translates its own.
_HEADINGS = {
    "login": "sis login id, username, user name, login, login id, netid, user id, uid, id, anmeldename, "
    "benutzername, nom d'utilisateur, nombre de usuario",
    "number": "sis user id, orgdefinedid, student id, student number, student no, id number, "
    "matriculation number, matrikelnummer, id-nummer, numéro d'identification, "
    "número de id",
    "email": "email, email address, student email, mail, e-mail-adresse, adresse de courriel, "
    "dirección de correo",
    "first": "first name, given name, forename, first, vorname, prénom",
    "last": "last name, surname, family name, last, nachname, nom de famille, apellido(s), apellidos",
    "name": "full name, student name, name, student, vollständiger name, nom complet, nombre completo, "
    "nom, nombre",
    "role": "role",
    "group": "group, group name, groups, team, team name, pair, gruppe, groupe, grupo",
    "section": "section, sections, section name, section id, section number, class section, course section, "
    "lab section, tutorial, sec",
    "participant": "identifier, identifiant, identificador, id",
    "grade": "grade, bewertung, note, calificación",
    "maximum": "maximum grade, bestwertung, bestbewertung, beste bewertung, note maximale, "
    "calificación máxima",
    "sent": "last modified (submission), zuletzt geändert (abgabe), dernière modification (travail remis), "
    "última modificación (entrega)",
}
_WORKSHEET_HEADINGS = {
    "status": "status, statut, estado",
    "due": "due date, fälligkeitsdatum, abgabetermin, date limite, à remettre jusqu'au, fecha de entrega",
    "changeable": "grade can be changed, bewertung kann geändert werden, la note peut être modifiée, "
    "la calificación puede ser cambiada",
}
ID_KINDS = ("login", "number", "email", "canvas")  # the first that a row has gives a new student their id
REVEAL_IDENTITIES = (
    "Moodle hides whose work is whose, and each student is graded on their own numbers. Choose Reveal "
    "student identities in the assignment, and download the worksheet again"
)
NO_GROUP = re.compile(
    r"-|n/a|none|no group|default group|standardgruppe|groupe par défaut|grupo por defecto", re.IGNORECASE
)
STAFF = re.compile(r"teacher|instructor|professor|assistant|grader|designer|observer|^ta$", re.IGNORECASE)
# A line of Markdown that fences a block of code, or rules off a table's headings.
MARKUP = re.compile(r"(```|~~~).*|[-=*_:]{3,}")
SUMMARY = re.compile(r"(grand |class |overall )?(totals?|sum|average|mean|median|count)(:.*)?", re.IGNORECASE)


@dataclass(frozen=True)
class StudentRow:
    number: int  # as a spreadsheet shows it
    cells: list[str]
    ids: dict[str, str]  # by kind
    first_name: str
    last_name: str
    participant: str  # Moodle's number for the student in one assignment
    is_split_guessed: bool  # the file has only a full name

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    @property
    def main_id(self) -> tuple[str, str]:
        """The kind and the value of the most preferred id. Both are empty if the row has none."""
        return next(iter(self.ids.items()), ("", ""))

    @property
    def label(self) -> str:
        return self.name or self.main_id[1] or "no name"


class ClassList:
    def __init__(self, table: Table, id_column: str = "") -> None:
        self.table, self.columns = table, _columns(table.header)
        self.points_possible: list[str] = []
        kinds = self.columns.keys()
        self.is_worksheet = "participant" in kinds and ("sent" in kinds or {"grade", "maximum"} <= kinds)
        if self.is_worksheet:
            self.columns |= _places(table.header, _WORKSHEET_HEADINGS)
        header, records = [_squeezed(each) for each in table.header], table.records()
        for _, cells in records[:3]:
            if "pointspossible" in map(_squeezed, cells):
                self.points_possible = cells
        self.is_canvas = "id" in header and bool(self.points_possible or "sisloginid" in header)
        if self.is_canvas:
            self.columns["canvas"] = header.index("id")
        login = header[self.columns["login"]] if "login" in self.columns else ""
        if login == "id" and (self.is_canvas or self.is_worksheet):  # there it is the LMS's own number
            del self.columns["login"]
        if self.is_canvas and not self.points_possible:  # translated, it is the last row without an ID
            self.points_possible = next((c for _, c in records[1::-1] if not self.cell(c, "canvas")), [])
        if id_column:
            self.columns["login"] = header.index(_squeezed(id_column))
        self.rows: list[StudentRow] = []
        self.left_out: list[str] = []
        for number, cells in records:
            self._read(number, cells)

    @property
    def is_anonymous(self) -> bool:
        """Whether it is a worksheet of an assignment with anonymous submissions."""
        return self.is_worksheet and not any(row.ids or row.name for row in self.rows)

    def cell(self, cells: Sequence[str], kind: str) -> str:
        text = cells[self.columns[kind]] if kind in self.columns else ""
        return " ".join(unicodedata.normalize("NFC", text).split())

    def group_of(self, row: StudentRow) -> str:
        """The name of the student's group. Moodle puts all who have none in a default group."""
        name = self.cell(row.cells, "group")
        return "" if NO_GROUP.fullmatch(name) else name

    def _read(self, number: int, cells: list[str]) -> None:
        if list(map(heading, cells[: len(self.table.header)])) == self.table.header:
            return
        if is_markup(cells):
            return
        if self.is_canvas and not self.cell(cells, "canvas") and not self.cell(cells, "login"):
            return
        if any(cells[len(self.table.header) :]):
            raise UatError(
                f"Row {number} of {self.table.path} has more cells than there are headings. Put quotation "
                f"marks round any cell that holds '{self.table.separator}', or add the missing heading."
            )
        ids = {kind: id for kind in ID_KINDS if (id := _clean_id(self.cell(cells, kind)))}
        if "@" not in ids.get("email", "@"):
            del ids["email"]
        first, last = self.cell(cells, "first"), self.cell(cells, "last")
        name = self.cell(cells, "name")
        is_split_guessed = not (first or last or "," in name)
        if first or last:  # beside one of them, a column "Name" is the other
            first, last = first or name, last or name
        else:
            first, last = _split_name(name)
        digits = re.search(r"\d+$", self.cell(cells, "participant")) if self.is_worksheet else None
        row = StudentRow(number, cells, ids, first, last, digits[0] if digits else "", is_split_guessed)
        if reason := self._why_no_student(row):
            self.left_out.append(f"Row {number} ({row.label}) is {reason}, and was left out.")
        else:
            self.rows.append(row)

    def _why_no_student(self, row: StudentRow) -> str:
        login = row.ids.get("login", "")
        # Canvas translates its test student's name, but the login is always a hash.
        like_a_test = row.label.casefold() == "test student" or re.fullmatch("[0-9a-f]{40}", login)
        if (self.is_canvas and like_a_test) or login.endswith("_previewuser"):
            return "the LMS's test student"
        if STAFF.search(self.cell(row.cells, "role")):
            return "staff"
        filled = [cell for cell in row.cells if cell]
        if SUMMARY.fullmatch(filled[0]) and not any(letter.isalpha() for letter in "".join(filled[1:])):
            return "a total"
        return "a remark" if filled[0].startswith("# ") else ""


def is_markup(cells: Sequence[str]) -> bool:
    return all(MARKUP.fullmatch(cell.strip()) for cell in cells if cell.strip())


def read_class_list(path: Path, id_column: str = "") -> ClassList | None:
    """None if no row of the file names a column of ids."""

    def names_ids(headings: Sequence[str]) -> bool:
        if id_column:
            return _squeezed(id_column) in map(_squeezed, headings)
        return bool(_columns(headings).keys() & {*ID_KINDS, "participant"})

    # A line above the header may hold one such word, as in "Email: the course's address".
    table = read_table(path, lambda row: names_ids(row) and len(set(_columns(row).values())) > 1)
    table = table or read_table(path, names_ids)
    if not table and id_column:
        widest = read_table(path, lambda row: bool(_columns(row)))
        known = widest.rows[widest.header_row] if widest else []
        raise UatError(f"{path} has no column '{id_column}'. {nearest(id_column, known) if known else ''}")
    return ClassList(table, id_column) if table else None


@lru_cache(maxsize=1024)
def _squeezed(text: str) -> str:
    return heading(text).replace(" ", "")


def _places(headings: Sequence[str], known: Mapping[str, str]) -> dict[str, int]:
    """For each kind of column that is there, its index."""
    squeezed = [each.replace(" ", "") for each in headings]
    places = {}
    for kind, names in known.items():
        if found := [name for name in map(_squeezed, names.split(",")) if name in squeezed]:
            places[kind] = squeezed.index(found[0])
    return places


def _columns(headings: Sequence[str]) -> dict[str, int]:
    columns = _places(headings, _HEADINGS)
    if "student" in headings and columns.keys().isdisjoint(ID_KINDS):  # beside an id, it is the name
        columns["login"] = headings.index("student")
        columns = {kind: at for kind, at in columns.items() if kind == "login" or at != columns["login"]}
    return columns


def _clean_id(id: str) -> str:
    """Remove what spreadsheets and mail programs add: #0123, '0123, ="0123", 123.0 and Name <address>."""
    bare = re.sub(r"""^[#']|^mailto:|^="(.*)"$|^(\d+)[.,]0$|^.*<(\S+@\S+)>$""", r"\1\2\3", id)
    return "" if bare.casefold() in ("-", "n/a", "#n/a", "null") else bare


def _split_name(name: str) -> tuple[str, str]:
    last, comma, first = name.partition(",")
    if not comma:
        first, _, last = name.rpartition(" ")
    return first.strip(), last.strip()
