"""Keeps student code from sockets, new processes, signals and everything else it has no use for."""

import contextlib
import ctypes
import errno
import fcntl
import mmap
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
    renameat2 ftruncate fsync fdatasync flock umask sendfile fadvise64
    munmap mremap mprotect madvise msync brk futex rseq set_robust_list
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack alarm setitimer getitimer pause
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage
    select pselect6 poll ppoll epoll_create1 epoll_ctl epoll_wait epoll_pwait getsockname
    getpid getppid gettid getuid geteuid getgid getegid getgroups getrlimit uname sysinfo getrandom
    sched_yield sched_getaffinity restart_syscall exit exit_group
""".split()  # noqa: SIM905
# Landlock does not cover these. `shutil.copy` calls them, so they report success and do nothing.
_IGNORED = ("chmod", "fchmod", "fchmodat", "utimensat")
_CLONE_THREAD = 0x10000
_MAP_GROWSDOWN = 0x100
_PR_SET_PDEATHSIG = 1
_CAPABILITY_VERSION = 0x20080522
_CAP_DAC_OVERRIDE, _CAP_DAC_READ_SEARCH = 1, 2
_libc = ctypes.CDLL(None, use_errno=True)


def guard() -> Filter | None:
    try:
        if os.uname().machine not in ("x86_64", "aarch64") or not seccompy.supported():
            return None
    except OSError:  # a container may forbid the question itself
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
    for name in ("listxattr", "llistxattr", "flistxattr"):  # `shutil.copy2` expects this answer
        rules.errno(name, errno.ENOTSUP)
    for kind in (mmap.MAP_SHARED | mmap.MAP_ANONYMOUS, _MAP_GROWSDOWN):  # RLIMIT_DATA misses these
        rules.errno("mmap", errno.ENOMEM, args=[ArgCmp(3, CmpOp.MASKED_EQ, kind, kind)])
    rules.allow("mmap")
    rules.allow("clone", args=[ArgCmp(0, CmpOp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD)])
    rules.errno("clone3", errno.ENOSYS)  # its flags cannot be inspected; libc then uses clone
    rules.allow("prlimit64", args={2: 0})
    # asyncio wakes itself through a connected pair, which can reach nothing else.
    rules.allow("socketpair", args=[ArgCmp(1, CmpOp.MASKED_EQ, socket.SOCK_STREAM, 0xF)])
    rules.allow("sendto", args={4: 0})
    rules.allow("recvfrom")
    for command in ("DUPFD", "DUPFD_CLOEXEC", "GETFD", "SETFD", "GETFL", "SETFL", "GETLK", "SETLK"):
        rules.allow("fcntl", args={1: getattr(fcntl, f"F_{command}")})
    for request in (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        rules.allow("ioctl", args={1: request})
    rules.errno("ioctl", errno.ENOTTY)
    assert rules.program  # compiled here once, and not in every child
    return rules


def drop_powers() -> None:
    """Root keeps only the power to read, within Landlock's rules, another user's libraries."""
    if os.geteuid() == 0:
        header, sets = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
        _libc.capget(header, sets)
        kept = sets[1] & (1 << _CAP_DAC_OVERRIDE | 1 << _CAP_DAC_READ_SEARCH)
        if _libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)):
            raise OSError(ctypes.get_errno(), "root's capabilities could not be dropped")


def die_with(parent: int) -> None:
    _libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
    if os.getppid() != parent:
        os._exit(1)
