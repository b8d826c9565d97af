"""Sound repositories with unusual trees, commits and tags."""

import os
import shutil
from pathlib import Path

from .builder import ABSENT, ARMOR, PEOPLE, WHO, Repo, case, folded, mixed_case, put, run


@case("ok")
def odd_trees(r: Repo) -> None:
    """Padded and legacy modes, unsorted and duplicate entries, odd names, a branch each; nothing is normalised."""
    one, two = r.init().blob("one\n"), r.blob("two\n")
    inner = r.tree(("100644", "a", one))
    for name, entries in {
        "main": [("40000", "dir", inner)],  # what zero-padded would collapse into
        "zero-padded": [("040000", "dir", inner)],
        "unsorted": [("100644", "b", two), ("100644", "a", one)],
        "duplicate": [("100644", "a", one), ("100644", "a", two)],
        "mode-100664": [("100664", "a", one)],
        "non-utf8": [("100644", "caf\udce9\udcff", one)],
        "newline": [("100644", "two\nlines", one)],
    }.items():
        r.ref(f"heads/{name}", r.commit(r.tree(*entries)))


@case("ok")
def odd_commits(r: Repo) -> None:
    """Broken identities, odd messages and encodings, a repeated parent, a branch each; only id headers change."""
    base, tree = r.init().history().id(), r.id("main^{tree}")
    for name, (headers, body) in {
        "bad-timezone": (PEOPLE.replace("+0000", "+053000"), "\nchange\n"),
        "no-email": (PEOPLE.replace(" <test@example.com>", "", 1), "\nchange\n"),
        "no-author": (f"committer {WHO}\n", "\nchange\n"),
        "no-blank-line": (PEOPLE, ""),
        "nul": (PEOPLE, "\nbefore\0after\n"),
        "latin1": (PEOPLE.replace("Test", "T\udce9st") + "encoding ISO-8859-1\n", "\ncaf\udce9\n"),
        "duplicate-parent": (f"parent {base}\n{PEOPLE}", "\nchange\n"),
        "crlf": (PEOPLE, "\nsubject\r\n\r\nbody\r\n"),
        "header-lookalike": (PEOPLE, f"\nparent {base}\ntree {tree}\n\nparent {ABSENT}\n"),
    }.items():
        r.ref(f"heads/{name}", r.commit(tree, base, headers=headers, body=body))


@case("ok")
def upper_hex(r: Repo) -> None:
    """Two commits that differ only in the letter case of their parent line; they stay distinct and round-trip."""
    base, tree = r.init().history().id(), r.id("main^{tree}")
    r.ref("heads/lower", r.commit(tree, base))
    r.ref("heads/upper", r.commit(tree, base.upper()))


@case("ok")
def extra_headers(r: Repo) -> None:
    """Commit headers from other tools, one of several lines, a branch each; all are kept verbatim and in order."""
    base, tree = r.init().history().id(), r.id("main^{tree}")
    for name, extra in {
        "change-id": f"change-id {'zyxwvuts' * 4}\n",
        "gitbutler": "gitbutler-headers-version 2\ngitbutler-change-id 00000000-0000-4000-8000-000000000001\n",
        "hg": f"HG:extra branch:stable\nHG:extra rebase_source:{ABSENT}\n",
        "multi-line": f"x-review first\n \n parent {base}\n  indented\nx-review second\n",
    }.items():
        r.ref(f"heads/{name}", r.commit(tree, base, headers=PEOPLE + extra))


@case("ok")
def odd_tags(r: Repo) -> None:
    """Tags of a tag, tree and blob, tags with parts missing, one quoting a PGP block; round-trips."""
    tip = r.init().history().id()
    r.tag("of-tag", r.id("v1"), "tag")
    r.tag("of-tree", r.tree(("100644", "file", r.blob("in a tagged tree\n"))), "tree")
    r.tag("of-blob", r.blob("tagged\n"), "blob")
    r.tag("no-tagger", tip, rest="\nrelease\n")
    r.tag("no-message", tip, rest=f"tagger {WHO}\n")
    r.tag("no-newline", tip, rest=f"tagger {WHO}\n\nrelease")
    r.tag("quotes-pgp", tip, rest=f"tagger {WHO}\n\nA signature looks like this:\n{ARMOR}This tag has none.\n")


def signed_history(r: Repo, scheme: str, key: str) -> None:
    r.init(bare=False)
    for name, value in (("gpg.format", scheme), ("user.signingKey", key), ("commit.gpgSign", "true")):
        r.git("config", name, value)
    r.save("root")
    for name in "abc":
        r.git("switch", "-c", f"topic/{name}", "main")
        r.save(name)
        r.git("tag", "-s", "-m", f"pull {name}", f"pull-{name}")
    r.git("switch", "main")
    r.git("merge", "--no-ff", "-m", "merge", "pull-a")
    r.git("merge", "--no-ff", "-m", "octopus", "pull-b", "pull-c")
    r.git("tag", "-s", "-m", "release", "v1")


