import html
import json
import math
import re
from collections import Counter

import pytest
from kit import CourseFixture
from lms_readers import read_canvas, read_moodle

from autograder.bank import Number
from autograder.bank.drawing import use_of
from autograder.bank.finding import Bank
from autograder.bank.variant import Variant
from autograder.exams.copies import Exam
from autograder.render.plain_formulas import plain_html

PICKS = """
[exams.quiz]
title = "Q&A <1>"
minutes = 40
questions = [{ problem = "A", points = 7 }, { pick = 2, of = ["B", "C", "D", "E"], points = 10 }]
"""
ODD_PROBLEM = r"""
from autograder.bank import Choice, Mistake, Number, Part, Problem, Variant

TEXT = r"=50% ~ #1 } {1:SA:=x} <b> & $\{x\} < 1$ back\\"
problem = Problem(
    "Signs",
    lambda rng: Variant(n=rng.randint(1, 9999)),
    [
        Part("pick", "Pick", [Choice("o_pick", TEXT, {"a": TEXT, "b": "plain"}, "b", wrong={"m": "a"})]),
        Part("tiny", "Tiny", [Number("o_tiny", "it", lambda v: v.n / 1e9, tolerance=1e-10)]),
    ],
    {"m": Mistake("Odd", TEXT)},
)
"""
ODD_TEXT = "<!-- lesson -->\n<!-- numbers -->\n<< n >>\n<!-- question pick -->\n<!-- question tiny -->\n"
ODD_SHOWN = "=50% ~ #1 } {1:SA:=x} <b> & \\(\\{x\\} < 1\\) back\\"


def build(course, form, *options):
    course.uat("exam", "build", "quiz", "--format", form, *options)
    return course.root / "exams/quiz" / {"moodle": "quiz-moodle.xml", "canvas": "quiz-canvas.zip"}[form]


def issued(course):
    stored = json.loads((course.root / "exams/quiz/quiz.json").read_text())["problems"]
    return {id: [Variant(**numbers) for numbers in pool] for id, pool in stored.items()}


def shown(markup):
    return html.unescape(re.sub(r"<[^>]+>", "", markup))


def wrong_numbers(blank, variant):
    key, step = blank.key_for(variant), 1.6 * blank.tolerance or 1
    return [key - step, key + step, *blank.wrong_answers(variant).values()]


def right_numbers(blank, variant):
    return [blank.key_for(variant) + share * blank.tolerance for share in (-0.9999, 0, 0.9999)]


def right_place(blank, variant, texts):
    letters = blank.key_for(variant)
    return texts.index(", ".join(letters) or "none") if blank.multiple else ord(letters) - ord("a")


@pytest.fixture
def picks(tmp_path):
    return CourseFixture.new(tmp_path / "course", PICKS)


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    ids = [id for id in Bank().paths if any(part.suits_paper for part in Bank()[id].parts)]
    return CourseFixture.new(tmp_path_factory.mktemp("all") / "course", f"[exams.quiz]\nquestions = {ids}")


@pytest.fixture
def odd(tmp_path):
    course = CourseFixture.new(tmp_path / "course", '[exams.quiz]\nquestions = ["O"]\n')
    (folder := course.root / "problems/O").mkdir(parents=True)
    (folder / "problem.py").write_text(ODD_PROBLEM)
    (folder / "text.md").write_text(ODD_TEXT)
    return course


