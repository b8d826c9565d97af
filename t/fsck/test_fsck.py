"""`vcs fsck` gives stock git's verdicts, and finds any damage to a file."""

import hashlib
import random
import re
import struct
import zlib

import pytest

from repos.builder import ABSENT, PEOPLE, WHO, Repo, encode
from support import GIT_VERSION, case_names, files, git, needs_git, vcs
from support.state import flip

PROBLEM = re.compile(r"(error|warning) in (\w+) (\w+): (\w+): (.*)")


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo").init()


def fsck(path, *flags, status=None):
    return vcs("-C", path, "fsck", *flags, status=status)


def git_fsck(path, *flags):
    return git("-C", path, "fsck", *flags, status=None)


def problems(result):
    """The lines on syntax. git alone adds an offset to one and a name to another."""
    found = (match.groups() for match in map(PROBLEM.fullmatch, result.err.splitlines()) if match)
    return {(*start, check, "" if check in ("nulInHeader", "badTagName") else text) for *start, check, text in found}


def listed(result, word):
    return sorted(line for line in result.lines if line.startswith(word))


# git calls a dangling symbolic ref an error, and the unstored empty tree missing.
HARMLESS = ("odd-refs", "plain")


@pytest.mark.parametrize("name", case_names("ok") + case_names("policy"))
def test_verdict_is_gits(case, name):
    ours, theirs = fsck(case(name)), git_fsck(case(name))
    assert ours.status == (name not in HARMLESS and theirs.status != 0), ours.err + theirs.err
    assert problems(ours) >= problems(theirs)
    assert {problem[2] for problem in problems(ours)} == {problem[2] for problem in problems(theirs)}
    # An older git overlooks the indexes of other work trees.
    if name != "workspace" or GIT_VERSION >= (2, 41):
        assert listed(ours, "dangling") == listed(theirs, "dangling")


@pytest.mark.parametrize("name", [name for name in case_names("damaged") if name != "partial"])
def test_damage_is_named(case, name):
    path = case(name)
    before = files(path)
    result = fsck(path, status=1)
    culprits = path.with_name(f"{name}.culprit").read_text().splitlines()
    assert any(culprit in result.text + result.err for culprit in culprits), result
    assert files(path) == before


def test_partial_clone_may_lack_only_what_is_promised(private_case):
    partial = Repo(private_case("partial"))
    assert fsck(partial.path, status=0).err == ""
    partial.ref("heads/new", partial.commit(partial.tree(("100644", "file", ABSENT))))
    assert listed(fsck(partial.path, status=1), "missing") == [f"missing blob {ABSENT}"]


def write_odd_objects(repo):
    blob, tree = repo.blob("text\n"), repo.tree()
    root = repo.commit(tree)
    for who in (
        *("<a> 1 +0000", "A 1 +0000", "A> <a> 1 +0000", "A<a> 1 +0000", "A <a 1 +0000", "A <a<> 1 +0000"),
        *("A <a>1 +0000", "A <a> 01 +0000", "A <a> 0 +0000", "A <a> 1", "A <a> x +0000", "A <a> 1 0000"),
        *("A <a> 1 +000", "A <a> 1 +0000 ", f"A <a> {2**63} +0000", f"A <a> {2**63 - 1} -1200", "A\0 <a> 1 +0000"),
    ):
        repo.commit(tree, headers=f"author {WHO}\ncommitter {who}\n")
    for headers in (f"committer {WHO}\n", f"author {WHO}\n", f"author {WHO}\n{PEOPLE}"):
        repo.commit(tree, headers=headers)
    repo.commit(tree, body="x-unterminated")
    repo.commit(tree, body="\nnul\0\n")
    for name in ("fine/name", "a..b", "a.lock", "a b", ".a", "a.", "a@{", "a//b", "@"):
        repo.store("tag", encode(f"object {root}\ntype commit\ntag {name}\ntagger {WHO}\n"))
    for tagger in ("", "tagger nobody\n"):
        repo.store("tag", encode(f"object {root}\ntype commit\ntag v1\n{tagger}\nrelease\n"))
    for name in (
        *(".", "..", "...", "a/b", ".git", ".GiT", ".git . ", ".git:x", "GIT~1", "git~2", ".gitx", "a\\.git"),
        *(".g\u200cit", "\ufeff.git\u206f", ".g\u2010it"),
    ):
        repo.tree(("100644", name, blob))
    for name in (
        ".gitmodules",
        "GITMOD~4",
        "gitmod~5",
        "gi7eba~9",
        "gi7~1000",
        "~1000000",
        "gi7~100",
        "a\\.gitmodules",
    ):
        repo.tree(("120000", name, blob))
    for name in (".gitattributes", ".gitignore", ".mailmap", "maba30~1"):
        repo.tree(("120000", name, blob))
    for mode in ("100664", "100600", "0100644"):
        repo.tree((mode, "a", blob))
    for names in ("b a", "a a", "a a.b a.b.c a.b/ b", "a a.b a/", "a.b a/", "a/ a.b", "a a.b a0/"):
        repo.tree(*(("40000", n[:-1], tree) if n[-1] == "/" else ("100644", n, blob) for n in names.split()))


