"""Sound repositories with unusual refs, work trees and config."""

from .builder import ABSENT, GIT, Repo, Skip, case, put, run


@case("ok")
def notes(r: Repo) -> None:
    """Notes trees, flat and fanned out, and a note on a blob; each note stays attached to its object."""
    r.init().history()
    targets = sorted(r.id(name) for name in ("main", "topic/a", "topic/b", "main:text"))
    for oid in targets:
        r.git("notes", "add", "-m", f"about {oid}", oid)
    note = r.blob("fanned out\n")
    fanout = r.tree(*(("40000", oid[:2], r.tree(("100644", oid[2:], note))) for oid in targets))
    r.ref("notes/fanout", r.commit(fanout))


@case("ok")
def replace_refs(r: Repo) -> None:
    """A replaced commit and blob; the originals are converted, and the ids in the ref names are translated."""
    r.init().history().git("replace", "--graft", "light")
    r.git("replace", r.id("main:text"), r.blob("replacement\n"))


@case("ok")
def odd_refs(r: Repo) -> None:
    """Detached HEAD, live and dangling symrefs, shadowed packed refs, unicode, a ref to a blob; all are kept."""
    tip = r.init().history().id()
    for name in ("remotes/origin/main", "heads/größe/日本語", "pull/1/head", "pull/1/merge", "heads/shadowed"):
        r.ref(name, tip)
    r.ref("keys/public", r.blob("named by a ref\n"))
    r.ref("heads/shadowed-pruned", r.step("pruned", tip))
    r.git("pack-refs", "--all")
    for name in ("heads/shadowed", "heads/shadowed-pruned"):
        r.ref(name, r.id("topic/a"))
    r.git("prune")  # the stale packed value now names nothing
    r.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
    r.git("symbolic-ref", "refs/remotes/old/HEAD", "refs/remotes/old/gone")
    r.git("update-ref", "--no-deref", "HEAD", r.step("detached", tip))


@case("ok")
def workspace(r: Repo) -> None:
    """Stashes, reflogs, staged, unstaged and untracked work, a linked worktree, hooks, config; none is lost."""
    r.init(bare=False).git("remote", "add", "-f", "origin", r.aux("origin").init().history().path)
    r.git("checkout", "-B", "main", "--track", "origin/main")
    r.git("config", "user.name", "Test")
    r.git("config", "alias.st", "status --short")
    r.save("regretted", "only the reflog reaches this\n")
    r.git("reset", "--hard", "HEAD^")
    for flag in ("--no-keep-index", "--include-untracked"):
        put(r.path / "text", f"stashed with {flag}\n")
        put(r.path / "scratch", "stashed while untracked\n")
        r.git("stash", "push", flag)
    linked = r.aux("linked")
    r.git("worktree", "add", "--detach", linked.path)
    linked.save("detached", "only the linked HEAD reaches this\n")
    for tree in (r, linked):
        put(tree.path / "text", f"staged in {tree.path.name}\n")
        tree.git("add", "text")
        for name in ("text", "untracked", "ignored.tmp"):
            put(tree.path / name, "not staged\n")
    put(r.gitdir / "info/exclude", "*.tmp\n")
    put(r.gitdir / "hooks/pre-commit", "#!/bin/sh\nexit 0\n")
    (r.gitdir / "hooks/pre-commit").chmod(0o755)


@case("ok")
def index_v4(r: Repo) -> None:
    """A version 4 index with a cache tree, skip-worktree and intent-to-add entries; `git status` is unchanged."""
    put(r.init(bare=False).history().path / "dir/planned", "not added yet\n")
    r.git("add", "--intent-to-add", "dir/planned")
    r.git("update-index", "--index-version=4", "--skip-worktree", "dir/run")


@case("ok")
def conflict(r: Repo) -> None:
    """A merge stopped at a conflict; index stages 1 to 3, MERGE_HEAD and ORIG_HEAD carry over."""
    r.init(bare=False).history().git("merge", r.step("theirs", r.id("topic/a")), status=1)


@case("ok")
def submodule(r: Repo) -> None:
    """Absorbed submodules, one nested and one left only in history; gitlinks are translated via .git/modules."""
    for repo in (r, r.aux("lib"), r.aux("nested"), r.aux("removed")):
        repo.init(bare=False).save("name", f"{repo.path.name}\n")
    aux = f"../{r.beside('aux').name}"  # relative URLs keep the ids fixed
    for repo, url in ((r.aux("lib"), "../nested"), (r, f"{aux}/lib"), (r, f"{aux}/removed")):
        repo.git("submodule", "add", url)
        repo.git("commit", "-m", "add a submodule")
    r.git("submodule", "update", "--init", "--recursive")
    Repo(r.path / "lib").save("local", "never pushed\n")
    r.git("rm", "removed")
    r.git("commit", "-am", "advance one submodule, remove the other")


@case("ok")
def reftable(r: Repo) -> None:
    """Refs and reflogs in a stack of reftables, with a deletion record (needs git 2.45); round-trips."""
    if tuple(map(int, run(GIT, "version").split()[2].split(".")[:2])) < (2, 45):
        raise Skip("needs git 2.45 or newer")
    r.init("--ref-format=reftable", bare=False).history().git("pack-refs")
    r.git("update-ref", "-d", "refs/heads/topic/c")


@case("ok", "odd path größe 日本語")
def odd_path(r: Repo) -> None:
    """An ordinary repository in a directory named with spaces and unicode; round-trips."""
    r.init(bare=False).history()


@case("ok")
def odd_config(r: Repo) -> None:
    """Config with a BOM, CRLF, mixed case, comments, quoting and an include; every value keeps its meaning."""
    lines = [
        "\ufeff# edited by hand",
        "[Core]\r\n  RepositoryFormatVersion=1 ; one\r\n\tBARE",
        '[Extensions] ObjectFormat = "sha1" # spelled out',
        "[include]\r\npath = extra.config",
        '[remote "Odd \\"name\\""]\r\n\turl = " ../a path;with#marks "',
        "[alias]\r\n\tlg = log \\\r\n--oneline\r\n[Branch.Main]\r\n\tdescription = one\\ntwo",
    ]
    put(r.init().history().gitdir / "config", "\r\n".join(lines))
    put(r.gitdir / "extra.config", "[user]\n\tname = Test\n")


@case("ok")
def absent_note(r: Repo) -> None:
    """A note on an object that is not there, beside an ordinary note; the first keeps its path."""
    entries = sorted(("100644", oid, r.blob("note\n")) for oid in (r.init().history().id(), ABSENT))
    r.ref("notes/commits", r.commit(r.tree(*entries)))
