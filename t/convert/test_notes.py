"""Notes and replace refs, which have ids in their names, stay attached and convert back."""

import shutil
from pathlib import Path

import pytest

from repos.builder import PEOPLE, Repo, mixed_case
from support import git, read_refs, snapshot, vcs
from support.convert import ABSENT, assert_translated, convert, expected, rev, table
from support.reference import fan_out, object_id

NOTES = "refs/notes/commits"
MESSAGE = "vcs: re-key notes from sha1 to sha256"


@pytest.fixture
def repo(case, tmp_path):
    return Repo(shutil.copytree(case("loose-only"), tmp_path / "old"))


def commit_notes(repo, files):
    """Makes {path: text} the notes of `repo`."""
    lines = "".join(f"100644 {repo.blob(text)}\t{path}\n" for path, text in files.items())
    index = {"GIT_INDEX_FILE": repo.beside("index")}
    git("-C", repo.path, "update-index", "--index-info", stdin=lines, env=index)
    repo.ref("notes/commits", repo.commit(git("-C", repo.path, "write-tree", env=index).text))


def paths(repo):
    return set(git("-C", repo, "ls-tree", "-r", "--name-only", NOTES).lines)


def note(repo, revision, ref=NOTES):
    return git("-C", repo, "notes", "--ref", ref, "show", revision).text


def subjects(repo):
    return git("-C", repo, "log", "--format=%s", NOTES).lines


def round_trip(source):
    """Leaves the SHA-256 form in "new"."""
    convert("sha256", source, "new")
    assert_translated(source, "new", expected(source, "sha256"))
    git("-C", "new", "fsck", "--strict")
    assert convert("sha256", source, "new")["status"] == "already-converted"
    convert("sha1", "new", "back")
    assert snapshot("back") == snapshot(source)
    assert convert("sha1", "new", "back")["status"] == "already-converted"


def test_git_shows_notes_on_the_converted_objects(case):
    round_trip(case("notes"))

    for revision in ("main", "topic/a", "main:text"):
        assert note("new", revision) == f"about {rev(case('notes'), revision)}"
        assert note("new", revision, "fanout") == "fanned out"
    assert subjects("new") == [MESSAGE, *subjects(case("notes"))]
    tip, parent = git("-C", "new", "log", "-2", "--format=%an %ae %ad %cn %ce %cd", NOTES).lines
    assert tip == parent


def test_each_note_keeps_its_fan_out_and_other_files_their_paths(repo):
    a, b, c = (repo.id(f"topic/{name}") for name in "abc")
    others = {"README": "x", f"{b[:2]}/README": "y", f"{b[:2]}.txt": "z", f"docs/{a}": "w", ABSENT: "absent"}
    commit_notes(repo, {a: "flat", f"{b[:2]}/{b[2:]}": "one", f"{c[:2]}/{c[2:4]}/{c[4:]}".upper(): "two", **others})

    round_trip(repo.path)

    a, b, c = (rev("new", f"topic/{name}") for name in "abc")
    assert paths("new") == {a, f"{b[:2]}/{b[2:]}", f"{c[:2]}/{c[2:4]}/{c[4:]}", *others}
    assert [note("new", oid) for oid in (a, b, c)] == ["flat", "one", "two"]


def test_notes_that_want_one_path_are_all_kept(repo):
    old = repo.id()
    commit_notes(repo, {old: "lower", old.upper(): "upper", f"{old[:2]}/{old[2:]}": "deeper"})

    round_trip(repo.path)

    assert sorted(note("new", "main").split()) == ["deeper", "lower", "upper"]


def test_a_file_in_the_way_of_a_directory_is_kept(repo):
    old = repo.id()
    new = expected(repo.path, "sha256").names[old]
    commit_notes(repo, {f"{old[:2]}/{old[2:]}": "note", new[:2]: "file"})

    round_trip(repo.path)

    assert paths("new") == {new, new[:2]}


def test_a_note_on_the_empty_tree_moves_though_it_is_not_stored(repo):
    commit_notes(repo, {object_id("sha1", "tree", b""): "empty"})

    round_trip(repo.path)

    assert paths("new") == {object_id("sha256", "tree", b"")}


