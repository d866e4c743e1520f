"""Reading single boxes. Each test tries many simulated hands and scanners. Set UAT_HANDS for more."""

import gzip
import os

import numpy as np
import pytest
from click.testing import CliRunner

from autograder.bank import Choice, Number
from autograder.exams.scans.awarding import may_be_misread, needs_person, suggestion
from autograder.exams.scans.contact_sheets import _entry, caution
from autograder.exams.scans.digits import Network
from autograder.exams.scans.layout import EssayBox, Rect
from autograder.exams.scans.reader import NOT_FOUND, is_surely_blank, read_page
from autograder.exams.scans.readings import UNREADABLE, Reading
from autograder.exams.scans.review import ScannedBox
from autograder.render.paper import Box
from autograder.simulation import training
from autograder.simulation.digit_images import DigitImages
from autograder.simulation.filling import TIDY, WritingHabits, fill_in
from autograder.simulation.hand import Canvas, Hand
from autograder.simulation.lone_boxes import Optics, choice_box, number_box, printed

HANDS = int(os.environ.get("UAT_HANDS", 12))
NUMBER, WHOLE = number_box(3, 4), number_box(4, 0)
ONE, SEVERAL = choice_box("abcd"), choice_box("abcd", multiple=True)
GREY, PHOTO = Optics(), Optics(200, blur=0.5, noise=5, shade=0.4)


def readings(box, entry, also=None, habits=TIDY, optics=None):
    """`also(canvas, hand)` adds to the box once the entry is written."""
    for seed in range(HANDS):
        rng = np.random.default_rng(seed)
        canvas, hand = printed(box, rng), Hand(rng)
        fill_in(canvas.pixels, canvas.pixels_per_point, [box], {box.label: entry}, hand, habits)
        if also:
            also(canvas, hand)
        yield read_page((optics or Optics.any(rng)).scan(canvas, rng), [box])[box.label]


def blank_for(key, tolerance=0.001):
    return Number("x", "x", lambda _: key, tolerance=tolerance)


def awarded(key, read):
    """The share of the readings that get the key's marks without a person."""
    return np.mean([not needs_person(blank_for(key), None, reading) for reading in read])


def faintly(write):
    def also(canvas, hand):
        hand.darkness = 0.22
        write(canvas, hand)

    return also


@pytest.mark.parametrize(
    ("box", "entry"),
    [(NUMBER, "-12.34"), (NUMBER, "567.89"), (NUMBER, ".5"), (NUMBER, "007.100"), (WHOLE, "50")],
)
def test_a_plain_number_is_awarded_and_its_near_misses_are_not(box, entry):
    read, key = list(readings(box, entry)), float(entry)
    assert awarded(key, read) >= 0.75
    assert not any(awarded(near, read) for near in (-key, key + 1, key - 0.1, key * 10))


def test_a_whole_number_may_begin_in_the_first_cell_but_digits_away_from_the_point_are_doubted():
    def at_the_left(box):
        return readings(box, "", lambda canvas, hand: hand.write(canvas, "4", box.cells[0]))

    assert awarded(4, at_the_left(WHOLE)) >= 0.75
    assert all(reading.doubt for reading in at_the_left(NUMBER))


def test_an_empty_box_is_read_as_empty_and_still_goes_to_a_person():
    for box, blank in (NUMBER, blank_for(0)), (ONE, Choice("x", "x", {"a": "", "b": ""}, "a")):
        read = list(readings(box, ""))
        assert np.mean([reading == Reading("", 1.0) for reading in read]) >= 0.9
        assert all(needs_person(blank, None, reading) for reading in read)


def _below(canvas, hand):
    hand.write_freely(canvas, "7", NUMBER.cells[3]._replace(y=NUMBER.cells[3].y + 24, height=14))


def _minus_on_the_outline(canvas, hand):
    hand.write(canvas, "-", NUMBER.cells[0]._replace(x=NUMBER.cells[0].x - 9))


def _across_a_divider(canvas, hand):
    hand.write(canvas, "7", NUMBER.cells[0]._replace(x=NUMBER.cells[0].x + 8.5))


