"""vcs verify-commit and verify-tag. Stock git signs, and judges the repositories that were not converted."""

import hashlib
import os
import shutil
import struct
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from support import git, run, vcs
from support.collisions import ATTACK, refused
from support.convert import convert, rev, table

WHO = "Test <test@example.com> 1600000000 +0000"
ssh_only = pytest.mark.parametrize("signed", ["ssh"], indirect=True)
gpg_only = pytest.mark.parametrize("signed", ["gpg"], indirect=True)


def configure(monkeypatch, key, value):
    count = int(os.environ.get("GIT_CONFIG_COUNT", "0"))
    monkeypatch.setenv(f"GIT_CONFIG_KEY_{count}", key)
    monkeypatch.setenv(f"GIT_CONFIG_VALUE_{count}", str(value))
    monkeypatch.setenv("GIT_CONFIG_COUNT", str(count + 1))


@pytest.fixture
def gnupg(monkeypatch):
    """An empty home, with a path short enough for the agent's socket."""
    with tempfile.TemporaryDirectory() as home:
        monkeypatch.setenv("GNUPGHOME", home)
        yield Path(home)
        if list(Path(home).glob("*.kbx")):
            run("gpgconf", "--kill", "all")


@pytest.fixture(params=["gpg", "ssh"])
def signed(request, case, gnupg, monkeypatch):
    """A signed history in `source`, a bare copy of it in ./sha1, and keys with which to sign and verify."""
    source = case(f"signed-{request.param}")
    keys = Path(f"{source}.keys")
    if request.param == "gpg":
        shutil.copytree(keys / "gnupg", gnupg, dirs_exist_ok=True)
    else:
        configure(monkeypatch, "gpg.format", "ssh")
        configure(monkeypatch, "gpg.ssh.allowedSignersFile", keys / "allowed_signers")
        configure(monkeypatch, "user.signingKey", keys / "key")
    git("clone", "--bare", source, "sha1")
    return SimpleNamespace(scheme=request.param, source=source, keys=keys)


def outcome(repo, kind, revision, status=0):
    """The hash and the result of each signature of the object itself."""
    __tracebackhide__ = True
    (found,) = vcs("-C", repo, f"verify-{kind}", "--json", revision, status=status).json["objects"]
    assert found["good"] == (status == 0)
    return [(each["hash"], each["result"]) for each in found["signatures"] if each["merge_tag"] is None]


def assert_as_git(kind, revision, result, repo="sha1"):
    __tracebackhide__ = True
    status = int(result != "good")
    git("-C", repo, f"verify-{kind}", revision, status=status)
    assert outcome(repo, kind, revision, status) == [(repo, result)]


def body(repo, kind, revision):
    return git("-C", repo, "cat-file", kind, revision).out


def store(repo, kind, data):
    return git("-C", repo, "hash-object", "-w", "--literally", "-t", kind, "--stdin", stdin=data).text


def sign(signed, payload):
    return run("ssh-keygen", "-Y", "sign", "-n", "git", "-f", signed.keys / "key", stdin=payload).out


def with_header(payload, name, signature):
    folded = name + b"".join(b" " + line for line in signature.splitlines(keepends=True))
    return payload.replace(b"\n\n", b"\n" + folded + b"\n", 1)


