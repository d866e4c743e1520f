"""Taking in an exam's scans. Each page is stored as it is read, so a run that is cut short can be resumed."""

import hashlib
import multiprocessing
import os
import signal
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import cv2

from autograder.course.processes import end_with_parent, environment_for_processes
from autograder.course.progress import Progress
from autograder.errors import UatError
from autograder.exams.copies import Exam
from autograder.exams.papers import MERGED
from autograder.exams.scans.files import BadScan, PdfFile, PictureFile, files_in, open_scan
from autograder.exams.scans.filing import file_page
from autograder.exams.scans.page_reading import PageReader
from autograder.exams.scans.store import FOLDER, ReadPage, ScannedPage, ScanStore

PAGES_PER_WORKER = 20  # fewer are read sooner than a worker starts
PAGES_PER_OPENING = 25  # PDFium keeps what it has read until the file is closed

Outcome = list[ReadPage] | str  # what a picture shows, or why it cannot be opened


@dataclass(frozen=True)
class ScanFile:
    path: Path
    digest: str
    unread: Sequence[int]  # the places of its pages that no earlier run has stored


@dataclass
class Intake:
    states: Counter[str] = field(default_factory=Counter)  # of the pages that this run has read
    known: int = 0  # pages that an earlier run has read
    faults: list[str] = field(default_factory=list)  # files and pages that could not be opened


def take_in(exam: Exam, store: ScanStore, paths: Sequence[Path], jobs: int, progress: Progress) -> Intake:
    intake = Intake()
    with exam.course.lock(f"the scans of {exam.name}"), environment_for_processes():
        files = _list_files(exam, store, paths, intake, progress)
        total = sum(len(file.unread) for file in files)
        tasks = (
            (file.path, ScannedPage(f"{file.digest}-{place}", _name(file.path), place, "unplaced"))
            for file in files
            for place in file.unread
        )
        outcomes = _read_all(PageReader(exam), tasks, min(jobs, total // PAGES_PER_WORKER))
        for outcome in progress.track(outcomes, total, "Reading"):
            if isinstance(outcome, str):
                intake.faults.append(outcome)
                continue
            # The exam's lock is held only briefly, so that review can go on meanwhile.
            with exam.course.lock(exam.name), store.gradebook.transaction():
                intake.states.update(file_page(store, read).state for read in outcome)
    return intake


def _list_files(
    exam: Exam, store: ScanStore, paths: Sequence[Path], intake: Intake, progress: Progress
) -> list[ScanFile]:
    found = [file for path in paths for file in files_in(path)]
    ours = [exam.folder / name for name in (FOLDER, "papers", "keys", MERGED)]
    scans = [path for path in found if not any(map(path.resolve().is_relative_to, ours))]
    if len(scans) < len(found):
        progress.warn([f"The files that uatkit wrote in exams/{exam.name}/ are not scans, and are left out."])
    if not scans:
        raise UatError(f"There are no scans in {' or '.join(map(str, paths))}.")
    files: dict[str, ScanFile] = {}
    for path in progress.track(scans, len(scans), "Opening"):
        try:
            if not path.is_file():
                raise BadScan("is not a file")
            with closing(open_scan(path)) as scan, path.open("rb") as content:
                digest, places = (
                    hashlib.file_digest(content, "sha256").hexdigest()[:16],
                    range(1, scan.pages + 1),
                )
        except (BadScan, OSError) as cause:
            reason = f"cannot be read ({cause.strerror})" if isinstance(cause, OSError) else cause
            intake.faults.append(f"{path} {reason}.")
            continue
        unread = [] if digest in files else [place for place in places if not store.find(f"{digest}-{place}")]
        intake.known += len(places) - len(unread)
        files.setdefault(digest, ScanFile(path, digest, unread))
    return list(files.values())


def _name(path: Path) -> str:
    """With its folder, since scanners use the same names again. It is text, which a path need not be."""
    return os.fsencode(Path(*path.parts[-2:]).as_posix()).decode(errors="replace")


def _read_all(reader: PageReader, tasks: Iterable[tuple[Path, ScannedPage]], jobs: int) -> Iterator[Outcome]:
    """In order. Only a few pages are under way at a time, so memory does not grow with the class."""
    if jobs < 2:
        with closing(_Worker(reader)) as worker:
            yield from (worker.read(*task) for task in tasks)
        return
    waiting: deque[Future[Outcome]] = deque()
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start_worker, (reader,))
    try:
        for task in tasks:
            waiting.append(pool.submit(_read_in_worker, *task))
            if len(waiting) > 8 * jobs:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    except BrokenProcessPool:
        raise UatError(
            "A process that was reading scans has ended, perhaps for lack of memory. The pages read so far "
            "are kept. Run the command again with --jobs 1."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


class _Worker:
    """It keeps a file open from page to page, since finding a page of a TIFF means passing all before it."""

    def __init__(self, reader: PageReader) -> None:
        self.reader = reader
        self._path: Path | None = None
        self._scan: PdfFile | PictureFile | None = None
        self._pages_read = 0

    def read(self, path: Path, page: ScannedPage) -> Outcome:
        try:
            return self.reader.read(page, partial(self._open(path).page, page.place))
        except BadScan as cause:
            self.close()
            return f"{path}, page {page.place}, {cause}."

    def close(self) -> None:
        if self._scan:
            self._scan.close()
        self._scan, self._pages_read = None, 0

    def _open(self, path: Path) -> PdfFile | PictureFile:
        is_full = isinstance(self._scan, PdfFile) and self._pages_read >= PAGES_PER_OPENING
        if not self._scan or path != self._path or is_full:
            self.close()
            self._path, self._scan = path, open_scan(path)
        self._pages_read += 1
        return self._scan


_worker: _Worker  # in a worker process


def _start_worker(reader: PageReader) -> None:
    global _worker
    _worker = _Worker(reader)
    cv2.setNumThreads(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the command to handle
    end_with_parent()


def _read_in_worker(path: Path, page: ScannedPage) -> Outcome:
    return _worker.read(path, page)
