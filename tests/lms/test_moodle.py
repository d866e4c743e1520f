"""Moodle's worksheets and zips, in the shapes that Moodle 5.0 writes, for simulated students."""

import csv
import io
import shlex
import zipfile

import pytest

from autograder.gradebook.database import EnrolledStudent
from autograder.render.notebook import notebook_text

HEADINGS = {
    "en": "Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,"
    "Last modified (submission)",
    "de": "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Bewertung kann geändert werden,"
    "Zuletzt geändert (Abgabe)",
    "fr": "Identifiant,Nom complet,Adresse de courriel,Statut,Note,Note maximale,La note peut être modifiée,"
    "Dernière modification (travail remis)",
    "es": "Identificador,Nombre completo,Dirección de correo,Estado,Calificación,Calificación máxima,"
    "La calificación puede ser cambiada,Última modificación (entrega)",
}
TIMES = {  # in February 2027, when the 1st is the due date
    "en": "Tuesday, {} February 2027, 9:05 AM",
    "de": "Dienstag, {}. Februar 2027, 09:05",
    "fr": "mardi {} février 2027, 09:05",
    "es": "martes, {} de febrero de 2027, 09:05",
}
EXTENDED = {
    "en": "Submitted for grading - Graded - Extension granted until: {} -  - ",
    "de": "Zur Bewertung abgegeben - Verlängertes Abgabeende bis: {}",
    "fr": "Remis pour évaluation - Prolongation accordée jusqu'au&nbsp;: {} -  - ",
    "es": "Enviado para calificar - Plazo ampliado hasta: {} -  - ",
}
DRAFTS = {
    "en": "Draft (not submitted) - 9 hours 6 mins late -  - ",
    "de": "Entwurf (nicht abgegeben)",
    "fr": "Brouillon (non remis)",
    "es": "Borrador (no enviado)",
}
NO = {"en": "No", "de": "Nein", "fr": "Non", "es": "No"}
LATE = "Submitted for grading - 9 hours 6 mins late -  - "
FOLDERS = {"sim1": "Sim OOne_7_assignsubmission_file", "sim2": "Sim Two_8_assignsubmission_file"}


def worksheet(language="en", status=LATE, day=2, changeable="Yes", more=None, anonymous=False):
    """Both students hand in on the 2nd. The arguments change the row of sim1; `more` adds columns."""
    more, time = more or {}, TIMES[language]
    rows = [
        HEADINGS[language].split(","),
        [
            "Participant 7",
            "Sim O'One",
            "sim1@example.edu",
            status,
            "",
            "100.00",
            changeable,
            time.format(day),
        ],
        ["Participant 8", "Sim Two", "sim2@example.edu", LATE, "", "100.00", "Yes", time.format(2)],
    ]
    for heading, cells in more.items():
        rows = [[*row, cell] for row, cell in zip(rows, [heading, *cells], strict=True)]
    text = io.StringIO()
    csv.writer(text).writerows([row[0], *row[3:]] if anonymous else row for row in rows)
    return "\ufeff" + text.getvalue()


def extended(day, language="en"):
    return worksheet(language, EXTENDED[language].format(TIMES[language].format(day)))


@pytest.fixture(scope="module")
def prepared(built, tmp_path_factory):
    """A course whose two students have right notebooks in work.zip."""
    course = built.copy(tmp_path_factory.mktemp("moodle") / "course")
    course.edit("course.toml", '["A"]', '["A"]\ndue = "2027-02-01 23:59"\nlate.percent_per_day = 25')
    (course.root / "sheet.csv").write_text(worksheet())
    course.uat("roster", "sheet.csv")
    with zipfile.ZipFile(course.root / "work.zip", "w") as archive:
        for id, folder in FOLDERS.items():
            archive.writestr(f"{folder}/hw.ipynb", notebook_text(course.solved(id)))
    return course


@pytest.fixture(scope="module")
def graded(prepared, tmp_path_factory):
    course = prepared.copy(tmp_path_factory.mktemp("moodle") / "course")
    course.uat("collect", "hw", "work.zip", "--worksheet", "sheet.csv")
    course.uat("grade", "hw", "-j", 1)
    return course


@pytest.fixture
def course(request, tmp_path):
    """The prepared course; `graded` among a test's arguments gives the one where both were late."""
    source = "graded" if "graded" in request.fixturenames else "prepared"
    return request.getfixturevalue(source).copy(tmp_path / "course")


@pytest.fixture
def collect(course, save):
    def collect(sheet, *options, download="work.zip", ok=True):
        return course.uat("collect", "hw", download, "--worksheet", save("sheet.csv", sheet), *options, ok=ok)

    return collect


@pytest.fixture
def export(course, save):
    """Returns the grades in the filled worksheet, and what the command said."""

    def export(sheet, ok=True):
        said = course.uat("export", "hw", "--into", save("sheet.csv", sheet), "--out", "out.csv", ok=ok)
        rows = csv.reader((course.root / "out.csv").read_text().splitlines()) if ok else []
        return [row[4] for row in rows][1:], said

    return export


