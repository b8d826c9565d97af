"""A conversion warns only of what applies, worst first, and each remedy that it prints works."""

import re
from pathlib import Path

import pytest

from support import git, run, vcs
from support.convert import ABSENT, rev
from support.in_place import in_place

ZEROS = "0" * 40
EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
SIGNATURE = "-----BEGIN PGP SIGNATURE-----\n\nx\n-----END PGP SIGNATURE-----\n"


def commit(repo, name="file", text="one\n"):
    if not Path(repo).exists():
        git("init", repo)
    Path(repo, name).parent.mkdir(exist_ok=True)
    Path(repo, name).write_text(text)
    git("-C", repo, "add", name)
    git("-C", repo, "commit", "-m", name)
    return Path(repo).resolve()


@pytest.fixture
def repo():
    return commit("my repo")


def warnings(repo, *flags, **options):
    return in_place(repo, *flags, **options).json["warnings"]


def follow(warning):
    run("sh", "-ec", re.split(r"run:\s", warning, maxsplit=1)[1])


def script(path, text, mode=0o755):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(f"#!/bin/sh\n{text}\n")
    Path(path).chmod(mode)


def sign_head(repo):
    head, message = git("-C", repo, "cat-file", "commit", "HEAD").out.decode().split("\n\n", 1)
    body = f"{head}\ngpgsig {SIGNATURE.strip().replace(chr(10), chr(10) + ' ')}\n\n{message}"
    signed = git("-C", repo, "hash-object", "-wt", "commit", "--stdin", stdin=body.encode()).text
    git("-C", repo, "update-ref", "HEAD", signed)


def test_nothing_wrong_gives_no_warning(repo):
    git("-C", repo, "tag", "-am", "unsigned", "v1")
    git("init", "--bare", "--object-format=sha256", "moved.git")
    git("-C", repo, "remote", "add", "origin", "../moved.git")
    (repo / ".git-blame-ignore-revs").write_text("# none yet\n")
    git("-C", repo, "config", "fsck.skipList", "not-there")
    untracked = commit(repo / "untracked")

    assert vcs("convert", "--in-place", untracked).err == ""
    assert vcs("convert", "--in-place", repo).err == ""
    assert vcs("convert", "--undo", repo).err == ""


def test_the_worst_comes_first(repo):
    sign_head(repo)
    git("-C", repo, "remote", "add", "origin", "../elsewhere")
    script(repo / ".git/hooks/update", f"test $3 != {ZEROS}")

    hook, remote, signatures = warnings(repo)

    assert ("hooks/update" in hook, "origin" in remote, "verify-commit" in signatures) == (True, True, True)
    assert "verify-tag" not in signatures


def test_a_signed_tag_is_noticed(repo):
    body = f"object {rev(repo, 'HEAD')}\ntype commit\ntag v1\ntagger T <t@example.com> 1 +0000\n\nv1\n{SIGNATURE}"
    git("-C", repo, "tag", "v1", git("-C", repo, "mktag", stdin=body.encode()).text)

    [warning] = warnings(repo)

    assert warning.endswith("with `vcs verify-tag`")


def test_hooks_are_named_only_if_they_assume_the_old_hash(repo):
    broken = {
        "zeros": f"z40={ZEROS}",
        "printf": "z=$(printf %040d 0)",
        "python": "ZERO = '0' * 40",
        "perl": 'my $zero = "0" x 40;',
        "repeat": "grep -E '^0{40}$'",
        "extended": "grep -E '^[0-9a-f]{40}$'",
        "basic": r"grep '[0-9a-f]\{7,40\}'",
        "tree": f"against={EMPTY_TREE}",
        "update.d/nested": f"z={ZEROS}",
    }
    sound = {
        "comment": f"  # not {ZEROS}",
        "both": f"case $1 in {ZEROS}|{'0' * 64}) exit 1;; esac",
        "range": "grep -E '^[0-9a-f]{40,64}$'",
        "optional": "grep -E '^([0-9a-f]{40}|[0-9a-f]{64})$'",
        "numbers": "sleep 40; head -n 140; echo $((10 * 40))",
        "update.sample": f"z={ZEROS}",
    }
    for name, text in (broken | sound).items():
        script(repo / ".git/hooks" / name, text)
    script(repo / ".git/hooks/disabled", f"z={ZEROS}", 0o644)
    script(repo / ".git/hooks/sourced.sh", f"z={ZEROS}", 0o644)

    def named():
        return {text.split(",")[0] for text in warnings(repo, "--dry-run")}

    assert named() == {f"hooks/{name}" for name in (*broken, "sourced.sh")}
    script(repo / "tracked/pre-push", f"z={ZEROS}")
    script(repo / "lint", f"z={ZEROS}")
    git("-C", repo, "config", "core.hooksPath", "tracked")
    git("-C", repo, "config", "hook.lint.command", "./lint --all")
    assert {Path(name).resolve() for name in named()} == {repo / "tracked/pre-push", repo / "lint"}


