"""Pauses vcs before a change on disk while a command of git's runs whole, and the reverse.

By default a few points of some pairs are tried; --exhaustive tries all. `pytest -rP` prints the counts.
"""

import itertools
from pathlib import Path

import pytest

from faults.interleaving import BRIDGED, GITS, OURS, Interleaving
from faults.sweep import sample
from support import needs_git

SAMPLE = 2
BRIDGED_SAMPLE = {("fetch", "prune"), ("push", "repack"), ("upload_pack", "repack"), ("receive_pack", "push")}


def in_sample(ours, theirs, backend):
    if ours in BRIDGED:
        return (ours, theirs) in BRIDGED_SAMPLE and backend == "files"
    return (list(OURS).index(ours) + list(GITS).index(theirs)) % 4 == (backend == "reftable")


@pytest.mark.parametrize("backend", ["files", pytest.param("reftable", marks=needs_git(2, 45))])
@pytest.mark.parametrize(("ours", "theirs"), itertools.product(OURS | BRIDGED, GITS))
def test_nothing_acknowledged_is_lost(ours, theirs, backend, injector, tmp_path, monkeypatch, request):
    exhaustive = request.config.getoption("exhaustive")
    if not exhaustive and not in_sample(ours, theirs, backend):
        pytest.skip("not in the sample; give --exhaustive")
    Path("work").mkdir()
    monkeypatch.chdir("work")
    monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", backend)
    pair = Interleaving((OURS | BRIDGED)[ours], GITS[theirs], injector, tmp_path / "start")
    points = []
    for side in ("vcs", "git"):
        changes = [(side, number + 1) for number in range(pair.count_changes(side))]
        assert changes
        points += changes if exhaustive else sample(changes, 1 if ours in BRIDGED else SAMPLE)
    outcomes = [pair.try_point(*point) for point in points]
    print(f"\n{ours} {theirs} {backend}: {len(points)} points; both succeed at {sum(both for _, both in outcomes)}")
    if problems := [problem for problem, _ in outcomes if problem]:
        pytest.fail("\n".join(problems), pytrace=False)
