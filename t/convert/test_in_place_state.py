"""Converting in place carries over the index, reflogs, pseudorefs and whatever was stopped halfway."""

import os
import re
import stat
from pathlib import Path

import pytest

from support import files, git, needs_git, vcs
from support.convert import ABSENT, expected, object_format, rev

FORMATS = ["files", pytest.param("reftable", marks=needs_git(2, 45))]


def init(ref_format="files"):
    git("init", "--object-format=sha1", *(["--ref-format=reftable"] if ref_format == "reftable" else []), "repo")
    os.chdir("repo")
    commit("base", {"a": "a\n", "b": "b\n", "in/c": "c\n", "out/deep/d": "d\n"})


def commit(message, contents):
    for name, text in contents.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    git("add", *contents)
    git("commit", "-m", message)
    return rev(".", "HEAD")


def diverge():
    """Changes a and b both here and on `side`, which has two more commits."""
    git("checkout", "-b", "side")
    commit("theirs", {"a": "theirs\n", "b": "theirs\n"})
    commit("second", {"e": "e\n"})
    commit("third", {"f": "f\n"})
    git("checkout", "-")
    commit("ours", {"a": "ours\n", "b": "ours\n"})


def convert(algorithm="sha256", *flags):
    report = vcs("convert", f"--hash={algorithm}", "--in-place", "--json", *flags).json
    assert object_format(".") == algorithm
    return report


def translator():
    """Rewrites the ids in a text as the reference translator would, and pads those that are gone."""
    names = expected(".", "sha256").names
    return lambda text: re.sub(r"\b[0-9a-f]{40}\b", lambda match: names.get(match[0], match[0] + "0" * 24), text)


def index_views():
    listings = (["--stage", "--sparse"], ["-v"], ["--resolve-undo"], ["--debug", "--sparse"])
    # The flags of --debug include some that git keeps in memory only; -v and the status show the others.
    texts = [re.sub(r"flags: \w+", "", git("ls-files", *flags).text) for flags in listings]
    return "\n".join([*texts, git("--no-optional-locks", "status", "--porcelain=v2").text])


def assert_index_carried():
    translate, before = translator(), index_views()
    convert()
    assert index_views() == translate(before)
    git("fsck", "--strict")


def stop_merge():
    diverge()
    git("merge", "side", status=1)
    Path("b").write_text("resolved\n")
    git("add", "b")


@pytest.mark.parametrize("split", [False, True])
@pytest.mark.parametrize("version", [2, 3, 4])
def test_index(version, split):
    init()
    git("config", "splitIndex.maxPercentChange", "100")
    git("config", "core.splitIndex", str(split))
    git("config", "index.version", str(version))
    git("update-index", f"--index-version={version}")
    stop_merge()
    git("update-index", "--assume-unchanged", "in/c")
    if version > 2:
        git("update-index", "--skip-worktree", "out/deep/d")
        Path("later").write_text("later\n")
        git("add", "--intent-to-add", "later")
    assert bool(list(Path(".git").glob("sharedindex.*"))) == split
    assert_index_carried()
    assert Path(".git/index").read_bytes()[7] == version
    assert not list(Path(".git").glob("sharedindex.*"))
    git("checkout", "--merge", "b")
    assert "<<<<<<<" in Path("b").read_text()


def test_sparse_index():
    init()
    git("sparse-checkout", "set", "--cone", "--sparse-index", "in")
    assert_index_carried()
    assert "out/" in git("ls-files", "--sparse").lines
    git("sparse-checkout", "disable")
    assert Path("out/deep/d").read_text() == "d\n"


def test_index_without_checksum_keeps_its_cache_of_trees():
    init()
    index = Path(".git/index")
    index.write_bytes(index.read_bytes()[:-20] + bytes(20))
    convert()
    assert bytes.fromhex(rev(".", "HEAD:out/deep")) in index.read_bytes()
    assert git("write-tree").text == rev(".", "HEAD^{tree}")


def test_intent_to_add_needs_no_stored_blob():
    init()
    Path("later").write_text("later\n")
    git("add", "--intent-to-add", "later")
    empty = rev(".", ":later")
    Path(".git/objects", empty[:2], empty[2:]).unlink(missing_ok=True)
    convert()
    assert rev(".", ":later") == git("hash-object", "--stdin").text
    assert git("status", "--porcelain").lines == [" A later"]


def test_a_change_in_the_moment_of_adding_stays_visible():
    init()
    git("config", "core.trustCtime", "false")
    moment = (1600000000, 1600000000)
    os.utime("a", moment)
    git("add", "a")
    Path("a").write_text("A\n")
    os.utime("a", moment)
    os.utime(".git/index", moment)
    convert()
    assert git("status", "--porcelain").lines == [" M a"]


