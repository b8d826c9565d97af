"""`vcs gc` loses nothing and leaves stock git content; `vcs count-objects` prints what git does."""

import fcntl
import os
import random
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from repos.builder import Repo
from support import files, git, snapshot, vcs


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo").init().history()


def gc(path, *flags):
    return vcs("-C", path, "gc", "--json", *flags).json


def counts(path):
    return dict(line.split(": ") for line in vcs("-C", path, "count-objects", "-v").lines)


def packs(path):
    return sorted(path.glob("objects/pack/*.pack"))


def contents(path):
    return {name: digest for name, (_, _, digest) in files(path).items() if digest}


def longest_chain(pack):
    rows = [line.split() for line in git("verify-pack", "-v", pack).lines]
    return max(int(row[3].rstrip(":")) for row in rows if row[:2] == ["chain", "length"])


def edited_history(path, commits=120):
    """Loose objects only: a few files, of which each commit changes one a little."""
    rng, repo = random.Random(1), Repo(path).init()
    texts = {f"dir{n % 3}/file{n}.c": [rng.randbytes(20).hex() for _ in range(60)] for n in range(8)}
    stream = ""
    for time in range(commits):
        name = rng.choice(list(texts))
        texts[name].insert(rng.randrange(60), rng.randbytes(20).hex())
        text = "\n".join(texts[name])
        stream += f"commit refs/heads/main\ncommitter A <a@example.com> {time} +0000\ndata 5\nedit\n"
        stream += f"M 100644 inline {name}\ndata {len(text)}\n{text}\n"
    repo.git("-c", "fastimport.unpackLimit=100000", "fast-import", "--quiet", stdin=stream)
    assert not packs(path)
    return repo


STORAGE = ["empty", "loose-only", "mixed", "ref-delta", "idx-v1", "deep-delta", "unreachable", "sha256", "odd-deltas"]


@pytest.mark.parametrize("name", [*STORAGE, "odd-trees", "odd-commits", "shallow", "workspace"])
def test_nothing_is_lost_and_a_second_run_changes_nothing(private_case, name):
    path = private_case(name)
    before, verdict = snapshot(path), git("-C", path, "fsck", status=None)
    first = gc(path)
    assert snapshot(path) == before
    after = git("-C", path, "fsck", status=None)
    assert (bool(after.status), sorted(after.lines)) == (bool(verdict.status), sorted(verdict.lines))
    assert (counts(path)["count"], counts(path)["garbage"]) == ("0", "0")
    assert int(counts(path)["packs"]) == first["kept_packs"] + bool(before.objects)
    second = gc(path)
    assert (second["pack"], second["removed_packs"]) == (first["pack"], 0)
    assert snapshot(path) == before


def test_pack_is_as_small_as_gits_whatever_the_threads(tmp_path):
    ours = edited_history(tmp_path / "ours").path
    theirs, single = (shutil.copytree(ours, tmp_path / name) for name in ("theirs", "single"))
    git("-C", theirs, "gc", "--quiet")
    report = gc(ours, "--threads=4")
    assert report["pack_bytes"] == packs(ours)[0].stat().st_size <= 1.1 * packs(theirs)[0].stat().st_size
    assert gc(single, "--threads=1") | {"pack": report["pack"]} == report
    assert packs(single)[0].read_bytes() == packs(ours)[0].read_bytes()
    assert gc(ours)["reused_deltas"] == report["deltas"]
    again = gc(ours, "--aggressive")
    assert again["reused_deltas"] == 0 < again["deltas"]
    assert snapshot(ours) == snapshot(theirs)


@pytest.mark.parametrize("packed", [False, True])
def test_chains_keep_to_the_depth(tmp_path, packed):
    repo = edited_history(tmp_path / "repo")
    if packed:
        repo.git("repack", "-adq")
        assert longest_chain(packs(repo.path)[0]) > 3
    repo.git("config", "pack.depth", "3")
    gc(repo.path)
    assert longest_chain(packs(repo.path)[0]) == 3


def test_large_blob_is_streamed_then_copied(repo):
    oid = repo.store("blob", bytes(17 << 20))
    for _ in range(2):
        gc(repo.path)
        assert repo.git("cat-file", "-s", oid) == str(17 << 20)
    git("verify-pack", *packs(repo.path))


def test_other_hash_and_its_table(repo, tmp_path):
    converted, back = tmp_path / "converted", tmp_path / "back"
    vcs("convert", "--hash=blake2b", repo.path, converted)
    repo.ref("heads/main", repo.step("more", repo.id()))
    vcs("convert", "--update", repo.path, converted)
    loose = vcs("-C", converted, "hash-object", "-w", "--stdin", stdin="hello\n").text
    assert len(list(converted.glob("vcs/**/*.map"))) > 1
    assert gc(converted, "--aggressive")["removed_loose"] >= 1
    assert len(list(converted.glob("vcs/**/*.map"))) == len(packs(converted)) == 1
    assert vcs("-C", converted, "fsck").lines == [f"dangling blob {loose}"]
    vcs("convert", "--hash=sha1", converted, back)
    assert snapshot(back).refs == snapshot(repo.path).refs


@pytest.mark.parametrize("marker", [".keep", ".promisor"])
def test_marked_pack_stays_and_is_not_copied(repo, marker):
    repo.git("repack", "-aq")
    (kept,) = packs(repo.path)
    kept.with_suffix(marker).touch()
    os.utime(kept.with_suffix(marker), (0, 0))
    repo.blob("new\n")
    before = snapshot(repo.path)
    report = gc(repo.path)
    assert (report["kept_packs"], counts(repo.path)["count"]) == (1, "0")
    assert int(counts(repo.path)["in-pack"]) == len(before.objects)
    assert kept.exists()
    assert snapshot(repo.path) == before


