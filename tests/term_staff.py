"""Runs a term that term_by_hand.py describes through the real commands."""

from small_term import DUE, SmallTerm
from term_by_hand import DAY, ESSAY_MARKS, MINUTE

from autograder.render.notebook import notebook_text


def after_due(name, days, minutes=-60):
    """A time, counted from section A's due date. It is in mid-minute, so that it ties with no deadline."""
    return DUE[name] + days * DAY + (minutes + 0.5) * MINUTE


class Staff(SmallTerm):
    def __init__(self, root, term):
        super().__init__(root)
        self.term = term

    def write_settings(self, more=""):
        term = self.term
        lines = ["[course]", "pool_size = 40", 'timezone = "UTC"', 'exchange = "exchange"', "[late]"]
        for key in ("percent_per_day", "grace_minutes", "max_days", "slip_days"):
            if getattr(term, key) is not None:
                lines.append(f"{key} = {getattr(term, key)}")
        for student, days in term.extra_days.items():
            lines += [f"[students.{student}]", f"extra_days = {days}"]
        for name, work in term.sets.items():
            lines += [f"[assignments.{name}]", 'problems = ["Q"]', "points.Q.slope = 10"]
            lines += [f'due = "{work.due["A"]}"', f'due_by_section.B = "{work.due["B"]}"']
            lines.append(f'late.count = "{work.count}"')
            if work.most_slip_days is not None:
                lines.append(f"late.slip_days = {work.most_slip_days}")
            if name != "essay":
                lines.append('parts.Q = ["slope"]')
        (self.root / "course.toml").write_text("\n".join([*lines, more]))

    def import_roster(self):
        rows = [f"{id},Simulated {id},{id}@example.edu,{at}" for id, at in self.term.sections.items()]
        (self.root / "roster.csv").write_text("\n".join(["id,name,email,Section", *rows]))
        self.uat("roster", "roster.csv")

    def notebook_of(self, attempt):
        """Partners all type the id of the first of them."""
        typed_id = self.term.team(attempt.name, attempt.student)[0]
        return notebook_text(self.notebook(attempt.name, typed_id, attempt.right, attempt.essay))

    def collect(self, attempt):
        folder = self.root / f"download{len(list(self.root.glob('download*')))}" / attempt.student
        folder.mkdir(parents=True)
        (folder / f"{attempt.name}.ipynb").write_text(self.notebook_of(attempt))
        (folder / "timestamp.txt").write_text(f"{attempt.sent} UTC")
        self.uat("collect", attempt.name, folder.parent)

    def grade_all(self):
        for name in self.term.sets:
            self.uat("grade", name)

    def mark_essays(self):
        """Mark whichever essay the formgrader would show, until none waits. Returns those marked."""
        marked = []
        self.uat("grade", "essay")
        while waiting := [id for id, row in self.status("essay").items() if self._waits(row)]:
            team = self.term.team("essay", waiting[0])
            paths = [self.root / "autograded" / student / "essay/essay.ipynb" for student in team]
            notebooks = [path.read_text() for path in paths if path.exists()]
            (shown,) = [text for text in notebooks if "Do not mark this" not in text]
            (essay,) = [essay for essay in ESSAY_MARKS if essay and essay in shown]
            assert (team, essay) not in marked
            self.uat("mark", "essay", waiting[0], "Q.why", ESSAY_MARKS[essay])
            marked.append((team, essay))
            self.uat("grade", "essay")
        return marked

    @staticmethod
    def _waits(row):
        return row["state"] == "graded" and row["score"] is None

    def exported_scores(self):
        """By assignment and student: the score, or else the state."""
        return {
            (row["assignment"], row["student_id"]): float(row["score"]) if row["score"] else row["state"]
            for row in self.exported()
        }