def scores(course):
    return [row["score"] for row in course.status().values()]


def run_suggestion(course, said, id=""):
    line = next(line for line in said.splitlines() if line.strip().startswith("uat collect"))
    return course.uat(*shlex.split(line.replace("=ID", f"={id}"))[1:])


@pytest.mark.parametrize("language", HEADINGS)
def test_an_extension_is_honoured(graded, course, collect, language):
    assert scores(course) == [9, 9]
    assert "gives sim1 an extension until 2027-02-04 09:05" in collect(extended(4, language))
    assert scores(course) == [12, 9]


def test_an_extension_granted_after_collecting_counts_in_the_upload(graded, course, export):
    assert export(extended(4))[0] == ["100", "75"]
    assert scores(course) == [12, 9]


def test_an_override_of_the_due_date_is_an_extension(graded, course, collect):
    collect(worksheet(more={"Due date": [TIMES["en"].format(day) for day in (4, 1)]}))
    assert scores(course) == [12, 9]


def test_an_extension_outlives_a_worksheet_that_lacks_it(graded, course, collect):
    collect(extended(4))
    assert "That extension stands" in collect(worksheet())
    assert scores(course) == [12, 9]


@pytest.mark.parametrize("in_settings", [False, True])
def test_the_later_of_moodles_date_and_the_staffs_counts(graded, course, collect, in_settings):
    if in_settings:
        course.edit("course.toml", "late.percent", 'extensions.sim1 = "2027-02-06"\nlate.percent')
    else:
        course.uat("extend", "hw", "sim1", "--until", "2027-02-06")
    collect(worksheet(status=EXTENDED["en"].format(TIMES["en"].format(4)), day=6))
    assert not any("late" in flag for flag in course.status()["sim1"]["flags"])
    collect(worksheet(status=EXTENDED["en"].format(TIMES["en"].format(8)), day=8))
    assert not any("late" in flag for flag in course.status()["sim1"]["flags"])


def test_staff_can_take_moodles_extension_back(graded, course, collect):
    collect(extended(4))
    course.uat("extend", "hw", "sim1", "--days", 0)
    collect(extended(4))
    assert scores(course) == [9, 9]
    collect(extended(5))
    assert scores(course) == [12, 9]


def test_an_unreadable_extension_goes_to_a_person(collect):
    assert "uat extend hw sim1" in collect(worksheet(status=EXTENDED["en"].format("04/02/2027, 09:05")))


def test_a_time_that_staff_set_survives_another_collection(graded, course, collect):
    course.uat("collect", "hw", "--student", "sim1", "--sent", "2027-02-01 12:00")
    assert "2 unchanged" in collect(worksheet())
    assert "2 unchanged" in course.uat("collect", "hw", "work.zip")
    assert "2 unchanged" in collect(worksheet())
    assert scores(course) == [12, 9]


@pytest.mark.parametrize("language", HEADINGS)
def test_a_draft_is_kept_and_does_not_count(course, collect, files_in, language):
    said = collect(worksheet(language, DRAFTS[language]))
    assert "sim1 left a draft" in said and course.loaded.submitters("hw") == ["sim2"]
    assert "sim1/hw/1/hw.ipynb" in files_in("attempts")


@pytest.mark.parametrize("all_at_once", [False, True])
def test_a_person_can_make_a_draft_count(course, collect, all_at_once):
    sheet = worksheet(status=DRAFTS["en"])
    assert "--worksheet" in course.uat("collect", "hw", "work.zip")
    said = collect(sheet)
    assert course.loaded.submitters("hw") == ["sim2"]
    if all_at_once:
        collect(sheet, "--drafts")
    else:
        run_suggestion(course, said)
    assert "2 unchanged" in collect(sheet)
    assert "Handed in 9.1 hours late" in course.status()["sim1"]["flags"][0]


def test_a_draft_that_is_then_submitted_counts(course, collect):
    collect(worksheet(status=DRAFTS["en"]))
    collect(worksheet())
    assert course.loaded.submitters("hw") == ["sim1", "sim2"]


def test_a_reopened_attempt_leaves_the_submitted_one_standing(graded, course, save, collect, export):
    sheet = worksheet(status="Reopened", day=3)
    collect(sheet, download=save("new.zip", {f"{FOLDERS['sim1']}/hw.ipynb": "half done"}))
    assert export(sheet)[0] == ["75", "75"]


@pytest.mark.parametrize("language", HEADINGS)
def test_a_locked_row_is_not_reported_as_written(graded, export, language):
    grades, said = export(worksheet(language, changeable=NO[language]))
    assert grades == ["", "75"] and "Wrote 1 grade " in said
    assert "sim1, whose work earns 9: the row is locked" in said and "Clear the override" in said


def test_a_worksheet_that_takes_no_grade_is_refused(graded, course, export):
    assert "Every row" in export(worksheet().replace("Yes", "No"), ok=False)[1]
    assert "does not take points" in export(worksheet().replace("Maximum grade", "Scale"), ok=False)[1]
    assert not (course.root / "out.csv").exists()


