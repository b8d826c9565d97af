"""A git that spans `vcs convert --in-place` or `--undo` is refused if it can be seen, or else taken in later."""

import contextlib
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from faults.pausing import held
from faults.sweep import preloading
from support import GIT, VCS, files, git, needs_git, vcs
from support.convert import expected, object_format, rev, table
from support.in_place import contents, git_dir, in_place, killed_at_rename, seen_by_git, undo

REFTABLE = pytest.param("reftable", marks=needs_git(2, 45))
backends = pytest.mark.parametrize("backend", ["files", REFTABLE])
directions = pytest.mark.parametrize("undoing", [False, True])


def commit(repo, name):
    Path(repo, name).write_text(name)
    git("-C", repo, "add", name)
    git("-C", repo, "commit", "-m", name)


def init(name, backend="files"):
    git("init", *([] if backend == "files" else [f"--ref-format={backend}"]), name)
    commit(name, "one")
    return Path(name).resolve()


def server_and_client(backend="files"):
    client = init("client")
    git("init", "--bare", *([] if backend == "files" else [f"--ref-format={backend}"]), "server")
    git("-C", client, "push", "../server", "main")
    commit(client, "two")
    return Path("server").resolve(), client


def hook(repo, name, script):
    path = git_dir(repo) / "hooks" / name
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def refusal(repo, undoing=False):
    before = contents(repo)
    message = (undo if undoing else in_place)(repo, status=1).err
    assert contents(repo) == before
    return message


def advised(repo):
    """The arguments of the command that fsck advises."""
    message = vcs("-C", repo, "fsck", status=1).err
    assert "started before it was converted" in message
    assert "remove" not in message
    return shlex.split(re.search(r"`vcs (convert [^`]*)`", message)[1])


def mend(repo):
    result = vcs("-C", repo, *advised(repo))
    assert not git("-C", repo, "fsck", "--strict", "--no-dangling").err
    vcs("-C", repo, "fsck")
    return result.err


@contextlib.contextmanager
def running(*args, **options):
    """A git that has opened its repository, and waits."""
    argv = [GIT, *map(str, args), "cat-file", "--batch-check"]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options) as process:
        process.stdin.write(b"HEAD\n")
        process.stdin.flush()
        assert b"commit" in process.stdout.readline()
        yield process


@backends
def test_refuses_while_a_push_waits_in_its_hook(backend):
    server, client = server_and_client(backend)
    hook(server, "pre-receive", f"env -i {VCS} convert --in-place {server} 2>../refusal; echo $? >../status")

    git("-C", client, "push", server, "main:feature")

    assert Path("status").read_text() == "1\n"
    assert "git is receiving objects" in Path("refusal").read_text()
    assert rev(server, "feature") == rev(client, "main")
    git("-C", server, "fsck")


@directions
@pytest.mark.parametrize(
    "name", ["tmp_objdir-incoming-a1", "incoming-a1", "pack/tmp_pack_a1", "pack/.tmp-1-pack-a1.rev"]
)
def test_refuses_what_a_writer_leaves_until_it_is_moved_away(name, undoing):
    repo = init("repo")
    if undoing:
        in_place(repo)
    path = repo / ".git/objects" / name
    path.touch() if name.startswith("pack/") else path.mkdir()

    message = refusal(repo, undoing)

    assert str(path) in message
    assert "out of the repository" in message
    path.rename("elsewhere")
    (undo if undoing else in_place)(repo)


def test_an_old_temporary_pack_is_no_writer_and_stays():
    path = init("repo") / ".git/objects/pack/tmp_pack_a1"
    path.touch()
    os.utime(path, (0, 0))
    in_place("repo")
    assert path.exists()


@pytest.mark.skipif(not Path("/proc/self/cwd").exists(), reason="needs /proc")
@pytest.mark.parametrize("where", ["below", "linked", "git directory", "option", "environment", "undoing"])
def test_refuses_while_git_runs(where):
    repo = init("repo")
    (repo / "below").mkdir()
    git("-C", repo, "worktree", "add", "../linked")
    if where == "undoing":
        in_place(repo)
    args = {
        "linked": ["-C", "linked"],
        "git directory": ["-C", repo / ".git"],
        "option": ["--git-dir", "repo/.git"],
        "environment": [],
    }.get(where, ["-C", repo / "below"])

    with running(*args, env=os.environ | ({} if args else {"GIT_DIR": "repo/.git"})) as process:
        assert f"process {process.pid}," in refusal(repo, where == "undoing")

    (undo if where == "undoing" else in_place)(repo)


def test_git_in_another_repository_or_above_us_is_no_obstacle():
    repo = init("repo")
    with running("-C", init("repo/nested")):
        git("-C", repo, "-c", f"alias.convert=!{VCS} convert --in-place", "convert")
    assert object_format(repo) == "sha256"


