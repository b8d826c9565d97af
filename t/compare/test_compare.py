"""`vcs compare` accepts what a conversion makes, and nothing else."""

import random
import shutil
from pathlib import Path

import pytest

from support import ROOT, case_names, git, read_objects, run, vcs
from support.compare import Forger, compare, kinds, store
from support.convert import ABSENT, convert, reachable, rev
from support.state import flip

OTHER_ID = "12" * 32


def commit(repo, message, **contents):
    for name, text in contents.items():
        path = Path(repo, name.replace("__", "/"))
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    git("-C", repo, "add", "-A")
    git("-C", repo, "commit", "--allow-empty", "-m", message, f"--date={1600000000 + sum(message.encode())} +0000")
    return rev(repo, "HEAD")


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """Three commits and a signed tag, to be only read."""
    repo = tmp_path_factory.mktemp("small")
    git("init", repo)
    commit(repo, "one", a="a\n", dir__b="b\n")
    commit(repo, "two", dir__b="changed\n")
    commit(repo, "three", c="c\n")
    signature = "-----BEGIN PGP SIGNATURE-----\n\nAAAA\n-----END PGP SIGNATURE-----\n"
    git("-C", repo, "tag", "-a", "-m", f"Release\n{signature}", "v1", "HEAD~1")
    return repo


@pytest.fixture
def old(small):
    return shutil.copytree(small, Path("old"))


def differences(old, new, *flags):
    return [(d["ref"], d["path"], d["message"]) for d in compare(old, new, *flags, status=1)["differences"]]


@pytest.mark.parametrize("name", case_names("ok"))
def test_every_sound_case_passes(case, name, request):
    source = case(name)
    convert("sha1" if name == "sha256" else "sha256", source, "new")
    report = compare(source, "new")
    assert not report["padded"]
    if name in ("plain", "churn", "alternates", "odd-tags"):
        # git lists the empty tree too.
        assert sum(report["objects"].values()) == len(reachable(source, "--all"))
    if request.config.getoption("exhaustive") or name in ("notes", "replace-refs", "odd-signatures"):
        convert("blake3", "new", "third")
        compare("new", "third")
        convert("sha256" if name == "sha256" else "sha1", "third", "back")
        compare(source, "back")
        if name not in ("mixed-hex", "odd-signatures"):  # they have originals to restore
            compare("third", "back")


@pytest.mark.threaded
def test_packing_and_threads_make_no_difference(case):
    convert("sha256", case("churn"), "new")
    report = compare(case("churn"), "new", "--threads=1")
    git("-C", "new", "repack", "-adf", "--window=3", "--depth=7")
    shutil.rmtree("new/vcs")
    assert compare(case("churn"), "new", "--threads=4") == report


@pytest.mark.parametrize("name", ["plain", "odd-signatures", "odd-trees", "odd-commits", "extra-headers", "signed-ssh"])
def test_a_flipped_bit_in_any_object_is_caught(case, name, request):
    convert("sha256", case(name), "new")
    forger, rng = Forger("new"), random.Random(name)
    roots = [value for value in forger.refs.values() if value in forger.objects]
    for oid in roots:
        roots += [link for link in forger.links[oid] if link in forger.objects and link not in roots]
    victims = sorted(oid for oid in set(roots) if forger.objects[oid][1])
    for victim in victims * 3 if request.config.getoption("exhaustive") else rng.sample(victims, 5):
        body = bytearray(forger.objects[victim][1])
        body[rng.randrange(len(body))] ^= 1 << rng.randrange(8)
        forged = forger.forge(victim, bytes(body))
        compare(case(name), forger.copy, status=1)
        (forger.copy / "objects" / forged[:2] / forged[2:]).unlink()


