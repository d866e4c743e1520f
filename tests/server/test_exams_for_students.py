"""A student reaches their own copy of an exam once it is released, and their own marks once returned."""

from served_class import ServedClass
from serving import hand_in, serving, settled, words

from autograder.render.notebook import solved

EXAMS = """
[exams.lab]
questions = [{ problem = "A", points = 10 }]
parts.A = ["values"]

[exams.quiz]
questions = [{ problem = "A", points = 10 }]
parts.A = ["values"]
"""


def test_exams_on_notebooks_and_on_paper(released_class, tmp_path):
    course = ServedClass(released_class.copy(tmp_path / "course").root)
    course.edit("course.toml", "[assignments.hw]", f"{EXAMS}[assignments.hw]")
    id, other = course.new_student(), course.new_student()
    course.uat("exam", "build", "lab", "--format", "notebook", "--jobs", 1)
    course.uat("exam", "build", "quiz", "--jobs", 1)
    with serving(course) as served:
        student, classmate, latecomer = map(served.student, (id, other, course.new_student()))
        assert student.get("/assignments/lab/notebook").status_code == 404
        with served.live.gradebook() as gradebook:
            gradebook.note_release("lab")
        copy = student.get("/assignments/lab/notebook")
        assert copy.json()["metadata"]["uat"]["issued_to"] == id
        assert "No notebook of this exam has been made" in words(latecomer.get("/assignments/lab/notebook"))

        assert f"numbers for {id}" in words(
            receipt_of(course, student, solved(course.handout("lab", id), id))
        )
        assert f"uses the id {id}" in words(receipt_of(course, classmate, copy.content))
        assert {each: row["score"] for each, row in course.status("lab").items() if row["score"]} == {id: 10}

        course.uat("exam", "mark", "quiz", "exams/quiz/keys.csv")
        assert student.get("/assignments/quiz/feedback").status_code == 404
        course.uat("return", "quiz", "--solutions")
        assert "10 / 10" in words(student.get("/assignments/quiz/"))
        assert f"Feedback for {id}" in student.get("/assignments/quiz/feedback").text
        assert student.get("/assignments/quiz/solution").content.startswith(b"%PDF")
        assert hand_in(student, copy.content, "quiz").status_code == 409


def receipt_of(course, visitor, notebook):
    url = hand_in(visitor, notebook, "lab").url
    settled(course)
    return visitor.get(url)