def write_table(repo, pairs, originals=None):
    """Replaces the SHA-1 table of a SHA-256 repository by one with these {own id: SHA-1 id} and {own id: bytes}."""

    def fan_out(ids):
        return b"".join(struct.pack(">I", sum(int(oid[:2], 16) <= byte for oid in ids)) for byte in range(256))

    own, index, kept = sorted(pairs), b"", b""
    other = [pairs[oid] for oid in own]
    for oid, original in sorted((originals or {}).items()):
        kept += original
        index += struct.pack(">IQ", own.index(oid), len(kept))
    sizes = (len(own), len(originals or {}), len(kept))
    data = struct.pack(">8sI32sI32sIIIQ", b"VCSMAP\r\n", 1, b"sha256", 32, b"sha1", 20, *sizes)
    data += fan_out(own) + fan_out(other) + bytes.fromhex("".join(own + other))
    data += b"".join(struct.pack(">I", at) for at in sorted(range(len(own)), key=other.__getitem__))
    data += bytes(len(own)) + index + kept
    directory, checksum = Path(repo, "vcs/map/sha1"), hashlib.sha256(data)
    shutil.rmtree(directory)
    directory.mkdir()
    (directory / f"{checksum.hexdigest()}.map").write_bytes(data + checksum.digest())


@pytest.mark.parametrize("route", [[], ["sha256"], ["blake2b"], ["sha256", "blake2b"], ["blake2b", "sha1"]], ids=str)
def test_signatures_survive_conversions(signed, route):
    repo = "sha1"
    for algorithm in route:
        convert(algorithm, repo, repo := f"{repo}-{algorithm}")
    objects = vcs("-C", repo, "verify-commit", "--json", "main", rev("sha1", "main~")[:12]).json["objects"]
    assert [[(each["merge_tag"], each["hash"], each["result"]) for each in o["signatures"]] for o in objects] == [
        [(tag, "sha1", "good") for tag in tags] for tags in ([None, "pull-b", "pull-c"], [None, "pull-a"])
    ]
    key, signer = git("-C", "sha1", "log", "-1", "--format=%GF%n%GS", "main").lines
    assert (objects[0]["signatures"][0]["key"], objects[0]["signatures"][0]["signer"]) == (key, signer)
    shown = vcs("-C", repo, "verify-tag", "-v", "v1", "pull-a")
    assert shown.out == git("-C", "sha1", "verify-tag", "-v", "v1", "pull-a").out
    assert "v1: the signature over the sha1 form is good" in shown.err


def test_output_is_gits(signed):
    convert("sha256", "sha1", "new")
    git("-C", "sha1", "verify-commit", "main")  # gpg says more on its first run
    ours, theirs = (
        tool("-C", repo, "verify-commit", "-v", "--raw", "main") for tool, repo in ((vcs, "new"), (git, "sha1"))
    )
    assert (ours.out, ours.err) == (theirs.out, theirs.err)


@pytest.mark.parametrize("repo", ["sha1", "sha256"])
def test_a_changed_byte_fails(signed, repo):
    convert("sha256", "sha1", "sha256")
    commit, tag = body(repo, "commit", "main^^"), body(repo, "tag", "v1")
    at = commit.index(b"\n -----END") - 20
    changes = [
        ("commit", commit[:-2] + b"!\n"),
        ("commit", commit.replace(rev(repo, "main^^^{tree}").encode(), store(repo, "tree", b"").encode())),
        ("commit", commit[:at] + (b"B" if commit[at] == ord("A") else b"A") + commit[at + 1 :]),
        ("tag", tag.replace(b"\nrelease", b"\nRelease")),
        ("tag", tag.replace(rev(repo, "main").encode(), rev(repo, "main^").encode())),
    ]
    for kind, changed in changes:
        oid = store(repo, kind, changed)
        git("-C", repo, f"verify-{kind}", oid, status=1)
        assert outcome(repo, kind, oid, 1) in ([("sha1", "bad")], [("sha1", "error")])


@ssh_only
def test_a_changed_merge_tag_is_reported(signed):
    convert("sha256", "sha1", "new")
    oid = store("new", "commit", body("new", "commit", "main").replace(b" pull c\n", b" pull d\n", 1))
    (found,) = vcs("-C", "new", "verify-commit", "--json", oid, status=1).json["objects"]
    assert [each["result"] for each in found["signatures"]] == ["bad", "good", "bad"]


