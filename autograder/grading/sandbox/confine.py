"""Landlock decides which files a process may open, and seccomp which system calls it may make. Linux only."""

import ctypes
import errno
import fcntl
import os
import resource
import signal
import site
import sys
import sysconfig
import termios
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from autograder.grading import limits

OURS = ("uatkit", "autograder")
SYSTEM_FILES = (
    "/usr/lib /usr/lib64 /lib /lib64 /usr/share/fonts /usr/share/zoneinfo /etc/ld.so.cache /etc/localtime "
    "/dev/urandom"
)
# No sockets, new processes, signals, timers, links, or changes of owner and mode.
SYSTEM_CALLS = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 fsync fdatasync ftruncate
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64 getcwd
    chdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    mmap munmap mremap mprotect madvise brk mbind membarrier futex rseq set_robust_list set_tid_address
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall pause
    poll ppoll select pselect6 nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    sched_yield sched_getaffinity getcpu getrusage getrlimit getrandom sysinfo uname
    getpid getppid gettid getuid geteuid getgid getegid exit exit_group
"""
CLONE_THREAD = 0x10000
PR_SET_PDEATHSIG = 1
CAPABILITY_VERSION_3 = 0x20080522
NOBODY = 65534

_libc = ctypes.CDLL(None, use_errno=True)


def site_folders() -> set[Path]:
    folders = {Path(folder) for folder in (*site.getsitepackages(), site.getusersitepackages())}
    folders |= {Path(entry) for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))}
    return {folder.resolve() for folder in folders if folder.is_dir()}


def our_files() -> set[Path]:
    """Every copy of this package that Python can see."""
    base_site = Path(sysconfig.get_path("stdlib")) / "site-packages"
    homes = {Path(__file__).resolve().parents[3], base_site.resolve(), *site_folders()}
    return {(home / name).resolve() for home in homes for name in OURS if (home / name).exists()}


def around(root: Path, hidden: Iterable[Path]) -> Iterator[Path]:
    """The largest pieces of root that hold nothing hidden. Landlock can allow, but not deny."""
    inside = [path for path in hidden if path.is_relative_to(root)]
    if not inside:
        yield root
    elif root not in inside and os.access(root, os.R_OK):
        for child in root.iterdir():
            if not child.is_symlink():
                yield from around(child, inside)


def restrict_files(scratch: Path, also_read: Iterable[Path], hidden: Iterable[Path]) -> None:
    """From now on read only Python's libraries, less our own package, and write only in scratch."""
    from py_landlock import AccessFs, Landlock

    stdlib = Path(sysconfig.get_path("stdlib"))
    roots = {stdlib, stdlib.parent, *site_folders(), *map(Path, SYSTEM_FILES.split()), *also_read}
    roots = {root.resolve() for root in roots if root.exists()}
    secret = {*our_files(), *(path.resolve() for path in hidden)}
    rules = Landlock(strict=False)
    rules.add_path_rule(
        *(piece for root in roots for piece in around(root, secret)), access=AccessFs.READ_FILE
    )
    rules.add_path_rule(*(root for root in roots if root.is_dir()), access=AccessFs.READ_DIR)
    rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    rules.allow_read_write(scratch).apply()


def drop_capabilities() -> None:
    """Give up root's powers but keep its id, since Python itself may live in root's home."""
    if _libc.capset((ctypes.c_uint32 * 2)(CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()):
        raise OSError(ctypes.get_errno(), "capset failed")


def become_nobody() -> None:
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)


def system_call_filter() -> Any:
    """Build the seccomp filter. It is built once, and each child loads it."""
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(name: str, *conditions: Any) -> None:
        rules.add_rule(seccomp.ALLOW, name, *conditions)

    for name in SYSTEM_CALLS.split():
        allow(name)
    # Before Linux 6.2, Landlock lets a file that is opened only for reading be truncated.
    for name, flags in (("open", 1), ("openat", 2)):
        for mask, value in ((os.O_TRUNC, 0), (os.O_ACCMODE, os.O_WRONLY), (os.O_ACCMODE, os.O_RDWR)):
            allow(name, seccomp.Arg(flags, seccomp.MASKED_EQ, mask, value))
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):
        allow("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    for request in (termios.TCGETS, termios.FIOCLEX, termios.FIONCLEX):
        allow("ioctl", seccomp.Arg(1, seccomp.EQ, request))
    allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))
    allow("clone", seccomp.Arg(0, seccomp.MASKED_EQ, CLONE_THREAD, CLONE_THREAD))
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")  # so that libc falls back to clone
    return rules


class AddressSpace:
    """How much memory a process has mapped. Its file stays open, since it is read after every reply."""

    def __init__(self, pid: int) -> None:
        self._statm = os.open(f"/proc/{pid}/statm", os.O_RDONLY)

    def size(self) -> int:
        return int(os.pread(self._statm, 100, 0).split()[0]) * resource.getpagesize()

    def close(self) -> None:
        os.close(self._statm)


def limit_resources(already_mapped: int) -> None:
    _libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    for kind, most in (
        (resource.RLIMIT_AS, already_mapped + 2 * limits.MEMORY_BYTES),
        (resource.RLIMIT_FSIZE, limits.SCRATCH_BYTES + 1),
        (resource.RLIMIT_NOFILE, 32),
        (resource.RLIMIT_CORE, 0),
    ):
        hard = resource.getrlimit(kind)[1]
        resource.setrlimit(kind, (most if hard == resource.RLIM_INFINITY else min(most, hard),) * 2)
