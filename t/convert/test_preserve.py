"""`vcs convert --preserve`, judged by stock git as the server."""

import os
import shutil
import stat
from pathlib import Path

import pytest

from support import files, git, vcs
from support.update import commit, commit_bare, make_source

OLD, NEW = Path("old/app.git"), Path("elsewhere/new/app.git")
LFS = "lfs/objects/ab/cd/abcd"


def put(path, text, mode=0o644):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(mode)


def preserve(*flags, status=0):
    result = vcs("convert", "--preserve", "--json", *flags, OLD, NEW, status=status)
    return result if status else result.json


def setting(key, repo=NEW):
    return git("-C", repo, "config", "--get-all", key).lines


def configure(repo, *args):
    git("-C", repo, "config", *args)


@pytest.fixture
def server():
    make_source()
    git("-C", "src", "tag", "-a", "-m", "release", "v1")
    git("clone", "--bare", "--template=", "src", OLD)
    put(OLD / "hooks/pre-receive", "#!/bin/sh\necho ran >>hook.log\n", 0o750)
    put(OLD / "description", "An app\n")
    put(OLD / LFS, "large")
    git("-C", OLD, "update-server-info")


def assert_server_info_is_current():
    lists = [NEW / "info/refs", NEW / "objects/info/packs"]
    ours = [sorted(path.read_text().splitlines()) for path in lists]
    git("-C", NEW, "update-server-info", "--force")
    assert ours == [sorted(path.read_text().splitlines()) for path in lists]


def test_the_copy_is_a_working_server(server):
    old, new = OLD.resolve(), NEW.resolve()
    put(Path("old/shared/update"), "#!/bin/sh\necho shared >>hook.log\n", 0o755)
    put(Path("old/shared/config"), "[site]\nname = shared\n")
    put(OLD / "more/config", f"[site]\nlog = {old}/log\nother = {old}-other\n")
    (OLD / "hooks/update").symlink_to("../../shared/update")
    (OLD / "hooks/post-update").symlink_to(old / "hooks/pre-receive")
    (OLD / "hooks/post-receive").symlink_to("pre-receive")
    for name in ("git-daemon-export-ok", "info/attributes", "info/grafts", "gc.pid", "lfs/tmp/x", "svn/x"):
        put(OLD / name, "")
    configure(OLD, "core.hooksPath", old / "hooks")
    configure(OLD, "--add", "include.path", "../shared/config")
    configure(OLD, "--add", "include.path", old / "more/config")
    (OLD / "config").chmod(0o600)
    OLD.chmod(0o2750)
    before = files(OLD)

    report = preserve()
    assert files(OLD) == before
    assert report["left_behind"] == ["grafts", "git-svn's data"]
    assert [text.split(",")[0] for text in report["warnings"]] == [
        f"{new}/hooks/update still leads to {old.parent}/shared/update",
        f"{new}/config still leads to {old.parent}/shared/config",
    ]
    assert (NEW / LFS).read_text() == "large"
    assert (NEW / "git-daemon-export-ok").exists() and (NEW / "info/attributes").exists()
    assert not any((NEW / name).exists() for name in ("gc.pid", "lfs/tmp", "svn", "info/grafts"))
    for name in (".", "config", "hooks/pre-receive"):
        assert (NEW / name).stat().st_mode == (OLD / name).stat().st_mode
    assert os.readlink(NEW / "hooks/post-receive") == "pre-receive"
    assert setting("site.name") + setting("site.log") + setting("site.other") == [
        "shared",
        f"{new}/log",
        f"{old}-other",
    ]
    assert_server_info_is_current()

    shutil.rmtree(OLD)
    git("clone", NEW, "clone")
    assert git("-C", "clone", "rev-parse", "--show-object-format").text == "sha256"
    commit("clone", "pushed")
    git("-C", "clone", "push")
    assert (NEW / "hook.log").read_text().split() == ["ran", "shared", "ran", "ran"]


