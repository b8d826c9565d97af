"""Damage that a ref reaches is refused; other damage is left out and listed."""

import os
from pathlib import Path

import pytest

from support import case_names, git, snapshot, vcs
from support.convert import assert_translated, convert, culprits, expected, fsck_findings, table


@pytest.mark.parametrize(
    "flags",
    [["--threads=1"], pytest.param(["--threads=4", "--missing=pad"], marks=pytest.mark.threaded), ["--dry-run"]],
    ids=" ".join,
)
@pytest.mark.parametrize("name", case_names("damaged"))
def test_damage_is_named_and_nothing_is_written(case, name, flags):
    result = vcs("convert", "--hash=sha256", *flags, case(name), "new", status=1)

    assert any(culprit in result.err for culprit in culprits(case(name))), result.err
    assert os.listdir() == []


def test_refusal_leaves_an_empty_destination_as_it_was(case):
    os.mkdir("new")

    vcs("convert", "--hash=sha256", case("flipped-byte"), "new", status=1)

    assert os.listdir() == ["new"]
    assert os.listdir("new") == []


@pytest.mark.parametrize("name", case_names("clash"))
def test_objects_that_would_share_a_name_are_both_named(case, name):
    result = vcs("convert", "--hash=sha256", case(name), "new", status=1)

    for culprit in culprits(case(name)):
        assert culprit in result.err
    assert os.listdir() == []


@pytest.mark.threaded
@pytest.mark.parametrize("name", case_names("debris"))
def test_unreachable_damage_is_left_out_with_its_dependants(case, name):
    sound = case("loose-only")  # the same history without the debris
    translation = expected(sound, "sha256")

    report = convert("sha256", case(name), "there", "--threads=4")

    assert sorted(entry["id"] for entry in report["left_out"]) == sorted(culprits(case(name)))
    assert all(entry["reason"] for entry in report["left_out"])
    assert_translated(sound, "there", translation)
    assert table("there") == translation.names
    assert not fsck_findings("there")
    # The pack was begun with a count that included some of the debris.
    git("-C", "there", "verify-pack", *Path().absolute().glob("there/objects/pack/*.idx"))
    convert("sha1", "there", "back")
    assert snapshot("back") == snapshot(sound)


def test_summary_lists_what_was_left_out(case):
    source = case("unreachable-incomplete")

    result = vcs("convert", "--hash=sha256", source, "new")

    for culprit in culprits(source):
        assert culprit in result.text + result.err
