"""Large and oddly shaped histories convert in a small stack and a small cache."""

import pytest

from support import VCS, git, run, snapshot
from support.convert import assert_translated, convert, expected


@pytest.mark.parametrize("name", ["large-tree", "deep-delta"])
def test_depth_needs_no_stack(case, name):
    for algorithm, source, result in (("sha256", case(name), "there"), ("sha1", "there", "back")):
        run("bash", "-c", 'ulimit -s 512 && exec "$@"', "-", VCS, "convert", f"--hash={algorithm}", source, result)

    assert snapshot("back") == snapshot(case(name))
    git("-C", "there", "rev-list", "--all", "--objects", "--quiet")


@pytest.mark.threaded
@pytest.mark.parametrize("threads", [1, 64])
def test_recipes_beyond_the_cache_go_to_a_file(case, threads, tmp_path):
    convert("sha256", case("churn"), "new", "--memory=1k", f"--threads={threads}")

    assert_translated(case("churn"), "new", expected(case("churn"), "sha256"))
    assert [path.name for path in tmp_path.iterdir()] == ["new"]


def test_stats_cover_the_whole_run(case):
    report = convert("sha256", case("churn"), "new", "--stats")

    assert {"Listing objects", "Hashing files", "Writing"} <= {phase["name"] for phase in report["phases"]}
    assert all(phase["peak_memory_bytes"] > 2**16 for phase in report["phases"])


def test_stats_give_the_serial_share(case):
    report = convert("sha256", case("churn"), "new", "--stats", "--threads=4")

    assert 0 < report["serial_share"] < 1
