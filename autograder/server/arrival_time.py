"""When a request had wholly reached the server. That time counts, however long it then waits for a thread."""

from datetime import UTC, datetime

from flask import g, request
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

HEADER = "ARRIVED"  # waitress's spelling. Ours replaces any that the sender wrote.


class _TimingParser(HTTPRequestParser):
    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        if self.completed:
            self.headers[HEADER] = datetime.now(UTC).isoformat()
        return consumed


class TimingChannel(HTTPChannel):
    parser_class = _TimingParser


def note_arrival() -> None:
    g.arrived = datetime.fromisoformat(request.headers[HEADER])
