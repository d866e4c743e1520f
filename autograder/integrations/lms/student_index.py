"""Finding the one student that an id, an account or a name means."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping

from autograder.bank.reading import plain_id
from autograder.errors import UatError, nearest
from autograder.files.writing import read_versioned, write_versioned
from autograder.gradebook.database import EnrolledStudent, Gradebook

FORMAT = 1


class StudentIndex:
    """The roster, searchable by any id, name or LMS account."""

    def __init__(self, gradebook: Gradebook) -> None:
        self.course = gradebook.course
        self._path = gradebook.course.private / "accounts.json"
        # Moodle's participant numbers and the senders that staff have assigned. They are not among a
        # student's `other_ids`, since each assignment has new ones and nobody types them.
        self.accounts = read_versioned(self._path, FORMAT).get("accounts", {})
        self.roster = gradebook.students()
        folders = (path.name for path in (gradebook.course.root / "submitted").glob("*") if path.is_dir())
        self._ids = {plain_id(id): id for id in (*folders, *self.roster)}
        self._owners: dict[tuple[str, str], set[str]] = defaultdict(set)
        for student in self.roster.values():
            self.add(student)

    def add(self, student: EnrolledStudent) -> None:
        self._ids.setdefault(plain_id(student.id), student.id)
        self._owners["name", name_key(student.name)].add(student.id)
        for kind, value in {**student.other_ids, "email": student.email}.items():
            self._owners[_family(kind), plain_id(value)].add(student.id)

    def with_id(self, id: str, kind: str = "login") -> set[str]:
        if kind != "canvas" and plain_id(id) in self._ids:
            return {self._ids[plain_id(id)]}
        return set(self._owners.get((_family(kind), plain_id(id)), ())) if id else set()

    def named(self, name: str) -> set[str]:
        return set(self._owners.get(("name", name_key(name)), ())) if name_key(name) else set()

    def find(self, ids: Mapping[str, str]) -> str | None:
        """The owner of the first of these ids that belongs to exactly one student."""
        for kind, id in ids.items():
            if len(owners := self.with_id(id, kind)) == 1:
                return owners.pop()
        return None

    def by_mailbox(self, email: str) -> str | None:
        """The student whose id is what comes before the @, unless they have an address of their own."""
        id = self._ids.get(plain_id(email.partition("@")[0]))
        return None if id in self.roster and self.roster[id].email else id

    def require(self, typed: str) -> str:
        if not (student := self.find({"login": typed})):
            raise UatError(
                f"The roster has no student '{typed}'. {nearest(typed, list(self.roster))} "
                "`uat roster FILE` adds students."
            )
        return student

    def remember(self, accounts: Mapping[str, str]) -> None:
        if accounts:
            self.accounts.update(accounts)
            write_versioned(self._path, FORMAT, accounts=self.accounts)


def name_key(name: str) -> str:
    """Systems differ in the order of a name's parts, and drop its accents and punctuation from file names."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    plain = re.sub("[\u0300-\u036f'’.\"`&<>|:/\\\\]", "", letters)
    return " ".join(sorted(re.sub(r"[,_-]", " ", plain).split()))


def names_agree(one: str, other: str) -> bool:
    """Whether they have the same words, or one only adds some, such as a middle name."""
    shorter, longer = sorted((set(name_key(name).split()) for name in (one, other)), key=len)
    return bool(shorter) and shorter <= longer


def moodle_key(number: str, name: str = "") -> str:
    """A participant in `StudentIndex.accounts`. The name tells them from a group that has the same number."""
    return f"Moodle {number} {name_key(name)}".strip()


def _family(kind: str) -> str:
    """Canvas's own numbers can equal anybody's student number."""
    return "canvas" if kind == "canvas" else "any"
