import pytest
from openpyxl import Workbook

from autograder.gradebook.database import EnrolledStudent, Gradebook

CLEAN = "id,first name,last name,email\n0012345,Sim,Één,a@example.edu\nsim2,Sim,Two,b@example.edu\n"
CLASS = {
    "0012345": EnrolledStudent("0012345", "Sim", "Één", "a@example.edu"),
    "sim2": EnrolledStudent("sim2", "Sim", "Two", "b@example.edu"),
}


def students(course):
    with Gradebook(course.loaded) as gradebook:
        return gradebook.students()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace("É", "E\u0301"),
        CLEAN.replace(",", " , "),
        f"```csv\n{CLEAN}```\n",
        CLEAN.replace("email\n", "email\n---,:--,---,---\n").replace(",", " | "),
        CLEAN.replace(",", "\t").encode("utf-16"),
        ("\ufeff" + CLEAN).encode("utf-16-be"),
        "\ufeff" + CLEAN.replace("\n", "\r\n,,,\r\n"),
        "Roster, spring\nEmail:,staff@example.edu\n\n" + CLEAN,
        CLEAN.replace("id,first name,last name,email", "User ID,First_Name,LASTNAME,E-mail"),
        CLEAN.replace("0012345", '="0012345"') + "Total,2,,\n",
        CLEAN + CLEAN.replace("sim2", "SIM2"),
        'Name,Email,ID,Role\n"Één, Sim",a@example.edu,0012345,\nSim Two,b@example.edu,sim2,\nA B,,t,Teacher',
    ],
)
def test_a_roster_as_people_save_it(course, save, content):
    course.uat("roster", save("roster.csv", content))
    assert students(course) == CLASS


def test_a_list_in_a_code_fence(course, save):
    course.uat("roster", save("roster.csv", "```text\nsim1@example.edu\nsim2@example.edu\n```\n"))
    assert list(students(course)) == ["sim1", "sim2"]


def test_a_workbook_keeps_the_zeros_that_it_shows(course):
    book = Workbook()
    for row in (["Spring"], [], ["Student number", "Name"], [12345, "Sim One"], [77.0, "Sim Two"]):
        book.active.append(row)
    book.active["A4"].number_format = "0000000"
    book.copy_worksheet(book.active).title = "Section 2"
    book.save(course.root / "roster.xlsx")
    assert "not 'Section 2'" in course.uat("roster", "roster.xlsx")
    assert list(students(course)) == ["0012345", "77"]


@pytest.mark.parametrize(
    ("content", "ids"),
    [
        ("sim1\n\nsim2\n", ["sim1", "sim2"]),
        ("a@one.edu\na@two.edu\nb@one.edu\n", ["a@one.edu", "a@two.edu", "b"]),
        ("Student\nsim1\n", ["sim1"]),
        ("id;Name, Vorname\n1;One, Sim\n2;Two, Sim\n", ["1", "2"]),
        ("id\nsso|1\nsso|2\n", ["sso_1", "sso_2"]),
        ("id,name\n17.0,Sim One\n", ["17"]),
        ("Student,ID,Section\nSim One,17,A\n", ["17"]),
        (
            "ID,Vollständiger Name,E-Mail-Adresse,Bewertung,Bestwertung\nTeilnehmer/in7,A B,ab@x.de,,10",
            ["ab"],
        ),
    ],
)
def test_which_column_gives_the_ids(course, save, content, ids):
    course.uat("roster", save("roster.csv", content))
    assert list(students(course)) == ids


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.encode("cp1252"), "CSV UTF-8"),
        ("sim1\nsim2\n".encode("utf-16-le"), "CSV UTF-8"),
        (CLEAN + "SIM2,Someone,Else,\n", "Rows 3 and 4"),
        (CLEAN + "1.23457E+11,Sim,Three,\n", "taken for a number"),
        (CLEAN + "../up,Sim,Three,\n", "cannot name a folder"),
        (CLEAN + ",Sim,Three,\n", "Row 4"),
        (CLEAN + "sim3,Sim,Three, Jr,c@example.edu\n", "more cells"),
        (CLEAN.replace(",Sim,Één", ',"Sim,Één'), "quotation mark"),
        ("who,where\nsim1,here\n", "--id-column"),
        (CLEAN + "Printed on Monday\n", "no spaces"),
        ("Name\nAnn\n", "no column of ids"),
        ("id,name\n", "no students"),
        ("", "no column of ids"),
    ],
)
def test_a_doubtful_roster_names_the_cause_and_adds_nobody(course, save, content, cause):
    assert cause in course.uat("roster", save("roster.csv", content), ok=False)
    assert not students(course)


