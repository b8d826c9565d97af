"""vcs status, against stock git."""

import os
import random
import shutil
from pathlib import Path

import pytest

from support import git, needs_git, vcs

FORMATS = [["--porcelain"], ["-sb"], ["-z", "-b", "-uall"], ["-s", "-uno", "--no-renames"], ["--long"]]
NO_LOCKS = {"GIT_OPTIONAL_LOCKS": "0"}
LONG_AGO = (1500000000, 1500000000)


def init(path=".", algorithm="sha1", *options):
    git("init", f"--object-format={algorithm}", *options, path)
    git("-C", path, "config", "advice.statusHints", "false")


@pytest.fixture
def repo():
    init()


def write(path, contents="text\n"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(os.fsencode(contents))


def commit(*paths, cwd="."):
    for path in paths:
        write(Path(cwd, path), f"contents of {path}\n")
    git("add", "-A", cwd=cwd)
    git("commit", "--allow-empty", "-m", "message", cwd=cwd)


def lines(first, last):
    return "".join(f"line number {number}\n" for number in range(first, last))


def same(*args, cwd=None):
    __tracebackhide__ = True
    ours = vcs("status", *args, cwd=cwd, env=NO_LOCKS)
    assert ours.out == git("status", *args, cwd=cwd, env=NO_LOCKS).out, args
    return ours.lines


def same_in_every_format(cwd=None):
    __tracebackhide__ = True
    porcelain, *_ = [same(*args, cwd=cwd) for args in FORMATS]
    return porcelain


def make_every_change():
    commit("modified", "staged", "both", "deleted", "removed", "mode", "link", "dir/a", "dir/sub/b", "moved")
    for path in ("staged", "both", "new", "new-gone"):
        write(path, f"other {path}\n")
    git("add", "-A")
    git("rm", "--cached", "removed")
    git("mv", "moved", "dir/moved here")
    for path in ("modified", "both", "intended", "intended-gone", "dir/sub/b", "fresh/deep/file", 'dir/é\t"', "a b"):
        write(path, f"changed {path}\n")
    git("add", "-N", "intended", "intended-gone")
    for path in ("deleted", "link", "new-gone", "intended-gone"):
        os.remove(path)
    os.symlink("mode", "link")
    os.chmod("mode", 0o755)
    os.makedirs("empty/too")


@pytest.mark.parametrize(
    "setup", [["sha1"], ["sha256"], pytest.param(["sha256", "--ref-format=reftable"], marks=needs_git(2, 45))]
)
def test_every_kind_of_change(setup):
    init(".", *setup)
    same_in_every_format()
    make_every_change()
    codes = {line[:2] for line in same_in_every_format()}
    assert codes == {" M", "M ", "MM", " D", "D ", "A ", "AD", " A", " T", "R ", "??"}
    for cwd in ("dir/sub", "fresh", "fresh/deep"):
        same_in_every_format(cwd)


def test_under_blake2b():
    init()
    make_every_change()
    expected = git("status", "-sb").out
    vcs("convert", "--hash=blake2b", "--in-place")
    assert vcs("status", "-sb").out == expected


@pytest.mark.usefixtures("repo")
def test_config():
    make_every_change()
    for key, value in [
        ("core.quotePath", "false"),
        ("status.relativePaths", "false"),
        ("status.showUntrackedFiles", "all"),
        ("status.renames", "false"),
        ("core.fileMode", "false"),
        ("status.short", "true"),
        ("status.branch", "true"),
    ]:
        before = same(cwd="dir")
        git("config", key, value)
        assert same(cwd="dir") != before, key
    same("--porcelain=v1")


@pytest.mark.usefixtures("repo")
def test_pathspecs():
    make_every_change()
    git("init", "nested")
    for words in [
        ["dir"], ["dir/"], ["di"], ["modified/"], ["fresh"], ["fresh/"], ["fresh/deep"], ["fresh/deep/"], ["*e"],
        ["fresh/deep/file"], ["fresh/*"], ["f*"], ["d*/*b"], [":!dir"], [".", ":^*e*"], ["nested"], ["nested/"],
        ["absent"], [os.path.abspath("dir")], ["moved"], [":!fresh/deep/file"], [":!fresh/"],
    ]:  # fmt: skip
        same("-s", "--", *words)
        same("-s", "-uall", "--", *words)
    for word in (".", "..", "../both", ":/both", "sub/../a", "*b", ":!sub"):
        same("-s", word, cwd="dir")
    assert "outside" in vcs("status", "..", status=1).err


@pytest.mark.usefixtures("repo")
def test_conflicts():
    commit("file")
    blob = git("rev-parse", "HEAD:file").text
    entries = [f"100644 {blob} {stage}\tc{mask}\n" for mask in range(8) for stage in (1, 2, 3) if mask >> stage - 1 & 1]
    git("update-index", "--index-info", stdin="".join(entries))
    write("c7")
    assert [line[:2] for line in same_in_every_format()] == ["DD", "AU", "UD", "UA", "DU", "AA", "UU"]


@pytest.mark.usefixtures("repo")
def test_unfinished_operations():
    commit("base")
    for branch in ("one", "two"):
        git("checkout", "-b", branch, "main")
        write("base", branch)
        commit()
    git("merge", "one", status=1)
    assert "You have unmerged paths." in same()
    git("checkout", "HEAD", "base")
    assert "All conflicts fixed but you are still merging." in same()
    git("merge", "--abort")
    git("cherry-pick", "one", status=1)
    assert "`git cherry-pick` is in progress" in vcs("status").text


@pytest.mark.usefixtures("repo")
def test_upstream():
    git("remote", "add", "origin", "nowhere")
    git("config", "branch.main.remote", "origin")
    git("config", "branch.main.merge", "refs/heads/trunk")

    def header():
        same()
        return same("-sb")[0]

    assert header() == "## No commits yet on main...origin/trunk [gone]"
    commit("a")
    assert header() == "## main...origin/trunk [gone]"
    commit("b")
    git("update-ref", "refs/remotes/origin/trunk", "HEAD")
    assert header() == "## main...origin/trunk"
    commit("c")
    assert header().endswith("[ahead 1]")
    git("reset", "--hard", "HEAD~2")
    assert header().endswith("[behind 1]")
    commit("d")
    commit("e")
    assert header().endswith("[ahead 2, behind 1]")
    git("checkout", "--track", "-b", "local", "main")
    assert header() == "## local...main"
    git("checkout", git("rev-parse", "HEAD").text)
    assert header() == "## HEAD (no branch)"


@pytest.mark.usefixtures("repo")
def test_submodules():
    init("outer")
    init("outer/inner")
    commit("file", cwd="outer/inner")
    commit("file", cwd="outer")
    write(".gitmodules", '[submodule "name"]\npath = outer\n')
    commit()
    assert same("-s") == []
    write("outer/untracked")
    assert same("-s") == [" ? outer"]
    same_in_every_format()
    write("outer/inner/file")
    assert same("-s") == [" m outer"]
    same("-s", "outer/")
    git("commit", "--allow-empty", "-m", "newer", cwd="outer")
    assert same_in_every_format() == [" M outer"]
    for ignore in ("untracked", "dirty", "all"):
        git("config", "submodule.name.ignore", ignore)
        same()
    git("config", "--unset", "submodule.name.ignore")
    shutil.rmtree("outer/.git")
    assert same("-s") == []
    shutil.rmtree("outer")
    assert same("-s") == [" D outer"]
    write("outer")
    assert same("-s") == [" T outer"]


@pytest.mark.usefixtures("repo")
def test_files_and_directories_trade_places():
    commit("dir/file", "linked/file", "to-dir", "to-repo", "to-empty-repo", "to-pipe")
    shutil.rmtree("dir")
    write("dir")
    os.rename("linked", "real")
    os.symlink("real", "linked")
    for path in ("to-dir", "to-repo", "to-empty-repo", "to-pipe"):
        os.remove(path)
    os.mkfifo("to-pipe")
    os.mkfifo("pipe")
    write("to-dir/file")
    for path in ("to-repo", "to-empty-repo", "holds/repo"):
        git("init", path)
    commit("file", cwd="to-repo")
    for path in ("bad-file/.git", "bad-file/file", "bad-dir/.git/HEAD", "bad-dir/file"):
        write(path)
    assert " D linked/file" in same_in_every_format()
    assert "?? to-dir/file" in same("-s", "*file")


@pytest.mark.usefixtures("repo")
def test_entries_that_are_not_looked_at():
    commit("assumed", "skipped")
    git("update-index", "--assume-unchanged", "assumed")
    git("update-index", "--skip-worktree", "skipped")
    write("assumed")
    os.remove("skipped")
    assert same("-s") == []


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.usefixtures("repo")
def test_renames(seed):
    rng = random.Random(seed)

    def scatter(directories):
        for _ in range(25):
            first = rng.randrange(0, 60, 3)
            text = lines(first, first + rng.choice([0, 9, 10, 12, 20]))
            write(
                f"{rng.choice(directories)}/{rng.randrange(20)}", text.replace("\n", rng.choice(["\n", "\n", "\r\n"]))
            )

    scatter(["old", "older", "kept"])
    commit()
    shutil.rmtree("old")
    shutil.rmtree("older")
    scatter(["new", "newer", "kept"])
    git("add", "-N", "new", "newer")
    assert any(line.startswith(" R") for line in same("-s"))
    git("add", "-A")
    found = same("-s")
    git("config", "status.renames", "copies")
    assert any(line.startswith("C") for line in same("-s"))
    git("config", "status.renames", "true")
    git("config", "status.renameLimit", "2")
    assert same("-s") != found


@pytest.mark.usefixtures("repo")
def test_change_within_the_tick_of_the_index():
    git("config", "core.trustCtime", "false")
    for path in ("racy", "touched"):
        write(path, "before\n")
        os.utime(path, LONG_AGO)
    commit()
    write("racy", "after!\n")
    os.utime("racy", LONG_AGO)
    os.utime(".git/index", LONG_AGO)
    assert vcs("status", "-s").lines == [" M racy"]
    assert os.stat(".git/index").st_mtime > LONG_AGO[1]
    assert same("-s") == [" M racy"]


@pytest.mark.usefixtures("repo")
def test_refreshes_the_index_if_it_may():
    commit("file")
    os.utime("file", LONG_AGO)
    lock = Path(".git/index.lock")
    lock.touch()
    assert vcs("status", "-s").lines == []
    lock.unlink()
    vcs("status", env=NO_LOCKS)
    git("diff-files", "--quiet", status=1)
    vcs("status")
    git("diff-files", "--quiet")
    assert not lock.exists()


@pytest.mark.usefixtures("repo")
def test_another_index_file():
    commit("file")
    assert vcs("status", "-s", env={"GIT_INDEX_FILE": ".git/other"}).lines == ["D  file", "?? file"]


@pytest.mark.parametrize(
    ("attributes", "refusal"),
    [
        ("* text", "line-end conversion"),
        ("*.txt eol=crlf", "line-end conversion"),
        ("[attr]mine text\n* mine", "line-end conversion"),
        ("\ufeff* filter=lfs\r", "a filter"),
        ("* text\n*.txt binary", None),
        ("* text\n/dir/file.txt !text", None),
        ("/file.txt text", None),
    ],
)
@pytest.mark.usefixtures("repo")
def test_does_not_guess_past_a_conversion(attributes, refusal):
    write(".gitattributes", attributes + "\n")
    write("dir/file.txt", "ab\n")
    commit()
    write("dir/file.txt", "a\r\n")
    if refusal:
        assert f"dir/file.txt: attributes or config ask for {refusal}" in vcs("status", status=1).err
    else:
        assert same("-s") == [" M dir/file.txt"]


def store_tree(entries):
    body = b"".join(f"{mode} {name}\0".encode() + bytes.fromhex(oid) for mode, name, oid in entries)
    return git("hash-object", "-w", "--literally", "-t", "tree", "--stdin", stdin=body).text


def point_head_at(tree):
    git("update-ref", "HEAD", git("commit-tree", "-m", "message", tree).text)


@pytest.mark.parametrize(
    ("entries", "fault"),
    [
        ([(100644, "b"), (100644, "a")], "'a' is out of order"),
        ([(100644, "a"), (120000, "a")], "'a' is there twice"),
        ([(120000, "a"), (100644, "a.b"), (40000, "a")], "'a' is both a file and a directory"),
        ([(100644, "a/b")], "'a/b' has a slash"),
        ([(100644, "")], "is malformed"),
    ],
)
@pytest.mark.usefixtures("repo")
def test_damaged_tree(entries, fault):
    empty = store_tree([])
    point_head_at(store_tree([(mode, name, empty) for mode, name in entries]))
    assert fault in vcs("status", status=1).err


@pytest.mark.usefixtures("repo")
def test_tree_bomb():
    tree = store_tree([])
    for _ in range(6):
        tree = store_tree([(40000, f"{number:02}" * 2000, tree) for number in range(50)])
    point_head_at(tree)
    assert "expands to more than" in vcs("status", status=1).err


def test_hints_name_our_commands():
    git("init")
    make_every_change()
    text = vcs("status").text
    assert '"vcs add <file>..."' in text
    assert "git " not in text


def test_refusals():
    git("init", "--bare")
    assert "needs a work tree" in vcs("status", status=1).err
    assert "v1" in vcs("status", "--porcelain=v2", status=2).err
    assert "--long" in vcs("status", "--long", "-z", status=2).err


def test_a_conflict_in_gitmodules():
    git("init", "lib")
    git("-C", "lib", "commit", "--allow-empty", "-m", "Library")
    git("init", "app")
    git("-C", "app", "-c", "protocol.file.allow=always", "submodule", "add", "../lib", "lib")
    git("-C", "app", "commit", "-m", "Add the library")
    for branch in ["one", "two"]:
        git("-C", "app", "checkout", "-b", branch, "main")
        git("config", "-f", "app/.gitmodules", "submodule.lib.branch", branch)
        git("-C", "app", "commit", "-am", branch)
    git("-C", "app", "merge", "one", status=1)
    Path("app/lib/new").touch()

    expected = git("-C", "app", "status", "--porcelain").lines
    assert expected == ["UU .gitmodules", " M lib"]
    assert vcs("-C", "app", "status", "--porcelain").lines == expected
    assert "unmerged" in vcs("-C", "app", "checkout", "--", ".gitmodules", status=1).err
    git("-C", "app", "checkout", "--ours", ".gitmodules")
    vcs("-C", "app", "commit", "-am", "Merge")
    assert git("-C", "app", "status", "--porcelain").lines == [" M lib"]
