"""`vcs convert --in-place` keeps everything, or refuses and changes nothing."""

import contextlib
import fcntl
import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from support import VCS, case_names, files, git, needs_git, snapshot, vcs
from support.convert import expected, fsck_findings, object_format, rev, table
from support.in_place import contents, git_dir, in_place, killed_at_rename, remove_discarded, seen_by_git, undo
from support.ulimit import vcs_under


@pytest.fixture
def repo():
    git("init", "repo")
    for text in ("one", "two"):
        Path("repo/file").write_text(text)
        git("-C", "repo", "add", "file")
        git("-C", "repo", "commit", "-m", text)
    return Path("repo").resolve()


def working_files(repo):
    return {path: facts for path, facts in files(repo).items() if Path(path).parts[:1] != (".git",)}


@pytest.mark.parametrize("name", [name for name in case_names("ok") if name != "submodule"])
def test_there_and_back_and_undone(private_case, name):
    repo = private_case(name)
    old = object_format(repo)
    new = "sha256" if old == "sha1" else "sha1"
    names = expected(repo, new).all_names
    before, wanted, findings = snapshot(repo), seen_by_git(repo, names), fsck_findings(repo, names)
    on_disk, work = contents(repo), working_files(repo)

    report = in_place(repo, algorithm=new).json

    assert (report["status"], object_format(repo)) == ("converted", new)
    assert seen_by_git(repo) == wanted
    assert fsck_findings(repo) <= findings
    assert git_dir(repo) == repo or working_files(repo) == work
    assert snapshot(report["backup"]) == before

    in_place(repo, algorithm=old)

    assert snapshot(repo) == before

    undo(repo)
    assert object_format(repo) == new
    undo(repo, f"--hash={old}")

    remove_discarded(repo)
    assert contents(repo) == on_disk


def test_submodules_are_converted_and_undone_with_their_superproject(private_case):
    repo = private_case("submodule")
    modules = ["modules/lib", "modules/lib/modules/nested", "modules/removed"]
    names = {}
    git("config", "--file", repo / ".git/modules/removed/config", "--unset", "core.worktree")
    for module in (modules[1], modules[0], modules[2], "."):
        names |= expected(repo / ".git" / module, "sha256", dict(names)).all_names
    wanted, on_disk = seen_by_git(repo, names), contents(repo)

    assert sorted(in_place(repo).json["submodules"]) == modules
    assert seen_by_git(repo) == wanted
    assert sorted(undo(repo).json["submodules"]) == modules
    remove_discarded(repo)
    assert contents(repo) == on_disk


def test_submodules_update_at_old_commits(private_case):
    repo = private_case("submodule")

    in_place(repo)

    git("-C", repo, "checkout", "HEAD^")
    git("-C", repo, "submodule", "update", "--init", "--recursive", "--no-fetch")
    assert (repo / "removed/name").read_text() == "removed\n"
    assert not (repo / "lib/local").exists()


def test_a_submodule_that_is_already_converted_is_left_alone(private_case):
    repo = private_case("submodule")
    in_place(repo / "lib")
    module = files(repo / ".git/modules/lib")

    assert in_place(repo).json["submodules"] == ["modules/removed"]
    assert files(repo / ".git/modules/lib") == module
    assert rev(repo, "HEAD:lib") == rev(repo / "lib", "HEAD")


def test_linked_work_trees_keep_their_state_and_can_start_the_conversion(private_case):
    repo = private_case("workspace")
    linked = git("-C", repo, "worktree", "list", "--porcelain").text.split("worktree ")[2].splitlines()[0]
    wanted = seen_by_git(linked, expected(repo, "sha256").all_names)

    vcs("convert", "--in-place", cwd=linked)

    assert seen_by_git(linked) == wanted


def test_the_backup_finds_an_alternate_with_a_relative_path(repo):
    git("clone", "--bare", "--shared", repo, "borrower")
    Path("borrower/objects/info/alternates").write_text("../../repo/.git/objects\n")
    before, on_disk = snapshot("borrower"), contents("borrower")

    assert snapshot(in_place("borrower").json["backup"]) == before
    assert not Path("borrower/objects/info/alternates").exists()
    undo("borrower")
    remove_discarded("borrower")
    assert contents("borrower") == on_disk


def test_old_ids_work_through_a_hash_that_git_lacks(repo):
    old = rev(repo, "HEAD")
    new = expected(repo, "sha256").names[old]

    in_place(repo, algorithm="blake3")
    in_place(repo)

    assert rev(repo, "HEAD") == table(repo)[old] == new


def test_unknown_files_stay_and_caches_go(repo):
    git("-C", repo, "repack", "-adb", "--write-midx")
    git("-C", repo, "commit-graph", "write", "--reachable")
    unknown = ["mine", "hooks/mine", "info/mine", "lfs/objects/aa/bb/aabb", "objects/mine"]
    unknown += ["objects/info/mine", "objects/pack/mine"]
    for name in unknown:
        (repo / ".git" / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / ".git" / name).write_text(name)
    with open(repo / ".git/config", "a") as config:
        config.write("# a remark\n")

    in_place(repo)

    assert [(repo / ".git" / name).read_text() for name in unknown] == unknown
    assert sorted(os.listdir(repo / ".git/objects/info")) == ["mine", "packs"]
    assert not [name for name in os.listdir(repo / ".git/objects/pack") if "multi" in name or "bitmap" in name]
    assert "# a remark\n" in (repo / ".git/config").read_text()