@ssh_only
@pytest.mark.parametrize("place", ["file", "message"])
def test_a_collision_attack_in_the_signed_form_is_refused(signed, place):
    git("init", "--object-format=sha1", "attacked")
    Path("attacked/file").write_bytes(ATTACK if place == "file" else b"innocent")
    git("-C", "attacked", "add", "file")
    git("-C", "attacked", "commit", "-S", "-F-", stdin=ATTACK if place == "message" else b"Innocent")
    git("-C", "attacked", "tag", "-s", "-m", "Signed", "v1")
    convert("sha256", "attacked", "new")
    assert outcome("new", "tag", "v1") == [("sha1", "good")]
    refused("-C", "new", "verify-tag", "v1")


def test_signed_natively_under_sha256(signed):
    git("init", "--object-format=sha256", "sha256")
    git("-C", "sha256", "commit", "-S", "--allow-empty", "-m", "native")
    git("-C", "sha256", "tag", "-s", "-m", "native", "v1")
    convert("sha1", "sha256", "back")
    for kind, revision in (("commit", "main"), ("tag", "v1")):
        assert_as_git(kind, revision, "good", "sha256")
        assert outcome("back", kind, revision) == [("sha256", "good")]


@ssh_only
@pytest.mark.parametrize("kind", ["commit", "tag"])
def test_signed_under_both_hashes(signed, kind):
    convert("sha256", "sha1", "sha256")
    old, new = (
        f"tree {rev(repo, 'main^{tree}')}\nauthor {WHO}\ncommitter {WHO}\n\nboth\n".encode()
        if kind == "commit"
        else f"object {rev(repo, 'main')}\ntype commit\ntag both\ntagger {WHO}\n\nboth\n".encode()
        for repo in ("sha1", "sha256")
    )
    for name, covered, status in (("good", new, 0), ("bad", b"something else", 1)):
        data = with_header(old, b"gpgsig-sha256", sign(signed, covered))
        data = with_header(data, b"gpgsig", sign(signed, old)) if kind == "commit" else data + sign(signed, old)
        git("-C", "sha1", "tag", name, store("sha1", kind, data))
        git("-C", "sha1", f"verify-{kind}", name)
        assert sorted(outcome("sha1", kind, name)) == [("sha1", "good"), ("sha256", "no-table")]
        convert("sha256", "sha1", name)
        assert sorted(outcome(name, kind, name, status)) == [("sha1", "good"), ("sha256", name)]


@ssh_only
def test_objects_that_translate_oddly(signed):
    tree = rev("sha1", "main^{tree}")
    mixed = "".join(digit.upper() if at % 2 else digit for at, digit in enumerate(tree))
    payload = f"tree {mixed}\nauthor {WHO}\ncommitter {WHO}\n\nmixed case\n".encode()
    git("-C", "sha1", "tag", "mixed", store("sha1", "commit", with_header(payload, b"gpgsig", sign(signed, payload))))
    git("-C", "sha1", "tag", "-s", "-F", "-", "quoting", "mixed", stdin=b"Like this:\n" + sign(signed, b"text"))
    convert("sha256", "sha1", "once")
    convert("blake2b", "once", "twice")
    for repo in ("sha1", "once", "twice"):
        assert outcome(repo, "commit", "mixed") == outcome(repo, "tag", "quoting") == [("sha1", "good")]


