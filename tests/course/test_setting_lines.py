"""A wrong setting is refused with its line. In each sample, `#!` marks the line that must be shown."""

import re

import pytest

from autograder.course.folder import Course
from autograder.course.scaffold import STARTER
from autograder.errors import UatError
from autograder.exams.copies import Exam
from autograder.gradebook.dates import require_readable_dates

# Every key that the samples get wrong comes earlier too, in a comment, a string or another table.
DECOYS = '''\
# max_days = 1.5, due = "soon", [assignments.hw]
[course]
timezone = "UTC"
title = """
[late]
max_days = "count"
[assignments.hw]
"""

[assignments.other]
problems = [
    "A",  # ]
]
due = "2027-02-01"
late = { max_days = 1, count = "best" }
'''
HW = '[assignments.hw]\nproblems = ["A"]\n'
EXAM = '[exams.x]\nquestions = [\n  { problem = "A" },\n'


def use_all(root, text):
    (root / "course.toml").write_bytes(text.encode())
    course = Course(root)
    require_readable_dates(course)
    for name in course.settings.assignments:
        course.problems(name)
    for name in course.settings.exams:
        Exam(course, name)


def shown_line(text):
    ((number, line),) = [(at, line) for at, line in enumerate(text.splitlines(), 1) if "#!" in line]
    return f"course.toml, line {number}: {line.strip()}"


def test_the_samples_start_from_sound_settings(tmp_path):
    use_all(tmp_path, f"{DECOYS}{HW}{EXAM}]")


@pytest.mark.parametrize(
    ("sample", "advice"),
    [
        ("[late]\nmax_days = 1.5 #!", "a whole number of days"),
        ('[LATE]\nslip_days = 1\n"Max-Days" = "3 days" #!', "as in max_days = 3"),
        ("[late]\nmax_days = 3 days #!", "as in max_days = 3"),
        ('[late]\ncount = "highest" #!', 'must be "best" or "latest"'),
        ("[late]\ncount = best #!", 'count = "best"'),
        ("[late #!", "End the heading"),
        (HW + 'title = "$\\sigma$" #!', "single quotes"),
        (EXAM + '  { problem = "B", #!\n    points = 2 },\n]', "on one line"),
        ('[exams.x]\nproblems = ["A"] #!', "as questions ="),
        ('[late]\npercent_per_day = "10%" #!', "Write the number alone"),
        ("[late]\npercent_per_day = 10% #!", "Write the number alone"),
        ("[late]\nmax_days = 1\nMAX_DAYS = 2 #!", "twice"),
        ("[late]\nmax_days = 1\nmax_days = 2 #!", "Keep one"),
        ("[late]\nmax_dys = 1 #!", "Did you mean 'max_days'"),
        ('[late]\ntimezone = "UTC" #!', "belongs under [course]"),
        ("[students.j.r.smith] #!\nextra_days = 2", '[students."j.r.smith"]'),
        ("[students.sim1@example.edu] #!\nextra_days = 2", '[students."sim1@example.edu"]'),
        ("[students]\nextra_days = 2 #!", "[students.NAME]"),
        (
            '[students."a.b"]\nextra_days = 1\n[students."a.c"]\nextra_days = -1 #!',
            'students."a.c".extra_days',
        ),
        ('[assignments.hw] #!\ntitle = "problems = 1"', "needs problems"),
        ('[assignments."Week 1"] #!\nproblems = ["A"]', "cannot be used"),
        ('[exams.OTHER] #!\nquestions = ["A"]', "more than one"),
        (HW + "slip_days = 1 #!", "Write late.slip_days here"),
        (HW + "late.slip_days = 1\nlate.max_days = true #!", "a whole number"),
        (HW + 'late = { max_days = 1, count = "top" } #!', "latest"),
        (HW + 'due_by_section = "2027-02-03" #!', "due_by_section.B ="),
        (HW + 'due_by_section.Lab A = "2027-02-03" #!', 'due_by_section."Lab A"'),
        (HW + 'due_by_section.A = "2027-02-03"\ndue_by_section.a = "3/2/2027" #!', "more than one day"),
        (HW + 'Due = "2027-02-30" #!', "not a date"),
        (HW + "due = 2027-02-01 23:59 #!", "in quotes"),
        (HW + 'due.B = "2027-02-03" #!', "due_by_section.B ="),
        (HW + 'extensions.j.smith = "2027-02-03" #!', 'extensions."j.smith"'),
        (HW + "extensions.sim1 = 2 #!", "uat extend hw sim1 --days 2"),
        (HW + '[assignments.hw.extensions]\nsim1@example.edu = "2027-02-03" #!', '"sim1@example.edu"'),
        (HW + 'parts.a = [\n  "values",\n  "slove", #!\n]', "Did you mean 'solve'"),
        (HW + "parts.A = [] #!", "no parts"),
        (HW + 'parts.B = ["values"] #!', "has no problem 'B'"),
        (HW + 'points."A.values" = 1\npoints."A.slove" = 1 #!', "Did you mean 'solve'"),
        (HW + 'points.A.values = 1\npoints."A.solve" = -1 #!', "at least 0"),
        (HW + 'parts.A = "values"\npoints.A.values = 1\npoints.A.solve = 1 #!', "leaves it out"),
        ('[assignments.hw]\nproblems = [\n  "A",\n  "Z9", #!\n  "B",\n]', "no problem 'Z9'"),
        ('[assignments.hw]\nproblems = [\n  "A",\n  "a", #!\n]', "twice"),
        ('[assignments.hw]\nproblems = "A, Z9" #!', "no problem 'Z9'"),
        ('[assignments.hw]\nproblems = ["A" #!\n\ntitle = "Steps"', "close every bracket"),
        ('[assignments.hw]\ntitle = """Steps #!\nproblems = ["A"]\n', "quotes"),
        (EXAM + '  { problem = "B", points = 0 }, #!\n]', "questions[2].points"),
        (EXAM + '  { pick = 2, of = ["B"] }, #!\n]', "picks 2 of only 1"),
        (EXAM + "  { points = 2 }, #!\n]", "needs either"),
        (EXAM + '  { of = [\n    "B",\n    "A", #!\n  ] },\n]', "already has"),
        (EXAM + '  "Z9", #!\n]', "no problem 'Z9'"),
        (EXAM + ']\nparts.A = ["slove"] #!', "Did you mean 'solve'"),
        ('[[exams.x.questions]]\nproblem = "A"\n[[exams.x.questions]]\nproblem = "Z9" #!', "no problem 'Z9'"),
        ('[nbgrader.lab]\ndue = "1 February" #!', "more than one day"),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_a_refusal_shows_its_line(tmp_path, sample, advice, ending):
    with pytest.raises(UatError) as refusal:
        use_all(tmp_path, (DECOYS + sample).replace("\n", ending))
    sentence, line = str(refusal.value).split("\n  ")
    assert advice in sentence
    assert line == shown_line(DECOYS + sample)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (f'[course]\ntimezone = "New York" #!\n{HW}due = "2027-02-01"', "Did you mean 'America/New_York'"),
        (f'course.TimeZone = "CST" #!\n{HW}', "Name a region and a city"),
        (f'{HW}due = "2027-02-01" #!', "has no time zone"),
        (f'{HW}[exams.x]\nquestions = ["A"]\ndue = "soon" #!', "not a date"),
        ('[assignments.hw]\nproblems = ["A", "C3"] #!', "would do a task"),
    ],
)
def test_building_refuses_it_before_students_have_the_work(course, text, advice):
    (course.root / "course.toml").write_text(text)
    said = course.uat("build", ok=False)
    assert advice in said and said.endswith(f"{shown_line(text)}\n")


