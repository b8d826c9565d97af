"""vcs map build"""

from pathlib import Path

import pytest

from support import case_names, files, git, vcs
from support.convert import ABSENT, convert, expected, rev, table


def build(repo, *flags, status=0):
    return vcs("-C", repo, "map", "build", "--json", *flags, status=status).json


def fresh_clone(source, *flags):
    convert("sha256", source, "server", *flags)
    git("clone", "--mirror", "--no-local", "server", "clone")
    return "clone"


@pytest.mark.parametrize("name", ["plain", "odd-tags", "own-gitlink"])
def test_a_fresh_clone_gets_the_old_ids(case, name):
    clone = fresh_clone(case(name))
    build(clone, "--compat=sha1")
    names = expected(case(name), "sha256").names
    assert table(clone).items() <= names.items()
    assert set(table(clone).values()) >= set(git("-C", clone, "rev-list", "--all").lines)
    assert vcs("-C", clone, "rev-parse", rev(case(name), "main")).text == rev(clone, "main")


@pytest.mark.parametrize("algorithm", ["sha256", "blake2b"])
def test_a_sha1_repository_learns_its_future_ids(private_case, algorithm):
    repo = private_case("plain")
    build(repo, f"--compat={algorithm}", "--threads=2")
    assert table(repo, algorithm) == {new: old for old, new in expected(repo, algorithm).names.items()}


def test_it_adds_only_what_is_new_and_keeps_original_bytes(case):
    source = case("mixed-hex")
    kept = convert("sha256", source, "new")["kept_verbatim"]
    before, stored = table("new"), files("new")
    assert build("new")["added"] == 0
    assert files("new") == stored

    parent = next(oid for oid in kept if git("-C", source, "cat-file", "-t", oid).text == "commit")
    child = git("-C", "new", "commit-tree", "-p", before[parent], "-m", "more", "main^{tree}").text
    old_body = git("-C", "new", "cat-file", "commit", child).out.decode()
    for old, new in before.items():
        old_body = old_body.replace(new, old)
    old_child = git("-C", source, "hash-object", "-t", "commit", "--stdin", stdin=old_body).text

    assert build("new")["added"] == 1
    assert table("new") == {**before, old_child: child}
    original = git("-C", source, "cat-file", "commit", parent).out
    assert vcs("-C", "new", "cat-file", "--as=sha1", "commit", parent).out == original


@pytest.mark.parametrize("name", case_names("policy"))
def test_absent_commits_need_a_choice(private_case, name):
    repo = private_case(name)
    translation, before = expected(repo, "sha256"), files(repo)
    result = vcs("-C", repo, "map", "build", "--compat=sha256", "--json", status=3)
    assert {entry["id"] for entry in result.json["unnamed"]} == set(translation.padded)
    assert "--missing=pad" in result.err
    assert files(repo) == before

    build(repo, "--compat=sha256", "--missing=pad")
    assert table(repo, "sha256") == {new: old for old, new in (translation.names | translation.padded).items()}
    assert build(repo)["added"] == 0


def test_a_clone_of_a_padded_conversion_gets_the_original_ids(case):
    clone = fresh_clone(case("absent-gitlink"), "--missing=pad")
    build(clone, "--compat=sha1", "--missing=pad")
    assert vcs("-C", clone, "rev-parse", "--as=sha1", "main").text == rev(case("absent-gitlink"), "main")
    assert vcs("-C", clone, "map", "export").out == vcs("-C", "server", "map", "export").out


def test_a_map_file_names_absent_commits(private_case):
    repo, name = private_case("absent-gitlink"), "12" * 32
    Path("ids").write_text(f"{ABSENT} {name}\n")
    build(repo, "--compat=sha256", f"--map={Path('ids').resolve()}")
    assert table(repo, "sha256")[expected(repo, "sha256", {ABSENT: name}).names[rev(repo, "main")]] == rev(repo, "main")


def test_a_submodule_names_gitlinks(case):
    library = case("plain")
    tip = rev(library, "main")
    git("init")
    git("update-index", "--add", "--cacheinfo", f"160000,{tip},lib")
    git("commit", "-m", "add a submodule")
    build(".", "--compat=sha256", f"--submodule={library}")
    assert table(".", "sha256")[expected(library, "sha256").names[tip]] == tip


def test_what_a_killed_run_left_does_no_harm(private_case):
    repo = private_case("plain")
    directory = Path(git("-C", repo, "rev-parse", "--absolute-git-dir").text, "vcs/map/sha256")
    directory.mkdir(parents=True)
    (directory / "tmp-killed").write_bytes(b"VCSMAP\r\n")
    build(repo, "--compat=sha256")
    assert set(table(repo, "sha256")) == set(expected(repo, "sha256").names.values())


def test_choosing_the_hash():
    git("init")
    assert "--compat=ALG" in vcs("map", "build", status=1).err
    assert "own hash" in vcs("map", "build", "--compat=sha1", status=1).err
    assert vcs("map", "build", "--compat=sha256", "--quiet").out == b""
    assert table(".", "sha256") == {}
