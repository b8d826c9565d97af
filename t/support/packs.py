"""Packs to feed to vcs: built entry by entry under SHA-1, or by git from a history with deltas."""

import hashlib
import struct
import zlib

from repos.packs import REF_DELTA, delta, entry_header

from .commands import git


def blob_id(body):
    return hashlib.sha1(b"blob %d\0" % len(body) + body).hexdigest()


def whole(code, body):
    return entry_header(code, len(body)) + zlib.compress(body)


def blob(body):
    return whole(3, body)


def ref_delta(base, target=None, patch=None):
    patch = patch or delta(base, target)
    return entry_header(REF_DELTA, len(patch)) + bytes.fromhex(blob_id(base)) + zlib.compress(patch)


def pack_of(*entries, count=None):
    data = b"PACK" + struct.pack(">II", 2, count or len(entries)) + b"".join(entries)
    return data + hashlib.sha1(data).digest()


def history(path, algorithm, first_change=""):
    """A bare repository with 60 commits on main, and the tag v1."""
    git("init", "--bare", f"--object-format={algorithm}", path)
    who = "Test <test@example.com> 1600000000 +0000"
    script = ""
    for n in range(60):
        text = "".join(f"line {line} of file {n % 7}\n" for line in range(40 + n))
        script += f"commit refs/heads/main\ncommitter {who}\ndata <<END\n{n}\nEND\n{'' if n else first_change}"
        script += f"M 100644 inline dir{n % 7 % 2}/file{n % 7}\ndata <<END\n{text}END\n"
    script += f"tag v1\nfrom refs/heads/main\ntagger {who}\ndata <<END\nv1\nEND\n"
    git("-C", path, "fast-import", stdin=script)
    return path