def test_a_change_of_parts_after_grading_is_shown(course):
    course.submit("sim1", course.solved("sim1"))
    course.uat("grade", "hw")
    course.edit("course.toml", '["A"]', '["A"]\nparts.A = ["values"] #!')
    assert shown_line((course.root / "course.toml").read_text()) in course.uat("build", ok=False)


def test_an_unknown_section_is_shown(course):
    course.enrol("sim1")
    course.edit("course.toml", '["A"]', '["A"]\ndue_by_section.C = "2027-02-03" #!')
    assert shown_line((course.root / "course.toml").read_text()) in course.uat("status", "hw", ok=False)


@pytest.mark.parametrize(
    ("late", "warning", "mended"),
    [
        ("late.slip_days = 2 #!", "Nobody has slip days", "late.slip_days = 2\n[late]\nslip_days = 3"),
        ("[late]\npercent_per_day = 0.1 #!", "For 10%, write 10", "[late]\npercent_per_day = 10"),
    ],
)
def test_a_rule_that_does_next_to_nothing_gets_a_warning(course, late, warning, mended):
    course.edit("course.toml", '["A"]', f'["A"]\n{late}')
    for said in (course.uat("build"), course.uat("status", "hw")):
        assert warning in said and shown_line((course.root / "course.toml").read_text()) in said
    course.edit("course.toml", late, mended)
    assert "course.toml" not in course.uat("status", "hw")


def test_the_starters_commented_settings_are_sound(tmp_path):
    use_all(tmp_path, re.sub(r"(?m)^# (?=\[|\S+ = )", "", (STARTER / "course.toml").read_text()))
    assert Course(tmp_path).settings.late.slip_days == 4


@pytest.mark.parametrize(
    ("setting", "command"),
    [
        ('paper = "A5" #!', "exam build x --copies 1"),
        ('practice = [\n"A",\n"Z9", #!\n]', "exam build x --format html"),
        ('due = "soon" #!', "exam build x --copies 1"),
        ('due = "soon" #!', "release hw"),
    ],
)
def test_other_commands_that_hand_work_out_show_the_line(course, setting, command):
    course.edit("course.toml", HW, f'{HW}[exams.x]\nquestions = ["A"]\n{setting}\n')
    assert shown_line((course.root / "course.toml").read_text()) in course.uat(*command.split(), ok=False)