def test_each_changed_object_is_reported_once_and_where_it_is(small):
    convert("sha256", small, "new")
    forger = Forger("new")
    forged = forger.replace("main~2:dir/b", b"b", b"B")
    [found] = compare(small, forger.copy, status=1)["differences"]
    assert (found["path"], found["commit"]) == ("dir/b", rev(small, "main~2"))
    assert (found["old"], found["new"]) == (rev(small, "main~2:dir/b"), forged)

    tree, parent, tag = rev("new", "main:"), rev("new", "main~1"), forger.objects[rev("new", "v1")][1]
    head, signature, message = tag.partition(tag[tag.index(b"gpgsig") : tag.index(b"\nRelease")])
    for revision, before, after, expected in [
        ("main~1", b"\ntwo", b"\nTwo", ["the commits differ in the message"]),
        ("main~1", b"author Test", b"author Best", ["the commits differ in the 'author' header"]),
        ("main", f"parent {parent}\n".encode(), b"", ["the commits differ in the 'parent' header"]),
        ("main", b"\n\n", b"\nextra 1\n\n", ["the commits differ in the 'extra' header"]),
        ("main", tree.encode(), tree.upper().encode(), ["the commits differ in the letter case of an id"]),
        ("main:", b"100644 a", b"100755 a", ["the entry 'a' has mode 100644 in OLD and 100755 in NEW"]),
        ("main:", b" c\0", b" d\0", ["only OLD has the entry 'c'", "only NEW has the entry 'd'"]),
        ("main:", bytes.fromhex(rev("new", "main:c")), bytes(32), ["only NEW has the all-zero id here"]),
        ("main:", bytes.fromhex(rev("new", "main:c")), bytes.fromhex(OTHER_ID), ["the object is missing from NEW"]),
        ("v1", b"AAAA", b"AAAB", ["the tags differ in the 'gpgsig' header"]),
        ("v1", signature, b"", ["the tags differ in the 'gpgsig' header"]),
        ("v1", tag, head + message + signature[7:].replace(b"\n ", b"\n"), ["the tags differ in the 'gpgsig' header"]),
    ]:
        forger.replace(revision, before, after)
        assert [message for _, _, message in differences(small, forger.copy)] == expected


def test_each_changed_ref_is_reported(small):
    convert("sha256", small, "new")
    git("-C", "new", "update-ref", "refs/heads/extra", "main")
    git("-C", "new", "update-ref", "refs/heads/main", "main~1")
    git("-C", "new", "symbolic-ref", "HEAD", "refs/heads/extra")
    git("-C", "new", "tag", "-d", "v1")
    assert sorted(differences(small, "new")) == [
        ("HEAD", None, "it names refs/heads/main in OLD and refs/heads/extra in NEW"),
        ("refs/heads/extra", None, "only NEW has this ref"),
        ("refs/heads/main", None, "the commits differ in the 'author' header"),
        ("refs/tags/v1", None, "only OLD has this ref"),
    ]
    git("-C", "new", "update-ref", "--no-deref", "HEAD", "extra")
    assert differences(small, "new", "--exclude=refs") == [
        ("HEAD", None, "only in OLD is it a symbolic ref, to refs/heads/main")
    ]
    quiet = vcs("compare", "-q", "--statement=statement", small, "new", status=1)
    assert quiet.lines[0] == "Differences:" and "  refs/tags/v1: only OLD has this ref" in quiet.lines
    assert not Path("statement").exists()


def test_filters_choose_the_refs_of_both(small):
    convert("sha256", small, "new", "--refs=refs/tags")
    assert differences(small, "new") == [("refs/heads/main", None, "only OLD has this ref")]
    assert compare(small, "new", "--refs=refs/tags")["objects"]["commit"] == 2
    assert vcs("compare", "-q", "--exclude=refs/heads/*", small, "new").out == b""
    assert "chooses no ref" in vcs("compare", "--refs=main", small, "new", status=1).err


def test_damage_is_a_difference_unless_it_is_olds_debris(old):
    git("-C", old, "repack", "-ad")
    convert("sha256", old, "new")
    store(old / ".git", "blob", b"debris", oid=ABSENT)
    assert kinds(compare(old, "new")["unchecked"]) == ["damaged"]

    # The pack holds a copy of OLD's very stream, but for one bit.
    [index] = Path("new/objects/pack").glob("*.idx")
    blob = rev("new", "main:a")
    listing = [line.split() for line in git("-C", "new", "show-index", stdin=index.read_bytes()).lines]
    offset = next(int(offset) for offset, oid, _ in listing if oid == blob)
    flip(index.with_suffix(".pack"), 8 * (offset + 4))
    [found] = compare(old, "new", status=1)["differences"]
    assert (found["kind"], found["path"], found["new"]) == ("damaged", "a", blob)


def test_an_object_under_the_id_of_another_is_caught(case):
    convert("sha256", case("loose-only"), "new")
    objects = read_objects("new")
    shutil.rmtree("new/objects/pack")
    for kind, body in objects.values():
        store("new", kind, body)
    compare(case("loose-only"), "new")
    for kind in ("blob", "tree", "commit"):
        oid, other = [oid for oid in sorted(objects) if objects[oid][0] == kind][:2]
        store("new", *objects[other], oid=oid)
        [found] = compare(case("loose-only"), "new", status=1)["differences"]
        assert found["new"] == oid and "hash mismatch" in found["message"]
        store("new", *objects[oid])


