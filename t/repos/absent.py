"""Repositories that name commits they do not hold."""

from .builder import ABSENT, ARMOR, PEOPLE, WHO, Repo, case, folded


@case("policy")
def absent_gitlink(r: Repo) -> None:
    """A gitlink to a commit that exists nowhere; refused without an explicit choice."""
    r.init().ref("heads/main", r.commit(r.tree(("100644", "file", r.blob("text\n")), ("160000", "lib", ABSENT))))


@case("policy")
def shallow(r: Repo) -> None:
    """A clone of depth 2, whose oldest commits name absent parents; refused without an explicit choice."""
    r.clone(r.aux("source").init().history(), "--depth=2")


@case("policy")
def absent_mergetag(r: Repo) -> None:
    """A shallow clone of a merge whose mergetag names an absent commit; refused without an explicit choice."""
    source = r.aux("source").init().history()
    side = source.step("side", source.id())
    tag = f"object {side}\ntype commit\ntag side\ntagger {WHO}\n\npull side\n{ARMOR}"
    header = folded("mergetag", tag)
    source.ref("heads/main", source.commit(source.id("main^{tree}"), source.id(), side, headers=PEOPLE + header))
    r.clone(source, "--depth=1")
