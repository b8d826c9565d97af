"""Fails or kills each command that writes at its Nth write, fsync, rename, mkdir, link, removal or allocation.

By default a few evenly spaced N are tried. VCS_FAULT_STRIDE=1 tries them all, and a larger number thins out only
the allocations. `pytest -s` prints the counts.
"""

import os
from pathlib import Path

import pytest

from faults.scenarios import SCENARIOS
from faults.sweep import CAUSES, Sweep, sample
from faults.transfers import TRANSFERS, TransferSweep
from support import VCS, vcs

STRIDE = int(os.environ.get("VCS_FAULT_STRIDE", "0"))
SAMPLE, SMALL_SAMPLE = 3, 1
# Links are made and removed on a best-effort basis, so only a kill is judged there.
ON_DISK = [("link", "kill")] + [(kind, action) for kind in CAUSES if kind != "allocate" for action in ("fail", "kill")]
ON_DISK += [("write", "stay"), ("fsync", "stay"), ("rename", "stay")]


def choose_points(counts, size):
    """Dying at an allocation leaves nothing that dying at the next change on disk would not."""
    on_disk = [(kind, number + 1, action) for kind, action in ON_DISK for number in range(counts[kind])]
    once, for_good = ([("allocate", n + 1, action) for n in range(counts["allocate"])] for action in ("fail", "stay"))
    if STRIDE:
        return on_disk + once[::STRIDE] + for_good[:: 10 * STRIDE]
    last_moments = [("fsync", counts["fsync"], "fail"), ("fsync", counts["fsync"], "kill")]
    return sample(on_disk, 2 * size) + last_moments + sample(once, size) + sample(for_good, 1)


@pytest.mark.parametrize("name", [*SCENARIOS, *TRANSFERS])
def test_a_fault_loses_nothing(name, injector, tmp_path, monkeypatch):
    if not STRIDE and b"__asan_init" in Path(VCS).read_bytes():
        pytest.skip("slow under AddressSanitizer; set VCS_FAULT_STRIDE")
    Path("work").mkdir()
    monkeypatch.chdir("work")
    sweep = (Sweep if name in SCENARIOS else TransferSweep)((SCENARIOS | TRANSFERS)[name](), injector, tmp_path)
    assert all(sweep.counts[kind] for kind in ("write", "fsync", "rename", "allocate"))
    is_costly = name in TRANSFERS or name.startswith("migrate")
    points = choose_points(sweep.counts, SMALL_SAMPLE if is_costly else SAMPLE)
    problems = [problem for point in points if (problem := sweep.try_fault(*point))]
    print(f"\n{name}: {len(points)} fault points; calls: {sweep.counts}")
    if problems:
        pytest.fail("\n".join(problems), pytrace=False)


def test_a_push_moves_no_ref_once_storing_its_pack_has_failed(injector, tmp_path, monkeypatch):
    """Each ref gets a try of its own, and a later one must not take the pack for stored."""
    Path("work").mkdir()
    monkeypatch.chdir("work")
    sweep = TransferSweep(TRANSFERS["receive_pack_blake2b"](), injector, tmp_path)
    refusals = 0
    for number in range(1, sweep.counts["fsync"] + 1):
        said = sweep.run(FAULT=f"fsync {number} fail").stderr
        vcs("-C", "repo", "fsck")
        if "objects/pack" in said:
            assert sweep.views() == sweep.old, said
            refusals += 1
        sweep.restore()
    assert refusals >= 4, "a pack and its index are each synced, and so is their directory"
