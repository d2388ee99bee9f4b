"""Keeps student code from sockets, new processes, signals and everything else it has no use for."""

import contextlib
import ctypes
import errno
import fcntl
import os
import signal
import socket
import termios

import seccompy
from seccompy import Action, ArgCmp, CmpOp, Filter

# Anything not listed fails, including calls that are newer than this list.
_ALLOWED = """
    read write readv writev pread64 pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 getdents64
    readlink readlinkat getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat
    renameat2 ftruncate fsync fdatasync flock umask sendfile
    mmap munmap mremap mprotect madvise brk futex rseq set_robust_list
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack alarm setitimer pause restart_syscall
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday times getrusage
    select pselect6 poll ppoll epoll_create1 epoll_ctl epoll_wait epoll_pwait getsockname
    getpid getppid gettid getuid geteuid getgid getegid uname sysinfo getrandom
    sched_yield sched_getaffinity exit exit_group
""".split()  # noqa: SIM905
# Landlock does not cover these. `shutil.copy` calls them, so they report success and do nothing.
_IGNORED = ("chmod", "fchmod", "fchmodat", "utimensat")
_CLONE_THREAD = 0x10000
_PR_SET_PDEATHSIG = 1
_libc = ctypes.CDLL(None, use_errno=True)


def guard() -> Filter | None:
    if os.uname().machine not in ("x86_64", "aarch64") or not seccompy.supported():
        return None
    rules = Filter(default=Action.ERRNO | errno.EPERM)
    for name in _ALLOWED:
        with contextlib.suppress(ValueError):  # Arm has only the newer form of some calls
            rules.allow(name)
    for name, flags in (("open", 1), ("openat", 2)):
        with contextlib.suppress(ValueError):
            # Before its third version, Landlock lets a read-only open truncate the file.
            truncating = ArgCmp(flags, CmpOp.MASKED_EQ, os.O_TRUNC, os.O_TRUNC | os.O_ACCMODE)
            rules.errno(name, errno.EACCES, args=[truncating])
            rules.allow(name)
    for name in _IGNORED:
        with contextlib.suppress(ValueError):
            rules.errno(name, 0)
    rules.allow("clone", args=[ArgCmp(0, CmpOp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD)])
    rules.errno("clone3", errno.ENOSYS)  # its flags cannot be inspected; libc then uses clone
    rules.allow("prlimit64", args={2: 0})
    # asyncio wakes itself through a connected pair, which can reach nothing else.
    rules.allow("socketpair", args=[ArgCmp(1, CmpOp.MASKED_EQ, socket.SOCK_STREAM, 0xF)])
    rules.allow("sendto", args={4: 0})
    rules.allow("recvfrom")
    for command in ("DUPFD", "DUPFD_CLOEXEC", "GETFD", "SETFD", "GETFL", "SETFL"):
        rules.allow("fcntl", args={1: getattr(fcntl, f"F_{command}")})
    for request in (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        rules.allow("ioctl", args={1: request})
    rules.errno("ioctl", errno.ENOTTY)
    assert rules.program  # compiled here once, and not in every child
    return rules


def die_with_parent() -> None:
    _libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
