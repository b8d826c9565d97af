"""vcs map export --format=aliases, and what becomes of aliases afterwards"""

import hashlib
import itertools
import shutil
from pathlib import Path

import pytest

from support import git, read_refs, vcs
from support.bridge import clone, commit, history, init, receive_pack, served_clone, upload_pack, url
from support.convert import convert, expected, rev
from support.docs import examples, shell


def export(repo, *flags, **options):
    return vcs("-C", repo, "map", "export", "--format=aliases", *flags, **options)


def aliases(repo):
    """The refs right under refs/, by their last part."""
    return {name[5:]: oid for name, oid in read_refs(repo).items() if name.count("/") == 1}


@pytest.fixture
def names():
    """Converts `old` to `new`, which gets aliases in full and abbreviated. Returns {old id: new id}."""
    history("old", "sha1")
    commit("old", f"Revert {rev('old', 'topic')[:9]}")
    convert("sha256", "old", "new")
    export("new", "--all")
    assert len(aliases("new")) == 7
    return expected("old", "sha256").names


def test_quoted_ids_work_in_git_as_they_are_spelt():
    history("old", "sha1")
    first, second, topic, merge, blob = (rev("old", r) for r in ("light", "v1^{}", "topic", "main", "main:file"))
    commit("old", f"Revert {first}\n\nSee {second[:7]} and {blob[:10]}, not deadbeef, {topic[:6]} or x{topic[:8]}.")
    git("-C", "old", "tag", "-m", f"Since {topic[:12].upper()}", "v2")
    git("-C", "old", "notes", "add", "-m", f"Fixes: {merge[:11]}")
    names = expected("old", "sha256").names
    convert("sha256", "old", "new")
    vcs("-C", "new", "map", "export", "--format=notes")
    before = read_refs("new")
    quoted = {first: first, second[:7]: second, blob[:10]: blob, topic[:12].upper(): topic, merge[:11]: merge}

    assert export("new").text == "Added 5 aliases; 0 there already"

    assert aliases("new") == {word: names[oid] for word, oid in quoted.items()}
    assert git("-C", "new", "show", "-s", "--format=%H", second[:7]).text == names[second]
    assert not [path for path in Path("new/refs").iterdir() if path.is_file()]
    git("-C", "new", "fsck", "--strict")
    init("ci", "sha256")
    git("-C", "ci", "fetch", url("new"), first)
    assert rev("ci", "FETCH_HEAD") == names[first]
    assert export("new").text == "Added 0 aliases; 5 there already"
    export("new", "--all")
    for oid in [*git("-C", "old", "rev-list", "--branches").lines, rev("old", "v1")]:
        assert rev("new", oid) == names[oid]
    export("new", "--remove")
    assert read_refs("new") == before