def test_a_hook_guards_again_once_it_follows_the_advice(repo):
    git("clone", "--bare", repo, "server.git")
    git("-C", "server.git", "remote", "remove", "origin")
    lines = [f'test "$3" != {ZEROS} || exit 1', f"git diff --stat {EMPTY_TREE} $3 || exit 1"]
    script("server.git/hooks/update", "\n".join([*lines, "echo $3 | grep -qE '^[0-9a-f]{40}$'"]))
    zeros, tree, length = warnings("server.git")
    in_place(repo)
    git("-C", repo, "push", "../server.git", "main:topic", status=1)
    assert zeros.startswith("hooks/update, line 2,")

    hook = Path("server.git/hooks/update")
    text = hook.read_text().replace(ZEROS, zeros.split("; use ")[1]).replace(EMPTY_TREE, tree.split("; use ")[1])
    hook.write_text(text.replace("{40}", re.search(r"\{.*\}", length)[0]))

    git("-C", repo, "push", "../server.git", "main:topic")
    refusal = git("-C", repo, "push", "../server.git", ":topic", status=1).err
    assert "hook declined" in refusal
    assert "fatal" not in refusal


def test_a_copy_warns_of_hooks_only_if_it_brings_them(repo):
    script(repo / ".git/hooks/pre-receive", f"z={ZEROS}")

    assert vcs("convert", repo, "plain").err == ""
    assert "hooks/pre-receive, line 2" in vcs("convert", "--preserve", repo, "preserved").err


def test_a_submodules_hook_comes_before_lesser_warnings(repo):
    git("-C", repo, "submodule", "add", commit("sub"), "a")
    git("-C", repo, "submodule", "add", Path("sub").resolve(), "b")
    script(repo / ".git/modules/b/hooks/pre-push", f"z={ZEROS}")

    assert "hooks/pre-push" in warnings(repo)[0]


def test_lists_of_ids_work_once_rewritten(repo):
    head = rev(repo, "HEAD")
    (repo / ".git-blame-ignore-revs").write_text(f"# style\r\n{head} # first\r\n")
    (repo / "known-bad").write_text(f"{head}\n{ABSENT}\n")
    git("-C", repo, "config", "blame.ignoreRevsFile", ".git-blame-ignore-revs")
    git("-C", repo, "config", "fsck.skipList", "known-bad")

    skipped, ignored = warnings(repo)

    git("-C", repo, "blame", "file", status=128)
    follow(ignored)
    git("-C", repo, "blame", "file")
    follow(skipped)
    assert "delete the 1 that" in skipped
    assert (repo / "known-bad").read_text().split() == [rev(repo, "HEAD"), ABSENT]
    (repo / "known-bad").write_text(rev(repo, "HEAD") + "\n")
    git("-C", repo, "fsck")


