"""Large and oddly shaped histories convert in a small stack and a small cache, one at a time or many."""

import json
import shutil
from pathlib import Path

import pytest

from support import VCS, git, read_refs, run, snapshot
from support.convert import assert_translated, convert, expected, rev
from support.docs import examples, shell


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


@pytest.mark.skipif(not shutil.which("parallel"), reason="needs GNU parallel")
def test_the_recipe_for_many_repositories(case):
    helpers = case("submodule").with_suffix(".aux")
    origins = {
        "libs/nested": helpers / "nested",
        "libs/lib": case("submodule") / "lib",
        "libs/removed": helpers / "removed",
    }
    for name, origin in (origins | {"app": case("submodule")}).items():
        git("clone", "--bare", origin, f"old/{name}.git")
    Path("level-1").write_text("libs/nested.git\nlibs/removed.git\nlate.git\n")
    Path("level-2").write_text("libs/lib.git\n")
    Path("level-3").write_text("app.git\n")
    recipe = examples("performance.md", "Many repositories")[0]

    shell(recipe, status=1)
    git("clone", "--bare", case("loose-only"), "old/late.git")
    shell(recipe)

    convert("sha256", case("submodule"), "reference")
    assert rev("new/app.git", "main") == rev("reference", "main")
    assert {json.loads(path.read_text())["status"] for path in Path("reports").rglob("*.json")} == {"converted"}
    before = read_refs("new/app.git")
    for log in Path().glob("*.log"):
        log.unlink()
    shell(recipe)
    assert json.loads(Path("reports/app.git.json").read_text())["status"] == "already-converted"
    assert read_refs("new/app.git") == before