def test_catching_up_keeps_what_was_changed_in_the_copy(server):
    for name in ("gone", "ours", "both"):
        put(OLD / "hooks" / name, "first")
    configure(OLD, "site.gone", "1")
    preserve()
    before = files(NEW)
    assert preserve("--update")["status"] == "already-converted"
    assert files(NEW) == before

    (OLD / "hooks/gone").unlink()
    put(OLD / "hooks/both", "theirs")
    put(OLD / "description", "Renamed\n")
    put(OLD / (LFS + "2"), "larger")
    configure(OLD, "--unset", "site.gone")
    for value in ("a", "b"):
        configure(OLD, "--add", "site.list", value)
    configure(OLD, "site.both", "theirs")
    commit_bare(OLD, "main")
    git("-C", OLD, "tag", "-a", "-m", "next", "v2")
    put(NEW / "hooks/ours", "ours")
    put(NEW / "hooks/both", "ours")
    (NEW / "hooks/pre-receive").unlink()
    configure(NEW, "site.both", "ours")
    before = files(NEW)
    assert preserve("--update", "--dry-run")["files_changed"] == 4
    assert files(NEW) == before

    report = preserve("--update")
    assert report["files_changed"] == 4
    assert [("hooks/both" in text, "site.both" in text) for text in report["warnings"]] == [
        (True, False),
        (False, True),
    ]
    assert {path.name: path.read_text() for path in (NEW / "hooks").iterdir()} == {"both": "ours", "ours": "ours"}
    assert ((NEW / "description").read_text(), (NEW / (LFS + "2")).read_text()) == ("Renamed\n", "larger")
    assert git("-C", NEW, "config", "--get-regexp", "^site").lines == ["site.both ours", "site.list a", "site.list b"]
    assert_server_info_is_current()
    assert preserve("--update")["warnings"] == []


def test_nothing_is_written_through_a_link_to_shared_hooks(server):
    preserve()
    (NEW / "hooks").rename("shared")
    (NEW / "hooks").symlink_to(Path("shared").resolve())
    (OLD / "hooks/pre-receive").rename(OLD / "hooks/update")
    preserve("--update")
    assert os.listdir("shared") == ["pre-receive"]


def test_an_update_completes_a_plain_copy_with_owners_and_modes(server):
    owner = (1234, 1235) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    for path in (OLD, *OLD.rglob("*")):
        os.chown(path, *owner)
        path.chmod(path.stat().st_mode & ~stat.S_IRWXO)
    vcs("convert", OLD, NEW)
    assert "--update" in preserve(status=1).err
    preserve("--update")
    vcs("convert", "--preserve", OLD, "direct")
    for repo in (NEW, Path("direct")):
        found = [path.stat() for path in (repo, *repo.rglob("*"))]
        assert {(info.st_uid, info.st_gid, info.st_mode & stat.S_IRWXO) for info in found} == {(*owner, 0)}
        assert (repo / LFS).exists() and '[remote "origin"]' in (repo / "config").read_text()


def test_what_still_depends_on_the_old_place_is_named(server):
    put(OLD / "hooks/post-update", f"#!/bin/sh\ngit -C {OLD.resolve()} gc\n", 0o755)
    put(Path("site"), "[site]\nname = old\n")
    configure(OLD, "includeIf.gitdir:old/.path", Path("site").resolve())
    warnings = "\n".join(preserve()["warnings"])
    assert "hooks/post-update names the old repository" in warnings
    assert f"the settings in {Path('site').resolve()} apply to the source but not" in warnings
    put(NEW / "vcs/preserved", f"# vcs-preserved 1\nfile {'1' * 64} ../outside\n")
    assert "vcs/preserved, line 2 is damaged" in preserve("--update", status=1).err
    (NEW / "vcs/preserved").unlink()
    preserve("--update")


def test_a_work_tree_becomes_a_bare_server():
    make_source()
    report = vcs("convert", "--preserve", "--json", "src", "dst").json
    assert report["left_behind"] == ["the work tree", "the index", "reflogs"]
    assert git("-C", "dst", "rev-parse", "--is-bare-repository").text == "true"
    vcs("convert", "--preserve", "--hash=sha1", "dst", "back")
    assert git("-C", "back", "rev-parse", "main").text == git("-C", "src", "rev-parse", "main").text


def test_options_that_do_not_apply_are_refused(server):
    for flags in (["--in-place", "--preserve"], ["--undo", "--preserve"], ["--undo", "--reference=src"]):
        assert "no --" in vcs("convert", *flags, OLD, status=2).err
    for flags in (["--two-way"], ["--two-way", "--update", "--force"], ["--leave-submodule=a"]):
        assert "goes with" in vcs("convert", *flags, OLD, NEW, status=2).err
    git("-C", OLD, "bundle", "create", Path("bundle").resolve(), "--all")
    for source in ("bundle", OLD.resolve().as_uri()):
        for flag in ("--preserve", "--two-way"):
            assert "repository on disk" in vcs("convert", "--update", flag, source, NEW, status=1).err
    assert not NEW.exists()
