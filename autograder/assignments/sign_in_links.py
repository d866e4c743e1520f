"""`uat link`: the addresses with which people sign in to the server."""

from pathlib import Path

from autograder.bank.reading import plain_id
from autograder.course.address import server_url
from autograder.errors import UatError
from autograder.files.spreadsheets import write_table
from autograder.gradebook.database import Gradebook
from autograder.gradebook.links import Links, Person

COLUMNS = ("student_id", "first_name", "last_name", "email", "link")


def link_for(gradebook: Gradebook, person: Person) -> str:
    if not person.is_staff and plain_id(person.id) in gradebook.dropped():
        raise UatError(
            f"{person.id} has been dropped, so cannot sign in. `uat drop {person.id} --undo` undoes that."
        )
    return f"{server_url(gradebook.course)}/link/{Links(gradebook).token(person)}"


def write_class_links(gradebook: Gradebook, out: Path) -> int:
    """Write a table for a mail merge. Returns how many students it has."""
    dropped, url, links = gradebook.dropped(), server_url(gradebook.course), Links(gradebook)
    students = [each for each in gradebook.students().values() if plain_id(each.id) not in dropped]
    if not students:
        raise UatError("There are no students yet. `uat roster FILE` adds them.")
    with gradebook.transaction():
        rows = [
            (
                each.id,
                each.first_name,
                each.last_name,
                each.email,
                f"{url}/link/{links.token(Person(each.id))}",
            )
            for each in students
        ]
    write_table(out, COLUMNS, [dict(zip(COLUMNS, row, strict=True)) for row in rows], "Links")
    return len(rows)