def test_a_list_gets_all_its_aliases_or_none(names):
    export("new", "--remove")
    tip, tree = rev("old", "main"), rev("old", "main^{tree}")
    for line, cause in (("f" * 40, "no old id"), ("main", "hexadecimal"), (tip[:6], "at least 7")):
        result = export("new", "--ids=-", stdin=f"{tip}\n{line}\n", status=1)
        assert "line 2" in result.err
        assert cause in result.err
    assert aliases("new") == {}
    for encoding, end in (("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("ascii", "\r")):
        Path("ids").write_bytes(end.join(["# pinned", "", f' "{tip}",x', f"{tree[:8]} a tree", tip]).encode(encoding))
        export("new", "--ids=../ids")
        assert aliases("new") == {tip: names[tip], tree[:8]: names[tree]}
        export("new", "--remove")
    export("new", "--all", "--remove", status=2)
    vcs("-C", "new", "map", "export", "--all", status=2)


def blobs_that_share_digits():
    """Two texts: the SHA-1 id of the first starts with the same 7 digits as the SHA-256 id of the second."""
    old, new = {}, {}
    for number in itertools.count():
        text = b"%08d" % number
        old[a := hashlib.sha1(b"blob 8\0" + text).hexdigest()[:7]] = text
        new[b := hashlib.sha256(b"blob 8\0" + text).hexdigest()[:7]] = text
        for digits in (a, b):
            if digits in old and digits in new:
                return digits, old[digits], new[digits]


def test_an_alias_gives_way_to_a_native_id_or_a_ref():
    digits, old_text, native_text = blobs_that_share_digits()
    history("old", "sha1")
    git("-C", "old", "tag", "blob", git("-C", "old", "hash-object", "-w", "--stdin", stdin=old_text).text)
    branch = rev("old", "topic")[:8]
    git("-C", "old", "branch", branch, "light")
    commit("old", f"See {digits} and {branch}")
    convert("sha256", "old", "new")
    assert branch in export("new").err
    assert list(aliases("new")) == [digits]

    native = git("-C", "new", "hash-object", "-w", "--stdin", stdin=native_text).text

    assert vcs("-C", "new", "rev-parse", digits).text == native
    assert f"Removed refs/{digits}" in export("new").text
    assert rev("new", digits) == native
    assert rev("new", branch) == rev("new", "light")
    assert "would hide" in export("new", "--ids=-", stdin=digits, status=1).err


def test_conversions_leave_aliases_out_but_not_a_ref_that_looks_like_one(names):
    made = aliases("new")
    git("-C", "old", "update-ref", "refs/20240101", "main")
    commit("old", "more")
    vcs("convert", "--update", "old", "new")
    assert aliases("new") == made | {"20240101": rev("new", "main~")}
    wanted = read_refs("old")

    assert convert("sha1", "new", "back")["refs"] == len(wanted) - 1
    assert convert("sha1", "new", "back")["status"] == "already-converted"
    vcs("convert", "--update", "new", "back")
    git("clone", "--mirror", url("new"), "mirror")
    convert("sha1", "mirror", "mirror-back")
    shutil.copytree("new", "in-place")
    vcs("convert", "--hash=sha1", "--in-place", "in-place")

    for repo in ("back", "mirror-back", "in-place"):
        assert read_refs(repo) == wanted
    export("new", "--remove")
    assert list(aliases("new")) == ["20240101"]


def test_aliases_do_not_cross_the_bridge(names):
    wanted, made = read_refs("old"), aliases("new")
    git("clone", "--mirror", url("new"), "no-table")
    assert git("ls-remote", upload_pack("sha1"), url("no-table")).out == git("ls-remote", "old").out
    served_clone("new", "served", "sha1", "--mirror")
    clone(url("new"), "helped", "sha1", "--mirror")
    for repo in ("served", "helped"):
        assert read_refs(repo) == wanted
        git("-C", repo, "push", "--mirror", *([receive_pack("sha1")] if repo == "served" else []))
        assert aliases("new") == made

    init("forge", "sha1", bare=True)
    git("-C", "new", "push", "--mirror", f"vcs::{url('forge')}")
    assert read_refs("forge") == wanted


def subtree(repo, *args):
    return git("subtree", *args, "-q", "--prefix=vendor", cwd=repo).text


@pytest.mark.parametrize("flags", [["--squash"], []])
def test_git_subtree_goes_on_after_a_conversion(flags, monkeypatch):
    library = init("lib", "sha1")
    commit("lib", "library")
    init("app", "sha1")
    commit("app", "application")
    subtree("app", "add", *flags, library, "main")
    commit("app", "patched", "vendor/patch")
    if not flags:
        subtree("app", "split", "--rejoin")
        commit("app", "patched again", "vendor/patch")
    split = subtree("app", "split")
    split = expected("app", "sha256").names[split]
    before = read_refs("app")
    vcs("convert", "--in-place", "app")
    export("app", "--all")
    vcs("convert", "--undo", "app")
    assert read_refs("app") == before

    for repo in ("app", "lib"):
        vcs("convert", "--in-place", repo)

    assert subtree("app", "split") == split
    git("clone", url("app"), "clone")
    monkeypatch.setenv("LIBRARY", str(library))
    shell(examples("old-ids.md", "Aliases")[0], cwd="clone")
    assert subtree("clone", "split") == split
    commit("lib", "more")
    for repo in ("app", "clone"):
        subtree(repo, "pull", *flags, "-m", "Update", library, "main")
        assert Path(repo, "vendor/file").read_text() == "library\nmore\n"


def test_ids_that_an_earlier_rewrite_left_keep_resolving():
    history("old", "sha1")
    gone = "9e" * 20
    git("-C", "old", "update-ref", f"refs/replace/{gone}", "topic")
    assert git("-C", "old", "show", "-s", "--format=%s", gone).text == "commit 3"
    wanted = read_refs("old")
    convert("sha256", "old", "new")
    assert aliases("new") == {}
    assert vcs("-C", "new", "rev-parse", gone).text == rev("new", "topic")

    export("new")
    vcs("convert", "--in-place", "old")

    for repo in ("new", "old"):
        assert git("-C", repo, "show", "-s", "--format=%s", gone).text == "commit 3"
    convert("sha1", "new", "back")
    vcs("convert", "--hash=sha1", "--in-place", "old")
    assert read_refs("back") == read_refs("old") == wanted