def test_a_staged_gitlink_needs_a_name():
    init()
    git("update-index", "--add", "--cacheinfo", f"160000,{ABSENT},module")
    refusal = vcs("convert", "--hash=sha256", "--in-place", status=3)
    assert ABSENT in refusal.err + refusal.text
    convert("sha256", "--missing=pad")
    assert rev(".", ":module") == ABSENT + "0" * 24


def test_a_damaged_index_changes_nothing():
    init()
    index = Path(".git/index")
    index.write_bytes(index.read_bytes()[:-1])
    before = {name: digest for name, (_, _, digest) in files(".").items()}
    assert ".git/index: " in vcs("convert", "--hash=sha256", "--in-place", status=1).err
    assert {name: digest for name, (_, _, digest) in files(".").items()} == before


@pytest.mark.parametrize("ref_format", FORMATS)
def test_a_merge_stopped_in_a_linked_work_tree_can_be_finished(ref_format):
    init(ref_format)
    git("worktree", "add", "../linked")
    os.chdir("../linked")
    stop_merge()
    names = ("HEAD", "MERGE_HEAD", "ORIG_HEAD", "AUTO_MERGE", "HEAD@{2}")
    before = translator()(git("rev-parse", *names).text)
    assert_index_carried()
    assert git("rev-parse", *names).text == before
    git("commit", "--all", "--no-edit")
    assert git("rev-parse", "HEAD^1", "HEAD^2").lines == before.split()[:2]


@pytest.mark.parametrize("ref_format", FORMATS)
@pytest.mark.parametrize(("action", "subjects"), [("--continue", ["third", "second", "theirs"]), ("--abort", [])])
def test_a_stopped_cherry_pick_goes_on(ref_format, action, subjects):
    init(ref_format)
    diverge()
    git("cherry-pick", "main..side", status=1)
    convert()
    git("add", "a", "b")
    assert "warning" not in git("cherry-pick", action, env={"GIT_EDITOR": "true"}).err
    assert git("log", "--format=%s").lines == [*subjects, "ours", "base"]
    assert not git("status", "--porcelain").text


@pytest.mark.parametrize("marker_size", [7, 12])
def test_recorded_resolutions_still_apply(marker_size):
    init()
    git("config", "rerere.enabled", "true")
    Path(".git/info/attributes").write_text(f"* conflict-marker-size={marker_size}\n")
    diverge()
    git("merge", "side", status=1)
    convert()
    commit("merge", {"a": "resolved\n", "b": "resolved\n"})
    git("reset", "--hard", "HEAD^")
    git("merge", "side", status=1)
    assert Path("a").read_text() == "resolved\n"


def test_files_with_ids():
    init()
    base, tip = rev(".", "HEAD"), commit("tip", {"a": "tip\n"})
    empty_tree = git("hash-object", "-t", "tree", "--stdin").text
    translated = {
        "FETCH_HEAD": f"{tip}\t\tbranch 'main' of far\n{ABSENT}\tnot-for-merge\ttag 'gone' of far\n",
        "MERGE_AUTOSTASH": f"{base}\n",
        "SOME_TOOL": tip,
        "info/grafts": f"# a comment\n{tip} {base} {ABSENT}\n\n{base}\n",
    }
    kept = {"COMMIT_EDITMSG": f"{tip} broke it\n", "NOTES_MERGE_REF": "ref: refs/notes/commits\n", "TODO": "rest\n"}
    translate = translator()
    for name, text in {**translated, **kept, "AUTO_MERGE": f"{empty_tree}\n"}.items():
        Path(".git", name).write_text(text)
    convert()
    for name, text in translated.items():
        assert Path(".git", name).read_text() == translate(text)
    for name, text in kept.items():
        assert Path(".git", name).read_text() == text
    assert rev(".", "AUTO_MERGE") == git("hash-object", "-t", "tree", "--stdin").text


def abandon_two_commits():
    first, second = commit("first", {"a": "first\n"}), commit("second", {"a": "second\n"})
    git("reset", "--hard", "HEAD~2")
    return first, second


def remove_object(oid):
    Path(".git/objects", oid[:2], oid[2:]).unlink()


@pytest.mark.parametrize("ref_format", FORMATS)
def test_ids_of_gone_objects_are_padded_and_in_no_table(ref_format):
    init(ref_format)
    first, gone = abandon_two_commits()
    remove_object(gone)
    translate = translator()
    convert()
    assert git("rev-parse", "ORIG_HEAD", "HEAD@{1}", "HEAD@{2}").lines == [*[gone + "0" * 24] * 2, translate(first)]
    assert gone not in vcs("map", "export", "--compat=sha1").text


def test_damage_behind_a_reflog_has_a_remedy():
    init()
    remove_object(abandon_two_commits()[0])
    Path(".git/ORIG_HEAD").unlink()
    message = vcs("convert", "--hash=sha256", "--in-place", status=1).err
    git(*re.search(r"`git (reflog expire [^`]*)`", message)[1].split())
    convert()
    assert "commit (initial): base" in git("reflog").text


