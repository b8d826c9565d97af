"""`vcs gc` deletes only in favour of what no repack of git's can mean to delete."""

import functools
import http.server
import itertools
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from faults.pausing import held
from faults.scenarios import history, record
from support import GIT, VCS, git, snapshot, vcs
from support.locks import lock_mark

PACKS = Path("repo/.git/objects/pack")


@pytest.fixture(autouse=True)
def repo():
    history("repo")
    git("-C", "repo", "repack", "-ad")


def gc():
    return vcs("-C", "repo", "gc", "--json").json


def test_unforced_rounds_lose_nothing(request):
    rounds = 5000 if request.config.getoption("exhaustive") else 40
    before, repacks = snapshot("repo"), 0
    with ThreadPoolExecutor() as pool:
        collecting = pool.submit(lambda: [gc()["removed_packs"] for _ in range(rounds)])
        while not collecting.done():
            repacks += not git("-C", "repo", "repack", "-ad", status=None).status
        replaced = sum(map(bool, collecting.result()))
    print(f"\n{rounds} rounds, {replaced} of which replaced a pack, beside {repacks} of git's")
    assert replaced
    assert repacks
    assert snapshot("repo") == before
    git("-C", "repo", "fsck", "--strict")


def test_no_pack_takes_a_name_that_git_may_have_listed():
    names = []
    for _ in range(3):
        names.append(gc()["pack"])
        contents = (PACKS / f"pack-{names[-1]}.pack").read_bytes()
        git("-C", "repo", "repack", "-adf", "--window=0")
    assert len({*names, contents[-20:].hex()}) == 4


def test_a_keep_that_came_after_git_listed_the_pack_is_not_relied_on():
    (listed,) = PACKS.glob("*.pack")
    before = snapshot("repo")
    git("-C", "repo", "repack", "-af", "--window=0")
    assert len(list(PACKS.glob("*.pack"))) == 2
    listed.with_suffix(".keep").touch()
    assert gc()["kept_packs"] == 1
    for path in PACKS.glob(f"{listed.stem}.*"):
        path.unlink()
    assert snapshot("repo") == before


def test_only_the_keep_of_a_killed_gc_is_cleared():
    (pack,) = PACKS.glob("*.pack")
    for text, kept in (("", 1), (lock_mark("elsewhere"), 1), (lock_mark(), 0)):
        pack.with_suffix(".keep").write_text(text)
        assert gc()["kept_packs"] == len(list(PACKS.glob("*.keep"))) == kept


def test_gc_beside_itself_at_every_point(injector):
    before = snapshot("repo").refs
    for number in itertools.count(1):
        git("-C", "repo", "hash-object", "-w", "--stdin", stdin=str(number))
        with held(injector, (VCS, "-C", "repo", "gc"), number) as first:
            second = vcs("-C", "repo", "gc", status=None)
        assert first.status == 0, first.output
        if not first.paused:
            break
        assert "another gc" in second.err
    assert snapshot("repo").refs == before
    git("-C", "repo", "fsck", "--strict")


def test_a_multi_pack_index_begun_before_gc_is_mended_as_advised(injector):
    record("repo", 4)
    with held(injector, (GIT, "-C", "repo", "multi-pack-index", "write"), 1) as writing:
        gc()
    assert writing.paused
    git("-C", "repo", "multi-pack-index", "expire", status=None)
    assert git("-C", "repo", "fsck", status=None).status
    verdict = vcs("-C", "repo", "fsck", status=1)
    assert "`vcs gc`" in verdict.err + verdict.text
    gc()
    git("-C", "repo", "fsck", "--strict")


def test_the_new_pack_is_the_newest():
    (old,) = PACKS.glob("*.pack")
    record("repo", 4)
    os.utime(old)
    seconds = int(old.stat().st_mtime)
    assert int((PACKS / f"pack-{gc()['pack']}.pack").stat().st_mtime) > seconds


def test_a_plain_web_server_can_serve_the_new_pack():
    record("repo", 4)
    git("-C", "repo", "update-server-info")
    gc()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory="repo")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            git("clone", "--mirror", f"http://127.0.0.1:{server.server_port}/.git", "copy", env={"no_proxy": "*"})
        finally:
            server.shutdown()
    assert snapshot("copy") == snapshot("repo")


@pytest.mark.parametrize("files", [2, 70])
@pytest.mark.parametrize("pruner", [("gc", "--prune=now"), ("repack", "-ad")])
def test_what_is_being_added_outlasts_a_pruner(injector, files, pruner):
    """Many files go into a pack."""
    for number in itertools.count(1):
        for name in range(files):
            Path(f"repo/new{name}").write_text(f"{name} {number}\n")
        with held(injector, (VCS, "-C", "repo", "add", "."), number) as adding:
            git("-C", "repo", *pruner)
        git("-C", "repo", "fsck")
        if not adding.paused:
            break
    assert adding.status == 0
    assert not list(PACKS.glob("*.keep"))