@backends
def test_refuses_a_stopped_notes_merge_until_it_is_finished(backend):
    repo = init("repo", backend)
    git("-C", repo, "notes", "add", "-m", "ours")
    git("-C", repo, "notes", "--ref=other", "add", "-m", "theirs")
    git("-C", repo, "notes", "merge", "other", status=1)
    (repo / ".git/NOTES_MERGE_WORKTREE" / rev(repo, "HEAD")).write_text("resolved\n")

    assert "a notes merge is in progress" in refusal(repo)

    git("-C", repo, "notes", "merge", "--commit")
    in_place(repo)
    assert git("-C", repo, "notes", "show").text == "resolved"


def test_the_lock_of_a_killed_vcs_is_no_obstacle():
    repo = init("repo")
    assert killed_at_rename(1, "-C", repo, "update-ref", "refs/heads/other", "HEAD")
    assert list(repo.rglob("*.lock"))
    in_place(repo)
    assert not list(repo.rglob("*.lock"))


@pytest.mark.parametrize("command", [["import", "../pipe"], ["build", "--compat=sha256", "--map=../pipe"]])
def test_a_table_is_not_published_after_a_swap(command):
    repo = init("repo")
    os.mkfifo("pipe")
    with subprocess.Popen([VCS, "-C", repo, "map", *command], stderr=subprocess.PIPE, text=True) as process:
        with open("pipe", "wb") as pipe:
            in_place(repo)
            before = contents(repo)
            pipe.write(vcs("-C", repo, "map", "export").out)
        assert "convert" in process.stderr.read()
    assert process.returncode == 1
    assert contents(repo) == before


@directions
def test_a_push_that_is_accepted_after_the_swap_is_taken_in(undoing):
    server, client = server_and_client()
    git("-C", server, "config", "core.logAllRefUpdates", "true")
    wanted = rev(client, "main") if undoing else expected(client, "sha256").names[rev(client, "main")]
    if undoing:
        in_place(server)
        in_place(client)
    # As if the quarantine had appeared just after the last check.
    swap = f"env -i {VCS} convert {'--undo --force' if undoing else '--in-place'} ."
    hook(server, "pre-receive", f'mv "$GIT_QUARANTINE_PATH" ../hidden && {swap} && mv ../hidden "$GIT_QUARANTINE_PATH"')

    git("-C", client, "push", server, "main:feature")

    assert git("-C", server, "fsck", status=None).status
    mend(server)
    assert rev(server, "feature") == rev(server, "feature@{0}") == wanted


def test_a_ref_that_reaches_only_the_backup_is_told_of(injector):
    repo = init("repo")
    shutil.rmtree(repo / ".git/hooks")
    tip = rev(repo, "HEAD")
    with held(injector, (VCS, "convert", "--in-place", shutil.copytree(repo, "alone")), 0) as alone:
        pass
    assert "during the swap" not in alone.output
    for number in reversed(range(alone.changes)):
        victim = shutil.copytree(repo, Path(f"victim{number}"))
        with held(injector, (VCS, "convert", "--in-place", victim), number) as conversion:
            if unmoved := (victim / ".git/refs/heads/main").exists():
                (victim / ".git/refs/heads/late").write_text(tip + "\n")
        if unmoved:
            break

    assert "git changed refs/heads/late during the swap" in conversion.output
    undo(victim)
    in_place(victim)
    assert rev(victim, "late") == rev(victim, "main")


def straggle(repo, work, undoing=False):
    """Swaps `repo`, and gives it the files that `work` writes in a twin. Returns the twin, swapped after the work."""
    if undoing:
        in_place(repo)
    twin = Path(shutil.copytree(repo, repo.with_name("twin"), symlinks=True))
    before = contents(twin)
    work(twin)
    undo(repo, "--force") if undoing else in_place(repo)
    for name, facts in contents(twin).items():
        source, target = twin / name, repo / name
        if source.is_file() and before.get(name) != facts:
            target.parent.mkdir(parents=True, exist_ok=True)
            data = source.read_bytes()
            if ("/logs/" in name or name.endswith("tables.list")) and target.exists():
                known = (repo / f".git/vcs/{'discarded' if undoing else 'backups'}/1" / name[5:]).read_bytes()
                data = target.read_bytes() + data.removeprefix(known)
            target.unlink(missing_ok=True)
            target.write_bytes(data)
    in_place(twin, algorithm="sha1" if undoing else "sha256")
    return twin


def seen(repo):
    return seen_by_git(repo) | {"worktree": None}


def everyday_work(repo):
    commit(repo, "two")
    git("-C", repo, "tag", "-a", "-m", "tag", "tag")
    git("-C", repo, "repack", "-d", "-n")
    commit(repo, "three")
    git("-C", repo, "reset", "HEAD~")
    git("-C", repo, "add", "three")
    git("-C", repo, "stash")
    git("-C", repo, "notes", "add", "-m", "note")
    Path(repo, "staged").write_text("staged")
    git("-C", repo, "add", "staged")


@pytest.fixture(autouse=True)
def one_table_for_each_change(monkeypatch):
    monkeypatch.setenv("GIT_TEST_REFTABLE_AUTOCOMPACTION", "false")


