"""An account of all of an exam's scanned pages, and of what a person has still to settle."""

from collections.abc import Iterator

from autograder.errors import some
from autograder.exams.copies import Exam
from autograder.exams.scans.scripts import ScannedScript, Scripts
from autograder.exams.scans.store import ScanStore
from autograder.gradebook.records import Records


class Account:
    def __init__(self, exam: Exam, store: ScanStore) -> None:
        self.counts, scripts = store.counts(), Scripts(exam, store)
        self.scripts = scripts.all()
        self.unplaced, self.foreign = store.in_state("unplaced"), store.in_state("foreign")
        self.repeated = store.in_state("repeated")
        self.disputed = sorted({page.copy for page in store.in_state("disputed")})
        self.unused = sorted({page.copy for page in store.in_state("blank")} & scripts.copies.keys())
        self.incomplete = [script for script in self.scripts if script.missing]
        self.unnamed = [script for script in self.scripts if not script.student and script.pages]
        records = Records(store.gradebook, exam.name)
        # Their students have another scanned copy, or marks from elsewhere.
        self.clashing = [
            script
            for script in self.scripts
            if script.student
            and script.pages
            and (len(scripts.copies_of(script.student)) > 1 or scripts.has_other_marks(script, records))
        ]
        self.mixed = [script for script in self.scripts if len({page.layout for page in script.pages}) > 1]

    @property
    def needs_person(self) -> bool:
        return any((self.unplaced, self.disputed, self.incomplete, self.unnamed, self.clashing, self.mixed))

    def notes(self, most: int) -> Iterator[str]:
        """What is not simply placed or blank, with at most so many lines of each kind."""
        pages = {"Unplaced": self.unplaced, "Foreign": self.foreign, "Repeated": self.repeated}
        kinds = {kind: [f"{page.source}. {page.note}" for page in own] for kind, own in pages.items()}
        kinds["Incomplete"] = [f"{_whose(script)}. {script.obstacles[0]}" for script in self.incomplete]
        for kind, lines in kinds.items():
            yield from (f"{kind}: {line}" for line in lines[:most])
            if len(lines) > most:
                yield f"{kind}: {len(lines) - most} more, which `uat serve` lists."
        for text, copies in (
            ("Scanned more than once with different writing, so perhaps photocopied", self.disputed),
            ("Without a name", [script.copy.code for script in self.unnamed]),
            (
                "Not counted, since the student has another copy or other marks",
                list(map(_whose, self.clashing)),
            ),
            ("Made up of pages from two printings", list(map(_whose, self.mixed))),
            ("Not marked, since no answer is written on them", self.unused),
        ):
            if copies:
                yield f"{text}: {some(copies, most)}."


def _whose(script: ScannedScript) -> str:
    return f"{script.copy.code} ({script.student})" if script.student else script.copy.code