CHANGES = {
    "struck through": lambda canvas, hand: hand.cross_out(canvas, NUMBER.cells[2]._replace(width=59)),
    "another answer beside": lambda canvas, hand: hand.write_freely(canvas, "1/7", Rect(165, 16, 40, 24)),
    "another answer below": _below,
    "minus in a cell": lambda canvas, hand: hand.write(canvas, "-", NUMBER.cells[1]),
    "minus through the bubble": lambda canvas, hand: hand.write(canvas, "-", NUMBER.minus.grown(3)),
    "minus on the outline": _minus_on_the_outline,
    "digit across a divider": _across_a_divider,
}
FAINT_CHANGES = {
    "faint first digit": faintly(lambda canvas, hand: hand.write(canvas, "1", NUMBER.cells[1])),
    "faint minus bubble": faintly(lambda canvas, hand: hand.shade(canvas, NUMBER.minus)),
    "faint minus in a cell": faintly(CHANGES["minus in a cell"]),
    "faint answer beside": faintly(CHANGES["another answer beside"]),
}


@pytest.mark.parametrize("change", [*CHANGES, *FAINT_CHANGES])
def test_a_right_number_is_not_awarded_once_the_student_has_changed_it(change):
    optics = GREY if change in FAINT_CHANGES else None
    assert awarded(3.25, readings(NUMBER, "3.25", optics=optics)) >= 0.75
    assert awarded(3.25, readings(NUMBER, "3.25", (CHANGES | FAINT_CHANGES)[change], optics=optics)) == 0


@pytest.mark.parametrize("optics", [GREY, PHOTO])
@pytest.mark.parametrize("habit", ["faint", "writes_outside"])
def test_an_answer_that_is_faint_or_beside_the_cells_is_never_taken_for_a_blank(habit, optics):
    habits = WritingHabits(**vars(TIDY) | {habit: 1})
    assert all(reading.entry for reading in readings(NUMBER, "3.25", habits=habits, optics=optics))


def test_a_corrected_number_is_doubted_and_a_minus_in_a_cell_is_understood():
    assert all(each.doubt for each in readings(NUMBER, "3.25", habits=WritingHabits(corrects=1)))
    signed = [each.entry for each in readings(NUMBER, "3.25", CHANGES["minus in a cell"])]
    assert signed.count("-3.25") >= 0.75 * HANDS


@pytest.mark.parametrize(("box", "entry"), [(ONE, "c"), (SEVERAL, "abd"), (SEVERAL, "none")])
def test_filled_bubbles_are_read_outright(box, entry):
    read = list(readings(box, entry))
    assert {reading.entry for reading in read} == {entry}
    assert np.mean([bool(reading.doubt) for reading in read]) <= 0.1


@pytest.mark.parametrize("box", [ONE, SEVERAL])
@pytest.mark.parametrize("habit", ["ticks", "corrects"])
def test_ticks_crosses_and_circles_go_to_a_person_with_a_good_guess(box, habit):
    read = list(readings(box, "b", habits=WritingHabits(**vars(TIDY) | {habit: 1})))
    assert all(reading.doubt for reading in read)
    assert [reading.entry for reading in read].count("b") >= 0.75 * HANDS


def test_a_faint_or_second_bubble_goes_to_a_person():
    rubbed_out = faintly(lambda canvas, hand: hand.shade(canvas, SEVERAL.bubbles["a"]))
    assert all(reading.doubt for reading in readings(SEVERAL, "b", rubbed_out, optics=PHOTO))
    assert {reading.entry for reading in readings(ONE, "ab")} == {UNREADABLE}
    with_none = readings(SEVERAL, "a", lambda canvas, hand: hand.shade(canvas, SEVERAL.bubbles["none"]))
    assert {reading.entry for reading in with_none} == {UNREADABLE}


@pytest.mark.parametrize("grey", [0, 255])
@pytest.mark.parametrize(
    ("box", "entry", "hidden"), [(NUMBER, "3.2", NUMBER.cells[5]), (SEVERAL, "a", SEVERAL.bubbles["c"])]
)
def test_a_box_that_is_partly_torn_off_is_doubted(box, entry, hidden, grey):
    def tear(canvas, _):
        canvas.pixels[:, round((hidden.x - 2) * canvas.pixels_per_point) :] = grey

    assert all(reading.doubt for reading in readings(box, entry, tear))


def test_a_box_off_the_picture_is_not_found():
    assert read_page(np.full((20, 20), 255, np.uint8), [NUMBER]) == {NUMBER.label: NOT_FOUND}