@pytest.mark.parametrize("flags", [(), ("--strict",)])
def test_syntax_is_judged_in_gits_words(repo, flags):
    write_odd_objects(repo)
    expected = problems(git_fsck(repo.path, *flags))
    assert len({problem[3] for problem in expected}) >= 27
    assert problems(fsck(repo.path, *flags, status=1)) == expected


def test_files_that_git_acts_on_are_judged_in_gits_words(repo):
    urls = ("-x", "./a%0Ab", "../../:x", "..//x", "../x", "https:///x", "https::x", "http://h/%0a", "https://u@h:1/x")
    settings = [f"url = {url}" for url in urls] + ["path = -x", "path = x", "update = !x", "update = none", "= ="]
    for setting in settings:
        repo.tree(("100644", ".gitmodules", repo.blob(f'[submodule "a"]\n{setting}\n')))
    for name in ("../a", "a/..", "a..", ""):
        repo.tree(("100644", ".gitmodules", repo.blob(f'[submodule "{name}"]\npath = a\n')))
    for size in (2047, 2048):
        repo.tree(("100644", ".gitattributes", repo.blob("x" * size + "\n")))
    repo.tree(("100644", ".gitmodules", ABSENT))
    repo.tree(("40000", ".gitmodules", repo.tree(("100644", "a", repo.blob("")))))
    expected = problems(git_fsck(repo.path))
    assert len({problem[3] for problem in expected}) >= 7 + (GIT_VERSION >= (2, 40))
    ours = problems(fsck(repo.path, status=1))
    assert ours >= expected
    assert [problem[3] for problem in ours - expected] in ([], ["gitattributesLineLength"])


def test_malformed_links_and_wrong_types_are_errors(repo):
    blob = repo.blob("text\n")
    bad_tree = repo.store("tree", b"100644 a\0short")
    bad_parent = repo.commit(repo.tree(), "none")
    wrong = repo.tree(("40000", "dir", blob))
    (repo.path / "refs/heads/blob").write_text(f"{blob}\n")
    err = fsck(repo.path, status=1).err
    assert f"error in tree {bad_tree}: badTree: cannot be parsed as a tree" in err
    assert f"error in commit {bad_parent}: badParentSha1: " in err
    assert f"error in tree {wrong}: wrong object type in link: {blob} is a blob, not a tree" in err
    assert "error: refs/heads/blob: not a commit" in err


def test_configuration_excuses_problems(repo, tmp_path):
    tree = repo.tree(("0100644", "a", repo.blob("")))
    commit = repo.commit(tree, headers=PEOPLE.replace("+0000", "+0"))
    (tmp_path / "skip").write_text(f"# old tools wrote these\r\n\r\n{tree}  # padded\r\n")
    repo.git("config", "fsck.skipList", tmp_path / "skip")
    repo.git("config", "fsck.badTimezone", "warn")
    found = problems(fsck(repo.path, "--strict", status=0))
    assert found == problems(git_fsck(repo.path, "--strict"))
    assert [problem[:4] for problem in found] == [("warning", "commit", commit, "badTimezone")]
    repo.git("config", "fsck.badTimezone", "maybe")
    assert "expected 'error', 'warn' or 'ignore'" in fsck(repo.path, status=1).err


