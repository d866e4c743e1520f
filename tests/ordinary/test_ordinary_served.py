"""The staff's pages of an ordinary assignment."""

from serving import serving, words
from staffed_class import finished, form_on, listed, send

PS1 = "/staff/assignments/ps1/"


def test_staff_see_extend_and_return_it(marked):
    with serving(marked) as served:
        staff = served.staff()
        assert listed(staff, PS1, show="late") == ["ann"]
        assert "Ordinary nbgrader assignment" in words(staff.get("/staff/"))
        assert "Release" not in words(staff.get(PS1)) and staff.post(PS1 + "release").status_code == 404
        extended = send(staff, form_on(staff, PS1 + "students/ann/", "extend"), days=30)
        assert "ann scores 9.5 out of 10" in words(extended)
        assert staff.get(PS1 + "students/ann/attempts/1").content.startswith(b"PK")
        assert "2 had not changed" in words(finished(staff, staff.post(PS1 + "grade")))
        assert "returned to 2 students" in words(finished(staff, staff.post(PS1 + "return")))
        assert "Their feedback on p1" in words(staff.get(PS1 + "students/ann/"))
        assert "sandbox" in staff.get("/staff/feedback/ann/ps1/p1.html").headers["Content-Security-Policy"]