@case("ok")
def signed_gpg(r: Repo) -> None:
    """OpenPGP-signed commits, tags, a mergetag and an octopus with two; signatures verify after a round trip."""
    home = Path(os.environ["GNUPGHOME"])  # not under OUTDIR: socket paths must be short
    home.mkdir(mode=0o700)
    try:
        run("gpg", "--batch", "--passphrase=", "--quick-gen-key", "Test <test@example.com>", "ed25519", "sign", "never")
        signed_history(r, "openpgp", "test@example.com")
    finally:
        run("gpgconf", "--kill", "all")
    shutil.copytree(home, r.beside("keys") / "gnupg", ignore=shutil.ignore_patterns("S.*"))


@case("ok")
def signed_ssh(r: Repo) -> None:
    """SSH-signed commits, tags, a mergetag and an octopus with two; signatures verify after a round trip."""
    key = r.beside("keys") / "key"
    key.parent.mkdir()
    run("ssh-keygen", "-t", "ed25519", "-N", "", "-C", "test@example.com", "-f", key)
    put(key.with_name("allowed_signers"), f"test@example.com {key.with_suffix('.pub').read_text()}")
    signed_history(r, "ssh", str(key))


@case("ok")
def null_entry(r: Repo) -> None:
    """Tree entries, a file and a gitlink on a branch each, with the all-zero id; it stays all zeros."""
    r.init().ref("heads/main", r.commit(r.tree(("100644", "null", "0" * 40))))
    r.ref("heads/gitlink", r.commit(r.tree(("160000", "null", "0" * 40))))


@case("ok")
def mixed_hex(r: Repo) -> None:
    """Ids in mixed and upper case in commits, tags and a mergetag; the mixed ones come back from the table."""
    base, tree = r.init().history().id(), r.id("main^{tree}")
    mixed = r.ref("heads/mixed-parent", r.commit(tree, mixed_case(base), body="\nmixed parent\n"))
    r.ref("heads/child", r.commit(tree, mixed))
    r.ref("heads/mixed-tree", r.commit(mixed_case(tree), base, body="\nmixed tree\n"))
    r.ref("heads/upper-tree", r.commit(tree.upper(), base, body="\nupper tree\n"))
    r.tag("mixed", mixed_case(base))
    r.tag("upper", base.upper())
    header = folded("mergetag", f"object {mixed_case(base)}\ntype commit\ntag side\ntagger {WHO}\n\npull\n{ARMOR}")
    r.ref("heads/mixed-mergetag", r.commit(tree, mixed, base, headers=PEOPLE + header))


@case("ok")
def odd_signatures(r: Repo) -> None:
    """Tags, plain and embedded, with signatures of each kind that move and with some that cannot; round-trips."""
    tip, tree = r.init().history().id(), r.id("main^{tree}")
    other = ARMOR.replace("bm90", "b3Ro")
    for name, rest in {
        "pgp-message": "\nrelease\n" + ARMOR.replace("SIGNATURE", "MESSAGE"),
        "x509": "\nrelease\n" + ARMOR.replace("PGP SIGNATURE", "SIGNED MESSAGE"),
        "ssh": "\nrelease\n" + ARMOR.replace("PGP", "SSH"),
        "only-signature": f"\n{ARMOR}",
        "both-hashes": f"{folded('gpgsig-sha256', other)}\nrelease\n{ARMOR}",
        "other-hash-only": f"{folded('gpgsig-sha256', other)}\nrelease\n",
        "unknown-header": f"x-build 7\n\nrelease\n{ARMOR}",
        "indented": f"\nrelease\n {ARMOR}",
        "two-signatures": f"\nrelease\n{ARMOR}{other}",
        "no-final-newline": f"\nrelease\n{ARMOR.rstrip()}",
        "header-not-last": f"{folded('gpgsig-sha256', other)}x-build 7\n\nrelease\n{ARMOR}",
        "header-not-armored": "gpgsig-sha256 garbage\n\nrelease\n",
        "header-after-open-line": f"{folded('gpgsig-sha256', other)}\nrelease",
        "own-header": f"{folded('gpgsig', other)}\nrelease\n",
    }.items():
        r.tag(name, tip, rest=f"tagger {WHO}\n{rest}")
        if rest.endswith("\n"):
            header = folded("mergetag", f"object {tip}\ntype commit\ntag {name}\ntagger {WHO}\n{rest}")
            r.ref(f"heads/merge-{name}", r.commit(tree, r.id("topic/a"), tip, headers=PEOPLE + header))


@case("ok")
def own_gitlink(r: Repo) -> None:
    """Gitlinks to an ancestor and to another branch of the same repository; both get those commits' new names."""
    tip = r.init().history().id()
    pages = r.ref("heads/pages", r.step("pages"))
    r.ref("heads/main", r.commit(r.tree(("160000", "pages", pages), ("160000", "previous", tip)), tip))
