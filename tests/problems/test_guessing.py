"""Answers that need no reading earn little, and variants that were issued earlier keep their keys."""

import json
from collections import Counter
from dataclasses import replace
from functools import cache
from math import comb
from pathlib import Path
from statistics import fmean

import pytest

from autograder.authoring.guessing import best_guesses, guessing_advice, visible_length
from autograder.authoring.validate import check_text
from autograder.bank import Array, Choice, Number, Part, Problem, Variant
from autograder.bank.drawing import draw_pool, require_same_options
from autograder.bank.finding import Bank
from autograder.bank.marker import Marker
from autograder.bank.questions import question_text
from autograder.errors import UatError

ASSIGNMENTS = {
    "scenarios": list("ABCDEFGH"),
    "challenges": ["C1", "C2", "C3", "C4"],
    "extensions": ["X1", "X2", "X3", "X4", "X5"],
}
PROBLEMS = {id: Bank()[id] for ids in ASSIGNMENTS.values() for id in ids}
# Three variants of each problem with their keys, as release 0.2.0 drew and marked them.
ISSUED = json.loads((Path(__file__).parent / "issued-0.2.0.json").read_text("utf-8"))


@cache
def pool(id):
    """As large as a course's. The best sheet is fitted to this very pool, which flatters it."""
    return draw_pool(PROBLEMS[id], "a class", 500)


@cache
def guesses(id):
    return best_guesses(PROBLEMS[id], pool(id))


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_the_best_fixed_sheet_earns_under_four_percent(name):
    ids = ASSIGNMENTS[name]
    earned = sum(guess.points for id in ids for guess in guesses(id))
    assert 0 < earned < 0.04 * sum(PROBLEMS[id].points for id in ids)


@pytest.mark.parametrize("id", PROBLEMS)
def test_no_answer_suits_even_a_quarter_of_the_class(id):
    assert {guess.box.name: guess.share for guess in guesses(id) if guess.share >= 0.25} == {}
    assert list(guessing_advice(PROBLEMS[id], pool(id)[:60])) == []


def success_by_length(choice, variant, sign):
    """The chance of being right by taking the longest or shortest options, knowing how many are needed."""
    key = choice.key_for(variant)
    lengths = {letter: sign * visible_length(text) for letter, text in choice.options_for(variant).items()}
    cut = sorted(lengths.values())[len(key) - 1]
    sure = {letter for letter in lengths if lengths[letter] < cut}
    tied = {letter for letter in lengths if lengths[letter] == cut}
    return (sure <= set(key) <= sure | tied) / comb(len(tied), len(key) - len(sure))


@pytest.mark.parametrize("sign", [1, -1], ids=["shortest", "longest"])
@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_picking_by_length_does_no_better_than_chance(name, sign):
    by_length = by_chance = 0
    for id in ASSIGNMENTS[name]:
        for choice in (box for box in PROBLEMS[id].boxes if isinstance(box, Choice)):
            variants = pool(id)[:100]
            success = fmean(success_by_length(choice, v, sign) for v in variants)
            assert success < 1 / 3, choice.name
            by_length += choice.points * success
            by_chance += choice.points * fmean(
                1 / comb(len(choice.offered), len(choice.key_for(v))) for v in variants
            )
    assert by_length <= by_chance


@pytest.mark.parametrize("id", PROBLEMS)
def test_the_recall_question_for_exams_is_not_given_away_by_length(id):
    problem = PROBLEMS[id].with_exam_parts()
    (choice,) = (box for box in problem.boxes if box.name.endswith("_exam_recall"))
    (variant,) = draw_pool(problem, "an exam", 1)
    check_text(problem, variant)
    assert max(success_by_length(choice, variant, sign) for sign in (1, -1)) <= 1 / 3


def test_the_right_option_has_no_usual_place_in_order_of_length():
    places = Counter()
    for id, problem in PROBLEMS.items():
        for choice in (box for box in problem.boxes if isinstance(box, Choice) and not box.multiple):
            for v in pool(id)[:20]:
                lengths = {letter: visible_length(text) for letter, text in choice.options_for(v).items()}
                places[sum(length > lengths[choice.key_for(v)] for length in lengths.values())] += (
                    choice.points
                )
    assert max(places.values()) < 0.25 * places.total()


def advice(blank, size=40):
    """On variants that count up from n = 0, and turn the options round by one place each time."""
    names = list(getattr(blank, "options", "x"))
    turned = [names[n % len(names) :] + names[: n % len(names)] for n in range(size)]
    variants = [Variant(n=n, _orders={blank.name: order}) for n, order in enumerate(turned)]
    return list(guessing_advice(Problem("T", Variant, [Part("p", "P", [blank])]), variants))


