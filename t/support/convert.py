"""Shorthands for the tests of `vcs convert`."""

import os
import re
from pathlib import Path
from unittest import mock

from .commands import ROOT, git, run, vcs
from .reference import Translation, object_id
from .state import read_objects, read_refs, snapshot

ABSENT = "ab5e" * 10  # the id that the cases of make-repos use for what is not there


def convert(algorithm, source, destination, *flags, status=0):
    """Returns the report."""
    __tracebackhide__ = True
    return vcs("convert", f"--hash={algorithm}", "--json", *flags, source, destination, status=status).json


def unpack_fixtures(*names):
    for name in names:
        run("tar", "--no-same-owner", "-xzf", ROOT / f"t/fixtures/{name}.tar.gz")


def object_format(repo):
    return git("-C", repo, "rev-parse", "--show-object-format").text


def rev(repo, revision):
    return git("-C", repo, "rev-parse", "--verify", revision).text


def reachable(repo, *revisions):
    return set(git("-C", repo, "rev-list", "--objects", "--no-object-names", *revisions).lines)


def culprits(repo):
    return Path(f"{repo}.culprit").read_text().splitlines()


def expected(repo, algorithm, given=None):
    """What the reference translator makes of a repository, with gitlinks named through its modules/."""
    names = {}
    for modules in (Path(repo, "modules"), Path(repo, ".git/modules")):
        for head in modules.glob("*/HEAD"):
            # A removed submodule's config still names its work tree.
            with mock.patch.dict(os.environ, GIT_WORK_TREE="."):
                names |= expected(head.parent, algorithm).names
    return Translation(read_objects(repo), object_format(repo), algorithm, names | (given or {}))


def table(repo, algorithm="sha1"):
    """The table of `repo` as {id under `algorithm`: own id}, but for the empty tree, which needs no entry."""
    header, *lines = vcs("-C", repo, "map", "export", f"--compat={algorithm}").lines
    assert header.startswith(f"# vcs-map 1 {algorithm} ")
    pairs = dict(line.split()[:2] for line in lines)
    pairs.pop(object_id(algorithm, "tree", b""), None)
    return pairs


def assert_translated(source, result, translation):
    """`result` holds just the objects of `translation`, and the refs of `source` under their new names."""
    found = snapshot(result)
    assert found.refs == translation.refs(read_refs(source))
    assert found.objects == {oid: (kind, len(body)) for oid, (kind, body) in translation.objects.items()}


def fsck_findings(repo, names=None):
    """The lines of `git fsck`, with ids replaced through `names`."""
    result = git("-C", repo, "--no-replace-objects", "fsck", "--strict", "--no-dangling", status=None)
    # The status itself differs between a fault in a loose object and the same fault in a pack.
    lines = [*result.lines, *result.err.splitlines(), *(["failed"] if result.status else [])]
    return {re.sub(r"[0-9a-f]{40,64}", lambda match: (names or {}).get(match[0], match[0]), line) for line in lines}
