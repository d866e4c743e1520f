"""Taking in scans: every page is placed or listed, and marks follow the rules of typed sheets."""

import multiprocessing
import os
import zipfile

import cv2
import numpy as np
import psutil
import pytest
from PIL import Image
from pypdf import PdfWriter
from scanned_exam import DPI, ScannedExam, without_codes

from autograder.errors import UatError
from autograder.exams.copies import Exam
from autograder.exams.scans.contact_sheets import Decision, confirm, whole_copy
from autograder.exams.scans.crops import MARGIN, with_correction
from autograder.exams.scans.filing import file_page
from autograder.exams.scans.rereading import reread
from autograder.exams.scans.review import Review
from autograder.exams.scans.store import StaleChange
from autograder.exams.scans.writing import is_blank
from autograder.simulation.hand import Hand
from autograder.simulation.scanning import DEVICES, DRAFT, FAX, OFFICE, PHONE, Handling, scanned
from autograder.simulation.sitting import Sitting, drawing_dpi, scan


def note(like, shade=60):
    page = np.full_like(like, 255)
    cv2.putText(page, "x = 3", (300, 500), cv2.FONT_HERSHEY_SCRIPT_SIMPLEX, 1.2, shade, 2)
    return page


def correct(quiz, who, label, entry, points=""):
    with quiz.placing() as placing:
        review = Review(quiz.exam, placing.gradebook)
        (box,) = (each for each in whole_copy(review, quiz.codes[who]) if each.place.label == label)
        confirm(review, [Decision(*box.place, box.version, entry, points)], "ta2")


@pytest.mark.parametrize("device", DEVICES, ids=lambda device: device.name)
def test_pages_are_placed_and_read_however_they_went_through(quiz, device):
    pages = quiz.pages("sim1", dpi=drawing_dpi(device))
    ways = [Handling(2, 3, torn_corner=2), Handling(1, -5), Handling(3, 5)]
    scan(zip(pages, ways, strict=True), device, quiz.course.root / "in/stack", np.random.default_rng(1))
    quiz.uat("in")
    assert [(page.state, page.copy, page.number) for page in quiz.stored()] == [
        ("placed", quiz.codes["sim1"], number) for number in (1, 2, 3)
    ]
    assert len(quiz.review(lambda box: box.needs_person)) <= 3  # of 7, so most were read unaided
    assert quiz.score("sim1") == 7


def test_a_script_has_no_score_until_its_last_page_comes_in_a_later_run(quiz):
    cover, second, third = quiz.pages("sim1")
    said = quiz.mark(third, cover, *quiz.pages("sim2"))
    quiz.review()
    assert "lack page 2" in said and "lack page 2" in quiz.flags("sim1")
    assert (quiz.score("sim1"), quiz.score("sim2")) == (None, 7)
    assert "Read 1 page, and passed over 5" in quiz.uat("scan1.tif", quiz.save(second))
    quiz.review()
    assert quiz.score("sim1") == 7


def test_a_lost_page_can_be_done_without_and_counts_once_it_is_found(quiz):
    *found, last = quiz.pages("sim1")
    quiz.mark(*found)
    quiz.review()
    with quiz.placing() as placing:
        placing.do_without(quiz.codes["sim1"], "sim1", 3)
    assert 0 < quiz.score("sim1") < 7
    quiz.mark(last)
    quiz.review()
    assert quiz.score("sim1") == 7


def test_a_sheet_stands_in_for_a_missing_page_only_if_it_has_all_of_its_boxes(quiz):
    *found, _ = quiz.pages("sim1")
    right, (first, *rest) = quiz.right("sim1"), (box.label for box in quiz.layout("sim1").pages[2].boxes)
    quiz.mark(*found)
    quiz.review()
    quiz.type("sim1", {first: right[first]})
    assert quiz.score("sim1") is None and "lack page 3" in quiz.flags("sim1")
    quiz.type("sim1", {label: right[label] for label in (first, *rest)})
    assert quiz.score("sim1") == 7


