"""`vcs compare` of two folders."""

import shutil
from pathlib import Path

from support import vcs
from support.compare import kinds
from support.convert import convert, rev
from support.organisation import bare, commit, submodules


def compare_folders(status):
    report = vcs("compare", "--json", "old", "new", status=status).json
    assert report["same"] == (status == 0)
    return {entry["name"]: entry for entry in report["repositories"]}


def test_gitlinks_lead_from_one_repository_into_another():
    commit(bare("old/libs/core.git"), {"file": "0"})
    core = commit("old/libs/core.git", {"file": "1"})
    ui = commit(bare("old/libs/ui.git"), submodules({"core": ("../core.git", core)}))
    for name in ("app.git", "twin.git"):
        commit(bare(f"old/{name}"), submodules({"ui": ("../libs/ui.git", ui)}))
    vcs("migrate", "old", "new")
    assert vcs("compare", "old", "new").lines[-2:] == [
        "Gitlinks: 3 checked, 0 not.",
        "Repositories that are the same: 4 of 4.",
    ]
    assert vcs("compare", "--quiet", "old", "new").text == ""
    vcs("compare", "--statement=file", "old", "new", status=2)
    Path("empty").mkdir()
    assert "nor a folder that has any" in vcs("compare", "old", "empty", status=1).err

    # Alone, each of these passes.
    for target in (rev("new/libs/core.git", "main^"), "12" * 32):
        shutil.rmtree("new/twin.git")
        Path("map").write_text(f"# vcs-map 1 sha1 sha256\n{ui} {target}\n")
        convert("sha256", "old/twin.git", "new/twin.git", "--map=map")
        report = compare_folders(1)
        assert [name for name, entry in report.items() if not entry["same"]] == ["twin.git"]
        assert [finding["path"] for finding in report["twin.git"]["differences"]] == ["ui"]

    Path("new/twin.git").rename("new/renamed.git")
    (Path("new/libs/core.git") / "config").write_text("[broken")
    report = compare_folders(1)
    assert report["twin.git"]["error"] == "NEW has no such repository"
    assert report["renamed.git"]["error"] == "OLD has no such repository"
    assert "config" in report["libs/core.git"]["error"]
    assert kinds(report["libs/ui.git"]["unchecked"]) == ["gitlink"]
    assert report["app.git"]["same"] and report["app.git"]["checked_gitlinks"] == 1
