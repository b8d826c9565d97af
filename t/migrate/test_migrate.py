"""`vcs migrate` as a copy, in place and undone."""

import os
import shutil
from pathlib import Path

import pytest

from support import files, git, read_objects, read_refs, run, vcs
from support.convert import object_format, rev
from support.docs import examples, shell
from support.organisation import (
    LFS_CONTENT,
    LFS_PATH,
    REPOSITORIES,
    Gitlink,
    bare,
    commit,
    fork,
    make_organisation,
    submodules,
)
from support.reference import Translation


def migrate(*args, status=0):
    """Returns the report, with its repositories by name."""
    __tracebackhide__ = True
    report = vcs("migrate", "--json", *args, status=status).json
    return report | {"repositories": {repo["name"]: repo for repo in report["repositories"]}}


def statuses(report):
    """Of all but the unchanged."""
    return {name: repo["status"] for name, repo in report["repositories"].items() if repo["status"] != "unchanged"}


def translate(*repos):
    """The reference translator's ids for all their objects, as if they were in one repository."""
    objects = {}
    for repo in repos:
        objects |= read_objects(repo)
    return Translation(objects, "sha1", "sha256", {})


def expected_refs(folder, names, *outside):
    translation = translate(*(Path(folder, name) for name in names), *outside)
    return {name: translation.refs(read_refs(Path(folder, name))) for name in names}


def refs_in(folder, names):
    for name in names:
        git("-C", Path(folder, name), "fsck", "--strict")
    return {name: read_refs(Path(folder, name)) for name in names}


def own_objects(repo):
    counts = dict(line.split(": ") for line in git("-C", repo, "count-objects", "-v").lines)
    return int(counts["count"]) + int(counts["in-pack"])


def loose_file(repo, revision):
    oid = rev(repo, revision)
    return Path(repo, "objects", oid[:2], oid[2:])


def family():
    """A library with a fork and a superproject, and a bystander."""
    tip = commit(bare("old/lib.git"), {"lib.c": "lib\n"})
    commit(fork("old/lib.git", "old/fork.git"), {"fork.c": "fork\n"})
    commit(bare("old/app.git"), submodules({"lib": ("../lib.git", tip)}))
    commit(bare("old/other.git"), {"other.c": "other\n"})
    return ["app.git", "fork.git", "lib.git", "other.git"]


@pytest.mark.threaded
def test_an_organisation_is_copied_and_caught_up():
    org = make_organisation(".")
    Path("old").chmod(0o751)
    Path("old/libs").chmod(0o2750)
    Path("old/forks/app.git").symlink_to("../app.git")
    before = files("old")

    rehearsal = migrate("--dry-run", "--fetch-submodules", "old", "new")
    assert not Path("new").exists()
    report = migrate("--threads=3", "--fetch-submodules", "--export-map=ids", "old", "new")
    assert statuses(rehearsal) == statuses(report) == dict.fromkeys(REPOSITORIES, "converted")
    assert files("old") == before
    used = sum(max(4096, path.lstat().st_size) for path in Path("new").rglob("*"))
    assert used / 2 <= rehearsal["estimate"]["disk_bytes"] <= 2 * used

    translation = translate(*(org.server / name for name in REPOSITORIES), org.outside)
    assert refs_in("new", REPOSITORIES) == expected_refs("old", REPOSITORIES, org.outside)
    header, *lines = Path("ids").read_text().splitlines()
    pairs = dict(line.split() for line in lines)
    assert header == "# vcs-map 1 sha1 sha256"
    assert len(pairs) == len(lines)
    assert all(pairs[oid] == translation.names[oid] for name in REPOSITORIES for oid in read_objects(org.server / name))
    assert [Path(folder).stat().st_mode & 0o7777 for folder in ("new", "new/libs")] == [0o751, 0o2750]
    assert os.readlink("new/forks/app.git") == "../app.git"
    assert Path("new/media.git", LFS_PATH).read_bytes() == LFS_CONTENT
    assert own_objects("new/forks/ann/tool.git") == 3

    ui = commit("old/libs/ui.git", {"ui.c": "better\n"})
    commit("old/app.git", {"ui": Gitlink(ui)})
    commit(bare("old/team/late.git"), {"late.c": "late\n"})
    Path("old/media.git/lfs/objects/ab/cd").mkdir(parents=True)
    Path("old/media.git/lfs/objects/ab/cd", "abcd" * 16).write_text("large")
    shutil.rmtree("old/app.wiki.git")
    Path("old/projects.list").touch()
    report = migrate("old", "new")
    changed = dict.fromkeys(("libs/ui.git", "app.git", "media.git"), "updated")
    assert statuses(report) == changed | {"team/late.git": "converted"}
    assert report["repositories"]["app.git"]["objects"] == 2
    assert Path("new/media.git/lfs/objects/ab/cd", "abcd" * 16).read_text() == "large"
    assert [warning.split(": ")[-1] for warning in report["warnings"]] == ["projects.list", "app.wiki.git"]
    assert Path("new/app.wiki.git/HEAD").exists()

    Path("old").rename("retired")
    Path("new").rename("old")
    git("-C", "old/forks/ann/tool.git", "fsck")
    clone = org.clone("recursive", "clone")
    assert (clone / "ui/ui.c").read_text() == "better\n"
    assert (clone / "ui/core/core.c").read_text() == "core\n"
    assert "hook declined" in git("-C", clone, "push", "origin", "main:frozen", status=1).err


