"""Giving work from `nbgrader submit` the receipt and the results that an upload gets."""

import time
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.assignments.own_work import OwnWork
from autograder.bank.reading import plain_id
from autograder.course.accounts import account_name
from autograder.gradebook.arrivals import Arrivals
from autograder.server.background import Repeating
from autograder.server.live import LiveCourse
from autograder.server.receiving import RETRY_SECONDS, Receiving

if TYPE_CHECKING:
    from autograder.integrations.nbgrader.inbound import Upload
    from autograder.integrations.nbgrader.watching import ExchangeWatch

POLL_SECONDS = 1


class ExchangeService(Repeating):
    def __init__(self, live: LiveCourse, receiving: Receiving) -> None:
        super().__init__("Watching the exchange", self._look, POLL_SECONDS)
        self.live, self.receiving = live, receiving
        self._since = Arrivals(live.course).first_served()
        self._watch: ExchangeWatch | None = None
        self._put_off: dict[Path, float] = {}  # until when

    def _look(self) -> None:
        from autograder.integrations.nbgrader.watching import ExchangeWatch  # this takes seconds

        self._watch = self._watch or ExchangeWatch(self.live.course)
        failure = None
        for upload in self._watch.new_uploads(self._since):
            if self.is_stopping:
                return
            try:
                if time.monotonic() >= self._put_off.get(upload.path, 0):
                    self._take(self._watch, upload)
            except Exception as error:  # it is tried again, and must not hold up the others
                self._put_off[upload.path], failure = time.monotonic() + RETRY_SECONDS, error
        if failure:
            raise failure

    def _take(self, watch: "ExchangeWatch", upload: "Upload") -> None:
        """What the server would not take as an upload is left in the exchange, for `uat collect`."""
        now = datetime.now(UTC)
        work = self._open_work(upload, now)
        if work and not self._is_known(work.name, upload.student, upload.sent.replace(tzinfo=UTC)):
            if work.rate_refusal(now):  # it keeps its time, so waiting costs the student nothing
                self._put_off[upload.path] = time.monotonic() + RETRY_SECONDS
                return
            arrival = watch.collect(self.live.course, upload)
            if arrival and not self._is_known(arrival.name, arrival.student, arrival.sent):
                arrival.is_from_stranger = self._is_from_stranger(upload, work)
                self.receiving.receive(arrival)
        watch.settle(upload)

    def _open_work(self, upload: "Upload", now: datetime) -> OwnWork | None:
        name = upload.assignment
        with self.live.gradebook() as gradebook:
            is_open = name in self.live.course.settings.assignments and gradebook.is_released(name)
            if not is_open or plain_id(upload.student) in gradebook.dropped():
                return None
            with self.live.statuses(name) as class_status:
                work = OwnWork.of(class_status.records, class_status, upload.student, now)
        return None if work.why_closed else work

    def _is_from_stranger(self, upload: "Upload", work: OwnWork) -> bool:
        """`nbgrader submit --student` takes any id, and each new one would bring new tries."""
        is_own_login = plain_id(account_name(upload.owner)) == plain_id(upload.student)
        if is_own_login or (work.status and work.status.student.is_on_roster):
            return False
        with self.live.statuses(work.name) as class_status:
            return any(each.is_on_roster for each in class_status.students.values())

    def _is_known(self, name: str, student: str, sent: datetime) -> bool:
        return any(each.sent == sent for each in self.receiving.arrivals.of(name, [student]))