@ssh_only
@pytest.mark.parametrize("forged", ["blob", "tree", "original"])
def test_a_forged_table_vouches_for_nothing(signed, forged):
    """Each forgery makes the table give the signed bytes for a commit with other files."""
    convert("sha256", "sha1", "new")
    pairs, originals = {own: old for old, own in table("new").items()}, {}
    write_table("new", pairs)
    assert outcome("new", "commit", "main") == [("sha1", "good")]

    tree, commit = rev("new", "main^{tree}"), rev("new", "main")
    listing = git("-C", "new", "ls-tree", "-r", "main").lines
    blob, other_blob = listing[0].split()[2], store("new", "blob", b"other contents\n")
    other_tree = store("new", "tree", body("new", "tree", tree).replace(*map(bytes.fromhex, (blob, other_blob))))
    other_commit = store("new", "commit", body("new", "commit", commit).replace(tree.encode(), other_tree.encode()))
    other_tag = store("new", "tag", body("new", "tag", "v1").replace(commit.encode(), other_commit.encode()))
    pairs[other_commit] = pairs.pop(commit)
    if forged == "original":
        originals[other_commit] = body("sha1", "commit", "main")
    else:
        pairs[other_tree] = pairs.pop(tree)
    if forged == "blob":
        pairs[other_blob] = pairs.pop(blob)
    write_table("new", pairs, originals)

    assert vcs("-C", "new", "cat-file", "--as=sha1", "commit", other_commit).out == body("sha1", "commit", "main")
    for kind, oid in (("commit", other_commit), ("tag", other_tag)):
        assert "the sha1 table does not match" in vcs("-C", "new", f"verify-{kind}", oid, status=1).err
        assert outcome("new", kind, oid, 1) == [("sha1", "error")]


@ssh_only
def test_a_clone_without_a_table_is_told_how_to_get_one(signed):
    convert("sha256", "sha1", "new")
    git("clone", "--bare", "new", "clone")
    assert "vcs map build --compat=sha1" in vcs("-C", "clone", "verify-tag", "v1", status=1).err


@ssh_only
def test_every_revision_is_tried(signed):
    plain = git("-C", "sha1", "commit-tree", "-m", "unsigned", "main^{tree}").text
    said = vcs("-C", "sha1", "verify-commit", "nothing", "v1", plain, "main", status=1).err
    for part in ("cannot verify nothing", "a tag, not a commit", "no signature found", "main: the signature over"):
        assert part in said
    vcs("-C", "sha1", "verify-commit", "--json", "--raw", "main", status=2)


@ssh_only
def test_allowed_and_revoked_ssh_keys(signed, monkeypatch, tmp_path):
    key, allowed = (signed.keys / "key.pub").read_text(), tmp_path / "allowed"
    configure(monkeypatch, "gpg.ssh.allowedSignersFile", allowed)
    for line, result in (
        ("", "unknown-key"),
        (f'test valid-before="20200101" {key}', "unknown-key"),
        (f'test valid-after="20210101" {key}', "unknown-key"),
        (f'test namespaces="file" {key}', "bad"),
        (f'test valid-before="20210101" {key}', "good"),
    ):
        allowed.write_text(line)
        assert_as_git("commit", "main^^", result)
        assert_as_git("tag", "v1", result)
    configure(monkeypatch, "gpg.ssh.revocationFile", tmp_path / "revoked")
    assert_as_git("tag", "v1", "good")
    (tmp_path / "revoked").write_text(key)
    assert_as_git("tag", "v1", "bad")


@gpg_only
def test_untrusted_revoked_and_unknown_openpgp_keys(signed, gnupg, monkeypatch):
    (gnupg / "trustdb.gpg").unlink()
    assert_as_git("tag", "v1", "good")
    configure(monkeypatch, "gpg.minTrustLevel", "Marginal")
    assert_as_git("tag", "v1", "untrusted")
    (revocation,) = gnupg.glob("openpgp-revocs.d/*")
    run("gpg", "--batch", "--import", stdin=revocation.read_text().replace(":-----", "-----"))
    assert_as_git("tag", "v1", "revoked-key")
    (gnupg / "pubring.kbx").write_bytes(b"")
    assert_as_git("tag", "v1", "unknown-key")
    configure(monkeypatch, "gpg.minTrustLevel", "some")
    assert "'some' is not one of" in vcs("-C", "sha1", "verify-tag", "v1", status=1).err


