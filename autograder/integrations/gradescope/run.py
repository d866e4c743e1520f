"""Grades one submission inside Gradescope's container. Usage: run /autograder"""

import json
import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from autograder.bank.reading import plain_id
from autograder.errors import UatError
from autograder.files.writing import write_file
from autograder.grading.jobs import Job
from autograder.grading.notebook.submission import read_folder
from autograder.grading.workers.pool import Worker
from autograder.integrations.gradescope.bundle import INDEX, Member, decode_bundle, decode_spec
from autograder.integrations.gradescope.results import Outcome, outcome_of, ungraded


def grade(root: Path) -> Outcome:
    source = root / "source"
    bundle = decode_bundle((source / INDEX).read_bytes())
    users = json.loads((root / "submission_metadata.json").read_bytes())["users"]
    emails = [plain_id(user["email"]) for user in users] or ["nobody"]  # as when staff test the autograder
    if len(emails) > 1 and not bundle.common_spec:
        return ungraded("An exam is one student's own, so a group cannot be graded. Hand it in by yourself.")
    known = {email: member for member in bundle.members for email in member.emails}
    senders = [known.get(email) or Member(email, (), [], bundle.common_spec) for email in emails]
    strangers = [email for email in emails if email not in known]
    not_on_roster = (
        f"The roster has no student with the email '{' or '.join(strangers)}'. Tell your course staff."
    )
    first = senders[0]
    if not first.spec:
        return ungraded(not_on_roster)

    # A group's notebook may use the numbers of any of its members.
    ids = tuple(dict.fromkeys(id for each in senders for id in (each.id, *each.aliases)))
    spec = replace(decode_spec((source / first.spec).read_bytes()), hidden=(str(root),))
    with closing(Worker()) as worker:
        result = worker.grade(spec, Job(first.id, read_folder(root / "submission"), ids[1:]))
    if strangers:  # the flags say what the id inside the notebook would score
        return ungraded(not_on_roster, result.flags)
    classmates = [each for each in bundle.members if each.id not in ids]
    result = result.held_if_shared({plain_id(id) for each in classmates for id in (each.id, *each.aliases)})
    with tempfile.TemporaryDirectory() as folder:
        return outcome_of(spec.handout(Path(folder)), result, bundle.show)


def main() -> None:
    root = Path(sys.argv[1])
    try:
        outcome = grade(root)
    except UatError as refusal:
        outcome = ungraded("The autograder is not set up correctly. Tell your course staff.", [str(refusal)])
    write_file(root / "results" / "results.json", json.dumps(outcome.results, indent=1))
    sys.stdout.buffer.write(f"{outcome.for_staff}\n".encode(errors="replace"))  # whatever the image's locale


if __name__ == "__main__":
    main()