def test_the_order_of_uploads_is_said_at_both(graded, course, export):
    assert "before the feedback zip" in (said := export(worksheet())[1]) and "fresh worksheet" in said
    assert "upload the grades first" in course.uat("return", "hw")


def test_work_that_was_handed_in_again_gets_no_old_grade(graded, export):
    grades, said = export(worksheet(day=3))
    assert grades == ["", "75"] and "handed in again on Tuesday, 3 February" in said
    assert export(worksheet(day=1))[0] == ["75", "75"]


def test_new_work_with_an_old_worksheet_is_pointed_out(graded, save, collect):
    download = save("new.zip", {f"{FOLDERS['sim1']}/hw.ipynb": "new"}, saved=(2099, 1, 1, 0, 0, 0))
    assert "Download the worksheet again" in collect(worksheet(), download=download)


@pytest.mark.parametrize("folder", ["Team 8_8", "Default group"])
def test_a_groups_number_is_not_a_participants(course, save, collect, folder):
    download = save("teams.zip", {f"{folder}_assignsubmission_file/hw.ipynb": "work"})
    said = course.uat("collect", "hw", download, "--enrol", ok=False)
    assert "Moodle download" in said and "add --worksheet" in said
    assert "share no participant" in collect(worksheet(), download=download, ok=False)
    assert not course.loaded.submitters("hw")
    run_suggestion(course, said, "sim1")
    assert "1 new" in course.uat("collect", "hw", "work.zip")  # the group's number did not replace sim2's
    assert course.loaded.submitters("hw") == ["sim1", "sim2"]


def test_a_group_shares_its_work_and_each_member_gets_a_grade_and_feedback(course, save, collect, export):
    sheet = worksheet(more={"Group": ["Team A", "Team A"]})
    download = save("teams.zip", {"Team A_8_assignsubmission_file/hw.ipynb": course.solved("sim2")})
    collect(sheet, download=download)
    assert "1 unchanged" in collect(sheet, download=download)
    assert "2 graded" in course.uat("grade", "hw", "-j", 1)
    assert export(sheet)[0] == ["75", "75"]
    course.uat("return", "hw")
    assert zipfile.ZipFile(course.root / "returns/hw.zip").namelist() == [
        "Sim O'One_7_assignsubmission_file/hw-feedback.html",
        "Sim Two_8_assignsubmission_file/hw-feedback.html",
    ]


def test_the_default_group_is_no_working_group(course, save, collect, export):
    sheet = worksheet(more={"Group": ["Default group", "Default group"]})
    download = save("teams.zip", {"Default group_assignsubmission_file/hw.ipynb": course.solved("sim1")})
    run_suggestion(course, collect(sheet, download=download, ok=False), "sim1")
    course.uat("grade", "hw", "-j", 1)
    assert export(sheet)[0] == ["75", ""]


def test_an_excused_student_is_left_for_moodles_gradebook(course, collect, export):
    collect(worksheet())
    course.uat("grade", "hw", "-j", 1)
    course.uat("excuse", "hw", "sim1")
    grades, said = export(worksheet())
    assert grades == ["", "75"] and "Tick Excluded" in said


@pytest.mark.parametrize("word", ["Participant", "Teilnehmerin", "Participante"])
def test_anonymous_work_waits_until_identities_are_revealed(course, save, collect, export, word):
    download = save("blind.zip", {f"{word}_{n}_assignsubmission_file/hw.ipynb": "work" for n in (17, 18)})
    blind, revealed = (
        worksheet(anonymous=each).replace("Participant ", "Participant 1") for each in (True, False)
    )
    for said in (
        course.uat("roster", save("sheet.csv", blind), ok=False),
        course.uat("collect", "hw", download, ok=False),
        collect(blind, download=download, ok=False),
        export(blind, ok=False)[1],
    ):
        assert said.count("Reveal student identities") == 1
    collect(revealed, download=download)
    assert course.loaded.submitters("hw") == ["sim1", "sim2"]


def test_a_student_who_was_renamed_between_the_downloads_keeps_their_time(course, collect):
    collect(worksheet().replace("Sim Two", "Sim Renamed"))
    assert "9.1 hours late" in course.status()["sim2"]["flags"][0]


def test_a_stranger_is_not_taken_for_the_namesake_on_the_roster(course, save, collect):
    sheet = worksheet() + "Participant 9,Sim Two,other@example.edu,,,100.00,Yes,-\r\n"
    download = save("one.zip", {"Sim Two_9_assignsubmission_file/hw.ipynb": "work"})
    assert "Nobody on the roster is other@example.edu" in collect(sheet, download=download, ok=False)


def test_a_worksheet_without_addresses_is_matched_by_name(course, save, collect):
    course.enrol(EnrolledStudent("sim3", "Sim", "Three"))
    sheet = (
        worksheet()
        + f'Participant 9,Sim Three,,"{EXTENDED["en"].format(TIMES["en"].format(4))}",,100,Yes,-\r\n'
    )
    assert "gives sim3 an extension" in collect(sheet)