def test_in_moodle_only_right_answers_earn_credit_and_mistakes_get_their_hints(everything):
    categories = read_moodle(build(everything, "moodle", "--copies", 5))
    exam, pools = Exam(everything.loaded, "quiz"), issued(everything)
    for (id, pool), questions in zip(pools.items(), categories.values(), strict=True):
        problem = exam.problem(id, 10, "paper")
        points = [part.scaled(blank.points) for part in problem.parts for blank in part.blanks]
        for variant, question in zip(pool, questions, strict=True):
            total = sum(gap.weight for gap in question.gaps)
            assert [10 * gap.weight / total for gap in question.gaps] == pytest.approx(points, abs=1e-3)
            for blank, gap in zip(problem.blanks, question.gaps, strict=True):
                if isinstance(blank, Number):
                    assert {gap.mark(value)[0] for value in right_numbers(blank, variant)} == {1}
                    assert {gap.mark(value)[0] for value in wrong_numbers(blank, variant)} == {0}
                    assert all(gap.mark(value)[1] for value in blank.wrong_answers(variant).values())
                    continue
                assert gap.kind in ("MULTICHOICE", "MULTICHOICE_V")  # the others give part marks
                credits, texts, hints = map(list, zip(*gap.answers, strict=True))
                assert credits.pop(right_place(blank, variant, texts)) == 1
                assert set(credits) == {0}
                assert sum(map(bool, hints)) == len(set(blank.wrong_answers(variant).values()))


def test_moodle_shows_short_keys_and_hints_that_need_no_typesetting(everything):
    questions = [
        each for pool in read_moodle(build(everything, "moodle", "--copies", 5)).values() for each in pool
    ]
    pop_ups = [gap for question in questions for gap in question.gaps if gap.kind != "MULTICHOICE_V"]
    hints = [hint for gap in pop_ups for _, _, hint in gap.answers]
    assert not any("\\" in hint for hint in hints)
    assert any("σ(wx − center)" in shown(hint) for hint in hints) and any(
        "e<sup>−z</sup>" in each for each in hints
    )
    keys = [gap.answers[0][1].partition(":")[0] for gap in pop_ups if gap.kind == "NUMERICAL"]
    assert 4 <= max(len(key.partition(".")[2]) for key in keys) <= 7


def test_moodle_keeps_the_space_between_two_tags(picks):
    question = next(iter(read_moodle(build(picks, "moodle", "--copies", 1)).values()))[0]
    assert "</span> <em>" in question.text and "</span><em>" not in question.text


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"-x_1 \le \ln y", "−x1 ≤ ln y"),
        (r"\frac{a + b}{2}\sqrt{c}", "((a + b)/2)√c"),
        (r"\text{<b>} < 1", "<b> < 1"),
        (r"\frac{", r"\frac{"),
    ],
)
def test_a_formula_in_plain_text(latex, text):
    assert shown(plain_html(f"${latex}$")) == text


def test_in_canvas_only_right_answers_earn_credit(everything):
    _, groups = read_canvas(build(everything, "canvas", "--copies", 5))
    exam, pools = Exam(everything.loaded, "quiz"), issued(everything)
    blanks = [(id, blank) for id in pools for blank in exam.problem(id, 10, "paper").blanks]
    assert sum(points for _, points, _ in groups) == 10 * len(pools)
    for (id, blank), (_, _, items) in zip(blanks, groups, strict=True):
        for variant, item in zip(pools[id], items, strict=True):
            assert len(item.text.encode()) < 16_000  # Canvas's limit
            if isinstance(blank, Number):
                assert all(map(item.is_right, right_numbers(blank, variant)))
                beyond_rounding = [blank.key_for(variant) + s * (blank.tolerance + 1.6e-4) for s in (-1, 1)]
                assert not any(map(item.is_right, [*beyond_rounding, *wrong_numbers(blank, variant)[2:]]))
                continue
            assert item.kind in ("multiple_choice_question", "multiple_dropdowns_question")
            texts = list(item.options.values())
            assert list(filter(item.is_right, range(len(texts)))) == [right_place(blank, variant, texts)]