@backends
@directions
def test_the_result_is_that_of_converting_later(backend, undoing):
    repo = init("repo", backend)
    twin = straggle(repo, everyday_work, undoing)

    message = mend(repo)

    assert seen(repo) == seen(twin)
    assert rev(repo, "ORIG_HEAD") == rev(twin, "ORIG_HEAD")
    assert git("-C", repo, "notes", "show").text == "note"
    assert undoing or table(repo) == table(twin)
    assert str(repo / ".git/vcs/stragglers/1") in message
    after = files(repo / ".git/vcs/stragglers")
    assert not in_place(repo, algorithm=object_format(repo)).json["warnings"]
    assert files(repo / ".git/vcs/stragglers") == after


def test_the_originals_are_kept():
    repo = init("repo")
    straggle(repo, lambda twin: commit(twin, "two"))
    old = (repo / ".git/refs/heads/main").read_text()
    assert "started before it was converted" in refusal(repo, undoing=True)

    assert "refs/heads/main replaces the value" in mend(repo)

    kept = repo / ".git/vcs/stragglers/1"
    assert (kept / "files/refs/heads/main").read_text() == old
    assert git("-C", kept, "log", "--format=%s", old.strip()).lines == ["two", "one"]
    assert "newer work" in undo(repo, status=1).err


@directions
def test_housekeeping_is_taken_in(undoing):
    def work(twin):
        git("-C", twin, "tag", "-a", "-m", "tag", "tag")
        git("-C", twin, "gc")
        git("-C", twin, "multi-pack-index", "write", "--bitmap")
        git("-C", twin, "update-server-info")

    repo = init("repo")
    twin = straggle(repo, work, undoing)
    mend(repo)
    assert git("-C", repo, "show-ref", "-d").text == git("-C", twin, "show-ref", "-d").text
    assert "garbage: 0" in git("-C", repo, "count-objects", "-v").lines
    git("-C", repo, "gc")


@backends
def test_a_replace_ref_gets_its_new_name(backend):
    repo = init("repo", backend)
    commit(repo, "two")
    twin = straggle(repo, lambda twin: git("-C", twin, "replace", "--graft", "HEAD"))
    mend(repo)
    assert seen(repo) == seen(twin)


def test_the_table_is_enough_without_the_backup():
    repo = init("repo")
    twin = straggle(repo, lambda twin: commit(twin, "two"))
    shutil.rmtree(repo / ".git/vcs/backups")
    mend(repo)
    assert seen(repo) == seen(twin)


@directions
def test_a_submodule_is_mended_with_its_superproject(undoing):
    def work(twin):
        commit(twin / "sub", "two")
        git("-C", twin, "commit", "-am", "newer submodule")

    repo = init("repo")
    git("-C", repo, "submodule", "add", init("sub"))
    git("-C", repo, "commit", "-m", "submodule")
    twin = straggle(repo, work, undoing)
    assert advised(repo / "sub") == advised(repo)
    mend(repo)
    git("-C", repo / "sub", "fsck")
    assert seen(repo) == seen(twin)


def test_a_quarantine_is_set_aside_and_gives_only_what_is_needed():
    repo = init("repo")
    twin = straggle(repo, lambda twin: commit(twin, "two"))
    quarantine = repo / ".git/objects/tmp_objdir-incoming-a1"
    quarantine.mkdir()
    for directory in list(quarantine.parent.glob("??")):
        directory.rename(quarantine / directory.name)
    rejected = git("-C", init("other"), "hash-object", "-w", "--stdin", stdin="rejected").text
    shutil.copytree(f"other/.git/objects/{rejected[:2]}", quarantine / rejected[:2], dirs_exist_ok=True)

    mend(repo)

    assert (seen(repo), table(repo)) == (seen(twin), table(twin))
    assert not quarantine.exists()
    assert git("-C", repo / ".git/vcs/stragglers/1", "cat-file", "blob", rejected).text == "rejected"


def test_converting_again_takes_them_in_first_but_a_dry_run_only_tells():
    repo = init("repo")
    twin = straggle(repo, lambda twin: commit(twin, "two"), undoing=True)
    before = files(repo)
    assert "--hash=sha1 --in-place" in in_place(repo, "--dry-run", status=1).err
    assert vcs("-C", repo, "fsck", "--json", status=1).json["errors"] == 1
    assert files(repo) == before

    in_place(repo)

    in_place(twin)
    assert seen(repo) == seen(twin)


@backends
def test_a_kill_is_finished_by_the_same_command(backend, injector):
    repo = init("repo", backend)
    wanted = seen(straggle(repo, lambda twin: commit(twin, "two")))
    shutil.rmtree(repo / ".git/hooks")
    # A sync comes both before and after each rename.
    for number in range(1, 200, 2):
        victim = shutil.copytree(repo, Path(f"victim{number}"))
        env = preloading(injector, FAULT=f"fsync {number} kill")
        status = subprocess.run(
            [VCS, "convert", "--in-place", victim], env=env, capture_output=True, check=False
        ).returncode
        if not status:
            break
        assert status == -9
        assert vcs("-C", victim, "fsck", status=None).status or not (victim / ".git/vcs/stragglers/pending").exists()
        in_place(victim)
        git("-C", victim, "fsck")
        assert seen(victim) == wanted
        assert not [path for path in victim.rglob("*.lock") if "stragglers" not in path.parts]
    assert 20 < number < 199
