"""The flags, the report and the destination of `vcs convert`."""

import os
from collections import Counter
from pathlib import Path

import pytest

from support import files, git, read_objects, read_refs, snapshot, vcs
from support.convert import ABSENT, assert_translated, convert, expected, reachable, rev, table


def assert_holds_only(source, result, refs):
    """`result` and its table hold `refs` and what they reach, and nothing else."""
    names = expected(source, "sha256").names
    wanted = {oid: names[oid] for oid in reachable(source, *refs)}
    found = snapshot(result)
    found.refs.pop("HEAD")
    assert found.refs == {ref: names[rev(source, ref)] for ref in refs}
    assert set(found.objects) == set(wanted.values())
    assert table(result) == wanted
    git("-C", result, "fsck", "--strict")


TOPICS = [f"refs/heads/topic/{name}" for name in "abc"]


@pytest.mark.parametrize(
    ("flags", "refs"),
    [
        (["--refs=refs/heads/main"], ["refs/heads/main"]),
        (["--refs=refs/heads/topic/*"], TOPICS),
        (["--refs=refs/heads/*"], ["refs/heads/main", *TOPICS]),
        (["--refs=refs/heads/topic/a", "--refs=refs/tags/l*"], [TOPICS[0], "refs/tags/light"]),
        (["--exclude=refs/tags/*", "--exclude=refs/heads/main"], TOPICS),
        (["--refs=refs/heads/topic/*", "--exclude=*/[bc]"], TOPICS[:1]),
    ],
    ids=["one", "glob", "glob-across-slashes", "several", "exclude", "both"],
)
def test_ref_filters_leave_out_all_that_the_chosen_refs_do_not_reach(case, flags, refs):
    convert("sha256", case("unreachable"), "new", *flags)

    assert_holds_only(case("unreachable"), "new", refs)


def test_ref_pattern_that_matches_nothing(case):
    command = ("convert", "--hash=sha256", "--refs=main", case("unreachable"), "new")
    assert "full names" in vcs(*command, status=None).err
    assert not Path("new").exists()

    report = vcs(*command, "--json", "--refs=refs/heads/topic").json

    assert "--refs=main matches no ref" in report["warnings"]
    assert_holds_only(case("unreachable"), "new", TOPICS)


def test_detached_head_that_is_left_out_names_a_chosen_branch(private_case):
    source = private_case("unreachable")
    git("-C", source, "update-ref", "--no-deref", "HEAD", "main")

    report = vcs("convert", "--hash=sha256", "--json", "--refs=refs/heads/topic/*", source, "new").json

    assert any("detached HEAD" in warning for warning in report["warnings"])
    assert git("-C", "new", "symbolic-ref", "HEAD").text == TOPICS[0]


@pytest.mark.threaded
@pytest.mark.parametrize(("name", "revision"), [("churn", "main~200"), ("odd-deltas", "main~3")])
def test_ref_filters_leave_out_delta_bases_too(private_case, name, revision):
    source = private_case(name)
    git("-C", source, "branch", "old", revision)
    wanted = reachable(source, "old")
    check = git("-C", source, "cat-file", "--batch-check=%(deltabase)", stdin="\n".join(wanted))
    assert set(check.lines) - wanted - {"0" * 40}, "the case must have a base that is left out"

    convert("sha256", source, "new", "--refs=refs/heads/old", "--threads=4")

    assert_holds_only(source, "new", ["refs/heads/old"])


def test_ref_filters_apply_to_the_tables_that_are_carried_over(case):
    source = case("plain")
    convert("blake2b", source, "middle")

    convert("sha256", "middle", "new", f"--refs={TOPICS[0]}")

    assert_holds_only(source, "new", TOPICS[:1])


def test_excluded_refs_need_no_choice_and_may_be_broken(private_case):
    source = private_case("loose-only")
    refs = [ref for ref in read_refs(source) if ref != "HEAD"]
    tree = git("-C", source, "mktree", stdin=f"160000 commit {ABSENT}\tlib\n").text
    git("-C", source, "branch", "bad/gitlink", git("-C", source, "commit-tree", "-m", "link", tree).text)
    (source / "refs/heads/bad/broken").write_text(f"{'12' * 20}\n")

    convert("sha256", source, "new", "--exclude=refs/heads/bad/*")

    assert_holds_only(source, "new", refs)


def test_report(case, tmp_path):
    source = case("plain")
    kinds = Counter(f"{kind}s" for kind, _ in read_objects(source).values())

    report = convert("sha256", source, "new")

    (pack,) = (tmp_path / "new/objects/pack").glob("*.pack")
    assert os.path.samefile(report.pop("source"), source)
    assert os.path.samefile(report.pop("destination"), "new")
    assert report.pop("seconds") >= 0
    assert report == {
        "status": "converted",
        "from": "sha1",
        "to": "sha256",
        "objects": {"total": kinds.total(), **kinds},
        "refs": len(git("-C", source, "for-each-ref").lines),
        "pack_bytes": pack.stat().st_size,
        "padded": [],
        "unnamed": [],
        "left_out": [],
        "kept_verbatim": [],
        "unknown_headers": {},
        "left_behind": [],
        "warnings": [],
    }


