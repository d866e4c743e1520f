import csv
import shlex
import stat
import zipfile
from datetime import datetime

import pytest

from autograder.files import archives
from autograder.gradebook.database import EnrolledStudent
from autograder.gradebook.dates import read_deadline
from autograder.integrations.lms.times import read_time


@pytest.fixture(autouse=True)
def roster(course):
    course.enrol(
        EnrolledStudent("sim1", "Sim", "Één", other_ids={"canvas": "101"}),
        EnrolledStudent("twin1", "Sim", "Twin", "twin1@example.edu"),
        EnrolledStudent("twin2", "Sim", "Twin", "twin2@example.edu"),
    )


def fates(course):
    with (course.root / "attempts/hw-files.csv").open() as file:
        return {row["file"]: row["fate"] for row in csv.DictReader(file)}


def run_suggestion(course, said, id=""):
    line = next(line for line in said.splitlines() if line.strip().startswith("uat collect"))
    course.uat(*shlex.split(line.replace("=ID", f"={id}"))[1:])


@pytest.mark.parametrize(
    "path",
    ["SIM1.ipynb", "sim1_hw.ipynb", "sim1/a.ipynb", "class/sim1.ipynb", "submitted/sim1/hw/hw.ipynb"],
)
def test_plain_files_in_a_zip_or_a_folder(course, save, files_in, path):
    course.uat("collect", "hw", save("work.zip", {path: "work"}))
    assert files_in("submitted") == {"sim1/hw/hw.ipynb": "work"}
    save(f"inbox/{path}", "work")
    assert "1 unchanged" in course.uat("collect", "hw", "inbox")


def test_every_file_is_accounted_for_and_none_escapes(course, save, files_in):
    link = zipfile.ZipInfo("sim1/secret.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    expected = {
        "sim1/hw.ipynb": "collected",
        "sim1/.collected.json": "ignored",
        "__MACOSX/sim1/._hw.ipynb": "ignored",
        "stranger.ipynb": "listed",
        "sim1/../../../out.ipynb": "listed",
        "..\\out.ipynb": "listed",
        f"{course.root.parent}/out.ipynb": "listed",
        f"twin1/{'x' * 300}.py": "listed",
    }
    course.uat(
        "collect", "hw", save("work.zip", dict.fromkeys(expected, "work") | {link: "../../.uat/secret"})
    )
    assert fates(course) == expected | {link.filename: "listed"}
    assert files_in("submitted") == {"sim1/hw/hw.ipynb": "work"}
    assert not list(course.root.parent.rglob("out.ipynb"))


def test_links_in_a_folder_are_not_followed(course, save, files_in):
    save("inbox/sim1/hw.ipynb", "work")
    (course.root / "inbox/sim1/key.ipynb").symlink_to(course.root / "source/hw/hw.ipynb")
    (course.root / "inbox/twin1").symlink_to(course.root / "source/hw")
    assert "2 listed" in course.uat("collect", "hw", "inbox")
    assert files_in("submitted") == {"sim1/hw/hw.ipynb": "work"}


def test_a_file_name_gives_no_time_and_no_other_sender(course, save, files_in):
    forged = "x_twin1_attempt_2020-01-01-00-00-00_hw.ipynb"
    course.uat(
        "collect", "hw", save("c.zip", {f"een_101_1_{forged}": "work", "een_101_2_timestamp.txt": "2020"})
    )
    assert files_in("submitted") == {"sim1/hw/hw.ipynb": "work"}


@pytest.mark.parametrize("limit", ["MOST_ENTRIES", "MOST_BYTES"])
def test_an_archive_past_the_limits_is_refused(course, save, monkeypatch, limit):
    monkeypatch.setattr(archives, limit, 1)
    download = save("work.zip", {"sim1.ipynb": "work", "twin1.ipynb": "work"})
    assert "over the limit" in course.uat("collect", "hw", download, ok=False)
    assert not (course.root / "submitted").exists()


def test_damage_costs_only_the_student_it_touches(course, save, files_in):
    save("work.zip", {"sim1/a.ipynb": "sound", "sim1/b.ipynb": "BROKEN", "twin1.ipynb": "work"})
    content = (course.root / "work.zip").read_bytes()
    assert "damaged" in course.uat("collect", "hw", save("work.zip", content.replace(b"BROKEN", b"broken")))
    assert files_in("submitted") == {"twin1/hw/hw.ipynb": "work"}
    assert "cut off" in course.uat("collect", "hw", save("work.zip", content[:100]), ok=False)