def test_an_author_hears_of_a_number_that_suits_most_variants():
    assert advice(Number("t", "", lambda v: v.n)) == []
    (sentence,) = advice(Number("t", "", lambda v: max(v.n, 29)))
    assert "the answer 29 to t is right for 75%" in sentence
    assert advice(Number("t", "", lambda v: 1), size=3) == []
    (sentence,) = advice(Array("t", "", lambda v: [v.n, 7], shape=2))
    assert "the answer 7" in sentence


def test_a_guess_between_two_keys_counts_for_both():
    (sentence,) = advice(Number("t", "", lambda v: [1, 1.2, 5, 6, 1, 1.2][v.n % 6], tolerance=0.1), size=60)
    assert "the answer 1.1 to t is right for 67%" in sentence


@pytest.mark.parametrize(
    ("key", "word"),
    [("a", "shortest"), ("b", None), ("d", "longest"), (["c", "d"], "longest"), (["b", "d"], None)],
)
def test_an_author_hears_of_a_key_that_stands_out_by_its_length(key, word):
    options = {"a": r"$\varepsilon$", "b": "Two", "c": "Three", "d": "The fourth"}
    sentences = advice(Choice("t", "", options, key, multiple=isinstance(key, list)))
    assert [f"is the {word} in 100%" in sentence for sentence in sentences] == ([True] if word else [])


@pytest.mark.parametrize("id", PROBLEMS)
def test_issued_variants_keep_their_keys_and_their_options(id):
    problem = PROBLEMS[id]
    for issued in ISSUED[id]:
        variant = Variant(**issued["variant"])
        require_same_options(problem, variant)
        check_text(problem, variant)
        keys = {blank.name: blank.key_for(variant) for blank in problem.short_blanks}
        assert keys == pytest.approx(issued["keys"], abs=1e-9)
        answers = {
            name: key or "none" if isinstance(key, str) else key for name, key in issued["keys"].items()
        }
        assert {verdict.outcome for verdict in Marker(problem).mark(variant, answers).values()} == {"right"}
        for blank in problem.short_blanks:
            assert keys[blank.name] not in blank.wrong_answers(variant).values()
        prompts = [
            prompt for part in problem.parts for prompt in question_text(problem, part, variant).prompts
        ]
        shown = {prompt.blank.name: len(prompt.options) for prompt in prompts if prompt.options}
        assert shown == {name: len(order) for name, order in variant._orders.items()}


STORED = Variant(_orders={"t": ["down", "up"]})
GROWN = Choice("t", "", {"up": "Up", "down": "Down", "flat": "Flat"}, "up")


def test_a_variant_is_asked_and_marked_with_the_options_that_it_stored():
    choice = replace(GROWN, wrong={"sign": "down", "dead": "flat"})
    assert choice.options_for(STORED) == {"a": "Down", "b": "Up"}
    assert (choice.key_for(STORED), choice.wrong_answers(STORED)) == ("b", {"sign": "a"})
    assert choice.symptom("a", STORED) == ("Chose:", "Down")
    assert choice.symptom("c", STORED) == ("Chose a letter that was not offered", "")


def test_a_later_right_option_is_not_asked_of_a_variant_that_lacks_it():
    choice = replace(GROWN, key=["up", "flat"], multiple=True, wrong={"missed": ["up"], "sign": ["down"]})
    assert (choice.key_for(STORED), choice.wrong_answers(STORED)) == ("b", {"sign": "a"})


@pytest.mark.parametrize(
    ("edit", "fits"),
    [
        ({}, True),
        ({"retired": ["down"]}, True),
        ({"key": "flat"}, False),
        ({"options": {"up": "Up", "flat": "Flat"}}, False),
        ({"retired": ["down", "flat"]}, False),  # its second letter could no longer be read
    ],
)
def test_an_edit_is_refused_if_a_stored_variant_could_not_be_marked(edit, fits):
    problem = Problem(
        "T", Variant, [Part("p", "P", [replace(GROWN, **edit)])], loaded_from=PROBLEMS["A"].folder
    )
    if fits:
        require_same_options(problem, STORED)
    else:
        with pytest.raises(UatError, match="not those that were drawn"):
            require_same_options(problem, STORED)


def test_new_variants_get_no_retired_option():
    assert "rises" in ISSUED["B"][0]["variant"]["_orders"]["b_direction"]
    assert not any("rises" in v._orders["b_direction"] for v in pool("B"))


def test_a_misspelt_option_is_still_a_fault():
    with pytest.raises(ValueError, match="no option named 'upp'"):
        replace(GROWN, key=lambda v: ["upp"], multiple=True).key_for(STORED)
    assert list(replace(GROWN, retired=["down"]).faults([])) == []
    assert "no option named 'dwn'" in next(replace(GROWN, retired=["dwn"]).faults([]))
