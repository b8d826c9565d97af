"""vcs's locks, as docs/formats.md describes them."""

import socket


def lock_mark(host=None):
    """What a lock of vcs's holds: the 32-bit FNV-1a digest of the host's name."""
    digest = 2166136261
    for byte in (host or socket.gethostname()).encode():
        digest = (digest ^ byte) * 16777619 % 2**32
    return f"vcs-{digest:08x}"
