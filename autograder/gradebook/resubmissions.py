"""Work that was handed in once the student could read their feedback, and after their deadline."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from autograder.bank.reading import plain_id
from autograder.gradebook.arrivals import SERVER
from autograder.gradebook.dates import shown_time
from autograder.gradebook.deadlines import Deadlines
from autograder.gradebook.submissions import HandedIn

AFTER_FEEDBACK = "after their feedback was returned"


@dataclass(frozen=True)
class Return:
    time: datetime
    attempts: list[str]  # the digests of the work that had been collected by then


class Resubmissions:
    """Those of a student, or of a group, in which each member can read the others' feedback."""

    def __init__(self, deadlines: Deadlines, members: Sequence[str], due: datetime | None) -> None:
        self._records, self._policy, self._due = deadlines.records, deadlines.policy, due
        query = "SELECT time, attempts FROM uat_return WHERE assignment = ? AND student = ?"
        rows = [row for id in members for row in self._records.sql(query, self._records.name, plain_id(id))]
        self._returns = [Return(datetime.fromisoformat(time), json.loads(had)) for time, had in rows]
        self._returns.sort(key=lambda each: each.time)

    def note_on(self, attempt: HandedIn) -> str:
        """A sentence for staff if the attempt is one, or may be one. Otherwise it is empty."""
        if not attempt.folder or attempt.receipt.system == SERVER:  # the server refuses such work itself
            return ""
        for each in self._returns:
            if attempt.files.digests[0] not in each.attempts and self._may_follow(attempt, each.time):
                how = "was" if attempt.sent and attempt.sent > each.time else "may have been"
                when = shown_time(self._records.course, each.time)
                return f"It {how} handed in {AFTER_FEEDBACK} at {when}."
        return ""

    def _may_follow(self, attempt: HandedIn, returned: datetime) -> bool:
        if not attempt.sent:  # all that is known is that it was collected after the return
            return attempt.receipt.late or self._is_closed(returned)
        changed = attempt.receipt.changed
        latest = datetime.fromtimestamp(changed, UTC) if changed else attempt.sent
        return latest > returned and self._is_closed(latest)

    def _is_closed(self, moment: datetime) -> bool:
        """Feedback on a draft may be used until the student's own deadline, if they have one."""
        return not self._due or self._policy.days_late(moment, self._due) > 0
