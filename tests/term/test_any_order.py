"""Random terms. Set UAT_TERMS=100 to try a hundred times as many."""

import os
import re
import shutil
from functools import partial
from random import Random

import pytest
from hypothesis import HealthCheck, Phase, given, note, settings
from hypothesis import strategies as st
from small_term import DUE
from term_by_hand import DAY, ESSAY_MARKS, Attempt, ProblemSet, Term
from term_staff import Staff, after_due

pytestmark = pytest.mark.slow

SECTIONS = {"sim1": "A", "sim2": "B", "sim3": "B"}
GROUPINGS = [[], [("sim1", "sim2")], [("sim3", "sim1")], [("sim2", "sim3", "sim1")]]


def examples(number):
    """The same examples on every run. A term is too slow to shrink."""
    return settings(
        max_examples=number * int(os.environ.get("UAT_TERMS", 1)),
        derandomize=True,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )


def random_attempts(random, number):
    """Few enough to grade quickly, and crowded enough that they compete."""
    attempts = {}
    for _ in range(number):
        name = random.choice([*DUE, "essay"])
        sent = after_due(name, random.randint(-1, 6), random.choice([-60, 0, 1, 10, 600]))
        essay = random.choice(list(ESSAY_MARKS)) if name == "essay" else ""
        student = random.choice([*SECTIONS, "sim1"])
        attempts[sent] = Attempt(name, student, sent, random.random() < 0.7, essay)
    return list(attempts.values())


def random_set(random, name):
    work = ProblemSet(
        due={"A": DUE[name], "B": DUE[name] + random.choice([-1, 0, 2]) * DAY},
        count=random.choice(["latest", "best"]),
        groups=random.choice([[], *GROUPINGS]),
        excused={student for student in SECTIONS if random.random() < 0.08},
    )
    for student in SECTIONS:
        chance = random.random()
        if chance < 0.12:
            work.extended_by[student] = random.choice([1, 2, 9])  # 9 days pass the next due date
        elif chance < 0.24:
            work.extended_to[student] = DUE[name] + random.choice([3, 4, 9]) * DAY
    return work


def random_term(random, attempts=6):
    term = Term(
        SECTIONS,
        {name: random_set(random, name) for name in DUE},
        percent_per_day=random.choice([0, 10, 10, 25, 60]),
        grace_minutes=random.choice([0, 5]),
        max_days=random.choice([None, None, 0, 2, 4]),
        slip_days=random.choice([0, 1, 2, 4]),
        extra_days={student: 1 for student in SECTIONS if random.random() < 0.2},
        attempts=random_attempts(random, attempts),
        dropped={student for student in SECTIONS if random.random() < 0.08},
    )
    if term.slip_days:
        random.choice(list(term.sets.values())).most_slip_days = random.choice([None, 0, 1])
    return term


def steps(staff):
    """All that staff do before they grade, with the arrangements first and the attempts in order of time."""
    commands = []
    for name, work in staff.term.sets.items():
        commands += [("group", name, *group) for group in work.groups]
        commands += [("extend", name, id, "--days", days) for id, days in work.extended_by.items()]
        commands += [("extend", name, id, "--until", date) for id, date in work.extended_to.items()]
        commands += [("excuse", name, id) for id in sorted(work.excused)]
    attempts = sorted(staff.term.attempts, key=lambda attempt: attempt.sent)
    return [
        *(partial(staff.uat, *command) for command in commands),
        *(partial(staff.collect, attempt) for attempt in attempts),
    ]


def run(built, root, term, arrange):
    """Start afresh in the same folder, take the steps as `arrange` orders them, and grade once more."""
    shutil.rmtree(root, ignore_errors=True)
    staff = Staff(built.copy(root).root, term)
    staff.write_settings()
    for step in arrange(staff):
        note(repr(step.args))
        step()
    for student in sorted(term.dropped):
        staff.uat("drop", student)
    staff.grade_all()
    return staff


def without_folder_numbers(rows):
    """The folders in attempts/ are numbered as they are collected, and a flag may name one."""
    return [re.sub(r"(attempts/\w+/\w+)/\d+", r"\1", str(row)) for row in rows]


def what_people_see(staff):
    seen = {"export": without_folder_numbers(staff.exported())}
    for name in DUE:
        seen[name] = without_folder_numbers(staff.status(name).values())
        for student in SECTIONS.keys() - staff.term.dropped:  # a dropped student keeps old feedback
            page = staff.root / "feedback" / student / name / f"{name}.html"
            seen[name, student] = page.read_text().splitlines() if page.exists() else None
    return seen


@examples(4)
@given(seed=st.integers(min_value=0))
def test_the_order_of_collecting_grading_and_extending_changes_nothing(built_term, tmp_path_factory, seed):
    random, root = Random(seed), tmp_path_factory.mktemp("order") / "course"
    term = random_term(random)
    note(repr(term))

    def shuffled(staff):
        grading = [partial(staff.uat, "grade", attempt.name) for attempt in term.attempts]
        again = [partial(staff.collect, random.choice(term.attempts))]
        everything = [*steps(staff), *grading, *again]
        return random.sample(everything, len(everything))

    in_order = what_people_see(run(built_term, root, term, steps))
    staff = run(built_term, root, term, shuffled)
    for what, seen in what_people_see(staff).items():
        assert seen == in_order[what], what
    staff.mark_essays()
    assert staff.exported_scores() == pytest.approx(term.scores())


@examples(3)
@given(seed=st.integers(min_value=0))
def test_essays_may_be_marked_before_all_the_work_is_in(built_term, tmp_path_factory, seed):
    random = Random(seed)
    term = random_term(random, attempts=12)
    note(repr(term))

    def shuffled(staff):
        everything = [*steps(staff), *[partial(staff.mark_essays)] * 3]
        random.shuffle(everything)
        return sorted(everything, key=lambda step: "group" not in step.args)

    staff = run(built_term, tmp_path_factory.mktemp("marking") / "course", term, shuffled)
    staff.mark_essays()
    assert staff.exported_scores() == pytest.approx(term.scores())


def test_markers_see_the_essay_that_counts_when_an_excused_partner_hands_in_again(term):
    term.uat("group", "essay", "sim1", "sim2")
    term.uat("excuse", "essay", "sim2")
    for days_late, essay in ((-2, "First thoughts."), (-1, "Second thoughts.")):
        term.hand_in("essay", "sim2", days_late, essay=essay)
        term.uat("grade", "essay")
        assert essay in (term.root / "autograded/sim2/essay/essay.ipynb").read_text()
