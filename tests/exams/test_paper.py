import csv
import io
import math
import re
import unicodedata

import pytest
import typst
from openpyxl import load_workbook
from pypdf import PdfReader

from autograder.bank.finding import Bank
from autograder.errors import UatError
from autograder.exams.copies import Exam
from autograder.gradebook.database import EnrolledStudent
from autograder.render.typeset import Markdown, typst_sources
from autograder.render.typst_markup import by_pandoc, typst_markup

EXAM = """
[exams.quiz]
minutes = 20
paper = "letter"
instructions = "Bring a calculator, $5 and <your card>. #Quiet, please."
questions = ["A"]
"""
ODD_NAME = '=Zoë #$_<& "Ñ" \\ *x* [y]'
CLASS = [
    EnrolledStudent("sim1", "Simulated", "Student"),
    EnrolledStudent("sim2", ODD_NAME),
    EnrolledStudent("0003"),
]


@pytest.fixture(scope="module")
def printed(built, tmp_path_factory):
    course = built.copy(tmp_path_factory.mktemp("printed") / "course")
    course.edit("course.toml", "[assignments.hw]", f"{EXAM}\n[assignments.hw]")
    course.enrol(*CLASS)
    course.uat("exam", "build", "quiz", "--spares", 3)
    return course


@pytest.fixture
def course(printed, tmp_path):
    return printed.copy(tmp_path / "course")


def pages(path):
    """The text of each page, with no spaces, and with plain letters for the italics of formulas."""
    texts = (unicodedata.normalize("NFKC", page.extract_text()) for page in PdfReader(path).pages)
    return ["".join(text.split()).replace("−", "-") for text in texts]


def folder(course):
    return course.root / "exams/quiz"


def test_keys_are_what_the_printed_numbers_give(printed):
    number, seen = r"(-?\d+(?:\.\d+)?)", set()
    table = {
        row["copy"]: row for row in csv.DictReader(io.StringIO((folder(printed) / "keys.csv").read_text()))
    }
    for path in (folder(printed) / "papers").iterdir():
        paper, key = "".join(pages(path)), "".join(pages(folder(printed) / "keys" / path.name))
        w, center = map(float, re.search(f"steepnessisw={number}anditscenteris{number}", paper).groups())
        left, right = map(float, re.findall(rf"s\({number}\)\(towithin", paper))
        other_w, other_bias = map(float, re.search(rf"unit,σ\({number}x([-+][\d.]+)\)", paper).groups())
        p = float(re.search(f"reachtheheight{number}", paper)[1])
        z = math.log(p / (1 - p))
        expected = [1 / (1 + math.exp(-w * (x - center))) for x in (left, right)]
        expected += [-w * center, -other_bias / other_w, z, center + z / w]
        row = table[re.search("Copy(.{6})", paper)[1]]
        for box, value in enumerate(expected, 1):
            assert float(row[f"Q1.{box}"]) == pytest.approx(value, abs=1e-5)
            assert f"Q1.{box}{row[f'Q1.{box}']}" in key
        assert f"({row['Q1.7']})Itistwiceassteep" in paper
        assert f"{round(1 - expected[0], 5)}Themirrorimage" in key
        assert "Multiplyingoutgives" in key and "Multiplyingoutgives" not in paper
        assert row["Q1.1"] not in paper
        seen.add((w, center, left, right, p))
    assert len(seen) == 6


def test_the_merged_file_starts_each_paper_on_a_new_sheet_with_its_code_on_every_page(printed):
    expected = []
    no_name, student, zoe, *spares = Exam(printed.loaded, "quiz").copies
    for copy in (no_name, zoe, student, *spares):
        own = pages(folder(printed) / "papers" / f"{copy.label}.pdf")
        assert len(own) % 2 == 0
        assert all(copy.code in page for page in own)
        expected += own
    assert pages(folder(printed) / "all-papers.pdf") == expected
    assert PdfReader(folder(printed) / "all-papers.pdf").pages[0].mediabox[2:] == [612, 792]


def test_names_and_instructions_stay_text(printed):
    cover = pages(folder(printed) / "papers/sim2.pdf")[0]
    assert ODD_NAME.replace(" ", "") in cover
    assert "$5and<yourcard>.#Quiet,please." in cover
    cells = [row[2] for row in load_workbook(folder(printed) / "answers.xlsx").active.iter_rows()]
    assert [cell.data_type for cell in cells if cell.value == ODD_NAME] == ["s"]
    assert "'=Zoë" in (folder(printed) / "answers.csv").read_text("utf-8")


def test_building_again_gives_the_same_bytes_and_one_file_for_each_copy(course, printed):
    course.enrol("sim0")
    course.uat("exam", "build", "quiz", "--jobs", 1)
    for kind in ("papers", "keys"):
        assert sorted(path.stem for path in (folder(course) / kind).iterdir()) == [
            "0003",
            "sim0",
            "sim1",
            "sim2",
        ]
        path = f"{kind}/sim1.pdf"
        assert (folder(course) / path).read_bytes() == (folder(printed) / path).read_bytes()