def test_absent_commits_are_listed_and_keep_one_id(old, case):
    for path in ("first", "second"):
        git("-C", old, "update-index", "--add", "--cacheinfo", f"160000,{ABSENT},{path}")
    git("-C", old, "commit", "-m", "gitlinks")
    convert("sha256", old, "padded", "--missing=pad")
    [found] = compare(old, "padded")["padded"]
    assert (found["kind"], found["path"], found["old"]) == ("gitlink", "first", ABSENT)

    Path("map").write_text(f"# vcs-map 1 sha1 sha256\n{ABSENT} {OTHER_ID}\n")
    convert("sha256", old, "new", "--map=map")
    assert [(found["old"], found["new"]) for found in compare(old, "new")["unchecked"]] == [(ABSENT, OTHER_ID)]
    forger = Forger("new")
    forger.replace("main:", b"second\0\x12", b"second\0\x13")
    assert differences(old, forger.copy) == [
        ("refs/heads/main", "second", f"elsewhere NEW has {OTHER_ID} for this id of OLD")
    ]

    convert("sha256", case("absent-mergetag"), "shallow", "--missing=pad")
    assert set(kinds(compare(case("absent-mergetag"), "shallow")["padded"])) == {"header", "shallow_parent"}
    Path("shallow/shallow").unlink()
    assert kinds(compare(case("absent-mergetag"), "shallow", status=1)["differences"]) == ["shallow"]


def test_the_backup_and_its_submodules_serve_as_old(private_case):
    repo = private_case("submodule")
    vcs("convert", "--in-place", repo)
    backup = repo / ".git/vcs/backups/1"
    report = compare(backup, repo)
    assert report["checked_gitlinks"] >= 3 and not report["unchecked"]
    assert "vcs/backups" in vcs("compare", repo, repo, status=2).err


def test_gitlinks_are_followed_into_the_submodules_given(old, small):
    git("init", "top")
    git("-C", "top", "update-index", "--add", "--cacheinfo", f"160000,{rev(old, 'main')},sub")
    git("-C", "top", "commit", "-m", "top")
    convert("sha256", old, "sub")
    given = ("--old-submodule=old", "--new-submodule=sub")
    for number, target in enumerate([rev("sub", "main"), rev("sub", "main~1"), OTHER_ID]):
        Path("map").write_text(f"# vcs-map 1 sha1 sha256\n{rev(old, 'main')} {target}\n")
        convert("sha256", "top", f"new{number}", "--map=map")
        assert kinds(compare("top", f"new{number}")["unchecked"]) == ["gitlink"]
        report = compare("top", f"new{number}", *given, status=int(number > 0))
        assert kinds(report["differences"]) == [[], ["object"], ["missing"]][number]
        assert (report["checked_gitlinks"], report["unchecked"]) == (1, [])
    assert "uses sha1" in vcs("compare", given[0], f"--new-submodule={small}", "top", "new0", status=1).err


def test_notes_must_stay_on_their_objects(old):
    lost = git("-C", old, "commit-tree", "-m", "amended away", "main:").text
    for revision in ("main", "main~1", lost):
        git("-C", old, "notes", "add", "-m", f"on {revision}", revision)
    git("-C", old, "update-ref", "refs/namespaces/n/refs/notes/commits", "refs/notes/commits")
    convert("sha256", old, "new")
    report = compare(old, "new")
    assert (kinds(report["by_design"]), kinds(report["unchecked"])) == (["rekeyed"] * 2, ["notes"] * 2)

    forger, noted = Forger("new"), rev("new", "main").encode()
    note = bytes.fromhex(git("-C", "new", "notes", "list", "main").text)
    for before, after in [
        (noted, rev("new", "main~2").encode()),
        (noted, OTHER_ID.encode()),
        (noted, rev(old, "main").encode()),
        (note, bytes.fromhex(rev("new", "main:a"))),
        (b"100644 " + noted + b"\0" + note, b""),
        (b"100644 " + noted, b"100644 0\0" + note + b"100644 " + noted),
    ]:
        forger.replace("refs/notes/commits:", before, after)
        assert set(kinds(compare(old, forger.copy, status=1)["differences"])) == {"notes"}
    forger.replace("refs/notes/commits", b"author Test", b"author Best")
    compare(old, forger.copy, status=1)
    forger.replace("refs/notes/commits", *(rev("new", f"refs/notes/commits{up}:").encode() for up in ("", "^")))
    assert any("moves 0 notes" in message for _, _, message in differences(old, forger.copy))
    git("-C", "new", "update-ref", "refs/notes/commits", "refs/notes/commits^")
    assert set(kinds(compare(old, "new", status=1)["differences"])) == {"notes"}


