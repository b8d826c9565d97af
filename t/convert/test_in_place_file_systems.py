"""`--in-place` and `--undo` where renames fail, for a while or for good."""

import os
import shlex
import shutil
from pathlib import Path

import pytest

from support import GIT, ROOT, VCS, git, read_refs, run, snapshot, vcs
from support.convert import expected, rev
from support.in_place import RENAMES, contents, in_place, remove_discarded, traced, undo

OVERLAY = "mount -t overlay overlay -o lowerdir=lower,upperdir=upper,workdir=work,redirect_dir=off merged"


def make_repo(path):
    """With a loose object and ref, a reflog, a detached HEAD and a submodule."""
    git("init", "--template=", path)
    git("-C", path, "commit", "--allow-empty", "-m", "one")
    git("-C", path, "branch", "topic/deep")
    git("clone", "--bare", "--template=", "--no-hardlinks", path, f"{path}/.git/modules/sub")
    git("-C", path, "checkout", "--detach")


def mounted(mount, script):
    """Runs `script` with a mount that no other process sees."""
    tools = f'vcs() {{ {shlex.quote(VCS)} "$@"; }}; git() {{ {shlex.quote(GIT)} "$@"; }}'
    return run("unshare", "--mount", "sh", "-ec", f"{tools}; {mount}; {script}")


@pytest.fixture
def image():
    """Returns what runs a script on the overlay of "lower", and copies the outcome to "result"."""
    for name in ("lower", "upper", "work", "merged"):
        Path(name).mkdir()
    if not shutil.which("unshare") or run("unshare", "--mount", "sh", "-c", OVERLAY, status=None).status:
        pytest.skip("needs the right to mount an overlay")
    return lambda script: mounted(OVERLAY, f"cd merged; {script}; cp -a . ../result")


def test_converts_in_an_image_layer(image):
    make_repo("lower/repo")
    Path("lower/repo/.git/refs/heads/topic").chmod(0o750)
    new = expected("lower/repo", "sha256").names[rev("lower/repo", "HEAD")]

    image("vcs convert --in-place repo")

    assert rev("result/repo", "HEAD") == rev("result/repo/.git/modules/sub", "HEAD") == new
    undo("result/repo")
    remove_discarded("result/repo")
    assert contents("result/repo") == contents("lower/repo")


def test_undoes_in_an_image_layer(image):
    make_repo("lower/repo")
    before = contents("lower/repo")
    in_place("lower/repo")

    image("vcs convert --undo repo")

    remove_discarded("result/repo")
    assert contents("result/repo") == before


@pytest.mark.parametrize("name", ["interrupted", "interrupted-undo"])
def test_rescues_what_the_first_version_left_in_an_image_layer(image, name):
    for archive in ("source", name):
        run("tar", "--no-same-owner", "-C", "lower", "-xzf", ROOT / f"t/fixtures/{archive}.tar.gz")
    finish = f"vcs convert --in-place {name}; git -C {name} fsck; " if name == "interrupted" else ""

    image(f"{finish}vcs convert --undo {name}")

    assert read_refs(f"result/{name}") == read_refs("lower/source")
    for repo in (name, f"{name}/.git/vcs/discarded/1"):
        git("-C", f"result/{repo}", "fsck")


@pytest.mark.parametrize("fault", ["signal=KILL", "error=ENOSPC"])
def test_a_directory_that_is_moved_file_by_file_survives_a_fault(image, fault):
    make_repo("lower/repo")
    traced(RENAMES, "version")
    strace = f"strace -o ../trace -EASAN_OPTIONS=detect_leaks=0 -etrace='{RENAMES}'"
    convert = f"{shlex.quote(VCS)} convert --threads=1 --in-place repo"
    image(f"{strace} {convert}")
    calls = Path("trace").read_text().splitlines()
    points = [number for number, call in enumerate(calls, 1) if "/transit-" in call]
    assert len(points) > 6

    for number in points[-6:]:
        for name in ("upper", "work", "result"):
            shutil.rmtree(name)
            Path(name).mkdir()
        usable = "git -C repo fsck" if "error" in fault else ":"
        image(f"{strace} -einject='{RENAMES}:{fault}:when={number}' {convert} && exit 1; {usable}; {convert}")
        undo("result/repo")
        remove_discarded("result/repo")
        assert contents("result/repo") == contents("lower/repo")


def test_works_on_fuse():
    Path("fuse").mkdir()
    make_repo("real/repo")
    git("-C", "real/repo", "gc")
    before = snapshot("real/repo")
    if not shutil.which("bindfs") or os.geteuid() or not os.access("/dev/fuse", os.R_OK | os.W_OK):
        pytest.skip("needs bindfs, and root with the right to use FUSE")
    mount = "bindfs real fuse; trap 'umount fuse' EXIT"
    if run("unshare", "--mount", "sh", "-ec", mount, status=None).status:
        pytest.skip("needs the right to mount")

    mounted(mount, "vcs convert --in-place fuse/repo; vcs convert --undo fuse/repo")

    assert snapshot("real/repo") == before
    assert os.listdir("real/repo/.git/vcs") == ["discarded"]


@pytest.mark.parametrize("flag", ["--in-place", "--undo"])
@pytest.mark.parametrize(("calls", "fault"), [(RENAMES, "error=EPERM:when={}"), ("fsync", "error=EIO:when={}+")])
def test_a_step_that_fails_rolls_back(flag, calls, fault):
    make_repo("repo")
    if flag == "--undo":
        in_place("repo")
    before = contents("repo")
    command = ("convert", "--threads=1", flag, "victim")
    shutil.copytree("repo", "victim")
    traced(f"{RENAMES},fsync", *command)
    trace = Path("trace").read_text().splitlines()
    # From the journal's arrival to the first new config, which is the point of no return.
    start, end = (
        next(at for at, call in enumerate(trace) if word in call) for word in ('vcs/journal"', 'sub/config", "')
    )
    kind = "fsync" if calls == "fsync" else "rename"
    first, last = (sum(call.startswith(kind) for call in trace[: at + 1]) for at in (start, end))
    assert last - first > 10

    for number in range(last, first, -3):
        shutil.rmtree("victim")
        shutil.copytree("repo", "victim")
        done = traced(calls, *command, inject=fault.format(number))
        assert done.returncode == 1
        # What could not be synced is left for the next run to clear.
        if kind == "fsync":
            shutil.rmtree("victim/.git/vcs/work")
            vcs(
                "convert",
                "--in-place",
                f"--hash={git('-C', 'repo', 'rev-parse', '--show-object-format').text}",
                "victim",
            )
        else:
            assert "is as it was before" in done.stderr
        assert contents("victim") == before, done.stderr