@pytest.mark.threaded
def test_in_place_and_back_with_mutual_submodules():
    names = family()
    app = rev("old/app.git", "main")
    commit("old/lib.git", submodules({"app": ("../app.git", app)}))
    commit("old/app.git", {"lib": Gitlink(rev("old/lib.git", "main"))})
    old, new = refs_in("old", names), expected_refs("old", names)
    migrate("--export-map=copied", "old", "new")
    assert refs_in("new", names) == new

    git("-C", "old/app.git", "remote", "add", "sibling", Path("old/fork.git").resolve())
    done = vcs("migrate", "--in-place", "--threads=3", "old")
    assert "4 converted" in done.text
    assert done.err == ""
    assert refs_in("old", names) == new
    assert own_objects("old/fork.git") == 3
    assert not statuses(migrate("--in-place", "--export-map=ids", "old"))
    assert Path("ids").read_text() == Path("copied").read_text()

    # Newer work in a lender keeps its fork from going back alone.
    commit("old/lib.git", {"lib.c": "newer\n"})
    report = migrate("--undo", "old", status=1)
    assert statuses(report) == {"lib.git": "failed", "fork.git": "held", "app.git": "undone", "other.git": "undone"}
    assert refs_in("old", ["fork.git"])["fork.git"] == new["fork.git"]
    assert statuses(migrate("--undo", "--force", "old")) == {"lib.git": "undone", "fork.git": "undone"}
    assert refs_in("old", names) == old
    assert own_objects("old/fork.git") == 3
    assert not statuses(migrate("--undo", "old"))


def test_three_submodules_in_a_ring_take_turns_for_long():
    names = ["a.git", 'b:"b.git', "c.git"]
    tip = [commit(bare(f"old/{name}"), {"name": name}) for name in names][-1]
    for turn in range(9):
        tip = commit(f"old/{names[turn % 3]}", {"previous": Gitlink(tip)})
    assert set(statuses(migrate("--dry-run", "old", "new")).values()) == {"converted"}
    migrate("--missing=pad", "old", "new")
    assert refs_in("new", names) == expected_refs("old", names)


def test_a_bad_repository_holds_up_only_those_that_need_it():
    names = family()
    commit(bare("old/unreadable.git"), {"a": "a\n"})
    Path("old/unreadable.git/config").write_text("[core\n")
    blob = loose_file("old/lib.git", "main:lib.c")
    blob.rename("blob")

    rehearsal = vcs("migrate", "--dry-run", "old", "new", status=1)
    assert all(f"error: {name}: " in rehearsal.err for name in ("lib.git", "unreadable.git"))
    assert rehearsal.text.index("lib.git") < rehearsal.text.index("app.git")
    report = migrate("--missing=pad", "old", "new", status=1)
    failed = dict.fromkeys(("lib.git", "unreadable.git"), "failed")
    assert statuses(report) == failed | {"app.git": "held", "fork.git": "held", "other.git": "converted"}
    assert report["repositories"]["app.git"]["held_by"] == "lib.git"
    assert os.listdir("new") == ["other.git"]

    Path("blob").rename(blob)
    shutil.rmtree("old/unreadable.git")
    assert set(statuses(migrate("old", "new"))) == {"lib.git", "app.git", "fork.git"}
    assert refs_in("new", names) == expected_refs("old", names)


def test_a_submodule_that_does_not_open_is_not_padded():
    family()
    Path("old/lib.git/config").write_text("[core\n")
    assert statuses(migrate("--missing=pad", "old", "new", status=1))["app.git"] == "held"


def test_a_lender_is_not_swapped_while_its_fork_cannot_be():
    family()
    Path("old/fork.git/refs/heads/main.lock").touch()
    report = migrate("--in-place", "old", status=1)
    assert "its fork fork.git" in report["repositories"]["lib.git"]["problems"][0]
    git("-C", "old/fork.git", "fsck")
    assert [object_format(f"old/{name}.git") for name in ("lib", "other")] == ["sha1", "sha256"]


