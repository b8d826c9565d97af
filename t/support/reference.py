"""A second, slow and plain implementation of object translation, which shares nothing with vcs.

test_convert_reference.py holds it against git's own.
"""

import hashlib
import re
from graphlib import TopologicalSorter

HASHES = {
    "sha1": hashlib.sha1,
    "sha256": hashlib.sha256,
    "blake2b": lambda: hashlib.blake2b(digest_size=32),
}
HEADER = re.compile(rb"[^\n]+\n(?: [^\n]*\n)*")
SIGNATURE_START = re.compile(rb"^-----BEGIN (PGP SIGNATURE|PGP MESSAGE|SSH SIGNATURE|SIGNED MESSAGE)-----", re.M)


def object_id(algorithm, kind, body):
    digest = HASHES[algorithm]()
    digest.update(f"{kind} {len(body)}\0".encode())
    digest.update(body)
    return digest.hexdigest()


def id_size(algorithm):
    return HASHES[algorithm]().digest_size


def split_headers(body):
    """The headers, each with its continuation lines, and the rest from the blank line on."""
    headers, at = [], 0
    while match := HEADER.match(body, at):
        headers.append(match[0])
        at = match.end()
    return headers, body[at:]


def header_name(header):
    return header.split(b" ", 1)[0]


def unfold(header):
    return header.split(b" ", 1)[1].replace(b"\n ", b"\n")


def fold(name, value):
    return name + b" " + value.removesuffix(b"\n").replace(b"\n", b"\n ") + b"\n"


def signature_header(algorithm):
    return b"gpgsig" if algorithm == "sha1" else b"gpgsig-" + algorithm.encode()


def move_signatures(tag, old, new):
    headers, message = split_headers(tag)
    signatures = [header for header in headers if re.match(rb"gpgsig[ -]", header)]
    headers = [header for header in headers if header not in signatures]
    if starts := [match.start() for match in SIGNATURE_START.finditer(message)]:
        signatures.append(fold(signature_header(old), message[starts[-1] :]))
        message = message[: starts[-1]]
    if incoming := [header for header in signatures if header_name(header) == signature_header(new)]:
        signatures.remove(incoming[0])
        message += unfold(incoming[0])
    return b"".join(headers + sorted(signatures, key=header_name)) + message


def rename_header(header, rename):
    name, written = header.decode().split()
    new = rename(written.lower())
    return f"{name} {new.upper() if written.isupper() else new}\n".encode()


def translate_tag(tag, old, new, rename):
    first, rest = tag.split(b"\n", 1)
    tag = rename_header(first, rename) + rest
    moved = move_signatures(tag, old, new)
    return moved if move_signatures(moved, new, old) == tag else tag


def translate_commit(commit, old, new, rename):
    headers, message = split_headers(commit)
    for at, header in enumerate(headers):
        if header_name(header) in (b"tree", b"parent"):
            headers[at] = rename_header(header, rename)
        elif header_name(header) == b"mergetag":
            headers[at] = fold(b"mergetag", translate_tag(unfold(header), old, new, rename))
    return b"".join(headers) + message


def translate_tree(tree, old, _new, rename):
    entry = re.compile(rb"([^\0]*\0)(.{%d})" % id_size(old), re.S)
    return entry.sub(lambda match: match[1] + bytes.fromhex(rename(match[2].hex())), tree)


def translate(kind, body, old, new, rename):
    """`rename` gives the new name of an id, both in lower-case hexadecimal."""
    if kind == "blob":
        return body
    return {"tree": translate_tree, "commit": translate_commit, "tag": translate_tag}[kind](body, old, new, rename)


def links(kind, body, algorithm):
    found = []
    translate(kind, body, algorithm, algorithm, lambda oid: found.append(oid) or oid)
    return found


def tree_entries(tree, algorithm):
    """(mode, name, id) of each entry."""
    entry = re.compile(rb"([0-7]+) ([^\0]*)\0(.{%d})" % id_size(algorithm), re.S)
    return [(int(mode, 8), name, oid.hex()) for mode, name, oid in entry.findall(tree)]


def fan_out(oid, depth):
    return (*(oid[2 * level : 2 * level + 2].encode() for level in range(depth)), oid[2 * depth :].encode())


