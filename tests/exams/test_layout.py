"""The stored layout against the pixels of the printed paper."""

import shutil
from dataclasses import replace
from itertools import combinations

import numpy as np
import pypdfium2
import pytest
import zxingcpp
from PIL import Image, ImageFilter
from pypdf import PdfReader

from autograder.bank.drawing import draw_pool
from autograder.bank.finding import Bank
from autograder.exams.copies import Exam
from autograder.exams.questions import as_question
from autograder.exams.scans.layout import NONE, PageCode, exam_tag
from autograder.exams.scans.printed import Layouts
from autograder.exams.scans.qr import encoded, squares
from autograder.render.answer_boxes import shapes
from autograder.render.paper import boxes, essays

SCALE = 3
EXAMS = """
[exams.quiz]
exam_parts = true
questions = ["D"]

[exams.odd]
paper = "Letter"
questions = ["Odd", "Huge"]
"""
HEAD = "from autograder.bank import *\n\ndraw = lambda rng: Variant(n=rng.randint(1, 10**6))\n"
ODD = """
letters = {f"o{n}": f"Option {n}" for n in range(26)}
problem = Problem("Secret title", draw, [
    Part("grid", "Secret part", [Array("m", "$M$", lambda v: [[v.n % 90] * 6] * 6, shape=(6, 6))]),
    Part("many", "Many", [Choice("c", "Which?", letters, ["o3"], multiple=True)]),
    Part("wide", "Wide", [Number("w", r"$\\frac{" + "x" * 76 + "}{2}$", lambda v: 1)]),
])
"""
HUGE = """
problem = Problem("Sizes", draw, [
    Part("sizes", "Sizes", [
        Number("tiny", "tiny", lambda v: v.n * 1e-12, tolerance=1e-12),
        Number("big", "big", lambda v: v.n * 1e4, tolerance=100),
        Array("row", "row", lambda v: [1, 2, 3], shape=3),
    ]),
    Part("vast", "Vast", [Number("vast", "vast", lambda v: v.n * 1e25, tolerance=1e22)]),
])
"""


@pytest.fixture(scope="module")
def printed(built, tmp_path_factory):
    course = built.copy(tmp_path_factory.mktemp("layout") / "course")
    course.edit("course.toml", "[assignments.hw]", f"{EXAMS}\n[assignments.hw]")
    for id, code, parts in (("Odd", ODD, ["grid", "many", "wide"]), ("Huge", HUGE, ["sizes", "vast"])):
        (folder := course.root / "problems" / id).mkdir(parents=True)
        (folder / "problem.py").write_text(HEAD + code)
        sections = ["lesson", "numbers", *(f"question {part}" for part in parts)]
        (folder / "text.md").write_text("".join(f"<!-- {each} -->\nSome text.\n\n" for each in sections))
    course.enrol("sim1")
    course.uat("exam", "build", "quiz")
    course.uat("exam", "build", "odd")
    return course


@pytest.fixture
def course(printed, tmp_path):
    return printed.copy(tmp_path / "course")


def paper(course, name):
    exam = Exam(course.loaded, name)
    copy = exam.copies[0]
    return exam, copy, Layouts(exam).latest(copy.code), exam.folder / "papers" / f"{copy.label}.pdf"


def pictures(path, scale=SCALE):
    return [
        page.render(scale=scale, grayscale=True).to_pil().convert("L") for page in pypdfium2.PdfDocument(path)
    ]


def window(pixels, rect):
    left, top, width, height = (round(length * SCALE) for length in rect)
    return pixels[top : top + height, left : left + width]


def overlap(one, other):
    return all(
        one[k] < other[k] + other[k + 2] - 0.1 and other[k] < one[k] + one[k + 2] - 0.1 for k in (0, 1)
    )


def assert_layout_is_what_is_printed(course, name):
    exam, copy, layout, path = paper(course, name)
    handout = exam.handout(copy, "paper")
    labels = [box.label for page in layout.pages for box in page.boxes]
    assert sorted(labels) == sorted(each.label for each in (*boxes(handout), *essays(handout)))
    for page, picture in zip(layout.pages, pictures(path), strict=True):
        ink = np.array(picture) < 160
        assert all(window(ink, mark.grown(-0.5)).all() for mark in layout.marks)
        assert not any(overlap(one.area, other.area) for one, other in combinations(page.boxes, 2))
        for box in page.numbers:
            assert not box.point or window(ink, box.point.grown(-0.8)).all()
        for box in (*page.numbers, *page.choices):
            is_number = box in page.numbers
            for outline in [box.minus, *box.cells] if is_number else box.bubbles.values():
                around = window(ink, outline.grown(0.8))
                assert all(side.any() for side in (around[:5], around[-5:], around[:, :5], around[:, -5:]))
                assert not window(ink, outline.grown(-2.5)).any(), box.label
            for rect in [box.minus, *box.cells, box.point] if is_number else box.bubbles.values():
                if rect:
                    window(ink, rect.grown(1))[:] = False
            for caption in box.captions:
                window(ink, caption.grown(1))[:] = False
        for box in page.boxes:
            assert not window(ink, box.area).any(), box.label
            assert box.area.x > 50 and box.area.x + box.area.width < layout.width - 50


