"""Write packs with deltas that git would never choose."""

import difflib
import hashlib
import struct
import zlib
from pathlib import Path

from .builder import Repo, put

TYPE_CODES = {b"commit": 1, b"tree": 2, b"blob": 3, b"tag": 4}
REF_DELTA = 7


def varint(value: int) -> bytes:
    low = []
    while value > 0x7F:
        low.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*low, value])


def entry_header(code: int, size: int) -> bytes:
    first = code << 4 | size & 15
    return bytes([first | 0x80]) + varint(size >> 4) if size > 15 else bytes([first])


def delta(base: bytes, target: bytes) -> bytes:
    """Copies even single bytes, so that instructions begin and end in the middle of ids."""
    out = varint(len(base)) + varint(len(target))
    for action, start, _, low, high in difflib.SequenceMatcher(None, base, target, autojunk=False).get_opcodes():
        if action == "equal":
            out += b"\xff" + start.to_bytes(4, "little") + (high - low).to_bytes(3, "little")
        else:
            for at in range(low, high, 0x7F):
                literal = target[at : min(at + 0x7F, high)]
                out += bytes([len(literal)]) + literal
    return out


def pack_index(entries: dict[str, bytes], pack_checksum: bytes) -> bytes:
    offsets, at = {}, 12
    for oid, entry in entries.items():
        offsets[oid] = at
        at += len(entry)
    oids = sorted(entries)
    fanout = (sum(int(oid[:2], 16) <= first for oid in oids) for first in range(256))
    index = b"\xfftOc" + struct.pack(">257I", 2, *fanout) + bytes.fromhex("".join(oids))
    index += b"".join(zlib.crc32(entries[oid]).to_bytes(4) for oid in oids)
    index += b"".join(offsets[oid].to_bytes(4) for oid in oids) + pack_checksum
    return index + hashlib.sha1(index).digest()


def write_pack(r: Repo, bases: dict[str, str | None]) -> Path:
    """Move loose SHA-1 objects into a pack, in the order given, each whole or as a delta of its base."""
    loose = {oid: zlib.decompress(r.loose(oid).read_bytes()).split(b"\0", 1) for oid in bases}
    entries = {}
    for oid, base in bases.items():
        header, body = loose[oid]
        if base:
            body = delta(loose[base][1], body)
            entries[oid] = entry_header(REF_DELTA, len(body)) + bytes.fromhex(base) + zlib.compress(body)
        else:
            entries[oid] = entry_header(TYPE_CODES[header.split()[0]], len(body)) + zlib.compress(body)
        r.loose(oid).unlink()
    data = b"PACK" + struct.pack(">II", 2, len(entries)) + b"".join(entries.values())
    checksum = hashlib.sha1(data).digest()
    path = r.gitdir / f"objects/pack/pack-{checksum.hex()}.pack"
    put(path, data + checksum)
    put(path.with_suffix(".idx"), pack_index(entries, checksum))
    return path
