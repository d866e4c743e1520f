"""Taking each arrival through its steps in the background: inspect it, file it, grade it, and answer."""

import threading
from collections import Counter, defaultdict

from autograder.assignments.tries import give_results
from autograder.errors import UatError
from autograder.gradebook.arrivals import Arrival, Arrivals
from autograder.gradebook.dates import shown_time
from autograder.gradebook.groups import Groups
from autograder.gradebook.stored_results import Record
from autograder.gradebook.submissions import HandedIn
from autograder.grading.notebook.submission import Submission, read_folder
from autograder.grading.workers.standby import StandbyWorkers
from autograder.render.pages import render_page
from autograder.server.background import Repeating, log
from autograder.server.live import LiveCourse

RETRY_SECONDS = 30
AT_ONCE_FOR_A_STUDENT = 2  # so that a mended notebook need not wait for one that loops
PATIENCE = 24 * 3600  # seconds to wait for a command that has the assignment's lock


class Receiving:
    def __init__(self, live: LiveCourse, jobs: int) -> None:
        self.live, self.arrivals = live, Arrivals(live.course)
        self.faults: dict[str, str] = {}  # by arrival: why it is stuck in the inbox, for staff
        self._workers = StandbyWorkers(jobs)
        self._progress = threading.Condition()
        self._in_hand: set[str] = set()
        self._grading: Counter[str] = Counter()
        self._inspecting: dict[str, threading.Lock] = defaultdict(threading.Lock)  # by student
        self._resuming = Repeating("Resuming grading", self._resume, RETRY_SECONDS)

    def start(self) -> None:
        threading.Thread(target=self._warm_up, daemon=True).start()
        self._resuming.start()

    def stop(self) -> None:
        """Whatever is unfinished stays in the inbox."""
        self._resuming.stop()
        self._workers.close()
        with self._progress:
            self._progress.wait_for(lambda: not self._in_hand, 5)

    def receive(self, arrival: Arrival, content: bytes = b"") -> None:
        with self._progress:
            self._in_hand.add(arrival.id)
        try:
            self.arrivals.receive(arrival, content)
        except BaseException:
            self._let_go(arrival)
            raise
        self._take_up(arrival)

    def retry(self) -> None:
        """Take up at once whatever a fault has left in the inbox."""
        self._resuming.wake()

    def wait_for_receipt(self, arrival: Arrival, seconds: float) -> None:
        with self._progress:
            self._progress.wait_for(lambda: arrival.is_filed or arrival.id not in self._in_hand, seconds)

    def _resume(self) -> None:
        with self._progress:
            left = [each for each in self.arrivals.waiting() if each.id not in self._in_hand]
            self._in_hand |= {each.id for each in left}
        for arrival in left:
            self._take_up(arrival)

    def _take_up(self, arrival: Arrival) -> None:
        threading.Thread(target=self._process, args=[arrival], daemon=True).start()

    def _process(self, arrival: Arrival) -> None:
        try:
            if not arrival.is_done:
                self._inspect(arrival)
                self._file(arrival)
                self._grade(arrival)
            with self.live.locked(arrival.name, PATIENCE):  # against `uat return` and `uat backup`
                if arrival.answer_to:
                    self._answer_through_exchange(arrival)
                self.arrivals.finish(arrival)
            self.faults.pop(arrival.id, None)
        except Exception as error:
            fault = f"The work of {arrival.student} for {arrival.name} is safe, but not graded yet: {error}"
            if not self._resuming.is_stopping and self.faults.get(arrival.id) != fault:
                log.error("%s", fault, exc_info=not isinstance(error, UatError))
                self.faults[arrival.id] = fault
        finally:
            self._let_go(arrival)

    def _let_go(self, arrival: Arrival) -> None:
        with self._progress:
            self._in_hand.discard(arrival.id)
            self._progress.notify_all()

    def _inspect(self, arrival: Arrival) -> None:
        """Work is filed even if the course has a fault that stops this."""
        if arrival.inspection:
            return
        try:
            if not arrival.is_filed:
                submission = Submission({arrival.stored_name: self.arrivals.content(arrival)})
            elif (attempt := self._attempt(arrival)) and attempt.folder:
                submission = read_folder(attempt.folder)
            else:
                return
            with self.live.reading(arrival.name) as batch:
                spec, job = batch.job(arrival.student, submission)
            with self._inspecting[arrival.student]:  # so that one student cannot take every worker
                arrival.inspection = self._workers.inspect(spec, job)
        except UatError:
            return
        self._require_running()
        self.arrivals.save(arrival)

    def _file(self, arrival: Arrival) -> None:
        with self.live.gradebook() as gradebook:
            members = Groups(gradebook, arrival.name).members(arrival.student)
        with self.live.locked(arrival.name, PATIENCE):
            self._require_running()
            self.arrivals.file(arrival, members)
        self.live.changed(members)
        with self._progress:
            self._progress.notify_all()

    def _grade(self, arrival: Arrival) -> None:
        with self._progress:
            self._progress.wait_for(lambda: self._grading[arrival.student] < AT_ONCE_FOR_A_STUDENT)
            self._grading[arrival.student] += 1
        try:
            while not arrival.is_done:
                self._store(arrival, self._run(arrival))
        finally:
            with self._progress:
                self._grading[arrival.student] -= 1

    def _store(self, arrival: Arrival, record: Record | None) -> None:
        """A result is thrown away if staff mended a key or a check while the notebook ran."""
        with self.live.editing(arrival.name, PATIENCE) as batch:
            self._require_running()
            if record:
                if not batch.has_same_grader(arrival.student, record):
                    return
                batch.save(arrival.student, record)
                if arrival.inspection and record.result.parts:
                    handout = batch.handouts.given_to(arrival.student, record).handout
                    arrival.inspection = arrival.inspection.after_running(handout, record.result)
            give_results(batch, arrival, record.result if record else None)
            arrival.is_done = True
            self.arrivals.save(arrival)
            self.live.changed(batch.groups.members(arrival.student))

    def _run(self, arrival: Arrival) -> Record | None:
        # The lock keeps the attempt's folder in its place while it is read.
        with self.live.editing(arrival.name, PATIENCE) as batch:
            if not (attempt := self._attempt(arrival)) or not attempt.may_count:
                return None
            key, spec, job = batch.task(attempt)
        return key.record(self._workers.grade(spec, job))

    def _attempt(self, arrival: Arrival) -> HandedIn | None:
        with self.live.reading(arrival.name) as batch:
            own = batch.class_status.submissions.own(arrival.student, batch.records.record(arrival.student))
        return next((each for each in own if each.folder and each.sent == arrival.sent), None)

    def _answer_through_exchange(self, arrival: Arrival) -> None:
        from autograder.integrations.nbgrader.watching import answer  # this takes seconds

        if arrival.try_number:
            page = self.arrivals.results_path(arrival).read_text("utf-8")
        else:
            title, time = self.live.course.title(arrival.name), shown_time(self.live.course, arrival.sent)
            page = render_page("receipt.html", arrival=arrival, title=title, time=time)
        answer(arrival, page)

    def _require_running(self) -> None:
        """A worker that we have stopped reports a fault, which must not be stored."""
        if self._resuming.is_stopping:
            raise UatError("The server is stopping.")

    def _warm_up(self) -> None:
        """Start the workers on the homework that was released last."""
        try:
            with self.live.gradebook() as gradebook:
                names = [
                    name for name in gradebook.released() if name in self.live.course.settings.assignments
                ]
            if names:
                with self.live.reading(names[-1]) as batch:
                    spec, _ = batch.job("", Submission())
                self._workers.warm_up(spec)
        except Exception as error:
            if not self._resuming.is_stopping:
                log.error("Work will be taken, but cannot be graded yet: %s", error)