@pytest.mark.parametrize("optics", [GREY, PHOTO])
def test_an_essay_is_blank_only_without_even_one_faint_word(optics):
    essay, rng = EssayBox("Q1.1", Rect(10, 10, 200, 80)), np.random.default_rng(0)
    for _ in range(HANDS // 4):
        canvas, hand = Canvas(np.full((400, 880), 255, np.uint8), 4), Hand(rng)
        canvas.pixels[200:204, 500:504] = 0  # dust
        assert is_surely_blank(optics.scan(canvas, rng), essay.area)
        fill_in(canvas.pixels, 4, [essay], {essay.label: "no"}, hand, WritingHabits(faint=1))
        assert not is_surely_blank(optics.scan(canvas, rng), essay.area)


def test_an_unclear_digit_counts_only_if_it_could_change_the_mark():
    reading = Reading("1.2341", 0.6, others={"1.2347": 0.4})
    assert not needs_person(blank_for(1.234), None, reading)
    assert needs_person(blank_for(1.234, 0.0005), None, reading)
    assert not needs_person(blank_for(50_000, 0), None, Reading("50000", 1.0))  # a spreadsheet's date


def test_a_wrong_number_is_pointed_out_if_one_digit_would_make_it_right():
    assert may_be_misread(blank_for(1.25), None, Reading("7.25", 1.0))
    assert not may_be_misread(blank_for(1.25), None, Reading("7.35", 1.0))
    assert may_be_misread(blank_for(1.25), None, Reading("7.35", 0.4))
    assert may_be_misread(blank_for(1.25), None, Reading("1.25", 0.6))
    assert not may_be_misread(blank_for(1.25), None, Reading("1.25", 0.95))
    assert not may_be_misread(blank_for(1, 0), None, Reading("7", 1.0))
    assert may_be_misread(blank_for(1, 0), None, Reading("7", 0.9, others={"1": 0.1}))


@pytest.mark.parametrize("key, entry", [(-1.25, "1.25"), (1.25, "-1.25"), (0.25, "25"), (-1.25, "-125")])
def test_a_wrong_number_is_pointed_out_if_a_sign_or_a_point_would_make_it_right(key, entry):
    assert may_be_misread(blank_for(key), None, Reading(entry, 1.0))
    assert not may_be_misread(blank_for(3 * key), None, Reading(entry, 1.0))


def scanned_box(key, reading):
    return ScannedBox(None, None, Box("Q1.1", None, blank_for(key), None), reading, None)


def test_a_box_that_shows_the_key_in_place_of_its_reading_says_so():
    assert "read as 7.25" in caution(scanned_box(1.25, Reading("7.25", 0.9, others={"1.25": 0.1})))
    assert "read as" not in caution(scanned_box(1.25, Reading("7.25", 1.0)))


def test_a_comma_is_not_taken_for_a_point_where_that_loses_a_right_answer():
    assert _entry(scanned_box(1.234, None), "1,234") == "1.234"
    with pytest.raises(ValueError, match="Type one of those"):
        _entry(scanned_box(1234, None), "1,234")


def test_an_unclear_digit_is_suggested_as_the_right_one_but_a_clear_one_is_not():
    unclear, clear = Reading("7.25", 0.8, others={"1.25": 0.2}), Reading("7.25", 0.99, others={"1.25": 0.01})
    assert [suggestion(blank_for(1.25), None, each) for each in (unclear, clear)] == ["1.25", "7.25"]
    assert needs_person(blank_for(1.25), None, unclear)


@pytest.mark.slow
def test_the_model_can_be_trained_again_from_idx_files(tmp_path):
    rng, labels = np.random.default_rng(0), np.arange(200, dtype=np.uint8) % 10
    images = np.full((len(labels), 28, 28), 255, np.uint8)
    for image, label in zip(images, labels, strict=True):
        Hand(rng).write(Canvas(image, 1), str(label), Rect(4, 1, 20, 26))
    for name, array in ("images", 255 - images), ("labels", labels):
        header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
        (tmp_path / f"{name}.gz").write_bytes(gzip.compress(header + array.tobytes()))
    out = tmp_path / "weights.npz"
    done = CliRunner().invoke(training.main, f"'{tmp_path}' --out '{out}' --examples 1000 --epochs 30")
    assert done.exit_code == 0, done.output
    network = Network(**{name: each.astype(np.float32) for name, each in np.load(out).items()})
    features, truth = training.examples(DigitImages.load(tmp_path), 200, rng)
    assert np.mean(network.chances(network.activations(features)).argmax(axis=1) == truth) > 0.7

    (tmp_path / "labels.gz").write_bytes(b"not a data set")
    assert "could not be read" in CliRunner().invoke(training.main, f"'{tmp_path}' --out '{out}'").output