def test_new_files_belong_to_the_owner_and_group_of_the_old(repo):
    git("clone", "--bare", "--no-hardlinks", repo, "shared")
    owner = (4321, 4321) if os.geteuid() == 0 else (os.getuid(), os.getgid())
    for path in (Path("shared"), *Path("shared").rglob("*")):
        os.chown(path, *owner)
        path.chmod(0o2770 if path.is_dir() else 0o660 if path.stat().st_mode & 0o200 else 0o440)

    in_place("shared")

    infos = [path.stat() for path in Path("shared").rglob("*")]
    assert {(info.st_uid, info.st_gid) for info in infos} == {owner}
    assert {info.st_mode & 0o7777 for info in infos} == {0o2770, 0o660, 0o440}


@pytest.mark.parametrize(("setting", "modes"), [("group", {0o2775, 0o664, 0o444}), ("0640", {0o2750, 0o640, 0o440})])
def test_what_is_created_obeys_shared_repository(repo, setting, modes):
    """The old files were made before the setting, so they are no model."""
    git("-C", repo, "config", "core.sharedRepository", setting)
    for path in (repo / ".git").rglob("*"):
        path.chmod(0o755 if path.is_dir() else path.stat().st_mode & 0o200 | 0o444)

    def mode_of(*names):
        return {path.stat().st_mode & 0o7777 for name in names for path in (repo / ".git").glob(name)}

    in_place(repo)
    assert mode_of("objects/pack/*", "packed-refs", "index", "logs/**/*", "vcs", "vcs/*", "vcs/backups/1") == modes
    undo(repo)
    assert mode_of("vcs/discarded", "vcs/discarded/1", "vcs/discarded/1/objects") == {max(modes)}


def test_dry_runs_and_repeats_write_nothing(repo):
    before = files(repo)
    assert in_place(repo, "--dry-run").json["status"] == "dry-run"
    assert files(repo) == before

    backup = in_place(repo).json["backup"]
    before = files(repo)
    again = in_place(repo).json
    assert (again["status"], again["backup"]) == ("already-converted", backup)
    assert undo(repo, "--dry-run").json["status"] == "dry-run"
    assert files(repo) == before


def assert_refused(repo, words, *flags, status=1):
    __tracebackhide__ = True
    before = contents(repo)
    assert words in in_place(repo, *flags, status=status).err
    assert contents(repo) == before


def test_refuses_during_a_rebase_am_or_bisect(repo):
    git("-C", repo, "rebase", "--exec=false", "HEAD^", status=1)
    assert_refused(repo, "git rebase --abort")
    git("-C", repo, "rebase", "--abort")

    git("-C", repo, "am", stdin=git("-C", repo, "format-patch", "-1", "--stdout").out, status=128)
    assert_refused(repo, "git am --abort")
    git("-C", repo, "am", "--abort")

    git("-C", repo, "worktree", "add", "../linked")
    git("-C", "linked", "bisect", "start")
    assert_refused(repo, "git bisect reset")


@pytest.mark.parametrize("lock", ["index", "config", "packed-refs", "refs/heads/main", "objects/maintenance"])
def test_refuses_while_git_holds_a_lock(repo, lock):
    (repo / f".git/{lock}.lock").touch()
    assert_refused(repo, f".git/{lock}.lock")


def test_refuses_while_gc_runs_but_not_after_it_died(repo):
    (repo / ".git/gc.pid").write_text(f"{os.getpid()} {socket.gethostname()}")
    assert_refused(repo, "gc is running")

    (repo / ".git/gc.pid").write_text(f"{2**31 - 1} {socket.gethostname()}")
    in_place(repo)


def test_refuses_an_incomplete_partial_clone(repo):
    git("-C", repo, "config", "uploadpack.allowFilter", "true")
    git("clone", "--bare", "--filter=blob:none", f"file://{repo}", "partial")
    assert_refused("partial", "partial clone")


def test_refuses_objects_that_others_may_share(repo):
    (repo / ".git/objects").rename("objects")
    (repo / ".git/objects").symlink_to(Path("objects").resolve())
    assert_refused(repo, "symbolic link")


@pytest.mark.parametrize("name", ["GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_INDEX_FILE"])
def test_refuses_parts_that_the_environment_puts_elsewhere(repo, name):
    Path("elsewhere").mkdir()
    for flag in ("--in-place", "--undo"):
        before = files(repo)
        assert name in vcs("convert", flag, cwd=repo, env={name: Path("elsewhere").resolve()}, status=1).err
        assert files(repo) == before
        vcs("convert", flag, cwd=repo)


