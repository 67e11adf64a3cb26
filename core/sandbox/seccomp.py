"""A seccomp filter for what namespaces and resource limits do not cover, as the BPF program that bwrap loads."""

import errno
import platform
import struct

from core.sandbox.interface import SandboxError

# For each processor: its column in the tables below, and its AUDIT_ARCH number.
ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
MISSING_CALLS = {
    # These hold memory that belongs to no process, which the memory limit would not see.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "semget": (64, 190),
    "msgget": (68, 186),
    # The server's keyring is inherited across namespaces.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    # Large parts of the kernel that tests do not need. io_uring could also open sockets past this filter.
    "io_uring_setup": (425, 425),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
}
SOCKET = (41, 198)
MMAP = (9, 222)
# Unix, IPv4, IPv6 and netlink sockets stay inside a network namespace. Others, such as vsock, need not.
SOCKET_FAMILIES = (1, 2, 10, 16)
SHARED_AND_ANONYMOUS = 0x21  # mmap flags for memory that RLIMIT_DATA does not count
FIRST_X32_CALL = 0x40000000

# Offsets in the kernel's `seccomp_data`.
CALL_NUMBER = 0
ARCHITECTURE = 4
FIRST_ARGUMENT = 16
FOURTH_ARGUMENT = 40

LOAD = 0x20
AND = 0x54
IF_EQUAL = 0x15
IF_AT_LEAST = 0x35
RETURN = 0x06


def _instruction(code: int, value: int, *, otherwise_skip: int = 0, then_skip: int = 0) -> bytes:
    return struct.pack("HBBI", code, then_skip, otherwise_skip, value)


def _fail_with(number: int) -> bytes:
    return _instruction(RETURN, 0x00050000 | number)


ALLOW = _instruction(RETURN, 0x7FFF0000)


def _if_equal(value: int, *body: bytes) -> list[bytes]:
    return [_instruction(IF_EQUAL, value, otherwise_skip=len(body)), *body]


def program() -> bytes:
    if platform.machine() not in ARCHITECTURES:
        raise SandboxError(f"The sandbox runs on x86_64 and aarch64, not on {platform.machine()}.")
    column, architecture = ARCHITECTURES[platform.machine()]

    # Calls in a 32-bit convention have other numbers, so they are all refused.
    instructions = [
        _instruction(LOAD, ARCHITECTURE),
        _instruction(IF_EQUAL, architecture, then_skip=1),
        _fail_with(errno.ENOSYS),
        _instruction(LOAD, CALL_NUMBER),
        _instruction(IF_AT_LEAST, FIRST_X32_CALL, otherwise_skip=1),
        _fail_with(errno.ENOSYS),
    ]
    for numbers in MISSING_CALLS.values():
        instructions += _if_equal(numbers[column], _fail_with(errno.ENOSYS))

    check_family = [_instruction(LOAD, FIRST_ARGUMENT)]
    for family in SOCKET_FAMILIES:
        check_family += _if_equal(family, ALLOW)
    instructions += _if_equal(SOCKET[column], *check_family, _fail_with(errno.EAFNOSUPPORT))

    instructions += _if_equal(
        MMAP[column],
        _instruction(LOAD, FOURTH_ARGUMENT),
        _instruction(AND, SHARED_AND_ANONYMOUS),
        *_if_equal(SHARED_AND_ANONYMOUS, _fail_with(errno.ENOMEM)),
    )
    return b"".join([*instructions, ALLOW])
