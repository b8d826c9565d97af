"""The collision detector's table is what its generator derives."""

import sys
from pathlib import Path

from support import run

FOLDER = Path(__file__).parents[2] / "lib/hash/sha1dc"


def test_table_is_the_generators_output():
    table = (FOLDER / "vectors.h").read_bytes()
    assert run(sys.executable, FOLDER / "derive-vectors").out == table
    assert table.count(b"DIFFER(") + table.count(b"EQUAL(") == 373  # as Stevens and Shumow published them
