"""`vcs convert` where the disk is full, the files are few or read-only, or other processes are at work."""

import contextlib
import os
import random
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from repos.builder import Repo, put
from support import GIT, VCS, files, git, read_refs, run, snapshot, vcs
from support.commands import HANG_SECONDS, SANITIZER_REPORT
from support.convert import assert_translated, convert, expected, reachable
from support.packs import blob, blob_id
from support.stored_packs import store_pack
from support.ulimit import vcs_under

NOBODY = 65534


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A repository with a megabyte that does not compress, and what it must become."""
    repo = Repo(tmp_path_factory.mktemp("surroundings") / "source").init(bare=False).history()
    repo.ref("tags/noise", repo.store("blob", random.Random(1).randbytes(1 << 20)))
    repo.pack()
    return repo.path, expected(repo.path, "sha256")


@pytest.fixture
def source(original):
    return shutil.copytree(original[0], Path("source"), symlinks=True)


@pytest.fixture
def assert_right(original):
    def check(result):
        assert_translated(original[0], result, original[1])
        assert not list(Path(result).resolve().parent.glob(".*partial")) + list(Path(result).glob(".*partial"))

    return check


def with_small_disk(size, script):
    """Runs a script for which `disk` is a mount point; $0 is vcs."""
    os.makedirs("disk", exist_ok=True)
    private = ("unshare", "--map-root-user", "--mount", "sh", "-ec")
    mount = f"mount -t tmpfs -o size={size} tmpfs disk\n"
    if not shutil.which("unshare") or run(*private, mount, status=None).status:
        pytest.skip("needs to mount a tmpfs in a private namespace")
    return run(*private, mount + script, VCS)


@pytest.mark.parametrize("destination", ["disk", "disk/new"])
@pytest.mark.parametrize("size", ["4k", "1040k"])
def test_full_disk(source, assert_right, size, destination):
    before = files(source)
    script = f"""
        "$0" convert source {destination} || echo "exit $?"
        ls -A disk
        mount -t tmpfs -o remount,size=4m tmpfs disk
        "$0" convert --quiet source {destination}
        cp -R {destination} result
    """
    result = with_small_disk(size, script)
    assert result.lines == ["exit 1"]
    assert "No space left on device" in result.err
    assert files(source) == before
    assert_right("result")


@pytest.mark.parametrize("blocks", [0, 500])
def test_limit_on_file_size(source, blocks):
    assert "File too large" in vcs_under({"-f": blocks}, "convert", source, "new", status=1).err
    assert os.listdir() == ["source"]


def test_limit_on_file_size_in_place(source):
    before = snapshot(source)
    assert "File too large" in vcs_under({"-f": 500}, "convert", "--in-place", source, status=1).err
    assert snapshot(source) == before
    vcs("convert", "--in-place", source)
    git("-C", source, "fsck", "--strict")


def test_read_only_source(original, assert_right):
    # Not in tmp_path, which other users cannot reach. Nor may they reach the build directory.
    with tempfile.TemporaryDirectory() as folder:
        source = shutil.copytree(original[0], Path(folder, "source"), symlinks=True)
        command = [shutil.copy(VCS, folder), "convert"]
        if os.geteuid() == 0:
            become = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
            if not shutil.which("setpriv") or run(*become, command[0], "version", status=None).status == 127:
                pytest.skip("needs to run as another user")
            run("chown", "-hR", f"{NOBODY}:{NOBODY}", folder)
            command = become + command
        run("chmod", "-R", "a-w", source)
        before, where = files(source), {"cwd": folder, "env": {"HOME": folder}}
        run(*command, "source", "new", **where)
        for arguments in (("source", "source/new"), ("--in-place", "source")):
            assert "Permission denied" in run(*command, *arguments, status=1, **where).err
        assert files(source) == before
        assert_right(shutil.copytree(Path(folder, "new"), "new"))


def start(*args, **options):
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, **options}
    return subprocess.Popen([VCS, *map(str, args)], **options)


def finish(child):
    err = child.communicate(timeout=HANG_SECONDS)[1].decode()
    assert not SANITIZER_REPORT.search(err), err
    return child.returncode, err


@contextlib.contextmanager
def stopped_when(condition, *args):
    """vcs, stopped at a moment when `condition()` holds. It is started over if it ends before one is caught."""
    for _ in range(50):
        child = start(*args)
        while os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None:
            if not condition():
                continue
            os.kill(child.pid, signal.SIGSTOP)
            state = os.waitid(os.P_PID, child.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            if state.si_code == os.CLD_STOPPED and condition():
                try:
                    yield child
                finally:
                    child.send_signal(signal.SIGCONT)
                return
            os.kill(child.pid, signal.SIGCONT)
        assert finish(child)[0] == 0
        shutil.rmtree("new")
    pytest.skip("the conversion was never caught at work")


def is_writing():
    return os.path.exists(".new.vcs-partial/objects")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_interrupt_while_writing(source, assert_right, number):
    if signal.getsignal(number) == signal.SIG_IGN:
        pytest.skip("the signal is ignored here, and so in vcs")
    before = files(source)
    with stopped_when(is_writing, "convert", source, "new") as child:
        child.send_signal(number)
    assert finish(child)[0] == -number
    if Path("new").exists():
        assert_right("new")
    elif number != signal.SIGKILL:
        assert os.listdir() == ["source"]
    assert files(source) == before
    convert("sha256", source, "new")
    assert_right("new")


@pytest.mark.parametrize(
    "command", [("convert", ".", "../new"), ("log",), ("cat-file", "--batch-all-objects", "--batch")], ids=" ".join
)
def test_closed_pipe(source, assert_right, command):
    reader, writer = os.pipe()
    os.close(reader)
    child = start("-C", source, *command, stdout=writer)
    os.close(writer)
    status, err = finish(child)
    assert status == -signal.SIGPIPE
    assert "error" not in err
    if "convert" in command:
        assert_right("new")


def test_closed_standard_streams(source, assert_right):
    """Files must not be opened in their place, and then be printed to."""
    run("sh", "-c", '"$0" convert --stats source new <&- >&- 2>&-', VCS, status=None)
    assert_right("new")


def test_2000_packs_with_few_open_files():
    repo = Repo(Path("source")).init()
    bodies = [b"%d\n" % n for n in range(2000)]
    for body in bodies:
        store_pack(repo.path, {blob_id(body): blob(body)})
    tree = repo.tree(*(("100644", f"{n:04}", blob_id(body)) for n, body in enumerate(bodies)))
    put(repo.path / "refs/heads/main", repo.commit(tree) + "\n")
    few = {"-n": 32}
    vcs_under(few, "convert", "source", "new")
    vcs_under(few, "-C", "source", "fsck")
    assert vcs_under(few, "-C", "source", "cat-file", "-p", "main:1999").text == "1999"
    vcs_under(few, "-C", "source", "gc")
    assert len(list(Path("source/objects/pack").glob("*.pack"))) == 1
    assert len(reachable("source", "main")) == 2002
    assert_translated("source", "new", expected("source", "sha256"))


@pytest.mark.parametrize("destination", ["source/.git", "source/.git/new", "source/.git/objects/a/b", "link/new"])
def test_destination_inside_the_git_directory_is_refused(source, destination):
    os.symlink("source/.git/refs", "link")
    before = files(source)
    err = vcs("convert", source, destination, status=1).err
    assert ("not empty" if destination == "source/.git" else "inside the source") in err
    assert files(source) == before


def test_destination_inside_the_work_tree(source, assert_right):
    before = files(source / ".git")
    vcs("convert", ".", "new", cwd=source)
    assert files(source / ".git") == before
    assert_right(source / "new")


def test_destination_on_another_file_system(source, assert_right):
    if not os.access("/dev/shm", os.W_OK) or os.stat("/dev/shm").st_dev == source.stat().st_dev:
        pytest.skip("needs a second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        os.mkdir(f"{folder}/linked")
        os.symlink(f"{folder}/linked", "link")
        for destination in (f"{folder}/new", "link"):
            convert("sha256", source, destination)
            assert_right(destination)
        assert Path("link").is_symlink()


def test_destination_is_the_current_directory(source, assert_right):
    os.mkdir("new")
    assert run("sh", "-ec", '"$0" convert --quiet ../source . && ls HEAD', VCS, cwd="new").text == "HEAD"
    assert_right("new")


def test_destination_is_a_bind_mount(source, assert_right):
    """It has the device number of its parent, but cannot be replaced either."""
    os.mkdir("volume")
    os.mkdir("new")
    with_small_disk("4k", 'mount --bind volume new && "$0" convert source new')
    assert_right("volume")


def test_second_conversion_is_turned_away(source, assert_right):
    with stopped_when(is_writing, "convert", source, "new") as first:
        assert "another conversion" in vcs("convert", "--hash=blake3", source, "new", status=1).err
        convert("sha256", source, "other")
    assert finish(first)[0] == 0
    assert_right("new")
    assert_right("other")


@pytest.mark.parametrize("current", [False, True], ids=["renamed", "filled"])
def test_conversions_that_race(source, assert_right, current):
    os.mkdir("new")
    arguments, cwd = (("../source", "."), "new") if current else (("source", "new"), ".")
    outcomes = [finish(child) for child in [start("convert", *arguments, cwd=cwd) for _ in range(4)]]
    assert 0 in (status for status, _ in outcomes)
    for status, err in outcomes:
        assert status == 0 or any(
            cause in err for cause in ("another conversion", "while the conversion ran", "not empty")
        )
    assert_right("new")


def test_git_commits_and_collects_while_it_is_stopped(source, assert_right):
    with stopped_when(is_writing, "convert", source, "new") as child:
        Repo(source).save("later")
        git("-C", source, "gc", "--prune=now")
    assert finish(child)[0] == 0
    assert_right("new")


@pytest.mark.threaded
def test_git_commits_and_collects_meanwhile(source):
    script = 'for n in 1 2 3; do echo $n >file; "$0" add file; "$0" commit -qm $n; "$0" gc -q; done'
    results = []
    with subprocess.Popen(["sh", "-ec", script, GIT], cwd=source) as writer:
        while not results or (writer.poll() is None and len(results) < 8):
            results.append(f"new{len(results)}")
            convert("sha256", source, results[-1])
    assert writer.returncode == 0
    names, refs = expected(source, "sha256").names, read_refs(source)
    history = {names[oid] for oid in git("-C", source, "rev-list", "main").lines}
    for result in results:
        git("-C", result, "fsck", "--strict")
        found = dict(line.split()[::-1] for line in git("-C", result, "show-ref").lines)
        assert found.pop("refs/heads/main") in history
        assert found == {name: names[oid] for name, oid in refs.items() if name not in ("HEAD", "refs/heads/main")}
