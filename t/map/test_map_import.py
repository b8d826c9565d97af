"""vcs map import"""

import pytest

from support import files, git, vcs
from support.convert import ABSENT, convert, expected, rev, table

WRONG = "12" * 32


def as_text(names):
    return "# vcs-map 1 sha1 sha256\n" + "".join(f"{old} {new}\n" for old, new in names.items())


def import_text(repo, text, *flags, status=0):
    return vcs("-C", repo, "map", "import", "--json", *flags, "-", stdin=text, status=status)


def refusal(repo, text, status=1):
    before = files(repo)
    message = import_text(repo, text, status=status).err
    assert files(repo) == before
    return message


def test_a_shallow_clone_checks_what_it_has_and_trusts_the_rest(case):
    names = expected(case("plain"), "sha256").names
    convert("sha256", case("plain"), "server")
    git("clone", "--bare", "--depth=1", "--no-local", "server", "clone")
    here = len(git("-C", "clone", "rev-list", "--objects", "--all").lines)

    report = import_text("clone", as_text(names)).json
    assert report == {"compat": "sha1", "checked": here, "trusted": len(names) - here, "added": len(names)}
    assert table("clone") == names
    assert import_text("clone", as_text(names)).json["added"] == 0

    git("-C", "clone", "fetch", "--unshallow")
    fetched = len(git("-C", "clone", "rev-list", "--objects", "--all").lines) - here
    assert vcs("-C", "clone", "map", "build", "--json").json["added"] == fetched


@pytest.mark.parametrize("victim", ["main", "main^{tree}", "main^"])
def test_a_wrong_pair_is_refused_by_its_line(private_case, victim):
    repo = private_case("plain")
    names, oid = expected(repo, "sha256").names, rev(repo, victim)
    message = refusal(repo, as_text({**names, oid: WRONG}))
    assert f"line {list(names).index(oid) + 2}:" in message
    assert names[oid] in message


def test_an_absent_object_cannot_take_the_name_of_one_that_is_here(private_case):
    repo = private_case("plain")
    assert "line 2:" in refusal(repo, as_text({ABSENT: expected(repo, "sha256").names[rev(repo, "main")]}))


@pytest.mark.parametrize(
    "line", [f"{ABSENT} {'34' * 32}", f"{'56' * 20} {WRONG}", f"{'56' * 20} {'34' * 32} pad", "not a pair"]
)
def test_a_file_must_make_sense_by_itself(line):
    git("init")
    assert "line 3:" in refusal(".", as_text({ABSENT: WRONG}) + line)


def test_a_recorded_pair_never_changes():
    git("init")
    import_text(".", as_text({ABSENT: WRONG}))
    assert "line 2:" in refusal(".", as_text({ABSENT: "34" * 32}))


def test_the_file_names_absent_commits(private_case):
    repo = private_case("absent-gitlink")
    names = expected(repo, "sha256", {ABSENT: WRONG}).names
    assert ABSENT in refusal(repo, as_text(names), status=3)
    report = import_text(repo, as_text({**names, ABSENT: WRONG})).json
    assert (report["checked"], report["trusted"]) == (len(names), 1)


def test_newer_history_may_name_commits_that_the_file_does_not(private_case):
    repo = private_case("absent-gitlink")
    blob = rev(repo, "main:file")
    name = expected(repo, "sha256").names[blob]
    import_text(repo, as_text({blob: name}))
    assert table(repo, "sha256") == {name: blob}


def test_padded_pairs_stay_marked(case):
    convert("sha256", case("absent-gitlink"), "server", "--missing=pad")
    git("clone", "--mirror", "--no-local", "server", "clone")
    text = vcs("-C", "server", "map", "export").out
    import_text("clone", text)
    assert b" pad\n" in text
    assert vcs("-C", "clone", "map", "export").out == text


def test_pairs_that_only_original_bytes_could_confirm_are_refused(case):
    convert("sha256", case("mixed-hex"), "server")
    git("clone", "--mirror", "--no-local", "server", "clone")
    text = vcs("-C", "server", "map", "export").out
    assert "vcs/" in refusal("clone", text)
    assert import_text("server", text).json["trusted"] == 0


def test_a_file_without_a_first_line_needs_the_hash():
    git("init")
    assert "--compat" in refusal(".", f"{ABSENT} {WRONG}\n", status=2)
    assert import_text(".", f"{ABSENT} {WRONG}\n", "--compat=sha256").json["trusted"] == 1
