"""One notebook's confined child, which can be taken back to any earlier moment of its run.

A moment is a count of the commands that have changed the child's state. To go back to one, or to go on
after a child was stopped, a fresh child replays those commands. Replays are ours, and count against no limit
that could cost a mark.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from autograder.bank.checks import Undecided
from autograder.grading import limits
from autograder.grading.notebook.workspace import Workspace
from autograder.grading.running.child import Child, Failure, Stopped, read_reply
from autograder.grading.running.forks import ForkServer
from autograder.grading.sandbox import wire

HOUSEKEEPING_SECONDS = 20
REPLAY_SLOWDOWN = 3  # a busy machine's shared cores can make the same work take more CPU time

Reply = bytes | Stopped


@dataclass(frozen=True)
class Command:
    name: str
    arguments: dict[str, Any]
    seconds: float  # that it took the first time
    failed: bool


class Session:
    def __init__(self, server: ForkServer, workspace: Workspace, **beginning: Any) -> None:
        self.server, self.workspace, self.beginning = server, workspace, beginning
        self.history: list[Command] = []
        self.failed_in_replay: list[Command] = []  # although they worked the first time
        self._child: Child | None = None
        self._moment = 0
        self._stops = 0
        self.seconds = 0.0  # of CPU time, in all its children

    @property
    def now(self) -> int:
        return len(self.history)

    def do(self, command: str, seconds: float, /, **arguments: Any) -> Any:
        """Send a command that changes the state. One that is stopped leaves no trace in later children."""
        child = self._reach(self.now)
        try:
            reply = self._send(child, command, seconds, arguments)
        except Failure:
            self.remember(Command(command, arguments, child.used, failed=True))
            raise
        self.remember(Command(command, arguments, child.used, failed=False))
        return reply

    def remember(self, command: Command) -> None:
        """Add a command that the child has just carried out."""
        self.history.append(command)
        self._moment = self.now

    def ask(self, moment: int, command: str, seconds: float, /, **arguments: Any) -> Any:
        """Send a command that later children need not repeat."""
        return self._send(self._reach(moment), command, seconds, arguments)

    def ask_all(self, moment: int, requests: Sequence[bytes], seconds: float) -> list[Reply]:
        """Send several such commands at once. Each reply is for `read`, and a stop is the last of them."""
        return self._exchange(self._reach(moment), requests, seconds)

    def read(self, reply: Reply) -> Any:
        """Returns a reply's value, or raises its `Failure` or `Stopped`."""
        if isinstance(reply, Stopped):
            raise reply
        try:
            return read_reply(reply)
        except Stopped:
            self._stop()
            raise

    def close(self) -> None:
        """End the child. The next command gets a fresh one."""
        if self._child:
            self._child.close()
        self._child = None

    def _send(self, child: Child, command: str, seconds: float, arguments: dict[str, Any]) -> Any:
        return self.read(*self._exchange(child, [wire.request(command, **arguments)], seconds))

    def _exchange(self, child: Child, requests: Sequence[bytes], seconds: float) -> list[Reply]:
        replies: list[Reply] = []
        try:
            for reply in child.exchange(requests, seconds):
                replies.append(reply)
        except Stopped as stop:
            replies.append(stop)
            self._stop()
        self.seconds += child.used
        return replies

    def _stop(self) -> None:
        self._stops += 1
        self.close()

    def _reach(self, moment: int) -> Child:
        if self._stops >= limits.STOPS:
            raise Undecided(f"The notebook's code had to be stopped {limits.STOPS} times.")
        if self.seconds > limits.NOTEBOOK_SECONDS:
            raise Undecided(f"The notebook's code ran for more than {limits.NOTEBOOK_SECONDS // 60} minutes.")
        if self._child and self._moment == moment:
            return self._child
        # Calls that were made in a child may have spoilt it, so only a fresh child's replay is believed.
        if self._child and self._moment < moment and self._replay(self._child, moment) == []:
            return self._child
        child = self._start()
        if (failed := self._replay(child, moment)) is None:
            raise Undecided("The notebook's code did not finish when it was run a second time.")
        self.failed_in_replay += failed
        return child

    def _start(self) -> Child:
        self.close()
        self._child, self._moment = self.server.fork(self.workspace.files), 0
        try:
            self._child.ask("begin", HOUSEKEEPING_SECONDS, folder=self.workspace.folder, **self.beginning)
        except (Stopped, Failure) as error:  # no student code has run yet
            raise RuntimeError(f"the sandbox could not start a child: {error!r}") from error
        return self._child

    def _replay(self, child: Child, moment: int) -> list[Command] | None:
        """The commands that fail now but did not at first, or None if the replay does not finish."""
        commands, self._moment = self.history[self._moment : moment], moment
        if not commands:
            return []
        seconds = HOUSEKEEPING_SECONDS + REPLAY_SLOWDOWN * sum(each.seconds for each in commands)
        try:
            sent = [(each.name, each.arguments) for each in commands]
            worked = self._send(child, "replay", seconds, {"commands": sent})
            return [
                each for each, ok in zip(commands, worked, strict=True) if ok is not True and not each.failed
            ]
        except (Stopped, Failure, TypeError, ValueError):  # the last two come from a forged reply
            self.close()
            return None