def test_replace_refs_must_replace_the_same_objects(old):
    lost = git("-C", old, "commit-tree", "-m", "replaced", "main:").text
    for name in (f"replace/{lost}", f"replace/{ABSENT}", f"namespaces/n/refs/replace/{rev(old, 'main~1')}"):
        git("-C", old, "update-ref", f"refs/{name}", "main")
    convert("sha256", old, "new")
    report = compare(old, "new")
    assert (kinds(report["by_design"]), report["unchecked"]) == (["renamed"] * 3, [])
    git("-C", "new", "update-ref", "-d", f"refs/namespaces/n/refs/replace/{rev('new', 'main~1')}")
    git("-C", "new", "update-ref", f"refs/namespaces/n/refs/replace/{rev('new', 'main~2')}", "main")
    assert kinds(compare(old, "new", status=1)["differences"]) == ["ref", "ref"]


def test_aliases_and_the_published_table_are_additions(old):
    lost = git("-C", old, "commit-tree", "-m", "only an alias reaches it", "main:").text
    git("-C", old, "update-ref", f"refs/replace/{ABSENT}", "main")
    convert("sha256", old, "new")
    vcs("-C", "new", "map", "export", "--format=ref")
    for name, value in ((rev(old, "main")[:9], "main"), (ABSENT, "main"), (lost, lost)):
        git("-C", "new", "update-ref", f"refs/{name}", vcs("-C", "new", "rev-parse", value).text)
    assert kinds(compare(old, "new")["by_design"]) == ["alias"] * 3 + ["published_table", "renamed"]
    convert("sha1", "new", "back")
    assert "alias" in kinds(compare("new", "back")["by_design"])
    git("-C", "new", "update-ref", f"refs/{rev(old, 'main~1')}", "main")
    assert kinds(compare(old, "new", status=1)["differences"]) == ["alias"]


def test_a_restored_original_is_compared_the_other_way_round(case):
    convert("sha256", case("mixed-hex"), "new")
    convert("sha1", "new", "back")
    assert all("compare NEW with OLD" in message for _, _, message in differences("new", "back"))
    compare("back", "new")


def test_forks_are_read_through_their_alternates(small):
    git("clone", "--bare", "--shared", small, "fork")
    git("-C", "fork", "branch", "own", git("-C", "fork", "commit-tree", "-m", "own", "-p", "main", "main:").text)
    convert("sha256", small, "parent")
    convert("sha256", "fork", "new", "--reference=parent")
    assert compare("fork", "new")["objects"]["commit"] == 4


def test_what_a_partial_clone_lacks_is_unchecked(old):
    git("-C", old, "config", "uploadpack.allowFilter", "true")
    git("clone", "--mirror", "--filter=blob:none", f"file://{old.resolve()}", "partial")
    convert("sha256", old, "new")
    assert kinds(compare("partial", "new")["unchecked"]) == ["promised"] * 4
    assert kinds(compare("new", "partial", status=1)["differences"]) == ["missing"] * 4


def test_symbolic_refs_to_refs_outside(old):
    for name in ("RELEASE_HEAD", "LATEST"):
        git("-C", old, "update-ref", name, "main~1")
        git("-C", old, "symbolic-ref", f"refs/heads/to-{name}", name)
    convert("sha256", old, "new")
    assert kinds(compare(old, "new")["by_design"]) == ["made_ordinary"]
    git("-C", "new", "update-ref", "RELEASE_HEAD", "main")
    assert [ref for ref, _, _ in differences(old, "new")] == ["RELEASE_HEAD"]


def test_check_layers_keeps_the_translation_out():
    Path("objects/compare").mkdir(parents=True)
    shutil.copytree(ROOT / "objects/map", "objects/map")
    Path("objects/compare/x.c").write_text('#include "objects/format/translate.h"\nint x = map_table_find();\n')
    complaints = run(ROOT / "t/check-layers", status=1).err
    assert "x.c uses objects/format/translate.h" in complaints and "x.c uses map_table_find" in complaints
