"""Keeping a course closed to other accounts and open to its staff group, whatever anyone's umask.

Only a file's owner can change its mode, so every command puts right the files of whoever runs it.
"""

import os
import stat
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from autograder.course.accounts import account_name, account_uid, chosen_group, group_name, is_member
from autograder.course.private import private_paths, roster
from autograder.errors import some

EVERYONES_GROUP = "users"
STUDENTS_LOOKED_UP = 25  # each can be a query to a directory server
# Students' nbgrader needs these. They cannot list inbound/ or feedback/, where a file's name is its secret.
EXCHANGE_MODES = {".": 0o755, "outbound": 0o755, "inbound": 0o2733, "feedback": 0o711}


class Permissions:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._chosen = chosen_group(root)
        self.staff_group = None if self._chosen is None or self._has_students(self._chosen) else self._chosen
        self._stuck: dict[int, list[str]] = defaultdict(list)  # by owner: what only they can put right

    def protect(self, also: Collection[str] = (), within: Iterable[Path] | None = None) -> list[str]:
        """Put modes right, and return a warning for whatever cannot be.

        `also` names more private folders. `within` limits the search below the top of the course.
        """
        self._protect_root()
        private = [
            *private_paths(self.root),
            *filter(Path.exists, (self.root / name for name in ("source", *also))),
        ]
        public = list(filter(Path.exists, (self.root / "release", self.root / "nbgrader_config.py")))
        for path in (*private, *public):
            with suppress(FileNotFoundError):  # a journal comes and goes
                if not self._restrict(path, others=0o005 if path in public else 0):
                    self._stuck[path.stat().st_uid].append(str(path))
        within = [*private, *public] if within is None else within
        # Others stop at a closed folder, so what is inside it matters only to colleagues.
        for folder in public if self.staff_group is None else within:
            self._restrict_contents(folder, others=0o005 if folder in public else 0)
        for inbound in self.root.glob("exchange/*/inbound"):
            if _is_mine(inbound.lstat()):
                self.prepare_exchange(inbound.parents[1], inbound.parent.name)
        return self._warnings()

    def prepare_exchange(self, exchange: Path, course_id: str) -> None:
        """Make the exchange's folders, and give those that are ours the modes that students need."""
        exchange.mkdir(parents=True, exist_ok=True)
        # nbgrader insists that students can write here. The sticky bit stops them moving a course away.
        self._set_mode(exchange, 0o1777, group=None)
        if os.path.lexists(course := exchange / course_id) and not self.is_staffs(course):
            return
        for name, mode in EXCHANGE_MODES.items():
            (course / name).mkdir(exist_ok=True)
            self._set_public_mode(course / name, mode)
        for released in (course / "outbound").rglob("*"):
            self._set_public_mode(released, 0o755 if released.is_dir() else 0o644)

    def open_way_to(self, exchange: Path) -> None:
        """Let students pass through the course to an exchange inside it, and reach nothing else by that."""
        way = [folder for folder in exchange.resolve().parents if folder.is_relative_to(self.root)]
        for folder in way:
            if (mode := stat.S_IMODE(folder.stat().st_mode)) & 0o011 == 0o011:
                continue
            for entry in folder.iterdir():
                if not entry.is_symlink() and entry not in (*way, exchange.resolve()):
                    self._restrict(entry, others=0)
            self._set_mode(folder, mode | 0o011, group=None)

    def is_staff(self, uid: int) -> bool:
        # Where accounts have no names, colleagues are known by having written in .uat/, as only staff can.
        known = {path.lstat().st_uid for path in (self.root, *self.root.glob(".uat/*"))}
        if uid in (0, os.geteuid(), *known):
            return True
        return self.staff_group is not None and is_member(uid, self.staff_group)

    def is_staffs(self, path: Path) -> bool:
        """Whether a folder was made by staff. A student cannot give one to a group that they are not in."""
        facts = path.lstat()
        by_group = facts.st_gid == self.staff_group and not path.parent.stat().st_mode & stat.S_ISGID
        return by_group or self.is_staff(facts.st_uid)

    def _has_students(self, group: int) -> bool:
        """Whether most of the roster is in the group. A TA may be on the roster to try an assignment."""
        staff = (self.root.stat().st_uid, os.geteuid())
        uids = [account_uid(id) for id, _ in roster(self.root)[:STUDENTS_LOOKED_UP]]
        members = [is_member(uid, group) for uid in uids if uid not in staff]
        return group_name(group) == EVERYONES_GROUP or sum(members) > len(members) / 2

    def _protect_root(self) -> None:
        """Let only staff write in the course's folder, since they run its nbgrader_config.py."""
        mode = stat.S_IMODE(self.root.stat().st_mode) & ~stat.S_IWOTH
        mode = mode & ~0o2020 if self.staff_group is None else mode | 0o2070
        self._set_mode(self.root, mode, group=None)

    def _restrict_contents(self, folder: Path, others: int) -> None:
        for path in _paths_under(folder):
            with suppress(FileNotFoundError):  # a colleague is at work
                if not self._restrict(path, others) and not _is_usable(path):
                    self._stuck[os.lstat(path).st_uid].append(path)

    def _restrict(self, path: str | Path, others: int) -> bool:
        """Staff get what the owner has. Everyone else keeps at most `others`."""
        mode = os.stat(path).st_mode  # noqa: PTH116 (a Path for each file would double the time)
        owner = mode & stat.S_IRWXU
        if self.staff_group is None:
            group = mode & (others << 3)
        else:
            group = owner >> 3 | (stat.S_ISGID if stat.S_ISDIR(mode) else 0)
        return self._set_mode(path, owner | group | mode & others, self.staff_group)

    def _set_public_mode(self, path: Path, mode: int) -> None:
        if self.staff_group is not None:
            mode |= 0o2070 if path.is_dir() else 0o060
        self._set_mode(path, mode, self.staff_group)

    def _set_mode(self, path: str | Path, mode: int, group: int | None) -> bool:
        """Returns False if it needs changing and only someone else can do that."""
        facts = os.stat(path)  # noqa: PTH116
        if stat.S_IMODE(facts.st_mode) == mode and group in (None, facts.st_gid):
            return True
        try:
            if group not in (None, facts.st_gid):
                os.chown(path, -1, group)
            Path(path).chmod(mode)
        except OSError:
            return _is_mine(facts)  # some file systems have no modes to set
        return True

    def _warnings(self) -> list[str]:
        warnings = []
        if self._chosen is not None and self.staff_group is None:
            warnings.append(
                f"Students are in the group {group_name(self._chosen)}, so the course is closed to it. To "
                f"share the course, give its folder to a group of staff alone, then `chmod g+ws` it."
            )
        for owner, paths in self._stuck.items():
            names = sorted({os.path.relpath(path, self.root) for path in paths})
            warnings.append(f"The permissions of {some(names)} are wrong. {remedy(owner)}")
        return warnings


def protect(root: Path, also: Collection[str] = (), within: Iterable[Path] | None = None) -> None:
    if sys.platform != "win32":
        for warning in Permissions(root).protect(also, within):
            _warn_once(warning)


@cache
def _warn_once(warning: str) -> None:
    print(warning, file=sys.stderr)


def remedy(owner: int) -> str:
    return (
        f"Ask the owner, {account_name(owner)}, to run `uat build` or any other command in the course, "
        "which opens their files to the staff group and closes them to others."
    )


def _paths_under(folder: Path) -> Iterator[str]:
    """Everything but links. A folder is yielded before it is entered, so that the caller can open it."""
    if folder.is_dir():
        yield str(folder)
    for parent, folders, files in os.walk(folder):
        paths = (f"{parent}/{name}" for name in (*folders, *files))
        yield from (path for path in paths if not os.path.islink(path))  # noqa: PTH114


def _is_mine(facts: os.stat_result) -> bool:
    return os.geteuid() in (0, facts.st_uid)


def _is_usable(path: str) -> bool:
    return os.access(path, os.R_OK | os.W_OK | os.X_OK if Path(path).is_dir() else os.R_OK)
