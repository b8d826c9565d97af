"""The build offers all that each release did, and nothing that is not listed. See promised/README.md."""

import os
import re
import shutil
import struct
from pathlib import Path

import pytest

from support import ROOT, surface, vcs

LISTS = Path(__file__).with_name("promised")
PARTS = {
    "library": (surface.library, ("header", "soname", "function", "typedef", "macro", "enum", "struct")),
    "command line": (surface.command_line, ("command", "option", "hash", "format")),
    "json": (surface.json_fields, ("json",)),
}


def read_lists():
    return {path.stem: set(path.read_text().splitlines()) for path in LISTS.glob("*.txt")}


def expand(lines):
    """A JSON field with a type is also a field."""
    return lines | {line.partition(": ")[0] for line in lines if line.startswith("json ")}


def shorten(lines):
    return lines - {line.partition(": ")[0] for line in lines if ": " in line}


@pytest.mark.parametrize("part", PARTS)
def test_the_build_offers_what_is_listed(part):
    if part == "library" and struct.calcsize("P") != 8:
        pytest.skip("the layouts are those of 64-bit systems")
    if part == "json" and not shutil.which("ssh-keygen"):
        pytest.skip("needs ssh-keygen")
    observe, kinds = PARTS[part]
    version, lists, offered = vcs("--version").text.split()[1], read_lists(), set(observe())
    listed = {name: expand({line for line in lines if line.split()[0] in kinds}) for name, lines in lists.items()}
    newest = listed.pop(version, set())

    for release, promised in listed.items():
        assert not promised - offered, f"{release} promised:\n" + "\n".join(sorted(promised - offered))
    new = offered.difference(*listed.values())
    if os.environ.get("VCS_RECORD"):
        others = {line for line in lists.get(version, ()) if line.split()[0] not in kinds}
        (LISTS / f"{version}.txt").write_text("".join(f"{line}\n" for line in sorted(others | shorten(new))))
        return
    changes = [f"+{line}" for line in sorted(new - newest)] + [f"-{line}" for line in sorted(newest - offered)]
    assert not changes, f"if this is meant, run again with VCS_RECORD=1 to list it in {version}.txt:\n" + "\n".join(
        changes
    )


def test_the_scenarios_reach_every_report_and_key():
    lines = set().union(*read_lists().values())
    reports = [line for line in lines if line.startswith("json ")]
    with_json = {match[1] for line in lines if (match := re.fullmatch("option (.*) --json", line))}
    assert {line.removeprefix("json ").partition(" .")[0] for line in reports} == with_json

    source = "".join(path.read_text() for path in (ROOT / "cli").rglob("*.c"))
    keys = set(re.findall(r'json_\w+\([^,()]+,\s*"(\w+)"', source))
    assert "pack_bytes" in keys
    assert not keys - set(re.findall(r"\.(\w+)", "\n".join(reports))), "add a scenario to support/surface.py"
