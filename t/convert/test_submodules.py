"""Gitlinks get the ids that their submodules' commits have after conversion."""

import shutil

import pytest

from support import git, read_objects, snapshot, vcs
from support.convert import assert_translated, convert, expected, rev
from support.reference import Translation


def module_names(source):
    """The SHA-256 names of all objects of the three submodules, by the reference translator."""
    objects = read_objects(source / "lib") | read_objects(source / "lib/nested")
    objects |= read_objects(source.with_suffix(".aux") / "removed")
    return Translation(objects, "sha1", "sha256", None).names


@pytest.fixture
def bare(case):
    """A clone without modules/, and where they are."""
    git("clone", "--bare", case("submodule"), "bare")
    return case("submodule") / ".git/modules"


def test_nested_and_removed_modules_are_found_unasked(case):
    source = case("submodule")

    report = convert("sha256", source, "there")
    convert("sha1", "there", "back")

    assert (report["padded"], report["warnings"]) == ([], [])
    assert_translated(source, "there", expected(source, "sha256", module_names(source)))
    assert snapshot("back") == snapshot(source)


def test_without_them_a_choice_is_needed(bare):
    report = convert("sha256", "bare", "new", f"--submodule={bare}/lib", status=3)

    assert [entry["path"] for entry in report["unnamed"]] == ["removed"]


@pytest.mark.parametrize("order", [1, -1], ids=["nested-last", "nested-first"])
def test_named_repositories_serve_each_other(case, bare, order):
    for origin in (bare / "lib", case("submodule").with_suffix(".aux") / "removed", bare / "lib/modules/nested"):
        git("clone", "--bare", origin, origin.name)

    convert("sha256", "bare", "new", *[f"--submodule={name}" for name in ("lib", "removed", "nested")[::order]])

    assert rev("new", "main:lib") == module_names(case("submodule"))[rev("bare", "main:lib")]


@pytest.mark.parametrize("algorithms", [["sha256"], ["sha256", "blake2b"]], ids="-".join)
def test_a_converted_submodule_answers_from_its_tables(case, bare, algorithms):
    converted = bare / "lib"
    convert("sha256", converted / "modules/nested", "nested")
    for algorithm in algorithms:
        convert(algorithm, converted, algorithm, "--submodule=nested")
        converted = algorithm

    convert("sha256", "bare", "new", f"--submodule={converted}", f"--submodule={bare}/removed")

    assert rev("new", "main:lib") == module_names(case("submodule"))[rev("bare", "main:lib")]


def test_a_submodule_that_lacks_its_own_is_named(private_case):
    source = private_case("submodule")
    shutil.rmtree(source / ".git/modules/lib/modules")

    refusal = vcs("convert", source, "new", status=3).err
    report = convert("sha256", source, "new", "--missing=pad")

    assert "modules/lib itself names absent commits" in refusal
    assert report["padded"] == []
    assert "padded" in report["warnings"][0]


def test_a_mistyped_repository_is_an_error(bare):
    assert "nowhere" in vcs("convert", "--submodule=nowhere", "bare", "new", status=1).err


def test_a_map_from_a_pipe_serves_every_repository_in_place(case, private_case):
    source, names = private_case("submodule"), module_names(case("submodule"))
    shutil.rmtree(source / ".git/modules/removed")
    table = "".join(f"{old} {new}\n" for old, new in names.items())

    vcs("convert", "--hash=sha256", "--in-place", "--map=/dev/stdin", source, stdin=table)

    assert rev(source, "main") == expected(case("submodule"), "sha256", names).names[rev(case("submodule"), "main")]