@pytest.mark.parametrize("name", ["quiz", "odd"])
def test_each_box_is_where_the_layout_says_with_nothing_else_in_its_area(printed, name):
    assert_layout_is_what_is_printed(printed, name)


@pytest.mark.slow
@pytest.mark.parametrize("size", ["A4", "Letter"])
def test_that_holds_for_every_built_in_problem(course, size):
    table = f'[exams.all]\npaper = "{size}"\nexam_parts = true\nquestions = {list(Bank().paths)}\n'
    course.edit("course.toml", "[exams.quiz]", f"{table}\n[exams.quiz]")
    course.uat("exam", "build", "all")
    assert_layout_is_what_is_printed(course, "all")


def test_every_code_reads_from_a_skewed_black_and_white_scan_at_150_dpi(printed):
    _, copy, layout, path = paper(printed, "quiz")
    for number, picture in enumerate(pictures(path, 150 / 72), 1):
        skewed = picture.rotate(4, Image.BILINEAR, expand=True, fillcolor=255)
        scan = skewed.filter(ImageFilter.GaussianBlur(0.7)).point(lambda grey: 255 * (grey > 128))
        found = {PageCode.parse(each.text) for each in zxingcpp.read_barcodes(scan)}
        assert found == {PageCode(exam_tag("quiz"), copy.code, layout.id, number, at) for at in layout.codes}
    assert not PageCode.parse("https://example.edu")


def test_a_code_that_is_put_together_is_the_one_that_segno_encodes():
    for copy in ("XY3WVU", "AC9DEF"):
        of_copy = PageCode(exam_tag("quiz"), copy, exam_tag(copy) * 2, 0, 0)
        codes = [replace(of_copy, page=page, corner=at) for page in range(1, 100) for at in (1, 3)]
        for code, put_together in zip(codes, squares(of_copy, 99, (1, 3)), strict=True):
            assert PageCode.parse(str(code)) == code
            assert (put_together == encoded(code)).all()


def test_keys_have_titles_and_no_codes_and_papers_have_neither_titles_nor_links(printed):
    exam, _, _, path = paper(printed, "odd")
    asked, key = (PdfReader(each).pages for each in (path, exam.folder / "keys/sim1.pdf"))
    assert not any("Secret" in page.extract_text() or page.annotations for page in asked)
    assert "Secret title" in key[0].extract_text() and "Secret part" in key[0].extract_text()
    assert not zxingcpp.read_barcodes(pictures(exam.folder / "keys/sim1.pdf")[0])


def test_only_the_page_that_evens_the_count_is_padding(printed):
    for name in ("quiz", "odd"):
        _, _, layout, path = paper(printed, name)
        is_rough = ["rough work" in page.extract_text() for page in PdfReader(path).pages]
        assert [page.is_padding for page in layout.pages] == is_rough


def test_very_small_and_very_large_keys_have_cells_or_else_a_line(printed):
    layout = paper(printed, "odd")[2]
    found = {box.label: box for page in layout.pages for box in page.boxes}
    assert list(found["Q1.37"].bubbles)[-2:] == ["z", NONE]
    assert len(found["Q2.1"].decimals) == 13
    assert len(found["Q2.2"].whole) >= 11 and not found["Q2.2"].point
    assert not found["Q2.6"].cells


@pytest.mark.parametrize("id", Bank().paths)
def test_cells_hold_every_key_and_are_the_same_on_every_copy(id):
    problem = as_question(Bank()[id], 10, "paper")
    pool = draw_pool(problem, "another seed", 100, "exam")
    usual = shapes(problem, pool[0])
    numbers = [box for box in problem.boxes if box.is_numeric]
    assert len({len(usual[box.name].whole + usual[box.name].decimals) for box in numbers}) == 1
    for variant in pool:
        assert shapes(problem, variant) == usual
        for box in numbers:
            key, shape = box.key_for(variant), usual[box.name]
            written = f"{key:.{len(shape.decimals)}f}"
            assert len(written.lstrip("-").partition(".")[0]) <= len(shape.whole)
            assert box.accepts(float(written), key)


def test_a_paper_keeps_its_layout_after_a_rebuild_and_the_loss_of_the_exams_folder(course):
    exam, copy, first, _ = paper(course, "quiz")
    course.edit("course.toml", "[exams.quiz]", '[exams.quiz]\npaper = "Letter"')
    (exam.folder / "layouts.json").unlink()
    course.uat("exam", "build", "quiz")
    shutil.rmtree(exam.folder)
    layouts = Layouts(Exam(course.loaded, "quiz"))
    assert (first.width, layouts.latest(copy.code).width) == (595.28, 612)
    assert layouts.get(copy.code, first.id) == first
    assert not layouts.get("AA3AAA", first.id)