def write_tree_versions(repo, seed):
    """Versions of one large directory, a few of them faulty, packed as deltas of each other."""
    rng = random.Random(seed)
    blobs = [repo.blob(f"{n}\n") for n in range(400)]
    entries = {f"f{n:03}0": rng.choice(blobs) for n in range(150)}
    trees = []
    for version in range(150):
        entries[f"f{rng.randrange(150):03}{rng.randrange(3)}"] = rng.choice(blobs)
        if version % 2:
            del entries[rng.choice(list(entries))]
        rows = [("100644", name, oid) for name, oid in sorted(entries.items())]
        at = rng.randrange(len(rows))
        if version % 10 == 1:
            rows = rows[at:] + rows[:at]
        elif version % 10 == 2:
            rows.insert(at, rows[at])
        elif version % 10 == 3:
            rows[at] = ("0100644", rows[at][1], f"{version:040}")
        trees.append(repo.tree(*rows))
    for n, tree in enumerate(rng.sample(trees, 40)):
        (repo.path / f"refs/tags/{n}").write_text(f"{tree}\n")
    repo.git("pack-objects", "--delta-base-offset", repo.path / "objects/pack/pack", stdin="\n".join(trees) + "\n")
    repo.git("prune-packed")


@pytest.mark.parametrize("seed", range(3))
def test_trees_stored_as_deltas_are_judged_whole(repo, seed):
    write_tree_versions(repo, seed)
    for flags, word in (((), "dangling"), (("--unreachable",), "unreachable")):
        ours, theirs = fsck(repo.path, *flags, "--threads=1", status=1), git_fsck(repo.path, *flags)
        assert problems(ours) == problems(theirs) != set()
        assert listed(ours, "missing") == listed(theirs, "missing") != []
        assert listed(ours, word) == listed(theirs, word) != []
        assert fsck(repo.path, *flags, "--threads=5") == ours


def test_long_lists_of_links_are_followed_to_the_end(repo):
    blob = repo.blob("")
    tree = repo.tree(*(("100644", f"{n:05}", blob) for n in range(20000)), ("100644", "last", ABSENT))
    (repo.path / "refs/heads/main").write_text(repo.commit(tree, *[repo.commit(tree)] * 2000, "1" * 40) + "\n")
    assert listed(fsck(repo.path, status=1), "missing") == [f"missing blob {ABSENT}", f"missing commit {'1' * 40}"]


def test_every_fault_is_reported_as_text_and_json(repo):
    tree = repo.tree(("100644", "file", ABSENT))
    repo.ref("heads/main", repo.commit(tree))
    loose = repo.commit(tree, headers=PEOPLE.replace("+0000", "+0"))
    faults = [f"broken link from    tree {tree}", f"              to    blob {ABSENT}", f"missing blob {ABSENT}"]
    assert fsck(repo.path, status=1).lines == [*faults, f"dangling commit {loose}"]
    for flag in ("--no-dangling", "--quiet"):
        assert fsck(repo.path, flag, status=1).lines == faults
    quick = fsck(repo.path, "--connectivity-only", "--no-dangling", status=1)
    assert (quick.lines, quick.err) == (faults, "")

    report = fsck(repo.path, "--json", status=1).json
    assert (report["objects"], report["errors"], report["warnings"]) == (3, 3, 0)
    syntax, link, missing, dangling = report["findings"]
    assert (syntax["kind"], syntax["check"], syntax["object"]["id"]) == ("syntax", "badTimezone", loose)
    assert (link["object"]["id"], link["target"]) == (tree, missing["object"])
    assert missing["object"] == {"type": "blob", "id": ABSENT}
    assert (dangling["kind"], dangling["severity"]) == ("dangling", "info")


def test_a_good_copy_stands_in_for_a_damaged_one(repo):
    blob = repo.history().id("main:text")
    repo.pack()
    repo.loose(blob).parent.mkdir(exist_ok=True)
    repo.loose(blob).write_bytes(zlib.compress(b"blob 6\0other\n"))
    result = fsck(repo.path, status=1)
    assert blob in result.err
    assert result.lines == []


def test_wrong_crc_is_found_behind_a_right_checksum(repo):
    index = repo.history().pack().with_suffix(".idx")
    (count,) = struct.unpack_from(">I", index.read_bytes(), 8 + 255 * 4)
    ids = 8 + 256 * 4
    flip(index, 8 * (ids + 20 * count))
    data = index.read_bytes()[:-20]
    index.write_bytes(data + hashlib.sha1(data).digest())
    assert re.search(f"{data[ids : ids + 20].hex()}.*wrong CRC", fsck(repo.path, status=1).err)


def assert_flips_are_found(repository, path):
    """The header, the trailer and a seeded sample of what lies between."""
    bits = 8 * path.stat().st_size
    for bit in (*range(0, 96, 7), bits - 1, *random.Random(1).sample(range(bits), 60)):
        flip(path, bit)
        assert path.stem in fsck(repository, status=1).err, f"bit {bit}"
        flip(path, bit)
    assert fsck(repository, status=0).err == ""