def test_report_counts_unknown_headers(case):
    assert convert("sha256", case("extra-headers"), "new")["unknown_headers"] == {
        "change-id": 1,
        "gitbutler-headers-version": 1,
        "gitbutler-change-id": 1,
        "HG:extra": 2,
        "x-review": 2,
    }


def test_report_names_what_a_bare_copy_leaves_behind(case):
    left_behind = " ".join(convert("sha256", case("workspace"), "new")["left_behind"])

    for thing in ("index", "reflog", "hooks"):
        assert thing in left_behind
    assert git("-C", "new", "rev-parse", "--is-bare-repository").text == "true"


def test_report_is_valid_json_whatever_the_path(case):
    name = 'a "quoted" \\ größe\n'

    assert convert("sha256", case("plain"), name)["destination"].endswith(name)


def test_highwayhash_comes_with_a_warning(case):
    result = vcs("convert", "--hash=highwayhash", case("plain"), "new")

    assert "adversar" in result.text + result.err


def test_quiet_prints_nothing(case):
    result = vcs("convert", "--hash=sha256", "--quiet", case("plain"), "new")

    assert (result.out, result.err) == (b"", "")


def test_no_progress_without_a_terminal(case):
    result = vcs("convert", "--hash=sha256", case("churn"), "new")

    assert "\r" not in result.err
    assert "sha256" in result.text + result.err


def test_dry_run_reports_the_same_and_writes_nothing(case):
    before = files(".")

    dry = convert("sha256", case("absent-gitlink"), "new", "--dry-run", "--missing=pad")
    convert("sha256", case("absent-gitlink"), "new", "--dry-run", status=3)

    assert files(".") == before
    assert dry["status"] == "dry-run"
    real = convert("sha256", case("absent-gitlink"), "new", "--missing=pad")
    for field in ("objects", "refs", "padded", "left_out"):
        assert dry[field] == real[field]


@pytest.mark.parametrize("name", ["plain", "empty", "odd-refs", "absent-gitlink"])
def test_running_again_says_so_and_changes_nothing(case, name):
    convert("sha256", case(name), "new", "--missing=pad")
    before = files("new")

    result = vcs("convert", "--hash=sha256", "--missing=pad", case(name), "new")
    report = convert("sha256", case(name), "new", "--missing=pad")

    assert "already" in result.text + result.err
    assert report["status"] == "already-converted"
    assert files("new") == before
    assert os.listdir() == ["new"]


@pytest.mark.parametrize("change", ["source-moved", "destination-moved", "other-hash", "other-source", "other-refs"])
def test_another_conversion_in_the_destination_is_refused(case, private_case, change):
    source = private_case("plain")
    convert("sha256", source, "new")
    if change.endswith("moved"):
        git("-C", source if change == "source-moved" else "new", "branch", "-f", "topic/a", "main")
    before = files("new")
    args = {
        "other-hash": ["--hash=blake2b", source],
        "other-source": ["--hash=sha256", case("odd-tags")],
        "other-refs": ["--hash=sha256", "--exclude=refs/tags/*", source],
    }.get(change, ["--hash=sha256", source])

    assert "new" in vcs("convert", *args, "new", status=1).err
    assert files("new") == before


@pytest.mark.parametrize("existing", ["taken", "taken/.precious"])
def test_destination_that_holds_anything_else_is_refused(case, existing):
    Path(existing).parent.mkdir(exist_ok=True)
    Path(existing).write_text("keep me\n")
    before = files("taken")

    assert "taken" in vcs("convert", "--hash=sha256", case("plain"), "taken", status=1).err
    assert files("taken") == before
    assert os.listdir() == ["taken"]


@pytest.mark.parametrize("destination", ["empty", "empty/", "fresh/", "parents/are/made"])
def test_destination_may_be_empty_or_absent(case, destination):
    os.mkdir("empty")

    convert("SHA-256", case("plain"), destination)

    assert_translated(case("plain"), destination, expected(case("plain"), "sha256"))
    assert set(os.listdir()) == {"empty", destination.split("/")[0]}


def test_source_that_is_no_repository_is_refused():
    os.mkdir("ordinary")

    for source in ("ordinary", "nowhere"):
        assert source in vcs("convert", "--hash=sha256", source, "new", status=1).err
    assert os.listdir() == ["ordinary"]


@pytest.mark.parametrize(
    "args",
    [
        ["--hash=sha256"],
        ["--hash=sha256", "new", "extra"],
        ["--hash=nonsense", "new"],
        ["--hash=sha256", "--missing=guess", "new"],
        ["--hash=sha256", "--threads=many", "new"],
        ["--hash=sha256", "--nonsense", "new"],
    ],
    ids=" ".join,
)
def test_usage_errors(case, args):
    result = vcs("convert", case("plain"), *args, status=2)

    assert result.err
    assert os.listdir() == []