@gpg_only
def test_an_expired_key_and_several_signatures_fail(signed):
    payload = f"tree {rev('sha1', 'main^{tree}')}\nauthor {WHO}\ncommitter {WHO}\n\nodd\n".encode()
    past = ("gpg", "--batch", "--faked-system-time=1600000000!")
    run(*past, "--passphrase=", "--quick-gen-key", "old@example.com", "ed25519", "sign", "1d")
    run(*past, "--passphrase=", "--quick-gen-key", "second@example.com", "ed25519", "sign", "never")
    expired = store("sha1", "commit", with_header(payload, b"gpgsig", run(*past, "-bsau", "old@", stdin=payload).out))
    # Versions of git differ on its exit status, but not on what it is.
    assert git("-C", "sha1", "log", "--format=%G?", expired).text == "Y"
    assert outcome("sha1", "commit", expired, 1) == [("sha1", "expired-key")]
    for signature in (
        run("gpg", "-bsau", "test@", "-u", "second@", stdin=payload).out,
        run("gpg", "-bsau", "test@", stdin=payload).out * 2,
    ):
        assert_as_git("commit", store("sha1", "commit", with_header(payload, b"gpgsig", signature)), "error")


@pytest.mark.skipif(not shutil.which("gpgsm"), reason="needs gpgsm")
def test_x509(gnupg, monkeypatch):
    request = "Key-Type: RSA\nKey-Length: 1024\nKey-Usage: sign,cert\nSerial: 1\nName-DN: CN=Test\n%no-protection\n"
    (gnupg / "gpgsm.conf").write_text("disable-crl-checks\ndisable-dirmngr\n")
    generate = ("gpgsm", "--batch", "--pinentry-mode=loopback", "--passphrase-fd=0", "--gen-key", "request")
    Path("request").write_text(request)
    run("gpgsm", "--import", stdin=run(*generate, stdin="\n").out)
    listing = run("gpgsm", "--with-colons", "--list-keys", "CN=Test").lines
    fingerprint = next(line.split(":")[9] for line in listing if line.startswith("fpr"))
    (gnupg / "trustlist.txt").write_text(f"{fingerprint} S relax\n")
    run("gpgconf", "--reload", "gpg-agent")
    configure(monkeypatch, "gpg.format", "x509")
    git("init", "sha1")
    git("-C", "sha1", "commit", f"-S{fingerprint}", "--allow-empty", "-m", "certified")
    convert("sha256", "sha1", "new")
    assert outcome("new", "commit", "main") == [("sha1", "good")]
    changed = store("new", "commit", body("new", "commit", "main") + b"more\n")
    assert outcome("new", "commit", changed, 1) == [("sha1", "bad")]


def test_no_shell_reads_the_program_name(signed, monkeypatch, tmp_path):
    key, real = ("gpg.program", "gpg") if signed.scheme == "gpg" else ("gpg.ssh.program", "ssh-keygen")
    program = tmp_path / "check; touch ran $(touch ran)"
    configure(monkeypatch, key, program)
    assert f"cannot run '{program}'" in vcs("-C", "sha1", "verify-tag", "v1", status=1).err
    program.symlink_to(shutil.which(real))
    assert outcome("sha1", "tag", "v1") == [("sha1", "good")]
    assert not list(tmp_path.rglob("ran"))


@gpg_only
def test_success_without_a_verdict_is_not_good(signed, monkeypatch):
    configure(monkeypatch, "gpg.openpgp.program", "true")
    assert_as_git("tag", "v1", "error")


@gpg_only
@pytest.mark.skipif(os.geteuid() != 0, reason="needs to give files away")
def test_a_strangers_repository_names_no_program(signed):
    git("-C", "sha1", "config", "gpg.program", "false")
    vcs("-C", "sha1", "verify-tag", "v1", status=1)
    os.chown("sha1", 12345, -1)
    assert "ignoring gpg.program" in vcs("-C", "sha1", "verify-tag", "v1").err
