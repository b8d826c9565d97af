"""No known git object is half of a collision, so these builds convict blocks that hold "~~~~"."""

import re
from pathlib import Path

import pytest

from .commands import VCS, run

# One such block in twenty passes the screen, so it takes many different ones to be sure.
MARKED_LINES = [f"{n:04}{'~' * 8}{n * 7919:08}{'~' * 8}{n * n:010}" for n in range(800)]
ATTACK = "\n".join(MARKED_LINES).encode()


def forced(name, *args, **options):
    path = Path(VCS).parents[1] / "t" / name
    if not path.exists():
        pytest.skip("needs a build with -Dtests=enabled")
    return run(path, *args, **options)


def forced_vcs(*args, **options):
    return forced("forced-vcs", *args, **options)


def forced_client(*args, **options):
    return forced("forced-client", *args, **options)


def refused(*args, **options):
    """The message of a command that must find an attack, and not take it for damage."""
    said = forced_vcs(*args, status=1, **options).err
    assert "collision attack" in said
    assert not re.search("damage|mismatch|disagrees", said)
    return said
