"""`vcs convert` from a URL or a bundle."""

from pathlib import Path

import pytest

from support import git, read_refs, vcs
from support.bridge import assert_same_refs, both_ways, commit, history, init, url
from support.convert import convert, rev


def bundle(repo, name, *revisions):
    git("-C", repo, "bundle", "create", "-q", Path(name).absolute(), *revisions)
    return name


def entries():
    return sorted(path.name for path in Path().iterdir())


@both_ways
@pytest.mark.parametrize("kind", ["url", "bundle"])
def test_converts_and_updates(kind, own, other):
    def source():
        return url(old) if kind == "url" else bundle(old, "old.bundle", "--all", "main")

    old = history("old", other)
    git("-C", old, "notes", "add", "-m", "note")
    git("-C", old, "checkout", "-q", "topic")
    given = source()
    before = entries()

    report = convert(own, given, "new.git")

    assert (report["source"], report["left_behind"], report["warnings"]) == (given, [], [])
    assert_same_refs(old, "new.git")
    assert read_refs("new.git")["HEAD"] == "ref: refs/heads/topic"
    assert convert(own, given, "new.git")["status"] == "already-converted"

    commit(old)
    git("-C", old, "tag", "-d", "light")
    report = vcs("convert", "--update", "--json", source(), "new.git").json
    assert (report["objects"]["total"], report["refs_changed"]) == (3, 2)
    assert_same_refs(old, "new.git")
    assert entries() == sorted([*before, "new.git"])


def test_refs_that_are_left_out_are_not_downloaded():
    old = history("old", "sha1")
    git("-C", old, "checkout", "-q", "--detach")
    git("-C", old, "update-ref", "refs/pull/1/head", commit(old))
    blob = rev(old, "HEAD:file")
    git("-C", old, "checkout", "-q", "main")
    (old / ".git/objects" / blob[:2] / blob[2:]).unlink()

    vcs("convert", url(old), "all.git", status=1)
    said = vcs("convert", "--hash=sha1", url(old), "all.git", status=1).err
    assert said == f"error: {url(old)} already uses sha1; `git clone --mirror` copies it\n"
    convert("sha256", url(old), "new.git", "--exclude=refs/pull/*")
    convert("sha256", url(old), "topic.git", "--refs=refs/heads/topic")
    convert("sha256", old, "local.git", "--refs=refs/heads/topic")

    assert read_refs("topic.git") == read_refs("local.git")
    assert not [name for name in read_refs("new.git") if "pull" in name]
    assert not Path("all.git").exists()


def test_a_url_follows_the_users_settings(monkeypatch):
    history("old.git", "sha1", bare=True)
    init("empty.git", "sha1", bare=True)
    Path("settings").write_text(f'[url "{url(".")}/"]\ninsteadOf = forge:\n')
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(Path("settings").absolute()))

    convert("sha256", "forge:old.git", "new.git")
    assert_same_refs("old.git", "new.git")
    assert convert("sha256", "forge:empty.git", "still-empty.git")["refs"] == 0
    refused = vcs("convert", "forge:old.git", "other.git", env={"GIT_ALLOW_PROTOCOL": "https"}, status=1)
    assert "transport 'file' not allowed" in refused.err
    said = vcs("convert", "--update", "forge:old.git", "empty.git", status=1).err
    assert "forge:old.git and empty.git both use sha1" in said

    # What is on disk goes first.
    history("forge:here.git", "sha1", bare=True)
    assert convert("sha256", "forge:here", "here.git")["refs"] == 4


def test_the_copy_of_the_source_never_stays(monkeypatch):
    old = history("old.git", "sha1", bare=True)
    Path("tmp").mkdir()
    monkeypatch.setenv("TMPDIR", "tmp")
    assert convert("sha256", url(old), "new.git", "--dry-run")["status"] == "dry-run"
    vcs("convert", url("absent.git"), "new.git", status=1)
    assert (entries(), list(Path("tmp").iterdir())) == (["old.git", "tmp"], [])

    Path(".new.git.vcs-source/source.git/left-by-a-killed-run").mkdir(parents=True)
    convert("sha256", url(old), "new.git")
    convert("sha256", url(old), "far/below/new.git")
    assert entries() == ["far", "new.git", "old.git", "tmp"]


def test_head_of_a_bundle():
    old = history("old", "sha1")
    convert("sha256", bundle(old, "one.bundle", "topic"), "one.git")
    assert read_refs("one.git")["HEAD"] == "ref: refs/heads/topic"

    git("-C", old, "checkout", "-q", "--detach", "main^")
    convert("sha256", bundle(old, "detached.bundle", "--all"), "detached.git")
    assert read_refs("detached.git")["HEAD"] == rev("detached.git", "main^")


def test_an_incremental_bundle_goes_through_a_repository():
    old = history("old", "sha1")
    git("clone", "-q", "--mirror", old, "mirror.git")
    base = rev(old, "main")
    commit(old)

    said = vcs("convert", bundle(old, "next.bundle", "main^..main"), "new.git", status=1).err

    assert f"lacks the history up to {base}; `git fetch` it" in said
    git("-C", "mirror.git", "fetch", "-q", "../next.bundle", "main:main")
    convert("sha256", "mirror.git", "new.git")
    assert_same_refs(old, "new.git")


def test_bad_bundles_are_refused():
    old = history("old.git", "sha1", bare=True)
    good = Path(bundle(old, "bad.bundle", "main")).read_bytes()
    main, topic, pack = rev(old, "main"), rev(old, "topic"), good[good.index(b"PACK") :]
    bad = {
        "without --filter": Path(bundle(old, "bad.bundle", "--filter=blob:none", "main")).read_bytes(),
        "version 2 or 3": good.replace(b"# v2", b"# v4"),
        "needs 'object-format=md5'": b"# v3 git bundle\n@object-format=md5\n\n" + pack,
        "header is cut short": good[:30],
        "malformed line": f"# v2 git bundle\n{main}\n\n".encode() + pack,
        "two values": f"# v2 git bundle\n{main} refs/heads/a\n{topic} refs/heads/a\n\n".encode() + pack,
        "refs/heads/main is incomplete": good.replace(main.encode(), b"1" * 40),
        "its pack": good[:-5],
    }
    for words, data in bad.items():
        Path("bad.bundle").write_bytes(data)
        before = entries()
        said = vcs("convert", "bad.bundle", "new.git", status=1).err
        assert "cannot read the bundle bad.bundle" in said
        assert words in said
        assert entries() == before

    Path("odd.bundle").write_bytes(good.replace(b"\n\n", f"\n{main} refs/../config\n\n".encode(), 1))
    report = convert("sha256", "odd.bundle", "new.git")
    assert (report["refs"], len(report["warnings"])) == (1, 1)