def test_loose_copy_outlives_damage_in_a_kept_pack(repo):
    repo.git("repack", "-aq")
    (kept,) = packs(repo.path)
    kept.with_suffix(".keep").touch()
    data = bytearray(kept.read_bytes())
    data[30] ^= 0xFF
    kept.chmod(0o644)
    kept.write_bytes(data)
    before = contents(repo.path)
    assert kept.name in vcs("-C", repo.path, "gc", status=1).err
    assert contents(repo.path) == before


def test_alternates_are_neither_copied_nor_changed(repo, tmp_path):
    git("clone", "-q", "--bare", "--shared", repo.path, "borrower")
    Repo(tmp_path / "borrower").blob("own\n")
    before = files(repo.path)
    assert gc("borrower")["objects"] == 1
    assert files(repo.path) == before
    git("-C", "borrower", "fsck")


def test_precious_objects_stay_where_they_are(repo):
    repo.git("config", "core.repositoryFormatVersion", "1")
    repo.git("config", "extensions.preciousObjects", "true")
    before = contents(repo.path)
    assert "preciousObjects" in vcs("-C", repo.path, "gc").err
    assert contents(repo.path) == before


@pytest.mark.parametrize(
    "name", ["flipped-byte", "truncated-pack", "truncated-idx", "empty-loose", "wrong-content", "delta-cycle"]
)
def test_damage_stops_it_with_nothing_deleted(private_case, name):
    path = private_case(name)
    before = contents(path)
    assert "nothing was deleted" in vcs("-C", path, "gc", status=1).err
    assert contents(path) == before


def test_files_that_describe_old_packs_go_with_them(repo):
    repo.git("-c", "pack.writeReverseIndex=true", "repack", "-adbq")
    repo.git("multi-pack-index", "write", "--bitmap")
    repo.git("update-server-info")
    repo.blob("new\n")
    name = f"pack-{gc(repo.path)['pack']}"
    assert sorted(os.listdir(repo.path / "objects/pack")) == [f"{name}.idx", f"{name}.pack"]
    assert (repo.path / "objects/info/packs").read_text() == f"P {name}.pack\n\n"
    assert git("-C", repo.path, "fsck").err == ""


def test_leftovers_are_cleared_but_not_files_in_use(repo):
    objects = repo.path / "objects"
    name = f"pack-{gc(repo.path)['pack']}"
    before = snapshot(repo.path)
    (objects / "tmp_vcs_gc/pack").mkdir(parents=True)
    (objects / "ab").mkdir(exist_ok=True)
    (objects / f"pack/{name}.idx").rename(objects / f"tmp_vcs_gc/pack/{name}.idx")
    old = [objects / "pack/tmp_pack_old", objects / "ab/tmp_obj_old"]
    stale = [objects / "tmp_vcs_gc/pack/tmp_pack_1", objects / "pack/pack-1.idx", objects / "pack/pack-1.rev"]
    for path in (*old, *stale, objects / "pack/tmp_pack_new"):
        path.touch()
    for path in old:
        os.utime(path, (0, 0))
    gc(repo.path)
    assert [path for path in (*old, *stale, objects / "tmp_vcs_gc") if path.exists()] == []
    assert (objects / "pack/tmp_pack_new").exists()
    assert snapshot(repo.path) == before


def test_another_gc_is_respected_while_it_lives(repo):
    pid_file = repo.path / "gc.pid"
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        pid_file.write_text(f"{other.pid} {socket.gethostname()}")
        assert "gc.pid" in vcs("-C", repo.path, "gc", status=1).err
        assert pid_file.exists()
    lock = os.open(repo.path / "objects", os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    assert "another gc" in vcs("-C", repo.path, "gc", status=1).err
    os.close(lock)
    assert gc(repo.path)["objects"]
    assert not pid_file.exists()


def test_readers_and_writers_meanwhile_never_fail(repo):
    expected, written = vcs("-C", repo.path, "cat-file", "-p", "main^{tree}").out, set()
    with ThreadPoolExecutor() as pool:
        collecting = pool.submit(lambda: [gc(repo.path) for _ in range(15)])
        while not collecting.done():
            written.add(vcs("-C", repo.path, "hash-object", "-w", "--stdin", stdin=str(len(written))).text)
            assert vcs("-C", repo.path, "cat-file", "-p", "main^{tree}").out == expected
            vcs("-C", repo.path, "fsck")
        collecting.result()
    assert written <= snapshot(repo.path).objects.keys()


@pytest.mark.parametrize("name", ["empty", "mixed", "alternates", "sha256"])
@pytest.mark.parametrize("flags", [[], ["-v"], ["-H"], ["-vH"]])
def test_count_objects_prints_what_git_does(case, name, flags):
    assert vcs("-C", case(name), "count-objects", *flags).out == git("-C", case(name), "count-objects", *flags).out


def test_count_objects_names_garbage_as_git_does(repo):
    objects = repo.path / "objects"
    (objects / "ab").mkdir(exist_ok=True)
    for name in ("ab/stray", "pack/stray", "pack/a.pack", "pack/a.keep", "pack/b.idx", "pack/c.bitmap"):
        (objects / name).write_bytes(bytes(700))
    ours, theirs = (tool("-C", repo.path, "count-objects", "-vH") for tool in (vcs, git))
    assert ours.out == theirs.out
    reasons = [sorted(line.split(": ")[-2] for line in result.err.splitlines()) for result in (ours, theirs)]
    assert reasons[0] == reasons[1]


@pytest.mark.parametrize("name", ["GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH"])
def test_objects_that_the_environment_names_are_refused(repo, name):
    before = contents(repo.path)
    vcs("-C", repo.path, "gc", env={name: repo.path / "objects"}, status=1)
    assert contents(repo.path) == before
