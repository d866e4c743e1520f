"""A student sees an ordinary assignment's deadline and returned feedback on the server."""

from serving import hand_in, serving, words


def test_returned_feedback_is_served_inert_and_nothing_beside_it(marked):
    with serving(marked) as served:
        student = served.student("ann")
        assert "1 Feb 2027, 07:00 EST" in words(student.get("/assignments/"))
        assert hand_in(student, b"{}", "ps1").status_code == 409
        assert student.get("/assignments/ps1/feedback?page=p1").status_code == 404
        marked.uat("return", "ps1", "--out", "back.zip")
        assert "Feedback on p1 Feedback on p2" in words(student.get("/assignments/ps1/"))
        page = student.get("/assignments/ps1/feedback?page=p1")
        assert page.ok and page.headers["Content-Security-Policy"].startswith("sandbox allow-popups;")
        for path in ("feedback?page=../../bob/ps1/p1", "notebook", "solution"):
            assert student.get(f"/assignments/ps1/{path}").status_code == 404