@pytest.mark.parametrize(
    ("column", "typed", "id"),
    [
        ("email", "kim+uat@example.edu", "kim+uat"),
        ("username", "kim+uat@example.edu", "kim+uat@example.edu"),
        ("username", "CAMPUS\\kim", "CAMPUS_kim"),
        ("username", "auth0|5f7c", "auth0_5f7c"),
        ("email", "kim_example.com#EXT#@tenant.example", "kim_example.com_EXT_"),
        ("email", "kim/lee*2@example.edu", "kim_lee_2"),
        ("username", "kim.jr.", "kim.jr_"),
        ("username", "-kim", "_kim"),
    ],
)
def test_real_logins_and_addresses_become_students(course, save, column, typed, id):
    course.uat("roster", save("roster.csv", f"{column},name\n{typed},Sim One\n"))
    assert "1 unchanged" in course.uat("roster", "roster.csv")
    [student] = students(course).values()
    assert student.id == id and typed in (id, *student.aliases)


def test_such_a_student_is_graded_on_the_id_that_they_type(course, save):
    course.uat("roster", save("roster.csv", "username,email\n,kim+uat@example.edu\nsso|lee,\n"))
    work = {
        "kim+uat.ipynb": course.solved("kim+uat@example.edu"),
        "sso_lee.ipynb": course.solved("sso|lee"),
    }
    course.uat("collect", "hw", save("work.zip", work))
    course.uat("grade", "hw", "-j", 1)
    assert {id: row["score"] for id, row in course.status().items()} == {"kim+uat": 12, "sso_lee": 12}


def test_a_respelled_login_never_becomes_a_classmates_id(course, save):
    course.uat("roster", save("roster.csv", "id\na|b\na_b\na&b\n"))
    assert {id: each.aliases for id, each in students(course).items()} == {
        "a_b": (),
        "a_b_": ("a|b",),
        "a_b__": ("a&b",),
    }


@pytest.mark.parametrize("cell", ["Sim One <sim1@example.edu>", "mailto:sim1@example.edu"])
def test_an_address_as_a_mail_program_copies_it(course, save, cell):
    course.uat("roster", save("roster.csv", f"email\n{cell}\n"))
    assert students(course) == {"sim1": EnrolledStudent("sim1", email="sim1@example.edu")}


@pytest.mark.parametrize(
    "headings",
    [
        "First name,Last name,ID number,Email address",
        "Vorname,Nachname,ID-Nummer,E-Mail-Adresse",
        "Prénom,Nom,Numéro d’identification,Adresse de courriel",
        "Nombre,Apellido(s),Número de ID,Dirección de correo",
    ],
)
def test_a_full_name_does_not_replace_a_known_first_and_last_name(course, save, headings):
    course.uat("roster", save("gradebook.csv", f"{headings}\nSim,de la Uno,007,a@example.edu\n"))
    assert "1 unchanged" in course.uat(
        "roster", save("list.csv", "name,email\nSim de la Uno,a@example.edu\n")
    )
    assert students(course) == {"007": EnrolledStudent("007", "Sim", "de la Uno", "a@example.edu")}
    course.uat("roster", save("list.csv", "name,email\nSim Renamed,a@example.edu\n"))
    assert students(course)["007"].last_name == "Renamed"


def test_a_column_can_be_named(course, save):
    course.uat("roster", save("roster.csv", "who,email\nsim1,a@example.edu\n"), "--id-column", "Who")
    assert list(students(course)) == ["sim1"]


def test_a_second_import_updates_and_keeps_everyone(course, save):
    course.uat("roster", save("roster.csv", CLEAN))
    work = course.submit("0012345", "work")
    said = course.uat("roster", save("roster.csv", "username,surname\nSIM2,Changed\nsim3,Three\n"))
    assert "1 new, 1 updated" in said and "kept with their work: 0012345" in said
    assert students(course)["sim2"] == EnrolledStudent("sim2", "Sim", "Changed", "b@example.edu")
    assert work.exists()
    assert "without its zeros" in course.uat("roster", save("roster.csv", "id\n12345\n"), ok=False)


def test_a_student_keeps_their_id_when_another_list_gives_another(course, save):
    course.uat("roster", save("roster.csv", CLEAN))
    course.uat("roster", save("roster.csv", "username,email\nsim1,A@example.edu\n"))
    assert list(students(course)) == list(CLASS)
    assert "sim1" in students(course)["0012345"].aliases


def test_a_participant_number_is_not_an_id_to_type(course, save):
    worksheet = "Identifier,Full name,Email address,Grade,Maximum Grade\nParticipant 7,A B,ab@example.edu,,10"
    course.uat("roster", save("roster.csv", worksheet))
    assert students(course)["ab"].aliases == ("ab@example.edu",)