def test_both_remedies_for_a_fork_that_failed_after_its_lender():
    names = family()
    old, new = refs_in("old", names), expected_refs("old", names)
    blob = loose_file("old/fork.git", "main:fork.c")
    for remedy, wanted in (("--undo", old), ("--in-place", new)):
        blob.rename("blob")
        assert "fork.git: it borrows from lib.git" in vcs("migrate", "--in-place", "old", status=1).err
        Path("blob").rename(blob)
        before = files("old")
        rehearsal = migrate("--dry-run", remedy, "old")
        assert files("old") == before
        assert statuses(migrate(remedy, "old")) == statuses(rehearsal)
        assert refs_in("old", names) == wanted


def test_the_choices_for_an_outside_submodule():
    tip = commit(bare("zlib.git"), {"zlib.c": "zlib\n"})
    commit(bare("old/app.git"), submodules({"zlib": ("https://example.invalid/zlib.git", tip)}))
    commit("old/app.git", {"a": "a\n"}, branch="scratch")
    translation = translate("zlib.git", "old/app.git")
    wanted = translation.names[rev("old/app.git", "main")]
    Path("ids").write_text(f"{tip} {translation.names[tip]}\n")

    assert "https://example.invalid/zlib.git" in vcs("migrate", "old", "new", status=3).err
    migrate("--submodule=zlib.git", "--exclude=refs/heads/scratch", "old", "supplied")
    assert git("-C", "supplied/app.git", "show-ref").lines == [f"{wanted} refs/heads/main"]
    assert migrate("--missing=pad", "old", "padded")["repositories"]["app.git"]["padded"][0]["id"] == tip
    assert rev("padded/app.git", "main:zlib") == tip.ljust(64, "0")
    for mode in (("old", "mapped"), ("--in-place", "old")):
        vcs("migrate", "--map=-", *mode, stdin=Path("ids").read_text())
        assert rev(f"{mode[-1]}/app.git", "main") == wanted


def test_nested_repositories_and_those_on_the_new_hash():
    git("init", "--template=", "--initial-branch=main", "old/outer")
    commit("old/outer", {"a": "outer\n"})
    commit(bare("old/outer/private/inner.git"), {"a": "inner\n"})
    Path("old/outer/private").chmod(0o700)
    git("init", "--bare", "--template=", "--object-format=sha256", "old/ahead.git")
    converted = ["outer", "outer/private/inner.git"]
    report = migrate("old", "new")
    assert statuses(report) == dict.fromkeys(converted, "converted") | {"ahead.git": "skipped"}
    assert "cp -a" in report["repositories"]["ahead.git"]["warnings"][0]
    run("cp", "-a", "old/ahead.git", "new/ahead.git")
    assert not migrate("old", "new")["repositories"]["ahead.git"]["problems"]
    assert refs_in("new", converted) == expected_refs("old", converted)
    assert Path("new/outer/private").stat().st_mode & 0o777 == 0o700


def test_one_warning_stands_for_many_repositories():
    for name in "abcde":
        commit(bare(f"old/{name}.git"), {"gone": Gitlink("ab5e" * 10)})
    warnings = [line for line in vcs("migrate", "--missing=pad", "old", "new").err.splitlines() if "padded" in line]
    assert len(warnings) == 1
    assert "a.git, b.git, c.git and 2 more: " in warnings[0]


def test_refusals():
    commit(bare("old/a.git"), {"a": "a\n"})
    Path("empty").mkdir()
    Path("file").write_text("12345678 nonsense\n")
    for args, status, words in [
        (["old"], 2, "give OLD_DIR and NEW_DIR"),
        (["--in-place", "--exclude=refs/pull/*", "old"], 2, "keep every ref"),
        (["old", "old/new"], 1, "overlap"),
        (["old", "."], 1, "overlap"),
        (["old", "file"], 1, "not a directory"),
        (["empty", "new"], 1, "no repository under empty"),
        (["--submodule=empty", "old", "new"], 1, "--submodule"),
        (["--map=file", "old", "new"], 1, "file, line 1"),
        (["--export-map=empty", "old", "new"], 1, "takes a regular file"),
        (["--export-map=nowhere/ids", "old", "new"], 1, "--export-map"),
    ]:
        assert words in vcs("migrate", *args, status=status).err
    assert sorted(os.listdir()) == ["empty", "file", "old"]
    assert os.listdir("old") == ["a.git"]


def test_the_examples_of_the_reference_page():
    names = family()
    old, new = refs_in("old", names), expected_refs("old", names)
    (copy,), (in_place,) = examples("migrate.md"), examples("migrate.md", "In place")
    assert "4 undone" in shell(copy + in_place).text
    assert (refs_in("old", names), refs_in("new", names)) == (old, new)
