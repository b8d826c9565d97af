"""Loose objects get deltas on the way, since no later `git gc` compares two that lie whole in one pack."""

import hashlib
from pathlib import Path

from support import git, vcs
from support.convert import convert
from support.organisation import bare, commit


def test_loose_versions_of_a_file_are_stored_as_deltas():
    text = hashlib.shake_128(b"").hexdigest(20_000)
    commit(bare("old"), {"file": text})
    git("-C", "old", "gc")
    for version in range(5):
        commit("old", {"file": f"{text}{version}"})
    assert git("-C", "old", "count-objects").text.startswith("15 objects")

    convert("sha256", "old", "new")
    (pack,) = Path("new/objects/pack").glob("*.pack")
    assert pack.stat().st_size < len(text)
    git("-C", "new", "fsck", "--strict")
    vcs("compare", "old", "new")
