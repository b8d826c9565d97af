"""What `vcs migrate` finds under a folder, the order that it chooses, and submodules from outside."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support import VCS, git, run, vcs
from support.docs import shell
from support.organisation import Gitlink, bare, commit, fork, make_organisation, submodules


def plan(*options, status=0):
    report = vcs("migrate", "--dry-run", "--json", *options, "old", "new", status=status).json
    return report["plan"] | {"repos": {repo["name"]: repo for repo in report["plan"]["order"]}}


def field(planned, key):
    return {name: repo[key] for name, repo in planned["repos"].items() if repo[key]}


def rev(repo, name="main"):
    return git("-C", repo, "rev-parse", name).text


def single(path):
    """A repository with one commit that no other has."""
    return commit(bare(path), {"name": str(path)})


def test_the_plan_of_an_organisation(tmp_path):
    org = make_organisation(tmp_path)

    planned = plan(status=3)

    assert [(repo["level"], repo["name"]) for repo in planned["order"]] == [
        *[(1, f"{name}.git") for name in ("app.wiki", "legacy", "libs/core", "media", "pools/tool", "product")],
        *[(2, f"{name}.git") for name in ("forks/ann/tool", "libs/ui", "tool")],
        (3, "app.git"),
    ]
    assert field(planned, "needs") == {"libs/ui.git": ["libs/core.git"], "app.git": ["libs/ui.git", "legacy.git"]}
    assert field(planned, "borrows_from") == dict.fromkeys(["forks/ann/tool.git", "tool.git"], "pools/tool.git")
    for name in ("pools/tool.git", "forks/ann/tool.git"):
        counts = dict(line.split(": ") for line in git("-C", org.server / name, "count-objects", "-v").lines)
        assert planned["repos"][name]["objects"] == int(counts["count"]) + int(counts["in-pack"])
    zlib = {"url": org.outside_url, "repository": "product.git", "path": "vendor/zlib", "commits": 1}
    assert planned["outside"] == [zlib | {"example": rev(org.outside), "namesake": None}]
    text = vcs("migrate", "--dry-run", "old", "new", status=3)
    assert re.search(r"Level 3\n  app.git .*; needs libs/ui.git, legacy.git\n", text.text)
    assert f"{org.outside_url}\n" in text.err
    assert "protocol.file.allow=always" in text.err
    assert not Path("new").exists()


def test_each_repository_is_found_once():
    single("old/group/lib.git")
    single("old/group/lib.git/inner.git")
    single("old/no-suffix")
    single("disk/far.git")
    git("clone", "old/no-suffix", "old/work")
    for name in ("absorbed", "unabsorbed"):
        if name == "unabsorbed":
            git("clone", "old/group/lib.git", "old/work/unabsorbed")
        git("-C", "old/work", "submodule", "add", Path("old/group/lib.git").resolve(), name)
    single("old/work/fixtures/tracked.git")
    git("-C", "old/work", "add", "fixtures")
    git("-C", "old/work", "commit", "-m", "More")
    git("clone", "old/no-suffix", "old/work/deep/untracked")
    git("-C", "old/work", "worktree", "add", "../a-linked")
    git("-C", "disk/far.git", "worktree", "add", "--detach", Path("old/far-linked").resolve())
    git("clone", "--separate-git-dir=disk/separate", "old/no-suffix", "old/separate")
    single("other/main.git")
    git("-C", "other/main.git", "worktree", "add", "--detach", Path("old/stranger").resolve())
    single("old/.half.git.vcs-partial")
    links = {
        "alias.git": "group/lib.git",
        "group/loop": "..",
        "above": "..",
        "self": "self",
        "far.git": "../disk/far.git",
    }
    for name, target in (links | {"work/out": "../../other"}).items():
        Path("old", name).symlink_to(target)

    planned = plan()

    names = ["far.git", "group/lib.git", "group/lib.git/inner.git", "no-suffix", "separate", "work"]
    assert sorted(planned["repos"]) == [*names, "work/deep/untracked"]
    assert field(planned, "inside") == {"group/lib.git/inner.git": "group/lib.git", "work/deep/untracked": "work"}
    assert planned["links"] == [{"name": "alias.git", "target": "group/lib.git"}, {"name": "group/loop", "target": "."}]
    warnings = planned["warnings"]
    assert len(warnings) == 4
    for start in ("the link above", "the link self", "the link far.git", "stranger is a work tree"):
        assert any(warning.startswith(start) for warning in warnings)
    assert "is a repository itself" in vcs("migrate", "old/work", "new", status=1).err

    vcs("migrate", "--in-place", "old")
    for name in (*planned["repos"], "work/absorbed", "work/unabsorbed", "a-linked", "far-linked"):
        assert len(rev(f"old/{name}", "HEAD")) == 64
    assert git("-C", "old/work", "status", "--porcelain", "--untracked-files=no").text == ""
    assert len(rev("other/main.git")) == 40


def test_every_problem_shows_at_once():
    lost = single("old/lost-head.git")
    Path("old/lost-head.git/HEAD").unlink()
    commit(bare("old/app.git"), submodules({"lib": ("https://example.com/lost-head", lost)}))
    tip = single("old/lost-commit.git")
    Path("old/lost-commit.git/objects", tip[:2], tip[2:]).unlink()
    single("old/twin.git")
    single("old/twin")
    Path("old/twin/HEAD").write_text("nonsense\n")
    for name, other in (("hen", "egg"), ("egg", "hen")):
        single(f"old/{name}.git")
        Path(f"old/{name}.git/objects/info/alternates").write_text(f"../../{other}.git/objects\n")
    Path("old/locked").mkdir(mode=0)
    # Without these, root is bound by modes too.
    bound = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []

    report = run(*bound, VCS, "migrate", "--dry-run", "--json", "old", "new", status=1).json["plan"]

    Path("old/locked").chmod(0o700)
    problems = {repo["name"]: repo["problems"][0] for repo in report["order"] if repo["problems"]}
    assert sorted(problems) == ["egg.git", "hen.git", "locked", "lost-commit.git", "lost-head.git", "twin"]
    assert tip in problems["lost-commit.git"]
    assert "Permission denied" in problems["locked"]
    assert (report["order"][-1]["needs"], report["outside"]) == (["lost-head.git"], [])

    assert "`git repack -a -d` and remove objects/info/alternates" in problems["hen.git"]
    git("-C", "old/hen.git", "repack", "-a", "-d")
    Path("old/hen.git/objects/info/alternates").unlink()
    assert not {"egg.git", "hen.git"} & set(field(plan(status=1), "problems"))


def test_the_url_chooses_among_those_that_hold_the_commit():
    lib = single("old/team/lib.git")
    for name in ("a/lib.git", "lib.git"):
        shutil.copytree("old/team/lib.git", f"old/{name}")
    urls = [
        "../team/lib.git",
        "./../team/lib",
        "https://me:secret@example.com:8443/Team/Lib.git/",
        "git@example.com:team/lib",
        "ssh://git@example.com/srv/team/l%69b.git",
        "/srv/git/team/lib/.git",
    ]
    for number, url in enumerate(urls):
        commit(bare(f"old/app{number}.git"), submodules({"deep/er/lib": (url, lib)}))
    moved = single("old/new-home.git")
    commit(bare("old/moved.git"), submodules({"lib": ("../team/lib.git", moved)}))
    commit(bare("old/unlisted.git"), {"lib": Gitlink(moved)})
    own = commit(bare("old/own.git"), {"a": "1"}, branch="pages")
    commit("old/own.git", submodules({"pages": ("./", own)}))
    git("clone", "--bare", "--depth=1", Path("old/own.git").resolve().as_uri(), "old/whole.git")
    commit("old/new-home.git", {"later": "1"})
    git("clone", "--bare", "--depth=1", Path("old/new-home.git").resolve().as_uri(), "old/shallow.git")

    planned = plan()

    expected = {f"app{number}.git": ["team/lib.git"] for number in range(len(urls))} | {"whole.git": ["own.git"]}
    assert field(planned, "needs") == expected | {
        f"{name}.git": ["new-home.git"] for name in ("moved", "unlisted", "shallow")
    }
    vcs("migrate", "old", "new")
    assert rev("new/moved.git", "main:lib") == rev("new/new-home.git", "main~")
    assert rev("new/shallow.git") == rev("new/new-home.git")


@pytest.mark.parametrize("in_place", [False, True], ids=["copy", "in-place"])
def test_repositories_may_be_each_others_submodules(in_place):
    base, first = single("old/z-base.git"), single("old/pool.git")
    second = commit(fork("old/pool.git", "old/fork.git"), submodules({"pool": ("../pool.git", first)}))
    third = commit(bare("old/ring.git"), submodules({"fork": ("../fork.git", second)}))
    last = commit("old/pool.git", submodules({"ring": ("../ring.git", third), "base": ("../z-base.git", base)}))
    commit(bare("old/a-top.git"), submodules({"pool": ("../pool.git", last)}))

    levels = field(plan(), "level")
    vcs("migrate", *(["--in-place", "old"] if in_place else ["old", "new"]))

    assert levels["z-base.git"] < levels["pool.git"] < min(levels["fork.git"], levels["a-top.git"])
    os.chdir("old" if in_place else "new")
    for repo, path, target in (("a-top", "pool", "pool"), ("pool", "ring", "ring"), ("ring", "fork", "fork")):
        assert rev(f"{repo}.git", f"main:{path}") == rev(f"{target}.git")
        assert len(rev(f"{repo}.git")) == 64


def test_catching_up_reads_only_new_history():
    first, second = single("old/first.git"), single("old/second.git")
    root = commit(bare("old/app.git"), submodules({"first": ("../first.git", first)}))
    commit("old/app.git", {"a": "1"})
    fork("old/app.git", "old/fork.git")
    assert field(plan(), "needs") == {"app.git": ["first.git"], "fork.git": ["first.git"]}
    vcs("migrate", "old", "new")
    commit("old/fork.git", submodules({"first": ("../first.git", first), "second": ("../second.git", second)}))
    Path("old/app.git/objects", root[:2], root[2:]).unlink()

    planned = plan(status=None)

    assert field(planned, "needs") == {"fork.git": ["second.git"]}
    assert not field(planned, "problems")
    assert len(field(planned, "converted")) == 4


def test_commits_that_a_sibling_has_lost_are_listed_without_passwords():
    single("old/lib.git")
    commit(bare("old/app.git"), submodules({"lib": ("https://me:secret@example.com/lib", "1" * 40)}))
    commit("old/app.git", {"stray": Gitlink("2" * 40)}, branch="other")

    text, planned = vcs("migrate", "old", "new", status=3), plan(status=3)

    assert "https://example.com/lib (lib.git has that name, but not these commits)" in text.err
    assert "secret" not in text.err + text.text + str(planned)
    assert [(entry["url"], entry["path"]) for entry in planned["outside"]] == [
        ("https://example.com/lib", "lib"),
        (None, "stray"),
    ]
    assert len(plan("--exclude=refs/heads/other", status=3)["outside"]) == 1
    vcs("migrate", "--missing=pad", "--exclude=refs/heads/other", "old", "new")
    assert not plan()["outside"]
    assert len(plan("--all-refs", status=3)["outside"]) == 1


def test_a_fork_is_read_after_its_lender_was_converted_in_place():
    commit(bare("old/pool.git"), submodules({"lost": ("../lost.git", "1" * 40)}))
    commit(fork("old/pool.git", "old/fork.git"), submodules({"lib": ("../lib.git", single("old/lib.git"))}))
    commit(bare("old/app.git"), submodules({"fork": ("../fork.git", rev("old/fork.git"))}))
    vcs("convert", "--in-place", "--missing=pad", "old/pool.git")

    assert not vcs("migrate", "--in-place", "--json", "old").json["plan"]["outside"]

    assert rev("old/fork.git", "main:lib") == rev("old/lib.git")
    assert rev("old/app.git", "main:fork") == rev("old/fork.git")


def test_gitlinks_that_no_ref_or_gitmodules_leads_to():
    first = single("old/lib.git")
    dropped = commit("old/lib.git", {"a": "1"})
    vcs("convert", "old/lib.git", "expected.git")
    git("-C", "old/lib.git", "update-ref", "refs/heads/main", first)
    commit(bare("old/app.git"), submodules({"lib": ("../lib.git", dropped)}))
    commit(bare("old/unlisted.git"), {"deep/lib": Gitlink(first)})

    assert "--submodule" in vcs("migrate", "old", "new", status=3).err
    assert rev("new/app.git", "main:lib") == rev("expected.git")
    vcs("migrate", "--submodule=old/lib.git", "old", "new")
    assert rev("new/unlisted.git", "main:deep/lib") == rev("new/lib.git")


@pytest.mark.parametrize("choice", ["clone", "submodule", "map", "fetch", "bridge"])
def test_each_choice_for_a_submodule_from_outside(choice):
    inner = single("far/inner.git")
    lib = commit(bare("far/lib.git"), submodules({"inner": ("../inner.git", inner)} if choice == "fetch" else {}))
    url = Path("far/lib.git").resolve().as_uri()
    commit(bare("old/app.git"), submodules({"lib": (url, lib)}))
    vcs("convert", "--submodule=far/inner.git", "far/lib.git", "expected.git")

    advice = vcs("migrate", "old", "new", status=3).err
    option = {"submodule": "--submodule=REPO", "map": "--map=FILE", "fetch": "--fetch-submodules"}.get(
        choice, "--quiet"
    )
    if choice == "clone":
        git("clone", "--mirror", url, "old/outside/lib.git")
    elif choice == "submodule":
        git("clone", url, "REPO")
    elif choice == "map":
        Path("FILE").write_bytes(vcs("-C", "expected.git", "map", "export").out)
    elif choice == "bridge":
        command, option = re.search(r"(git .* vcs::URL REPO), and add (\S+)", advice).groups()
        shell(command.replace("URL", url))
    assert choice == "clone" or option in advice
    assert choice == "fetch" or not plan(option)["outside"]
    vcs("migrate", option, "old", "new")

    assert rev("new/app.git", "main:lib") == rev("expected.git")
    bridged = ["-c", "protocol.vcs.allow=always", "-c", f"url.vcs::{url}.insteadOf={url}"]
    git("clone", "new/app.git", "clone")
    git(*bridged, "-c", "vcs.fetchSubmodules=true", "-C", "clone", "submodule", "update", "--init")
    assert rev("clone/lib", "HEAD") == rev("expected.git")


def test_fetching_obeys_the_protocol_policy():
    lib = single("far.git")
    commit(bare("old/app.git"), submodules({"lib": ("../../far.git", lib)}))
    Path("config").touch()
    default = {"GIT_CONFIG_GLOBAL": Path("config").resolve()}

    refused = vcs("migrate", "--fetch-submodules", "old", "new", env=default, status=3)
    assert "protocol.file.allow=always" in refused.err
    git("config", "--global", "protocol.file.allow", "always", env=default)
    vcs("migrate", "--fetch-submodules", "old", "new", env=default)