def test_many_notes_go_into_a_pack(repo):
    targets = [repo.blob(f"{n}\n") for n in range(60)]
    commit_notes(repo, {f"{oid[:2]}/{oid[2:]}": oid for oid in targets})

    round_trip(repo.path)

    assert "count: 0" in git("-C", "new", "count-objects", "-v").lines
    assert note("new", object_id("sha256", "blob", b"7\n")) == targets[7]


def test_no_commit_is_added_if_no_path_changes(repo):
    commit_notes(repo, {ABSENT: "absent"})
    repo.ref("notes/blob", repo.blob("no commit\n"))
    repo.git("symbolic-ref", "refs/notes/alias", NOTES)

    round_trip(repo.path)

    assert subjects("new") == ["change"]


def test_a_note_on_what_the_filters_leave_out_keeps_its_path(repo):
    secret = repo.ref("heads/secret", repo.step("secret", repo.id()))
    blob = repo.id("secret:text")
    commit_notes(repo, {repo.id(): "public", secret: "hidden", blob: "hidden"})

    convert("sha256", repo.path, "new", "--exclude=refs/heads/secret")

    assert paths("new") == {rev("new", "main"), secret, blob}
    assert not {secret, blob} & table("new").keys()


def test_notes_added_later_convert_back_attached(case):
    convert("sha256", case("notes"), "new")
    git("-C", "new", "notes", "add", "-m", "later", "topic/c")

    convert("sha1", "new", "back")

    assert note("back", "topic/c") == "later"
    assert note("back", "main") == note(case("notes"), "main")
    assert rev("back", f"{NOTES}~3") == rev(case("notes"), NOTES)


def test_a_clone_without_tables_converts_back(case):
    convert("sha256", case("notes"), "new")
    git("clone", "--mirror", "--no-local", "new", "clone")

    convert("sha1", "clone", "back")

    assert snapshot("back") == snapshot(case("notes"))


@pytest.mark.parametrize("name", ["notes", "replace-refs"])
def test_round_trip_through_two_hashes(case, name):
    convert("blake2b", case(name), "first")
    convert("sha256", "first", "second")
    convert("sha1", "second", "back")

    assert snapshot("back") == snapshot(case(name))


@pytest.mark.parametrize("change", ["edit", "swap", "add", "remove", "rename", "author"])
def test_a_commit_that_only_looks_like_ours_is_kept(repo, tmp_path, change):
    commit_notes(repo, {repo.id(): "one", repo.id("topic/a"): "two", "README": "text"})
    convert("sha256", repo.path, "new")
    new = Repo(tmp_path / "new")
    new.algo = "sha256"
    main, topic = new.id(), new.id("topic/a")
    files = {main: "one", topic: "two", "README": "text"} | {
        "edit": {main: "edited"},
        "swap": {main: "two", topic: "one"},
        "add": {new.id("topic/b"): "one"},
        "remove": {topic: None},
        "rename": {"README": None, "NEWS": "text"},
        "author": {},
    }[change]
    tree = new.tree(*(("100644", path, new.blob(text)) for path, text in sorted(files.items()) if text))
    people = PEOPLE.replace("Test", "Other") if change == "author" else PEOPLE
    new.ref("notes/commits", new.commit(tree, new.id(f"{NOTES}^"), headers=people, body=f"\n{MESSAGE}\n"))

    convert("sha1", "new", "back")

    assert subjects("back") == ["vcs: re-key notes from sha256 to sha1", MESSAGE, "change"]
    assert note("back", "main") == files[main]


def test_a_tree_that_unfolds_without_end_is_refused(repo):
    tree = repo.tree(("100644", "x" * 4000, repo.blob("")))
    for _ in range(15):
        tree = repo.tree(*(("40000", name, tree) for name in ("00", "01", "02")))
    repo.ref("notes/commits", repo.commit(tree))

    result = vcs("convert", "--hash=sha256", repo.path, "new", status=1)

    assert NOTES in result.err
    assert not Path("new").exists()


def test_git_applies_converted_replace_refs(case):
    round_trip(case("replace-refs"))

    assert git("-C", "new", "cat-file", "blob", "main:text").text == "replacement"
    assert git("-C", "new", "rev-list", "--count", "light").text == "1"