def test_follow_through_waits_for_the_box_that_it_follows_from(quiz):
    variant, doubled = (
        quiz.copies["sim1"].questions[0].variant,
        round(2 * float(quiz.right("sim1")["Q1.5"]), 3),
    )
    slips = {"Q1.5": str(doubled), "Q1.6": f"{variant.center + doubled / variant.w:.3f}"}
    quiz.mark(*quiz.pages("sim1", slips))
    assert "Q1.6" in quiz.review(lambda box: box.place.label != "Q1.5")
    quiz.course.uat("mark", "quiz", "sim1", "Q1.5", "0")  # which must not leave Q1.6 counted as wrong
    assert quiz.score("sim1") is None and "must check what was read" in quiz.flags("sim1")
    assert quiz.review() == ["Q1.5"]
    quiz.type("sim2", quiz.right("sim2") | {"Q1.5": "wrong"})
    assert quiz.score("sim1") == quiz.score("sim2") < 7
    assert "follows correctly" in quiz.course.feedback("sim1", "quiz")


def test_a_reviewer_can_give_part_marks(quiz):
    quiz.mark(*quiz.pages("sim1", {"Q1.1": "9"}))
    quiz.review()
    before = quiz.score("sim1")
    correct(quiz, "sim1", "Q1.1", "9", "0.25")
    assert quiz.score("sim1") == pytest.approx(before + 0.25)
    assert "0.25 points for your working" in quiz.course.feedback("sim1", "quiz")


def test_repeated_blank_foreign_and_loose_pages_are_each_accounted_for(quiz):
    pages, rng = quiz.pages("sim1"), np.random.default_rng(2)
    other = Exam(quiz.course.loaded, "other")
    foreign = next(Sitting(other).sheets(other.copies[0], {}, Hand(rng), DPI))
    again = [scanned(pages[1], DPI, device, Handling(2, 2), rng) for device in (FAX, PHONE)]
    blank = scanned(np.full_like(pages[0], 255), DPI, DRAFT, Handling(0, 4), rng)
    said = quiz.mark(foreign, *again[:1], *pages, again[1], blank, note(blank))
    assert quiz.states() == [
        "foreign",
        "placed",
        "placed",
        "repeated",
        "placed",
        "repeated",
        "blank",
        "unplaced",
    ]
    assert "page 1. It is from another exam" in said and "Unplaced: scan1.tif, page 8" in said
    quiz.review()
    assert quiz.score("sim1") is None and "scan1.tif, page 8, may belong" in quiz.flags("sim1")
    assert "must place 1 scanned page" in quiz.course.uat("status", "quiz")
    with quiz.placing() as placing:
        placing.attach(quiz.stored()[-1], placing.copy_named("sim1"))
    assert quiz.score("sim1") == 7 and "Extra page 1" in quiz.course.feedback("sim1", "quiz")


