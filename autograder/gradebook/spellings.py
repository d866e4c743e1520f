"""A hub may spell an id in another letter case than the roster. A student's attempts stay in one folder."""

from autograder.bank.reading import plain_id
from autograder.course.folder import Course
from autograder.gradebook.database import Gradebook


class Spellings:
    def __init__(self, course: Course, name: str) -> None:
        self._course, self._submitters = course, set(course.submitters(name))
        self._by_plain_id = {plain_id(id): id for id in sorted(self._submitters)}

    def kept_under(self, student: str) -> str:
        """The id that the student's earlier work is under, unless the roster has both as two people."""
        if student in self._submitters or not (twin := self._by_plain_id.get(plain_id(student))):
            return student
        with Gradebook(self._course) as gradebook:
            students = gradebook.students()
        is_on_roster = (id in students and students[id].is_on_roster for id in (student, twin))
        return student if all(is_on_roster) else twin