class Translation:
    """Translates `objects`, which are as read_objects() gives them. Absent ids that `given` lacks are padded.

    names          {old id: new id} of the stored objects
    pairs          the same, and the given names that they use: what the table should hold
    all_names      the same of every id that they mention
    objects        {new id: (type, bytes)}
    padded         {old id: new id}
    irreversible   the old ids of the objects that do not translate back to the same bytes
    """

    def __init__(self, objects, old, new, given=None):
        self.old, self.new = old, new
        self.names, self.objects, self.padded, self.irreversible = {}, {}, {}, set()
        digits = 2 * id_size(new)
        self.all_names = forward = {
            "00" * id_size(old): "0" * digits,
            object_id(old, "tree", b""): object_id(new, "tree", b""),
            **(given or {}),
        }
        backward = {name: oid for oid, name in forward.items()}
        graph = {oid: links(kind, body, old) for oid, (kind, body) in objects.items()}
        for oid in TopologicalSorter(graph).static_order():
            if oid in objects:
                kind, body = objects[oid]
                translated = translate(kind, body, old, new, forward.__getitem__)
                if translate(kind, translated, new, old, backward.__getitem__) != body:
                    self.irreversible.add(oid)
                forward[oid] = self.names[oid] = object_id(new, kind, translated)
                self.objects[forward[oid]] = (kind, translated)
            elif oid not in forward:
                forward[oid] = self.padded[oid] = oid.ljust(digits, "0")[:digits]
            backward[forward[oid]] = oid
        mentioned = {oid for found in graph.values() for oid in found}
        self.pairs = {oid: name for oid, name in (given or {}).items() if oid in mentioned} | self.names

    def refs(self, refs):
        """Translates what read_refs() gives, and adds the objects that re-key notes to `objects`."""
        result = {}
        for name, value in refs.items():
            if value.startswith("ref: "):
                new_value = "ref: " + self.ref_name(value.removeprefix("ref: "))
            elif name.startswith("refs/notes/"):
                new_value = self.rekey(self.names[value])
            else:
                new_value = self.names[value]
            result[self.ref_name(name)] = new_value
        return result

    def ref_name(self, name):
        match = re.fullmatch(f"refs/replace/([0-9a-fA-F]{{{2 * id_size(self.old)}}})", name)
        if not match:
            return name
        oid, digits = match[1].lower(), 2 * id_size(self.new)
        significant = oid.rstrip("0")
        new = self.all_names.get(oid, significant.ljust(digits, "0") if len(significant) <= digits else oid)
        return "refs/replace/" + (new.upper() if match[1].isupper() else new)

    def add(self, kind, body):
        oid = object_id(self.new, kind, body)
        self.objects[oid] = (kind, body)
        return oid

    def read_notes(self, tree, directory=()):
        """{path as a tuple: (mode, id)} of all that is no fan-out directory."""
        found = {}
        for mode, name, oid in tree_entries(self.objects.get(tree, ("tree", b""))[1], self.new):
            if mode == 0o40000 and re.fullmatch(rb"[0-9a-fA-F]{2}", name):
                found |= self.read_notes(oid, (*directory, name))
            else:
                found[(*directory, name)] = (mode, oid)
        return found

    def write_notes(self, files):
        entries = {path[0]: entry for path, entry in files.items() if len(path) == 1}
        for name in {path[0] for path in files if len(path) > 1}:
            below = {path[1:]: entry for path, entry in files.items() if path[0] == name}
            entries[name] = (0o40000, self.write_notes(below))
        order = sorted(entries, key=lambda name: name + b"/" * (entries[name][0] == 0o40000))
        return self.add("tree", b"".join(b"%o %s\0" % (entries[n][0], n) + bytes.fromhex(entries[n][1]) for n in order))

    def rekey(self, tip):
        """The tip of a notes ref once its notes are attached again; `tip` is translated already."""
        kind, commit = self.objects[tip]
        if kind != "commit":
            return tip
        headers = split_headers(commit)[0]
        files = self.read_notes(headers[0].split()[1].decode().lower())
        present = {object_id(self.old, "tree", b""): object_id(self.new, "tree", b""), **self.names}
        targets = {path: present.get(b"".join(path).decode("latin-1").lower()) for path in files}
        moving = {path: files.pop(path) for path in sorted(files) if targets[path] and files[path][0] >> 12 == 0o10}
        if not moving:
            return tip
        for path in sorted(moving, key=len):
            places = [fan_out(targets[path], depth) for depth in range(id_size(self.new) - 1)]
            places = [place for place in places if not any(place[:end] in files for end in range(len(place)))]
            wish = places[min(len(path), len(places)) - 1]
            files[next(place for place in [wish, *places] if place not in files)] = moving[path]
        people = b"".join(header for header in headers if header_name(header) in (b"author", b"committer"))
        start = f"tree {self.write_notes(files)}\nparent {tip}\n"
        return self.add(
            "commit", start.encode() + people + f"\nvcs: re-key notes from {self.old} to {self.new}\n".encode()
        )
