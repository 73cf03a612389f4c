"""The first program inside bubblewrap. It gives up what bubblewrap leaves it, then becomes the script."""

import ctypes
import errno
import json
import os
import resource
import socket
import struct
import sys

NOBODY = 65534
MACHINES = ("x86_64", "aarch64")

# Each pair is in the order of MACHINES.
_ARCHITECTURE = (0xC000003E, 0xC00000B7)
_SOCKET, _CLONE = (41, 198), (56, 220)
_ABSENT = {
    # These take memory or disk that the limits would not see in time.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "semget": (64, 190),
    "msgget": (68, 186),
    "fallocate": (285, 47),
    # These open parts of the kernel that a script has no use for, or that namespaces do not divide.
    "unshare": (272, 97),
    "clone3": (435, 435),
    "ptrace": (101, 117),
    "syslog": (103, 116),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
    "io_uring_setup": (425, 425),
}
_CLONE_NEWUSER = 0x10000000
_X32 = 0x40000000
_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 22, 2


def _filter(machine: int) -> bytes:
    """A seccomp program. An instruction is (operation, skip if true, skip if false, operand)."""
    load, equal, at_least, has_bits, answer = 0x20, 0x15, 0x35, 0x45, 0x06
    number, architecture, first_argument = (load, 0, 0, 0), (load, 0, 0, 4), (load, 0, 0, 16)
    allow, absent = (answer, 0, 0, 0x7FFF0000), (answer, 0, 0, 0x50000 | errno.ENOSYS)
    program = [architecture, (equal, 1, 0, _ARCHITECTURE[machine]), absent]
    program += [number, (at_least, 0, 1, _X32), absent]
    for numbers in _ABSENT.values():
        program += [(equal, 0, 1, numbers[machine]), absent]
    program += [
        (equal, 0, 4, _CLONE[machine]),
        first_argument,
        (has_bits, 0, 1, _CLONE_NEWUSER),
        absent,
        allow,
    ]
    # The empty network namespace confines these families, but not every other.
    program += [(equal, 1, 0, _SOCKET[machine]), allow, first_argument]
    for family in (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6):
        program += [(equal, 0, 1, family), allow]
    return b"".join(struct.pack("HBBI", *instruction) for instruction in [*program, absent])


def _call(name: str, *arguments: object) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments):
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")


def restrict_system_calls() -> None:
    """Only inside bubblewrap, which has already ruled out new privileges."""
    program = _filter(MACHINES.index(os.uname().machine))
    buffer = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(buffer))
    _call("prctl", _PR_SET_SECCOMP, ctypes.c_ulong(_SECCOMP_MODE_FILTER), header)


def main(script: str, directory: str, limits: dict[str, int]) -> None:
    os.setsid()
    os.nice(10)
    os.umask(0o022)
    if os.getuid() == 0:
        # Root is exempt from the process limit, and owns the host's devices even without capabilities.
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)
        # Processes are counted per user namespace, so this keeps nobody's others out of the count.
        _call("unshare", _CLONE_NEWUSER)
    for limit, value in {
        resource.RLIMIT_AS: limits["memory"],
        resource.RLIMIT_FSIZE: limits["disk"],
        resource.RLIMIT_NPROC: limits["processes"],
        resource.RLIMIT_NOFILE: 256,
        resource.RLIMIT_CORE: 0,
    }.items():
        resource.setrlimit(limit, (value, value))
    restrict_system_calls()
    os.chdir(directory)
    # Until here standard error is a log on the host, which the script must not hold.
    os.dup2(1, 2)
    os.execv(sys.executable, [sys.executable, script])


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], json.loads(sys.argv[3]))