@pytest.mark.parametrize("suffix", [".pack", ".idx"])
def test_flipped_bits_in_a_pack_are_found(repo, suffix):
    assert_flips_are_found(repo.path, repo.history().pack("--delta-base-offset").with_suffix(suffix))


@pytest.mark.parametrize("algorithm", ["sha256", "blake2b", "highwayhash"])
def test_converted_repositories_and_their_tables_are_checked(case, tmp_path, algorithm):
    converted = tmp_path / "converted"
    vcs("convert", f"--hash={algorithm}", case("plain"), converted)
    table = max((path for path in (converted / "vcs").rglob("*") if path.is_file()), key=lambda p: p.stat().st_size)
    assert_flips_are_found(converted, table)


@pytest.fixture(params=["files", pytest.param("reftable", marks=needs_git(2, 45))])
def work(request, tmp_path):
    flags = ["--ref-format=reftable"] if request.param == "reftable" else []
    repo = Repo(tmp_path / "work").init(*flags, bare=False)
    repo.git("commit", "--allow-empty", "-m", "first")
    return repo


def stage(path, text):
    (path / "file").write_text(text)
    git("-C", path, "add", "file")
    return git("-C", path, "rev-parse", ":file").text


def remove_object(work, oid):
    (work.path / ".git/objects" / oid[:2] / oid[2:]).unlink()


def test_reflogs_are_roots_unless_told_otherwise(work):
    dropped = work.id()
    work.git("commit", "--allow-empty", "--amend", "-m", "second")
    assert fsck(work.path, status=0).lines == git_fsck(work.path).lines == []
    expected = [f"dangling commit {dropped}"]
    assert fsck(work.path, "--no-reflogs").lines == git_fsck(work.path, "--no-reflogs").lines == expected
    remove_object(work, dropped)
    for result in (fsck(work.path, status=1), git_fsck(work.path)):
        assert f"error: refs/heads/main: invalid reflog entry {dropped}" in result.err.splitlines()
    fsck(work.path, "--no-reflogs", status=0)


def test_every_work_tree_gives_roots(work, tmp_path):
    linked = tmp_path / "linked"
    work.git("worktree", "add", "--detach", linked)
    git("-C", linked, "commit", "--allow-empty", "-m", "detached")
    head = git("-C", linked, "rev-parse", "HEAD").text
    blobs = [stage(work.path, "here"), stage(linked, "there")]
    for path in (work.path, linked):
        assert fsck(path, "--no-reflogs", "--unreachable", status=0).lines == []
    for oid in (head, *blobs):
        remove_object(work, oid)
    result = fsck(work.path, status=1)
    assert result.lines == sorted(f"missing blob {oid}" for oid in blobs)
    assert f"worktrees/linked/HEAD: invalid sha1 pointer {head}" in result.err
    assert f"worktrees/linked/index: invalid sha1 pointer {blobs[1]}" in result.err


def test_damaged_index_is_found_and_nothing_is_called_dangling(work):
    stage(work.path, "staged")
    flip(work.path / ".git/index", 8 * 14)
    result = fsck(work.path, status=1)
    assert re.search("index.*checksum", result.err)
    assert result.lines == []


def test_unreadable_refs_hide_no_others(repo):
    repo.ref("heads/main", repo.commit(repo.tree(("100644", "file", ABSENT))))
    for name in ("first", "second"):
        (repo.path / "refs/heads" / name).write_text("garbage\n")
    result = fsck(repo.path, status=1)
    assert [result.err.count(f"refs/heads/{name}") for name in ("first", "second")] == [1, 1]
    assert listed(result, "missing") == [f"missing blob {ABSENT}"]


def test_wrong_pair_is_found_behind_a_right_checksum(repo, tmp_path):
    """The blob is one of those in the sample: its id starts with a multiple of 16."""
    text = next(t for t in map(str, range(999)) if hashlib.sha256(encode(f"blob {len(t)}\0{t}")).digest()[0] % 16 == 0)
    right = repo.blob(text)
    wrong = f"{right[:-1]}{int(right[-1], 16) ^ 1:x}"
    vcs("convert", "--hash=sha256", repo.path, "new")
    (table,) = tmp_path.glob("new/vcs/map/sha1/*.map")
    data = table.read_bytes()[:-32].replace(bytes.fromhex(right), bytes.fromhex(wrong))
    table.chmod(0o644)
    table.write_bytes(data + hashlib.sha256(data).digest())
    assert f"{wrong} instead of {right}" in fsck("new", status=1).err