@needs_git(2, 54)
def test_refuses_refs_outside_the_git_directory(repo):
    Path("store").mkdir()
    elsewhere = {"GIT_REFERENCE_BACKEND": f"reftable://{Path('store').resolve()}"}
    git("init", "--bare", repo / ".git/modules/sub", env=elsewhere)
    before = files("store")

    for path in (repo, repo / ".git/modules/sub"):
        assert_refused(path, "keeps its refs in")
    vcs("convert", repo / ".git/modules/sub", "copy")
    assert files("store") == before

    shutil.rmtree(repo / ".git/modules")
    assert "GIT_REFERENCE_BACKEND" in vcs("convert", "--in-place", repo, env=elsewhere, status=1).err
    in_place(repo)
    assert "GIT_REFERENCE_BACKEND" in vcs("convert", "--undo", repo, env=elsewhere, status=1).err


def test_refuses_to_choose_refs(repo):
    before = files(repo)
    assert "--refs" in in_place(repo, "--refs=refs/heads/main", status=None).err
    assert files(repo) == before


def test_an_unnamed_gitlink_asks_for_a_choice(repo):
    git("-C", repo, "update-index", "--add", "--cacheinfo", f"160000,{'ab' * 20},sub")
    assert_refused(repo, "ab" * 20, status=3)


@contextlib.contextmanager
def paused_conversion(repo):
    """It waits for its --map file, which it reads once it has looked the repository over."""
    os.mkfifo("map")
    argv = [VCS, "convert", "--in-place", "--map=map", repo]
    with subprocess.Popen(argv, stderr=subprocess.PIPE, text=True) as process:
        with open("map", "w") as pipe:
            yield process
            pipe.write("# vcs-map 1 sha1 sha256\n")
        process.err = process.stderr.read()


@pytest.mark.parametrize("change", [("branch", "new"), ("config", "a.b", "c"), ("hash-object", "-w", "--stdin")])
def test_refuses_if_the_repository_changes_meanwhile(repo, change):
    with paused_conversion(repo) as process:
        git("-C", repo, *change)
        changed = {path: facts for path, facts in contents(repo).items() if not path.startswith(".git/vcs")}

    assert process.returncode == 1
    assert "changed while" in process.err
    assert contents(repo) == changed


def test_refuses_a_second_conversion_at_once(repo):
    with paused_conversion(repo) as process:
        assert "another conversion" in in_place(repo, status=1).err

    assert process.returncode == 0


def test_submodules_may_outnumber_descriptors():
    git("init", "--bare", "--template=", "empty")
    for name in ("top", *(f"top/modules/{number}" for number in range(40))):
        shutil.copytree("empty", name)

    for flag in ("--in-place", "--undo"):
        assert len(vcs_under({"-n": 24}, "convert", flag, "--json", "top").json["submodules"]) == 40


@contextlib.contextmanager
def directory_lock(path):
    """What every version holds on the repository in which it was started."""
    fd = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(fd)


def test_yields_to_a_conversion_in_a_submodule_whichever_began_first(repo):
    module = repo / ".git/modules/sub"
    git("clone", "--bare", repo, module)
    before = contents(repo)
    with directory_lock(module):
        assert_refused(repo, "another conversion")

    with contextlib.ExitStack() as later, paused_conversion(repo) as process:
        later.enter_context(directory_lock(module))

    assert (process.returncode, "another conversion" in process.err) == (1, True)
    assert contents(repo) == before


def test_a_second_run_does_not_need_the_map_file(repo):
    Path("map").write_text("# vcs-map 1 sha1 sha256\n")
    in_place(repo, "--map=map")
    os.remove("map")

    assert in_place(repo, "--map=map").json["status"] == "already-converted"


@pytest.mark.parametrize("undoing", [False, True])
def test_a_kill_never_leaves_a_mixture(repo, undoing):
    git("init", ".")  # git must not fall back on the repository around it
    git("clone", "--bare", repo, repo / ".git/modules/sub")
    for path in (repo, repo / ".git/modules/sub"):
        git("-C", path, "gc")
    shutil.rmtree(repo / ".git/hooks")
    old = rev(repo, "HEAD")
    ids = [old, expected(repo, "sha256").names[old]]
    original = contents(repo)
    command = ["convert", "--undo" if undoing else "--in-place", "victim"]
    if undoing:
        in_place(repo)
    seen = set()

    for number in range(1, 1000, 3):
        shutil.rmtree("victim", ignore_errors=True)
        shutil.copytree(repo, "victim")
        if not killed_at_rename(number, *command):
            break
        top, module = (
            git("-C", path, "log", "-1", "--format=%H", status=None) for path in ("victim", "victim/.git/modules/sub")
        )
        assert top.text == module.text in ids or "vcs-convert-run-it-again" in top.err
        assert module.text in ids or "vcs-convert-run-it-again" in module.err
        seen.add(top.text)

        vcs(*command)

        if not undoing:
            assert rev("victim", "HEAD") == ids[1]
            assert sorted(os.listdir("victim/.git/vcs")) == ["backups", "map"]
            undo("victim")
        remove_discarded("victim")
        assert contents("victim") == original

    assert seen >= {ids[undoing], ""}