@pytest.mark.parametrize("packing", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
@pytest.mark.parametrize(
    ("damaged", "sound"),
    [
        ("sim1/hw.ipynb", ["twin1/hw.ipynb"]),
        ("sim1/timestamp.txt", ["sim1/hw.ipynb", "twin1/hw.ipynb"]),
        ("hw_sim1_attempt_2027-02-01-09-00-00.txt", ["hw_twin1_attempt_2027-02-01-09-00-00_hw.ipynb"]),
    ],
)
def test_damage_is_named_however_the_zip_is_packed(course, save, files_in, packing, damaged, sound):
    member = zipfile.ZipInfo(damaged)
    member.compress_type = packing
    path = course.root / save("work.zip", {member: str(list(range(200))), **dict.fromkeys(sound, "work")})
    content, start = bytearray(path.read_bytes()), 30 + len(damaged) + 12
    content[start : start + 20] = b"\xff" * 20
    assert "the zip is damaged" in course.uat("collect", "hw", save("work.zip", bytes(content)))
    assert files_in("submitted")["twin1/hw/hw.ipynb"] == "work"


def test_names_in_a_zip_that_was_made_again_on_a_mac(course, save):
    path = course.root / save("work.zip", {"Sim XXXXn_7_assignsubmission_file/hw.ipynb": "work"})
    course.uat("collect", "hw", save("work.zip", path.read_bytes().replace(b"XXXX", "Éé".encode())))
    assert course.loaded.submitters("hw") == ["sim1"]


@pytest.mark.parametrize(
    "name", ["anon_aB3xZ_9_hw.ipynb", "LATE_anon_aB3xZ_9_my_101_5_hw.ipynb", "anon_12345_9_hw.ipynb"]
)
def test_canvas_anonymous_files_are_nobodys(course, save, files_in, name):
    course.enrol(EnrolledStudent("sim2", other_ids={"canvas": "12345"}))
    said = course.uat("collect", "hw", save("work.zip", {name: "work"}), "--enrol", ok=False)
    assert "Canvas download" in said and "Turn off Anonymous Grading" in said and not files_in("submitted")
    course.uat("collect", "hw", "work.zip", "--assign", f"{name}=twin1")
    assert files_in("submitted") == {"twin1/hw/hw.ipynb": "work"}


@pytest.mark.parametrize(
    "names",
    [
        ("een_101_9_hw.ipynb", "een_101_10_hw.ipynb"),
        ("hw_sim1_attempt_2027-02-01-09-00-00_hw.ipynb", "hw_sim1_attempt_2027-02-01-10-00-00_hw.ipynb"),
        ("1-2 - Sim Een - Feb 1, 2027 1159 AM - hw.ipynb", "1-2 - Sim Een - Feb 1, 2027 100 PM - hw.ipynb"),
        ("Sim Één_7_assignsubmission_file_/hw.ipynb",) * 2,
        ("sim1/hw.ipynb",) * 2,
    ],
)
@pytest.mark.parametrize("order", [("first", "second", "first", "second"), ("second", "first", "first")])
def test_the_later_attempt_counts_in_whatever_order_they_come(course, save, files_in, names, order):
    save("first.zip", {names[0]: "first"}, saved=(2027, 2, 1, 0, 0, 0))
    save("second.zip", {names[1]: "second"}, saved=(2027, 2, 2, 0, 0, 0))
    for each in order:
        course.uat("collect", "hw", f"{each}.zip")
    assert files_in("submitted")["sim1/hw/hw.ipynb"] == "second"
    assert [text for name, text in files_in("attempts").items() if name.endswith(".ipynb")] == ["first"]


def test_a_person_can_choose_the_attempt_that_counts(course, save, files_in):
    course.submit("sim1", "timed", sent="2027-02-01 10:00:00 UTC")
    said = course.uat("collect", "hw", save("work.zip", {"sim1/hw.ipynb": "untimed"}))
    assert files_in("submitted")["sim1/hw/hw.ipynb"] == "timed"
    run_suggestion(course, said)
    assert files_in("submitted") == {"sim1/hw/hw.ipynb": "untimed"}
    course.uat("collect", "hw", "attempts/sim1/hw/2", "--student", "sim1")
    assert files_in("submitted")["sim1/hw/timestamp.txt"].startswith("2027-02-01 10:00")


def test_a_repair_by_staff_survives_another_collection(course, save, files_in):
    course.uat("collect", "hw", save("work.zip", {"een_101_9_hw.ipynb": "broken"}))
    course.submit("sim1", "edited in place")
    course.uat("collect", "hw", "work.zip")
    assert files_in("submitted") == {"sim1/hw/hw.ipynb": "edited in place"}
    course.uat("collect", "hw", save("mailed.ipynb", "mailed"), "--student", "sim1")
    course.uat("collect", "hw", "work.zip")
    assert files_in("submitted") == {"sim1/hw/hw.ipynb": "mailed"}


def test_a_link_entry_goes_to_a_person_and_replaces_no_notebook(course, save, files_in):
    course.uat("collect", "hw", save("work.zip", {"een_101_9_hw.ipynb": "work"}))
    assert "no notebook" in course.uat(
        "collect", "hw", save("work.zip", {"een_LATE_101_link.html": "a link"})
    )
    assert files_in("submitted") == {"sim1/hw/hw.ipynb": "work"}


@pytest.mark.parametrize(
    "path", ["Sim Twin_7_assignsubmission_file/hw.ipynb", "7-2 - Sim Twin - Feb 1, 2027 100 PM - hw.ipynb"]
)
def test_namesakes_wait_for_a_person(course, save, files_in, path):
    said = course.uat("collect", "hw", save("the work.zip", {path: "work"}), ok=False)
    assert "twin1 or twin2" in said and not files_in("submitted")
    run_suggestion(course, said, "twin2")
    assert files_in("submitted")["twin2/hw/hw.ipynb"] == "work"
    assert "1 unchanged" in course.uat("collect", "hw", "the work.zip")


def test_a_namesake_who_is_not_on_the_roster_is_not_taken_for_the_one_who_is(course, save):
    download = {f"Sim Een_{number}_assignsubmission_file/hw.ipynb": "work" for number in (7, 8)}
    assert "Several senders" in course.uat("collect", "hw", save("work.zip", download), ok=False)


def test_the_worksheet_tells_namesakes_apart(course, save, files_in):
    rows = "Identifier,Email address,Grade,Maximum Grade\nParticipant 7,twin2@example.edu,,10\n"
    save("work.zip", {"Sim Twin_7_assignsubmission_file/hw.ipynb": "work"})
    course.uat("collect", "hw", "work.zip", "--worksheet", save("sheet.csv", rows))
    assert files_in("submitted") == {"twin2/hw/hw.ipynb": "work"}


def test_a_username_that_ends_in_a_classmates(course, save, files_in):
    download = {f"hw_{id}_attempt_2027-02-01-09-00-00_hw.ipynb": id for id in ("not_sim1", "twin1")}
    assert "'not_sim1'" in course.uat("collect", "hw", save("work.zip", download))
    assert course.loaded.submitters("hw") == ["twin1"]
    course.uat("collect", "hw", "work.zip", "--enrol")
    assert files_in("submitted")["not_sim1/hw/hw.ipynb"] == "not_sim1"


def test_another_assignments_download_is_refused(course, save):
    course.edit("course.toml", "[assignments.hw]", '[assignments.next]\nproblems = ["A"]\n[assignments.hw]')
    download = save("work.zip", {f"{id}.ipynb": course.solved(id) for id in ("sim1", "twin1")})
    assert "belong to hw" in course.uat("collect", "next", download, ok=False)


def test_times_need_the_courses_zone(course, save):
    course.edit("course.toml", 'timezone = "America/New_York"', "")
    download = save("work.zip", {"hw_sim1_attempt_2027-02-01-09-00-00_hw.ipynb": "work"})
    assert "timezone" in course.uat("collect", "hw", download, ok=False)


@pytest.mark.parametrize(
    "text",
    [
        "Mar 2, 2027 105 PM",
        "March 2, 2027 1_05 PM",
        "2 March 2027 1305",
        "Tuesday, 2 March 2027, 1:05 PM",
        "Tuesday, March 2, 2027, 1:05 PM",
        "Dienstag, 2. März 2027, 13:05",
        "mardi 2 mars 2027, 13:05",
        "martes, 2 de marzo de 2027, 13:05",
        "2027-03-02 13:05:00",
    ],
)
def test_times_as_they_are_written(course, text):
    assert read_time(course.loaded, "Moodle", text) == datetime.fromisoformat("2027-03-02 18:05Z")


@pytest.mark.parametrize("text", ["02/03/2027 13:05", "2 March 2027", "March 2, 13:05", "yesterday"])
def test_a_time_is_never_guessed(course, text):
    with pytest.raises(ValueError, match=text):
        read_time(course.loaded, "Moodle", text)


def test_a_receipt_cannot_be_handed_in_through_the_exchange(course, save):
    inbound = "exchange/uat/inbound/sim1+hw+2027-02-01 10:00:00.000000 UTC+x"
    save(f"{inbound}/hw.ipynb", "work")
    save(f"{inbound}/.collected.json", '{"format": 99}')
    course.uat("collect", "hw")
    assert [path.name for path in (course.root / "submitted/sim1/hw").iterdir()] == ["hw.ipynb"]


@pytest.mark.parametrize("text", ["2027-03-02 17h30", "2 March 2027 1730"])
def test_a_deadline_and_a_time_of_submission_are_read_alike(course, text):
    moment = datetime.fromisoformat("2027-03-02 22:30Z")
    assert read_deadline(course.loaded, text, "due") == read_time(course.loaded, "Moodle", text) == moment