def test_keys_follow_from_the_numbers_that_a_student_reads(picks):
    def first_value(text):
        w, shift = re.search(r"\\bigl\(([\d.]+)\\,\(x ([-+] [\d.]+)\)", text).groups()
        x = re.search(r"s\((-?[\d.]+)\)", text)[1]
        return 1 / (1 + math.exp(-float(w) * (float(x) + float(shift.replace(" ", "")))))

    questions = next(iter(read_moodle(build(picks, "moodle")).values()))
    items = read_canvas(build(picks, "canvas"))[1][0][2]
    assert len({question.text for question in questions}) == len({item.text for item in items}) == 30
    for question, item in zip(questions, items, strict=True):
        value = first_value(question.text)
        assert question.gaps[0].mark(round(value, 3))[0] == 1
        credit, hint = question.gaps[0].mark(1 - value)
        assert credit == 0 and "The mirror image" in hint
        assert item.is_right(round(first_value(item.text), 3)) and not item.is_right(1 - value)
        assert f"{value:.6g}" in question.feedback and f"{value:.6g}" in item.feedback["general_fb"]


def test_pick_groups_never_give_a_student_one_problem_twice(picks):
    categories = read_moodle(build(picks, "moodle", "--copies", 3))
    assert {name: Counter(each.name[0] for each in pool) for name, pool in categories.items()} == {
        "quiz/Q1 (7 points)": {"A": 3},
        "quiz/Q2 (10 points)": {"B": 3, "D": 3},
        "quiz/Q3 (10 points)": {"C": 3, "E": 3},
    }
    settings, groups = read_canvas(build(picks, "canvas"))
    assert (settings["title"], settings["time_limit"], settings["points_possible"]) == ("Q&A <1>", "40", "27")
    assert settings["hide_results"] == "always"
    totals, homes = Counter(), {}
    for title, points, items in groups:
        totals[title[:2]] += points
        for item in items:
            assert homes.setdefault(item.ident.split("-")[1], title) == title
    assert totals == {"Q1": 7, "Q2": 10, "Q3": 10}
    exam = Exam(picks.loaded, "quiz")
    assert set(homes) == {blank.name for id in "ABCDE" for blank in exam.problem(id, 10, "paper").blanks}


def test_variants_are_frozen_until_a_redraw(picks):
    first = build(picks, "canvas", "--copies", 4).read_bytes()
    before = issued(picks)
    assert {use_of(variant) for pool in before.values() for variant in pool} == {"exam"}
    (picks.root / ".uat/secret").write_text("as good as an edit to every draw()")
    build(picks, "moodle", "--copies", 6)
    assert {id: pool[:4] for id, pool in issued(picks).items()} == before
    assert {len(pool) for pool in issued(picks).values()} == {6}
    (picks.root / ".uat/secret").write_text("a fixed secret, so that tests repeat")
    assert build(picks, "canvas", "--copies", 4).read_bytes() == first
    build(picks, "moodle", "--redraw")
    assert issued(picks)["A"][:4] != before["A"]


def test_signs_that_mean_something_to_moodle_stay_text(odd):
    [[question]] = read_moodle(build(odd, "moodle", "--copies", 1)).values()
    choice, tiny = question.gaps
    assert ODD_SHOWN in shown(question.text)
    assert {(credit, shown(text), shown(hint)) for credit, text, hint in choice.answers} == {
        (1, "plain", ""),
        (0, ODD_SHOWN, f"Odd. {ODD_SHOWN}"),
    }
    assert tiny.mark(issued(odd)["O"][0].n / 1e9)[0] == 1 and tiny.mark(0)[0] == 0


def test_canvas_refuses_a_tolerance_finer_than_it_keeps(odd):
    assert "o_tiny is asked to within" in odd.uat("exam", "build", "quiz", "--format", "canvas", ok=False)
    odd.edit("course.toml", "questions", 'parts.O = ["pick"]\nquestions')
    item = read_canvas(build(odd, "canvas"))[1][0][2][0]
    assert ODD_SHOWN in shown(item.text)
    assert {shown(text).strip() for text in item.options.values()} == {ODD_SHOWN, "plain"}
