"""Takes away from a worker everything but computing. docs/security.md gives the reasoning."""

import errno
import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from enum import Enum
from pathlib import Path
from typing import Any

NOBODY = 65534
MAX_FILE_BYTES = 32 * 2**20
MAX_OPEN_FILES = 64

_SYSTEM = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/usr/share/fonts")

# No call here starts a process, opens a socket, sends a signal, changes a mode, or waits.
_ALLOWED_CALLS = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 fsync ftruncate
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat
    getdents64 getcwd chdir unlink unlinkat rmdir rename renameat renameat2
    mmap munmap mprotect mremap brk madvise mbind
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack setitimer getitimer restart_syscall
    clock_gettime clock_getres gettimeofday time times getrusage getrandom uname sysinfo
    getpid getppid gettid getuid geteuid getgid getegid sched_getaffinity sched_yield
    exit exit_group
"""


class Guard(str, Enum):
    """What to do where Landlock is missing."""

    STRICT = "strict"  # refuse
    CONTAINER = "container"  # become another user: the caller has closed its folders to others
    OPTIONAL = "optional"  # go on: the code is our own, or the instructor said so


def obstacle(guard: Guard) -> str:
    """Why student code cannot be confined here, or "" if it can."""
    if sys.platform != "linux":
        return "only Linux can confine it"
    try:
        import pyseccomp  # noqa: F401
    except (RuntimeError, OSError):
        return "the library libseccomp is missing (on Ubuntu: apt install libseccomp2)"
    if _has_landlock() or (guard is Guard.CONTAINER and os.geteuid() == 0):
        return ""
    return "this Linux kernel has no Landlock (it needs 5.13 or later, with Landlock turned on)"


def _has_landlock() -> bool:
    import landlock

    try:
        return landlock.landlock_abi_version() >= 1
    except (OSError, ValueError):  # to word its error, it parses the release, and trips on a +
        return False


class Confinement:
    """Prepared once by the fork server, and applied by each worker to itself."""

    def __init__(self, guard: Guard, scratch: Path, packages: list[Path], memory_mb: int) -> None:
        self._memory = memory_mb * 2**20
        self._files: Any = None
        self._calls: Any = None
        if problem := obstacle(guard):
            if guard is not Guard.OPTIONAL:
                raise OSError(problem)
            return
        self._calls = _call_filter()
        if _has_landlock():
            self._files = _file_rules(scratch, packages)
        else:
            os.chown(scratch, NOBODY, NOBODY)

    def apply(self, keep: int, address_space: int, cpu_seconds: int) -> None:
        """Confines this process for good. `keep` is the one descriptor that stays open."""
        import resource

        limits = {
            resource.RLIMIT_CPU: cpu_seconds,
            resource.RLIMIT_FSIZE: MAX_FILE_BYTES,
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_NOFILE: MAX_OPEN_FILES,
        }
        if sys.platform == "linux":
            limits[resource.RLIMIT_AS] = address_space + self._memory
        if self._files:
            self._files.apply()
        elif self._calls:
            _become_nobody()
        os.closerange(3, keep)
        os.closerange(keep + 1, MAX_OPEN_FILES)
        for kind, limit in limits.items():
            hard = resource.getrlimit(kind)[1]
            lowest = limit if hard == resource.RLIM_INFINITY else min(limit, hard)
            resource.setrlimit(kind, (lowest, lowest))
        if self._calls:
            self._calls.load()


def _become_nobody() -> None:
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)
    # Otherwise a late import would fail, and cost an honest student marks.
    for folder in (sysconfig.get_path("stdlib"), sysconfig.get_path("purelib")):
        if not os.access(folder, os.R_OK | os.X_OK):
            raise OSError(f"other users cannot read {folder}; install Python somewhere they can")


def _file_rules(scratch: Path, packages: list[Path]) -> Any:
    from landlock import FSAccess, Ruleset

    rules = Ruleset()
    libraries = [*_SYSTEM, sysconfig.get_path("stdlib"), f"{sys.base_prefix}/lib"]
    for path in [*_without_secrets(map(Path, libraries), _secrets()), *packages]:
        listing = FSAccess.READ_DIR if path.is_dir() else FSAccess(0)
        rules.allow(path, rules=FSAccess.READ_FILE | listing)
    # The import system lists the standard library's folder. Names there are no secret.
    rules.allow(sysconfig.get_path("stdlib"), rules=FSAccess.READ_DIR)
    rules.allow(os.devnull, rules=FSAccess.READ_FILE | FSAccess.WRITE_FILE)
    rules.allow(scratch, rules=FSAccess.all() & ~FSAccess.EXECUTE)
    return rules


def _secrets() -> list[Path]:
    """Wherever neuronlab may be installed. Some of these lie inside the standard library."""
    prefixes = [sys.prefix, sys.base_prefix, "/usr"]
    places = [*site.getsitepackages(prefixes), str(Path(__file__).parents[3]), "/usr/lib/python3"]
    return [Path(place).resolve() for place in places]


def _without_secrets(paths: Iterable[Path], secrets: list[Path]) -> Iterator[Path]:
    above = {parent for secret in secrets for parent in secret.parents}
    pending = list({path.resolve() for path in paths if path.exists()})
    while pending:
        path = pending.pop()
        if path in above:
            pending += (child for child in path.iterdir() if not child.is_symlink())
        elif path not in secrets:
            yield path


def _call_filter() -> Any:
    import fcntl

    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg, SyscallFilter

    calls = SyscallFilter(ERRNO(errno.EACCES))
    for name in _ALLOWED_CALLS.split():
        calls.add_rule(ALLOW, name)
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
        calls.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            calls.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode))
    for name, mode_at in (("mkdir", 1), ("mkdirat", 2)):
        # A folder that its owner cannot enter could not be cleared for the next student.
        calls.add_rule(ALLOW, name, Arg(mode_at, MASKED_EQ, 0o700, 0o700))
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):
        calls.add_rule(ALLOW, "fcntl", Arg(1, EQ, command))
    futex_wake, futex_command = 1, 0x7F
    calls.add_rule(ALLOW, "futex", Arg(1, MASKED_EQ, futex_command, futex_wake))
    calls.add_rule(ALLOW, "prlimit64", Arg(2, EQ, 0))
    return calls