def test_damage_behind_a_branch_is_not_blamed_on_reflogs():
    init()
    first, second = abandon_two_commits()
    git("branch", "needed", second)
    remove_object(first)
    assert "reflog" not in vcs("convert", "--hash=sha256", "--in-place", status=1).err


@pytest.mark.parametrize("ref_format", FORMATS)
def test_reflogs_follow_notes_and_replace_refs(ref_format):
    init(ref_format)
    git("config", "core.logAllRefUpdates", "always")
    first, second = abandon_two_commits()
    git("replace", first, second)
    git("notes", "add", "-m", "a note")
    translate, notes_log = translator(), git("reflog", "--format=%H %gs", "refs/notes/commits").text
    convert()
    assert rev(".", translate(f"refs/replace/{first}@{{0}}")) == translate(second)
    assert git("reflog", "--format=%H %gs", "refs/notes/commits").lines == [
        f"{rev('.', 'refs/notes/commits')} vcs: re-key notes from sha1 to sha256",
        translate(notes_log),
    ]
    convert("sha1")
    assert git("reflog", "--format=%H %gs", "refs/notes/commits").text == notes_log


def test_modes_are_kept():
    init()
    abandon_two_commits()
    modes = {"index": 0o600, "HEAD": 0o664, "ORIG_HEAD": 0o640, "logs/HEAD": 0o660, "logs/refs": 0o770}
    for name, mode in modes.items():
        Path(".git", name).chmod(mode)
    convert()
    assert {name: stat.S_IMODE(Path(".git", name).stat().st_mode) for name in modes} == modes


def test_the_shallow_boundary_stays():
    init()
    commit("tip", {"a": "tip\n"})
    git("clone", "--depth=1", Path.cwd().as_uri(), "../clone")
    os.chdir("../clone")
    convert("sha256", "--missing=pad")
    assert Path(".git/shallow").read_text() == rev(".", "HEAD") + "\n"
    git("fsck")


@pytest.mark.parametrize("ref_format", FORMATS)
def test_the_lists_for_a_plain_web_server_are_rebuilt_where_they_existed(ref_format):
    init(ref_format)
    git("tag", "-m", "annotated", "v1")
    git("notes", "add", "-m", "re-keyed")
    git("symbolic-ref", "refs/heads/alias", "refs/tags/v1")
    git("symbolic-ref", "refs/heads/dangling", "refs/heads/none")
    lists = [Path(".git/info/refs"), Path(".git/objects/info/packs")]
    convert()
    assert not any(path.exists() for path in lists)

    git("update-server-info")
    convert("sha1")

    ours = [path.read_text() for path in lists]
    git("update-server-info", "--force")
    assert ours == [path.read_text() for path in lists]
    assert "refs/heads/alias^{}" in ours[0]


def keep(ids, reason=""):
    name = git("pack-objects", "--window=0", ".git/objects/pack/pack", stdin="\n".join(ids) + "\n").text
    Path(f".git/objects/pack/pack-{name}.keep").write_text(reason)


def test_kept_packs_protect_what_they_did_and_no_more():
    init()
    texts = ["".join(f"line {line}\n" for line in range(size)) for size in range(300, 306)]
    blobs = [git("hash-object", "-w", "--stdin", stdin=text).text for text in texts]
    tip = git("commit-tree", "-m", "unreachable", "HEAD:").text
    # Deltas of the longest, which is kept with some and without others.
    git("pack-objects", ".git/objects/pack/pack", stdin="\n".join(blobs) + "\n")
    groups = {"with their base": [blobs[5], blobs[4], blobs[3], tip], "without": [blobs[2], blobs[1]]}
    for reason, ids in groups.items():
        keep(ids, reason)
    for path in Path(".git/objects/pack").glob("*.keep"):
        os.utime(path.with_suffix(".pack"), (1, 1))
    names = expected(".", "sha256").names

    convert()

    git("gc", "--prune=now")
    git("fsck", "--strict")
    kept = {
        path.read_text(): {
            line.split()[1] for line in git("show-index", stdin=path.with_suffix(".idx").read_bytes()).lines
        }
        for path in Path(".git/objects/pack").glob("*.keep")
    }
    assert kept == {reason: {names[oid] for oid in ids} for reason, ids in groups.items()}
    assert [git("cat-file", "blob", names[oid]).out.decode() for oid in blobs[1:]] == texts[1:]
    git("cat-file", "-e", names[blobs[0]], status=1)


def test_a_pack_that_keeps_everything_is_not_copied():
    init()
    keep(git("cat-file", "--batch-all-objects", "--batch-check=%(objectname)").lines)
    convert()
    assert sorted(path.suffix for path in Path(".git/objects/pack").iterdir()) == [".idx", ".keep", ".pack"]