def test_a_second_scan_that_shows_pencil_which_the_first_lost_is_not_set_aside(quiz):
    lost, written = quiz.pages("sim1", {"Q1.4": ""})[1], quiz.pages("sim1")[1]
    box = quiz.layout("sim1").pages[1].numbers[3]
    x, y, width, height = (round(length * DPI / 72) for length in box.area)
    area, found = np.s_[y : y + height, x : x + width], lost.copy()
    found[area] = np.minimum(lost[area], 255 - (255 - written[area]) // 3)
    found[y + height - 14 : y + height - 8, x + 60 : x + 90] = 180  # a smudge, so the reading is not sure
    quiz.mark(lost, lost, found)
    assert quiz.states() == ["disputed", "repeated", "disputed"]


def test_a_low_correction_is_shown_with_its_own_box_and_not_taken_for_the_next(quiz):
    page = quiz.pages("sim1", {"Q1.2": ""})[1]
    own = quiz.layout("sim1").pages[1].numbers[0]
    left, base = own.cells[1].x, own.cells[1].y + own.cells[1].height + 26
    cv2.putText(page, "0.1275", (round(left * DPI / 72), round(base * DPI / 72)), 0, 1.2, 40, 2)
    quiz.mark(page)
    with quiz.placing() as placing:
        readings = placing.store.readings(quiz.stored()[0])
    assert "outside the cells" in readings["Q1.1"].doubt and "the box before" in readings["Q1.2"].doubt
    assert own.area.y + own.area.height < base < own.area.y + with_correction(own.area).height + MARGIN


def test_faint_writing_is_not_blank_but_holes_streaks_and_show_through_are():
    page = np.full((1754, 1240), 255, np.uint8)
    assert not is_blank(note(page, shade=170)) and not is_blank(page // 8)
    page = note(page, shade=225)
    page[:, 600:602] = 80
    for y in (600, 1100):
        cv2.circle(page, (70, y), 18, 20, -1)
    assert is_blank(page)


def test_a_page_of_an_earlier_draw_is_foreign(quiz):
    old = quiz.save(quiz.pages("sim1")[1])
    quiz.course.uat("exam", "build", "quiz", "--redraw")
    assert "an earlier draw" in quiz.uat(old)
    assert quiz.status("sim1")["state"] == "missing"


def test_two_pages_in_one_picture_are_read_only_if_they_lie_side_by_side(quiz):
    one, two = quiz.pages("sim1")[1], quiz.pages("sim2")[1]
    torn = one.copy()
    torn[-250:, :250] = two[-250:, :250]  # the sheet underneath shows through a torn corner
    said = quiz.mark(torn, np.hstack([one, one]), np.hstack([one, two]))
    assert quiz.states() == ["unplaced", "unplaced", "placed", "placed"]
    assert "Scan each page by itself" in said
    assert {page.copy for page in quiz.stored()[2:]} == {quiz.codes["sim1"], quiz.codes["sim2"]}


def test_a_box_that_is_cut_off_or_covered_goes_to_a_person(quiz):
    cover, second, third = quiz.pages("sim1")
    box = quiz.layout("sim1").pages[1].numbers[1]
    x, y, width, height = (round(length * DPI / 72) for length in box.area)
    second[y : y + height, x + width // 2 :] = 255
    quiz.mark(cover, second, third)
    assert box.label in quiz.review(lambda box: box.reading.doubt)
    quiz.review()
    assert quiz.score("sim1") == 7


def test_photocopies_of_one_copy_wait_until_a_person_shares_them_out(quiz):
    code, first = quiz.codes["sim1"], quiz.pages("sim1")
    quiz.mark(*first)
    quiz.review()
    assert quiz.score("sim1") == 7
    assert "perhaps photocopied" in quiz.mark(*quiz.pages("sim1", {"Q1.1": "9"}, hand=1))
    assert quiz.score("sim1") is None
    pages = quiz.stored()
    versions = {page.id: page.version for page in pages}
    with quiz.placing() as placing:
        with pytest.raises(UatError, match="page 1 twice"):
            placing.share_out(code, dict.fromkeys(versions, "sim1"), versions)
        placing.share_out(code, dict(zip(versions, ["sim1"] * 3 + ["sim3"] * 3, strict=True)), versions)
        with pytest.raises(StaleChange):
            placing.share_out(code, {}, versions)
    quiz.review()
    assert quiz.score("sim3") < quiz.score("sim1") == 7
    quiz.mark(first[1])  # nothing on a later scan says which of them it belongs to
    assert quiz.states()[-1] == "disputed"


def test_a_spare_copy_counts_once_it_is_named_and_can_be_named_again(quiz):
    code = quiz.codes["spare"]
    assert f"Without a name: {code}" in quiz.mark(*quiz.pages("spare"), *quiz.pages("sim1"))
    quiz.review()
    assert f"count for nobody yet: {code}" in quiz.course.uat("status", "quiz")
    with quiz.placing() as placing:
        placing.name(code, "sim1", seen="")
    assert quiz.score("sim1") is None and "are both filed" in quiz.flags("sim1")
    with quiz.placing() as placing:
        with pytest.raises(StaleChange):
            placing.name(code, "sim2", seen="")
        placing.name(code, "sim3", seen="sim1")
    assert quiz.score("sim1") == quiz.score("sim3") == 7


def test_an_absent_students_paper_is_not_a_zero(quiz):
    said = quiz.mark(*quiz.pages("sim1", dict.fromkeys(quiz.right("sim1"), "")))
    assert "no answer is written" in said and not quiz.review()
    assert quiz.status("sim1")["state"] == "missing"
    with quiz.placing() as placing:
        placing.name(quiz.codes["sim1"], "sim1", seen="sim1")
    quiz.review()
    assert quiz.score("sim1") == 0


@pytest.mark.parametrize("confirmed", ["", "1"])
def test_a_stray_mark_on_an_absent_students_paper_is_not_a_zero_until_a_person_says_so(quiz, confirmed):
    blank = dict.fromkeys(quiz.right("sim1"), "")
    quiz.mark(*quiz.pages("sim1", blank | {"Q1.1": "1"}))
    quiz.review(written={quiz.codes["sim1"]: blank | {"Q1.1": confirmed}})
    assert quiz.status("sim1")["state"] == "held" and "uat excuse quiz sim1" in quiz.flags("sim1")
    with quiz.placing() as placing:
        placing.name(quiz.codes["sim1"], "sim1", seen="sim1")
    assert (quiz.score("sim1"), quiz.flags("sim1")) == (0, "")


def test_a_person_places_a_page_without_codes_and_it_is_then_read(quiz):
    cover, second, third = quiz.pages("sim1")
    unread = scanned(
        without_codes(second, quiz.layout("sim1")), DPI, DRAFT, Handling(2, 3), np.random.default_rng(3)
    )
    quiz.mark(cover, unread, third)
    page = quiz.stored()[1]
    read, is_aligned = reread(quiz.exam, page, quiz.codes["sim1"], 2)
    assert is_aligned and not any(reading.doubt for reading in read.readings.values())
    with quiz.placing() as placing:
        placing.place(read)
        with pytest.raises(StaleChange):
            placing.discard(page)
    quiz.review()
    assert quiz.score("sim1") == 7


def test_sheets_and_scans_combine_and_neither_undoes_a_reviewer(quiz):
    right = quiz.right("sim1")
    quiz.type("sim1", {"Q1.1": right["Q1.1"]})
    quiz.mark(*quiz.pages("sim1", {"Q1.1": "9", "Q1.2": "9"}))
    waiting = quiz.review()
    assert "Q1.2" in waiting and "Q1.1" not in waiting
    one_wrong = quiz.score("sim1")
    said = quiz.type("sim1", {"Q1.1": right["Q1.1"], "Q1.2": right["Q1.2"]})
    assert "ta1 read '9' on the scan, and that counts" in said and quiz.score("sim1") == one_wrong < 7
    correct(quiz, "sim1", "Q1.2", right["Q1.2"])
    quiz.uat("scan1.tif")
    assert quiz.score("sim1") == 7
    assert "(Q1.1): 'x' is" in quiz.type("sim1", {"Q1.1": "x"}, ok=False)


def test_a_stray_scan_does_not_take_away_the_score_of_a_typed_script(quiz):
    quiz.type("sim1", quiz.right("sim1"))
    quiz.mark(quiz.pages("sim1", {"Q1.1": "9"})[1])
    assert quiz.score("sim1") == 7 and not quiz.review()


def test_a_script_that_is_neither_typed_nor_scanned_is_named_or_refused_once_others_are_scanned(course):
    course.edit("course.toml", "[assignments.hw]", '[exams.quiz]\nquestions = ["A", "B"]\n[assignments.hw]')
    course.enrol("sim1", "sim2", "sim3")
    course.uat("exam", "build", "quiz")
    quiz = ScannedExam(course)
    quiz.type("sim3", {"Q1.1": "-"})
    assert "No page is scanned" not in course.uat("status", "quiz")
    quiz.mark(quiz.pages("sim1")[1])
    assert "No page is scanned for sim3," in course.uat("status", "quiz")
    assert "no page of this paper is scanned" in quiz.type("sim2", {"Q1.1": "-"}, ok=False)
    assert quiz.score("sim2") is None
    quiz.type("sim2", {"Q1.1": "-", "Q2.1": "-"})
    assert quiz.score("sim2") == quiz.score("sim3") == 0


def test_adding_scans_of_a_paper_without_codes_keeps_its_typed_marks(quiz):
    quiz.type("sim1", quiz.right("sim1"))
    quiz.course.sql("DELETE FROM uat_typed_entry")  # earlier releases did not keep them
    quiz.mark(without_codes(quiz.pages("sim1")[1], quiz.layout("sim1")))
    with quiz.placing() as placing:
        placing.attach(quiz.stored()[0], quiz.codes["sim1"])
    assert quiz.score("sim1") == 7 and "Extra page 1" in quiz.course.feedback("sim1", "quiz")


def test_files_that_cannot_be_opened_are_named_and_the_rest_are_kept(quiz):
    folder, pages, rng = quiz.course.root / "in", quiz.pages("sim1"), np.random.default_rng(4)
    for device in (DRAFT, FAX, PHONE):
        (path, _), *_ = scan([(pages[1], Handling())] * 2, device, folder / "cut", rng)
        path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    (folder / "cut-002.jpg").unlink()
    locked = PdfWriter(clone_from=quiz.exam.folder / "papers/sim2.pdf")
    locked.encrypt("secret")
    locked.write(folder / "locked.pdf")
    Image.new("1", (12_000, 12_000)).save(folder / "huge.png")
    for name, content in {
        "empty.pdf": b"",
        "notes.txt": b"words",
        "a.heic": b"0000ftypheic",
        ".DS_Store": b"0",
    }.items():
        (folder / name).write_bytes(content)
    said = quiz.uat("in", quiz.save(*pages), ok=False)
    for fault in (
        *(
            "cut.pdf is damaged",
            "cut.tif is damaged",
            "cut-001.jpg, page 1, is damaged",
            "locked.pdf is encrypted",
        ),
        *("huge.png, page 1, has over", "empty.pdf is empty", "not a PDF", "HEIC", "8 of the files or pages"),
    ):
        assert fault in said
    assert quiz.states() == ["placed"] * 3


def test_our_own_files_are_not_taken_for_scans(quiz):
    assert "no scans in" in quiz.uat("exams/quiz/all-papers.pdf", "exams/quiz/papers", ok=False)


def test_a_run_that_is_interrupted_goes_on_where_it_stopped(quiz, monkeypatch):
    from autograder.exams.scans import intake

    name, file_page = quiz.save(*quiz.pages("sim1")), intake.file_page

    def fail_on_last(store, read):
        if read.page.number == 3:
            raise OSError("No space left on device")
        return file_page(store, read)

    with monkeypatch.context() as patch:
        patch.setattr(intake, "file_page", fail_on_last)
        quiz.uat(name, ok=False)
    assert "have changed since they were marked" in quiz.course.uat("status", "quiz")
    assert "Read 1 page, and passed over 2" in quiz.uat(name)
    quiz.review()
    assert quiz.score("sim1") == 7


def test_scans_are_backed_up_and_stop_a_redraw(quiz, tmp_path):
    quiz.mark(quiz.pages("spare")[1])
    quiz.course.uat("backup", "--out", tmp_path / "backup.zip")
    assert (
        sum(
            "scanned-pages/" in name and name.endswith(".jpg")
            for name in zipfile.ZipFile(tmp_path / "backup.zip").namelist()
        )
        == 1
    )
    assert "cannot be drawn again" in quiz.course.uat("exam", "build", "quiz", "--redraw", ok=False)


def test_a_missing_extra_is_explained(quiz, monkeypatch):
    monkeypatch.setattr("autograder.exams.scans.extra.MODULES", ("not_installed",))
    assert 'pip install ".[scans]"' in quiz.uat("exams", ok=False)


@pytest.mark.slow
def test_several_processes_give_what_one_does(quiz, monkeypatch, tmp_path):
    monkeypatch.setattr("autograder.exams.scans.intake.PAGES_PER_WORKER", 1)
    sheets = [(page, Handling(1, 2)) for who in quiz.copies for page in quiz.pages(who, dpi=OFFICE.dpi)]
    scan(sheets, OFFICE, tmp_path / "in/stack", np.random.default_rng(5))
    alone = ScannedExam(quiz.course.copy(tmp_path / "alone"))
    alone.uat(tmp_path / "in")
    quiz.uat(tmp_path / "in", "--jobs", 2)
    assert quiz.states() == ["placed"] * 9
    assert quiz.course.sql("SELECT * FROM uat_scan_page") == alone.course.sql("SELECT * FROM uat_scan_page")


@pytest.mark.slow
def test_readers_take_one_core_each_where_the_shell_sets_nothing(quiz, monkeypatch, tmp_path):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS")
    monkeypatch.setattr("autograder.exams.scans.intake.PAGES_PER_WORKER", 1)
    threads = set()

    def file_and_look(*arguments):
        for reader in multiprocessing.active_children():
            threads.add(psutil.Process(reader.pid).environ().get("OPENBLAS_NUM_THREADS"))
        return file_page(*arguments)

    monkeypatch.setattr("autograder.exams.scans.intake.file_page", file_and_look)
    sheets = [(page, Handling(1, 2)) for page in quiz.pages("sim1", dpi=OFFICE.dpi)]
    scan(sheets, OFFICE, tmp_path / "in/stack", np.random.default_rng(5))
    quiz.uat(tmp_path / "in", "--jobs", 2)
    assert threads == {"1"}
    assert "OPENBLAS_NUM_THREADS" not in os.environ


def test_an_essay_is_marked_again_when_another_scan_of_it_is_chosen(essay_quiz):
    quiz, code = essay_quiz, essay_quiz.codes["sim1"]
    quiz.mark(*quiz.pages("sim1", {"Q1.7": ""}))  # the scanner lost the pencil
    quiz.review()
    quiz.course.uat("mark", "quiz", "sim1", "Q1.7", "0")
    assert quiz.score("sim1") == 7
    quiz.mark(quiz.pages("sim1")[-1])
    *others, faint, clear = pages = quiz.stored()
    with quiz.placing() as placing:
        whose = {page.id: "sim1" for page in (*others, clear)}
        placing.share_out(code, whose, {page.id: page.version for page in pages})
    quiz.review()
    assert faint.number == clear.number and quiz.score("sim1") is None


def test_an_essay_is_marked_again_when_more_of_it_turns_up(essay_quiz):
    quiz = essay_quiz
    *pages, last = quiz.pages("sim1")
    assert quiz.layout("sim1").pages[len(pages)].essays
    quiz.mark(*pages)
    with quiz.placing() as placing:
        placing.do_without(quiz.codes["sim1"], "sim1", len(pages) + 1)
    quiz.review()
    quiz.course.uat("mark", "quiz", "sim1", "Q1.7", "0")
    assert quiz.score("sim1") is not None
    quiz.mark(last)
    quiz.review()
    assert quiz.score("sim1") is None
    quiz.course.uat("mark", "quiz", "sim1", "Q1.7", "3")
    quiz.uat()
    assert quiz.score("sim1") == 10
    quiz.mark(note(last))
    with quiz.placing() as placing:
        placing.attach(quiz.stored()[-1], quiz.codes["sim1"])
    assert quiz.score("sim1") is None