def test_chinese_prints_where_a_font_has_it_and_a_missing_glyph_is_reported(course):
    course.enrol(EnrolledStudent("sim1", "模拟", "学生"), EnrolledStudent("sim2", "Simulated", "\U00010fb0"))
    said = course.uat("exam", "build", "quiz")
    assert "sim2 has a blank line for the name. No font here can print '\U00010fb0'" in said
    assert "Simulated" not in pages(folder(course) / "papers/sim2.pdf")[0]
    prints = "模拟学生" in pages(folder(course) / "papers/sim1.pdf")[0]
    assert prints != ("sim1 has a blank line" in said)
    assert prints or not any("CJK" in family for family in typst.Fonts().families())


def test_a_missing_glyph_outside_a_name_stops_the_build(course):
    course.edit("course.toml", "Quiet", "\U00010fb0")
    assert "No font here can print" in course.uat("exam", "build", "quiz", ok=False)


def test_a_typed_sheet_is_kept_and_a_late_student_gets_a_new_one(course):
    sheet = folder(course) / "answers.csv"
    sheet.write_text(typed := sheet.read_text("utf-8").replace(",,,,,,,", ",0.5,,,,,,", 1), "utf-8")
    course.enrol("sim0")
    assert "answers.csv has been typed in" in course.uat("exam", "build", "quiz")
    assert sheet.read_text("utf-8") == typed
    assert [row[1] for row in csv.reader((folder(course) / "answers-2.csv").read_text().split())] == [
        "student",
        "sim0",
    ]
    assert "typed in" in course.uat("exam", "build", "quiz", "--redraw", ok=False)


def test_every_problem_of_the_bank_is_typeset(course):
    ids = list(Bank(course.root / "problems").paths)
    course.edit("course.toml", "[exams.quiz]", f"[exams.all]\nquestions = {ids}\n\n[exams.quiz]")
    course.uat("exam", "build", "all", "--copies", 1)
    for kind in ("papers", "keys"):
        text = "".join(pages(next((course.root / "exams/all" / kind).iterdir())))
        assert f"Question{len(ids)}" in text
        assert not re.search(r"\\[a-z]{3}|\$", text)


def test_broken_latex_is_an_error_and_not_a_garbled_formula():
    with pytest.raises(UatError, match="nosuchcommand"):
        typst_sources("exam.typ", [Markdown(r"$\nosuchcommand{x}$")])


def test_texts_that_share_a_wording_come_out_as_pandoc_alone_would_give_them():
    wordings = [
        r"At $x = N$, $\sigma(-Nx + N) \le N^2$, and $y^{N}_{N} = \frac{N}{1 - N}$.",
        r"$\frac N 2 + x^ N + \sqrt[N]{-N} + \hspace{Nem} \text{a, N}$",
        "N. one\n\n- N) two\n\n> N) three",
        "| a | N |\n|--|--|\n| `x=N` | [b](https://example.edu/N) |",
        "7031.0000 and a7031.0000 = N, in release N.2.3",
    ]
    texts = [wording.replace("N", number) for wording in wordings for number in ("2", "12", "0.5", "31.25")]
    assert typst_markup(texts) == by_pandoc(texts)
    with pytest.raises(UatError, match=r"x = 2\.5"):
        typst_markup([r"$x = 2.5 \nosuchcommand$"])


def test_a_rebuild_typesets_only_what_is_new_altered_or_lost(course):
    def files():
        paths = folder(course).glob("*/*.pdf")
        return {
            f"{path.parent.name}/{path.stem}": (path.stat().st_mtime_ns, path.read_bytes()) for path in paths
        }

    before = files()
    (folder(course) / "papers/sim1.pdf").write_bytes(before["papers/sim2"][1])
    (folder(course) / "keys/sim2.pdf").unlink()
    course.enrol(EnrolledStudent("0003", "Named", "Now"))
    course.uat("exam", "build", "quiz", "--spares", 3)
    after = files()
    renamed = {"papers/0003", "keys/0003"}
    assert {name for name in before if after[name] != before[name]} == {"papers/sim1", "keys/sim2", *renamed}
    assert {name for name in before if after[name][1] != before[name][1]} == renamed
    singly = [page for path in (folder(course) / "papers").iterdir() for page in pages(path)]
    assert sorted(pages(folder(course) / "all-papers.pdf")) == sorted(singly)


def test_a_rebuild_stores_the_layouts_again_if_they_and_their_spare_are_lost(course):
    layouts = folder(course) / "layouts.json"
    before = layouts.read_bytes()
    layouts.unlink()
    (course.root / ".uat/exams/quiz.zip").unlink()
    course.uat("exam", "build", "quiz", "--spares", 3)
    assert layouts.read_bytes() == before