def replace_refs(repo):
    return {name.removeprefix("refs/replace/") for name in read_refs(repo) if name.startswith("refs/replace/")}


def test_odd_replace_refs_convert_back(repo):
    for name in (ABSENT, repo.id("topic/a").upper()):
        repo.ref(f"replace/{name}", repo.id("topic/b"))
    repo.git("symbolic-ref", "refs/alias", f"refs/replace/{ABSENT}")

    round_trip(repo.path)

    assert replace_refs("new") == {ABSENT.ljust(64, "0"), rev("new", "topic/a").upper()}
    assert git("-C", "new", "log", "-1").err == ""


def test_a_replace_ref_of_an_absent_object_takes_its_given_name(repo):
    repo.ref(f"replace/{ABSENT}", repo.id())
    Path("ids").write_text(f"{ABSENT} {'12' * 32}\n")

    convert("sha256", repo.path, "new", "--map=ids")

    assert replace_refs("new") == {"12" * 32}


def test_an_id_too_long_to_cut_is_kept(tmp_path):
    repo = Repo(tmp_path / "old").init(algo="sha256").history()
    repo.ref(f"replace/{'12' * 32}", repo.id())

    convert("sha1", repo.path, "new")
    convert("sha256", "new", "back")

    assert snapshot("back") == snapshot(repo.path)


def test_two_replace_refs_for_one_object_are_refused(repo):
    for name in (repo.id(), mixed_case(repo.id())):
        (repo.path / "refs/replace").mkdir(exist_ok=True)
        (repo.path / "refs/replace" / name).write_text(repo.id("topic/a") + "\n")

    assert "two replace refs" in vcs("convert", "--hash=sha256", "--dry-run", repo.path, "new", status=1).err


def update(source):
    """Brings "new" level, and checks it against a conversion from scratch."""
    vcs("convert", "--update", source, "new")
    assert read_refs("new") == expected(source, "sha256").refs(read_refs(source))
    git("-C", "new", "fsck", "--strict")


def test_an_update_replaces_the_commit(repo):
    commit_notes(repo, {repo.id(): "first"})
    convert("sha256", repo.path, "new")
    repo.git("notes", "add", "-m", "second", "topic/a")
    repo.git("replace", "topic/b", "topic/c")

    update(repo.path)

    assert subjects("new") == [MESSAGE, *subjects(repo.path)]
    assert [note("new", name) for name in ("main", "topic/a")] == ["first", "second"]


@pytest.mark.parametrize("depth", [0, 1, 2, 3])
def test_an_update_attaches_a_note_whose_object_arrives_later(repo, depth):
    later = Repo(shutil.copytree(repo.path, repo.beside("ahead"))).step("later", repo.id())
    commit_notes(repo, {repo.id(): "first", b"/".join(fan_out(later, depth)).decode(): "early"})
    convert("sha256", repo.path, "new")
    repo.ref("heads/other", repo.step("other", repo.id()))
    update(repo.path)
    repo.ref("heads/later", repo.step("later", repo.id()))

    update(repo.path)

    assert note("new", "later") == "early"


def test_notes_and_replace_refs_in_namespaces(repo):
    git("-C", repo.path, "notes", "add", "-m", "a note")
    git("-C", repo.path, "replace", "--graft", "HEAD")
    plain = {name: oid for name, oid in read_refs(repo.path).items() if name.startswith((NOTES, "refs/replace/"))}
    wanted = expected(repo.path, "sha256").refs(plain)
    prefixes = ("refs/namespaces/a/", "refs/namespaces/a/refs/namespaces/b/")
    for name, oid in plain.items():
        git("-C", repo.path, "update-ref", "-d", name)
        for prefix in prefixes:
            git("-C", repo.path, "update-ref", prefix + name, oid)

    convert("sha256", repo.path, "new")
    found = {name: oid for name, oid in read_refs("new").items() if name.startswith("refs/namespaces/")}
    assert found == {prefix + name: oid for prefix in prefixes for name, oid in wanted.items()}
    convert("sha1", "new", "back")
    assert snapshot("back") == snapshot(repo.path)
