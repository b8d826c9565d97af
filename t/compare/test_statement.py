"""The statement of old and new refs, which a clone of NEW alone can check."""

import shutil
import tarfile
from pathlib import Path

import pytest

from support import ROOT, git, read_refs, run, vcs
from support.compare import kinds
from support.convert import convert, rev
from support.docs import examples, shell


def state(source, *flags):
    convert("sha256", source, "new", *flags)
    vcs("compare", "--statement=statement", source, "new")
    shutil.rmtree("new/vcs")
    return Path("statement").read_text()


def check(text, repo="new", *flags, status=0):
    __tracebackhide__ = True
    return vcs("compare", "--check=-", *flags, repo, stdin=text, status=status)


def test_the_manual_signs_a_statement_and_checks_it_in_a_later_clone(case):
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "key")
    Path("signers").write_text("test@example.com " + Path("key.pub").read_text())
    git("clone", "--mirror", case("plain"), "old.git")
    convert("sha256", "old.git", "new.git")
    settings = {"gpg.format": "ssh", "user.signingKey": "key", "gpg.ssh.allowedSignersFile": "signers"}
    exports = "".join(
        f"export GIT_CONFIG_KEY_{n}={key} GIT_CONFIG_VALUE_{n}={value if n == 0 else Path(value).resolve()}\n"
        for n, (key, value) in enumerate(settings.items())
    )
    write, read = (f"export GIT_CONFIG_COUNT=3\n{exports}{block}" for block in examples("compare.md", "The statement"))
    shell(write)
    lines = Path("statement.txt").read_text().splitlines()
    stated = {line.split()[3]: line.split()[1:3] for line in lines if line.startswith("ref ")}
    old, new = read_refs("old.git"), read_refs("new.git")
    assert stated == {name: [oid, new[name]] for name, oid in old.items() if name != "HEAD"}

    shutil.rmtree("old.git")
    git("-C", "new.git", "branch", "-f", "main", git("-C", "new.git", "commit-tree", "-pmain", "-mlater", "main:").text)
    output = shell(read).text
    assert "refs/heads/main: it has moved since" in output and "The statement holds." in output


@pytest.mark.parametrize(
    "name", ["mixed-hex", "odd-signatures", "notes", "replace-refs", "odd-refs", "shallow", "empty"]
)
def test_no_table_is_needed(case, name):
    report = check(state(case(name), "--missing=pad"), "new", "--json").json
    assert report["refs"] == sum(not value.startswith("ref: ") for value in read_refs(case(name)).values())
    assert set(kinds(report["unchecked"])) == ({"absent"} if name == "shallow" else set())


def test_it_survives_editors_and_mail(case):
    text = state(case("plain"))
    for variant in [
        text.replace("\n", "\r\n").encode(),
        text.partition("\n\n")[2].encode("utf-8-sig"),
        text.encode("utf-16"),
        text.replace(" ", "\t").rstrip().encode(),
        ("Approved.\n\n" + "".join(f"    {line} \n\n" for line in text.splitlines()) + "Regards\n").encode(),
    ]:
        assert "The statement holds." in check(variant).text


def test_a_false_or_broken_statement_is_refused(case):
    text = state(case("plain"))
    old, new, lines = rev(case("plain"), "main"), rev("new", "main"), text.splitlines(True)
    other, count = rev(case("plain"), "main^"), int(lines[-1].split()[1])
    excused = text.replace(old, other).replace(lines[-1], f"absent {other} {new}\nend {count + 1}\n")
    for false in (text.replace(old, other), text.replace(new, rev("new", "main^")), excused):
        assert set(kinds(check(false, "new", "--json", status=1).json["differences"])) == {"object"}
    for broken, complaint in [
        ("".join(lines[:-1]), "cut short"),
        ("".join(lines[:4] + lines[5:]), "entries, but says"),
        (text.replace(old, old[1:]), "no line of a statement"),
        (text.replace("statement 1", "statement 2"), "needs a newer vcs"),
        (text + text, "a second statement"),
        ("", "holds no statement"),
    ]:
        assert complaint in check(broken, status=1).err
    assert "is about a sha256 repository" in check(text, case("plain"), status=1).err


def test_a_false_original_is_refused(case):
    text = state(case("mixed-hex"))
    line = next(line for line in text.splitlines() if line.startswith("original "))
    assert "not the translation of the stated original" in check(text.replace(line, line + "0a"), status=1).text


def test_what_a_clone_lacks_is_not_confirmed(case):
    text = state(case("notes"))
    git("clone", "--no-local", "new", "clone")
    assert "--exclude" in check(text, "clone", status=1).text
    check(text, "clone", "--exclude=refs/notes")


def test_the_stored_statement_is_still_read():
    with tarfile.open(ROOT / "t/fixtures/statement.tar.gz") as archive:
        archive.extractall()
    report = vcs("compare", "--json", "--check-tag=conversion", "statement").json
    assert (report["refs"], kinds(report["unchecked"])) == (7, ["absent"])