def test_a_list_that_other_repositories_read_is_not_to_be_edited(repo, monkeypatch):
    Path("shared").write_text(rev(repo, "HEAD") + "\n")
    Path("config").write_text(f"[fsck]\nskipList = {Path('shared').resolve()}\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(Path("config").resolve()))

    [warning] = warnings(repo)

    (repo / "own").write_bytes(run("sh", "-c", warning.split("output of: ")[1]).out)
    Path("config").write_text("")
    git("-C", repo, "config", "fsck.skipList", "own")
    git("-C", repo, "fsck")
    assert len(Path("shared").read_text()) == 41


@pytest.mark.parametrize("start", ["deep/m", ".git/modules/deep/m"])
def test_a_superproject_works_once_it_follows_the_advice(repo, start):
    git("-C", repo, "submodule", "add", commit("sub"), "deep/m")
    git("-C", repo, "commit", "-m", "pin")

    warning = warnings(repo / start)[0]

    assert "superproject" in warning
    follow(warning)
    git("-C", repo, "submodule", "update")
    assert git("-C", repo, "status", "--porcelain").text == ""
    assert rev(repo, "HEAD:deep/m") == rev(repo / "deep/m", "HEAD")


def test_a_fork_works_once_it_follows_the_summary(repo):
    git("clone", "--shared", repo, "FORK")

    run("sh", "-ec", vcs("convert", "--in-place", repo).lines[-1])

    git("-C", "FORK", "fsck")
    assert rev("FORK", "HEAD") == rev(repo, "HEAD")


def test_jj_gets_its_ids_back(repo):
    (repo / ".jj/repo").mkdir(parents=True)
    git("-C", repo, "update-ref", f"refs/jj/keep/{rev(repo, 'HEAD')}", "HEAD")
    before = git("-C", repo, "for-each-ref").text

    [warning] = warnings(repo)
    follow(warning)

    assert git("-C", repo, "for-each-ref").text == before


def test_a_subrepo_names_its_commits_once_it_follows_the_advice(repo):
    upstream = commit("upstream", "theirs")
    fields = f"remote = {upstream}\nbranch = main\ncommit = {rev(upstream, 'HEAD')}\nparent = {rev(repo, 'HEAD')}\n"
    commit(repo, "a lib/.gitrepo", f"[subrepo]\n{fields}")

    [warning] = warnings(repo)
    follow(warning)

    def field(name):
        return git("-C", repo, "config", "--blob", "HEAD:a lib/.gitrepo", f"subrepo.{name}").text

    git("-C", repo, "fetch", field("remote"), field("branch"))
    assert (field("commit"), field("parent")) == (rev(repo, "FETCH_HEAD"), rev(repo, "HEAD^"))


def test_a_pack_without_an_index_is_converted_once_it_has_one(repo):
    other = commit("other", "theirs")
    pack = repo / ".git/objects/pack/pack-lost.pack"
    pack.write_bytes(git("-C", other, "pack-objects", "--all", "--stdout", stdin=b"").out)

    assert warnings(repo, "--dry-run")[0].startswith(f"{pack} has no index")
    git("-C", repo, "index-pack", pack)

    assert warnings(repo) == []
    vcs("-C", repo, "cat-file", "-p", rev(other, "HEAD"))


def test_a_submodule_on_another_hash_is_converted_as_advised(repo):
    git("-C", repo, "submodule", "add", commit("sub"), "m")
    in_place(repo, "--leave-submodule=m")

    [warning] = warnings(repo)

    run("sh", "-ec", warning.split("`")[1], cwd=repo / "m")
    assert warnings(repo) == []
    assert rev(repo, ":m") == rev(repo / "m", "HEAD")


def test_an_update_moves_head_as_advised(repo):
    git("-C", repo, "branch", "theirs")
    vcs("convert", repo, "new")
    git("-C", "new", "symbolic-ref", "HEAD", "refs/heads/theirs")
    git("-C", repo, "switch", "-c", "ours")

    assert "--force moves it" in vcs("convert", "--update", repo, "new").err
    vcs("convert", "--update", "--force", repo, "new")

    assert git("-C", "new", "symbolic-ref", "HEAD").text == "refs/heads/ours"


def test_history_behind_a_padded_parent_comes_with_a_fresh_conversion(repo):
    commit(repo, "second")
    git("clone", "--depth=1", repo.as_uri(), "shallow")
    vcs("convert", "--missing=pad", "shallow", "padded")
    git("-C", "shallow", "fetch", "--unshallow")

    assert "convert afresh" in vcs("convert", "--update", "shallow", "padded").err
    vcs("convert", "shallow", "fresh")

    assert git("-C", "fresh", "rev-list", "--count", "HEAD").text == "2"


def test_a_copy_says_that_annexed_content_stays_behind(repo):
    (repo / ".git/annex/objects/ab").mkdir(parents=True)

    assert "git-annex's content" in vcs("convert", "--json", repo, "new").json["left_behind"]


def test_a_clone_of_a_copy_finds_annex_exports_once_it_follows_the_advice(repo):
    tree = rev(repo, "HEAD^{tree}")
    git("-C", repo, "switch", "-c", "git-annex")
    commit(repo, "export.log", f"1600000000s here:remote {tree}\n")

    [warning] = vcs("convert", "--json", repo, "new").json["warnings"]

    git("clone", "new", "clone")
    run("sh", "-ec", warning.split("run:")[1], cwd="clone")
    assert git("-C", "clone", "ls-tree", "--name-only", tree).lines == ["file"]


def remedies(source, *flags):
    text = vcs("convert", *flags, source, "new", status=3).err.split("best first:")[1]
    return re.findall(r"^ +(--\w+|git fetch \S+)", text, re.MULTILINE), text


def test_absent_gitlinks_get_the_remedies_that_fit(repo):
    sub = commit("sub", "theirs")
    git("-C", repo, "update-index", "--add", "--cacheinfo", f"160000,{rev(sub, 'HEAD')},m")
    git("-C", repo, "commit", "-m", "pin")

    offered, text = remedies(repo)

    assert offered == ["--submodule", "--map"]
    assert "breaks recursive clones" in text
    vcs("convert", f"--submodule={sub}", repo, "new")
    in_place(sub)
    Path("map").write_bytes(vcs("-C", sub, "map", "export").out)
    vcs("convert", "--map=map", repo, "other")
    assert rev("new", "HEAD:m") == rev("other", "HEAD:m") == rev(sub, "HEAD")
    assert "recursive clone" in vcs("convert", "--missing=pad", repo, "padded").err


def test_a_clone_gets_the_remedies_for_how_its_server_was_converted(repo):
    sub = commit("sub", "theirs")
    git("-C", repo, "update-index", "--add", "--cacheinfo", f"160000,{rev(sub, 'HEAD')},m")
    git("-C", repo, "commit", "-m", "pin")

    def way_back(server, flag):
        vcs("convert", flag, repo, server)
        vcs("-C", server, "map", "export", "--format=ref")
        git("clone", server, f"{server}-clone")
        return remedies(f"{server}-clone", "--hash=sha1")

    assert way_back("padded", "--missing=pad")[0] == ["--missing"]
    follow("run: cd named-clone && " + way_back("named", f"--submodule={sub}")[1].split("\n")[1])

    vcs("convert", "--hash=sha1", "--missing=pad", "padded-clone", "one")
    vcs("convert", "--hash=sha1", "named-clone", "two")
    assert rev("one", "HEAD") == rev("two", "HEAD") == rev(repo, "HEAD")


def test_a_shallow_clone_gets_the_remedies_that_fit(repo):
    commit(repo, "second")
    git("clone", "--depth=1", repo.as_uri(), "shallow")

    offered, text = remedies("shallow")

    assert offered == ["git fetch --unshallow", "--map"]
    assert "recursive" not in text
    git("-C", "shallow", "fetch", "--unshallow")
    vcs("convert", "shallow", "new")


def test_a_merged_tag_gets_the_remedies_that_fit(repo):
    other = commit("other", "theirs")
    head, message = git("-C", repo, "cat-file", "commit", "HEAD").out.decode().split("\n\n", 1)
    tag = f"object {rev(other, 'HEAD')}\n type commit\n tag v1\n tagger T <t@example.com> 1 +0000\n \n v1"
    body = f"{head}\nmergetag {tag}\n\n{message}".encode()
    git("-C", repo, "update-ref", "HEAD", git("-C", repo, "hash-object", "-wt", "commit", "--stdin", stdin=body).text)

    assert remedies(repo)[0] == ["git fetch URL", "--map"]
    git("-C", other, "tag", "-am", "v1", "v1")
    git("-C", repo, "fetch", other, "tag", "v1")
    vcs("convert", repo, "new")
