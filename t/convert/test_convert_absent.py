"""Gitlinks, shallow boundaries and mergetags that name absent commits need a choice."""

import os
from pathlib import Path

import pytest

from support import case_names, git, snapshot, vcs
from support.convert import ABSENT, assert_translated, convert, expected, fsck_findings, rev, table

NAME = "0123456789abcdef" * 4


def shallow_boundary(repo):
    path = Path(repo, "shallow")
    return set(path.read_text().split()) if path.exists() else set()


@pytest.mark.parametrize("name", case_names("policy"))
def test_refusal_lists_every_id_and_the_remedies(case, name):
    absent = expected(case(name), "sha256").padded

    result = vcs("convert", "--hash=sha256", case(name), "new", status=3)
    report = convert("sha256", case(name), "new", status=3)

    for text in (*absent, "--map", "--missing=pad"):
        assert text in result.err
    assert result.err.index("--map") < result.err.index("--missing=pad")
    assert report["status"] == "choice-needed"
    assert {entry["id"] for entry in report["unnamed"]} == set(absent)
    assert os.listdir() == []


def test_refusal_gives_the_whole_path_of_a_gitlink():
    git("init", "source")
    git("-C", "source", "update-index", "--add", "--cacheinfo", f"160000,{ABSENT},third party/deep/lib")
    git("-C", "source", "commit", "-m", "add a submodule")

    assert "third party/deep/lib" in vcs("convert", "--hash=sha256", "source", "new", status=3).err
    report = convert("sha256", "source", "new", status=3)
    assert report["unnamed"] == [{"id": ABSENT, "kind": "gitlink", "path": "third party/deep/lib"}]


def test_refusal_of_a_shallow_clone_suggests_completing_it(case):
    assert "git fetch --unshallow" in vcs("convert", "--hash=sha256", case("shallow"), "new", status=3).err
    assert {entry["kind"] for entry in convert("sha256", case("shallow"), "new", status=3)["unnamed"]} == {
        "shallow-parent"
    }


@pytest.mark.parametrize("name", case_names("policy"))
def test_padding_converts_and_needs_no_flag_on_the_way_back(case, name):
    source = case(name)
    translation = expected(source, "sha256")

    report = convert("sha256", source, "there", "--missing=pad")

    assert_translated(source, "there", translation)
    assert {entry["id"] for entry in report["padded"]} == set(translation.padded)
    assert shallow_boundary("there") == {translation.names[oid] for oid in shallow_boundary(source)}
    assert fsck_findings("there") <= fsck_findings(source, translation.all_names)
    marked = [line for line in vcs("-C", "there", "map", "export").lines if line.endswith(" pad")]
    assert sorted(marked) == sorted(f"{old} {new} pad" for old, new in translation.padded.items())

    convert("sha1", "there", "back")

    assert snapshot("back") == snapshot(source)
    assert shallow_boundary("back") == shallow_boundary(source)


def test_padding_cuts_a_longer_id_and_the_table_restores_it():
    git("init", "--object-format=sha256", "source")
    git("-C", "source", "update-index", "--add", "--cacheinfo", f"160000,{NAME},lib")
    git("-C", "source", "commit", "-m", "add a submodule")

    convert("sha1", "source", "there", "--missing=pad")
    convert("sha256", "there", "back")

    assert rev("there", "main:lib") == NAME[:40]
    assert snapshot("back") == snapshot("source")


def test_padding_is_reported_with_advice_for_clones(case):
    result = vcs("convert", "--hash=sha256", "--missing=pad", case("absent-gitlink"), "new")

    assert "map export" in result.text + result.err


@pytest.mark.parametrize(
    "text",
    [
        f"# vcs-map 1 sha1 sha256\n{ABSENT} {NAME}\n",
        f"# vcs-map 1 sha256 sha1\n{NAME} {ABSENT}\n",
        f"{ABSENT} {NAME}\n",
        f"{NAME} {ABSENT}\n",
    ],
    ids=["forward", "backward", "bare-forward", "bare-backward"],
)
def test_map_names_a_gitlink(case, text):
    source = case("absent-gitlink")
    Path("names").write_text(text)

    report = convert("sha256", source, "there", "--map=names", "--missing=pad")
    convert("sha1", "there", "back")

    assert report["padded"] == []
    assert rev("there", "main:lib") == NAME
    assert_translated(source, "there", expected(source, "sha256", {ABSENT: NAME}))
    assert snapshot("back") == snapshot(source)


def test_shallow_clone_gets_the_ids_of_its_server_through_its_map(case):
    git("clone", "--bare", "--no-local", "--depth=2", case("plain"), "clone")
    convert("sha256", case("plain"), "server")
    Path("names").write_bytes(vcs("-C", "server", "map", "export").out)

    convert("sha256", "clone", "new", "--map=names")

    assert rev("new", "main") == rev("server", "main")
    assert table("new").items() <= table("server").items()
    git("-C", "new", "fetch", "--unshallow", "../server", "main")
    git("-C", "new", "fsck", "--strict")


def test_map_that_contradicts_a_recorded_pair_is_refused(case):
    convert("sha256", case("absent-gitlink"), "there", "--missing=pad")
    padded = rev("there", "main:lib")
    Path("names").write_text(f"{padded} {'12' * 20}\n")

    assert padded in vcs("convert", "--hash=sha1", "--map=names", "there", "back", status=1).err
    assert sorted(os.listdir()) == ["names", "there"]


def test_map_with_a_bad_line_is_refused(case):
    Path("names").write_text(f"{ABSENT} {NAME}\n{ABSENT} nonsense\n")

    assert "names" in vcs("convert", "--hash=sha256", "--map=names", case("absent-gitlink"), "new", status=1).err
    assert os.listdir() == ["names"]
