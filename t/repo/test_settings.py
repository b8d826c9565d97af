"""git's settings and environment variables are obeyed or refused; docs/settings.md lists them."""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

from support import GIT, VCS, files, git, needs_git, run, snapshot, vcs


def script(path, body):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(f"#!/bin/sh\n{body}\n")
    Path(path).chmod(0o755)


def commit(text, program=git, repo="r", **options):
    Path(repo, "f").write_text(text)
    program("-C", repo, "add", "f", **options)
    program("-C", repo, "commit", "-qm", text, **options)


def config(key, value, repo="r"):
    git("-C", repo, "config", "--add", key, value)


def agree(*args, **options):
    actual = vcs(*args, **options)
    assert actual.out == git(*args, **options).out
    return actual


def contents(directory):
    """Locks come and go, so the times of directories do not count."""
    return {name: state[2] for name, state in files(Path(directory)).items()}


def traced(calls, *args, **options):
    if not shutil.which("strace") or run("strace", "-o/dev/null", "true", status=None).status:
        pytest.skip("needs strace")
    run("strace", "-f", "-otrace", "-EASAN_OPTIONS=detect_leaks=0", f"-etrace={calls}", VCS, *args, **options)
    return Path("trace").read_text()


def setting(key, value):
    return {"GIT_CONFIG_COUNT": 1, "GIT_CONFIG_KEY_0": key, "GIT_CONFIG_VALUE_0": value}


@pytest.fixture(autouse=True)
def repo(start_in_tmp_path, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(GIT).parent}:{os.environ['PATH']}")
    git("init", "-q", "--object-format=sha1", "r")
    commit("one")


# Where objects are


def test_pre_receive_hook_reads_the_push_and_leaves_no_trace():
    vcs("init", "--bare", "--hash=sha1", "--compat=sha256", "s:x.git")
    script(
        "s:x.git/hooks/pre-receive",
        f"""read old new ref; exec >../log 2>&1; vcs={shlex.quote(VCS)}
        "$vcs" cat-file -t $new; "$vcs" cat-file -p $new:f; echo
        "$vcs" cat-file -t $(echo new | "$vcs" hash-object -w --stdin)
        "$vcs" update-ref refs/heads/early $new; "$vcs" map build; exit 1""",
    )
    before = contents("s:x.git")
    git("-C", "r", "push", Path("s:x.git").absolute(), "main", status=1)
    log = Path("log").read_text().splitlines()
    assert log[:3] == ["commit", "one", "blob"]
    assert "cannot update refs inside a quarantine" in log[3]
    assert "cannot build a table inside a quarantine" in log[4]
    assert contents("s:x.git") == before

    os.rename("s:x.git/hooks/pre-receive", "s:x.git/hooks/post-receive")
    git("-C", "r", "push", Path("s:x.git").absolute(), "main")
    assert git("-C", "s:x.git", "rev-parse", "early").text == git("-C", "r", "rev-parse", "main").text
    vcs("-C", "s:x.git", "map", "verify")


def test_pre_receive_hook_follows_a_shallow_push():
    commit("two")
    git("clone", "-q", "--depth=1", f"file://{Path('r').absolute()}", "shallow")
    git("init", "--bare", "--object-format=sha1", "s.git")
    config("receive.shallowUpdate", "true", "s.git")
    script("s.git/hooks/pre-receive", f"read old new ref; {shlex.quote(VCS)} log --oneline $new >../log")
    git("-C", "shallow", "push", "../s.git", "main")
    assert Path("log").read_text().split()[1:] == ["two"]


def test_object_directory():
    os.rename("r/.git/objects", "store")
    env = {"GIT_OBJECT_DIRECTORY": Path("store").absolute()}
    commit("two", vcs, env=env)
    assert git("-C", "r", "show", "HEAD:f", env=env).text == "two"
    git("-C", "r", "fsck", "--strict", env=env)
    assert not Path("r/.git/objects").exists()
    refused = vcs("-C", "r", "hash-object", "f", env={"GIT_OBJECT_DIRECTORY": "gone"}, status=1)
    assert "GIT_OBJECT_DIRECTORY" in refused.err


@pytest.mark.parametrize("value", ['gone::"../a:\\142"', "#x:../link/"])
def test_alternate_object_directories(value):
    os.rename("r/.git/objects", "a:b")
    os.symlink("a:b", "link")
    for name in ("r/.git/objects", "r/sub"):
        os.mkdir(name)
    env = {"GIT_ALTERNATE_OBJECT_DIRECTORIES": value}
    assert agree("cat-file", "-p", "HEAD:f", cwd="r/sub", env=env).text == "one"


def test_a_repository_named_by_path_ignores_the_object_variables():
    os.mkdir("empty")
    env = {"GIT_OBJECT_DIRECTORY": Path("empty").absolute(), "GIT_QUARANTINE_PATH": "empty"}
    vcs("convert", "--hash=sha256", "r", "new.git", env=env)
    assert git("-C", "new.git", "show", "HEAD:f").text == "one"
    assert not os.listdir("empty")


@pytest.mark.parametrize(
    "command",
    [
        ("add", "f"),
        ("commit", "-am", "two"),
        ("hash-object", "-w", "f"),
        ("unpack-objects",),
        ("index-pack", "--stdin"),
    ],
)
def test_compat_object_format_refuses_new_objects(command):
    pack = git("-C", "r", "pack-objects", "--all", "--stdout").out
    config("extensions.compatObjectFormat", "sha256")
    text = Path("r/.git/config").read_text()
    Path("r/.git/config").write_text(text.replace("repositoryformatversion = 0", "repositoryformatversion = 1"))
    Path("r/f").write_text("two")
    before = contents("r/.git")
    assert "git config --unset extensions.compatObjectFormat" in vcs("-C", "r", *command, stdin=pack, status=1).err
    assert contents("r/.git") == before
    vcs("-C", "r", "hash-object", "f")
    git("config", "--file=r/.git/config", "--unset", "extensions.compatObjectFormat")
    vcs("-C", "r", *command, stdin=pack)


@pytest.mark.parametrize(
    ("key", "value", "syncs"),
    [("core.fsync", "index, objects", True), ("core.fsync", "-objects", False), ("core.fsyncObjectFiles", "1", True)],
)
def test_fsync(key, value, syncs):
    trace = traced("fsync,fdatasync", "-C", "r", "hash-object", "-w", "--stdin", stdin="new", env=setting(key, value))
    assert ("sync(" in trace) == syncs


# Paths in config


@needs_git(2, 52)
@pytest.mark.parametrize("path", ["{top}/ignore", "../ignore", "%(prefix)/{top}/ignore", "missing"])
def test_optional_excludes_file(path, tmp_path):
    Path("ignore").write_text("secret\n")
    Path("git").mkdir()
    Path("git/ignore").write_text("other\n")
    Path("r/sub").mkdir()
    for name in ("secret", "other"):
        Path("r", name).touch()
    config("core.excludesFile", ":(optional)" + path.format(top=tmp_path))
    listed = agree("status", "--porcelain", cwd="r/sub", env={"XDG_CONFIG_HOME": tmp_path})
    assert listed.lines == ["?? secret" if path == "missing" else "?? other"]


@pytest.mark.parametrize(("path", "hook"), [("mine", "mine"), ("missing", ".git/hooks")])
def test_optional_hooks_path(path, hook):
    script(f"r/{hook}/pre-commit", "exit 1")
    config("core.hooksPath", f":(optional){path}")
    assert f"{hook}/pre-commit exited" in vcs("-C", "r", "commit", "--allow-empty", "-mtwo", status=1).err


def below_prefix(path):
    prefix = git("config", "--type=path", "--default=%(prefix)/", "no.such").text
    return "%(prefix)/" + os.path.relpath(os.path.realpath(path), os.path.realpath(prefix))


def test_a_revoked_key_never_verifies(tmp_path):
    run("ssh-keygen", "-q", "-ted25519", "-N", "", "-fkey")
    Path("allowed").write_text("test@example.com " + Path("key.pub").read_text())
    config("gpg.format", "ssh")
    config("user.signingKey", tmp_path / "key")
    git("-C", "r", "commit", "-S", "--allow-empty", "-msigned")
    config("gpg.ssh.allowedSignersFile", f":(optional){tmp_path}/allowed")
    config("gpg.ssh.program", ":(optional)/no/such/program")
    for path, status in [
        (":(optional)missing", 0),
        (f":(optional){tmp_path}/key.pub", 1),
        (":(optional)../key.pub", 1),
        (f":(optional){tmp_path}/key.pub/not-a-directory", 1),
        (below_prefix("key.pub"), 1),
    ]:
        vcs("-C", "r", "verify-commit", "HEAD", env=setting("gpg.ssh.revocationFile", path), status=status)


def test_prefix_needs_git():
    Path("more").write_text("[core]\nabbrev = 12\n")
    config("include.path", below_prefix("more"))
    assert len(agree("-C", "r", "rev-parse", "--short", "HEAD").text) == 12
    assert "give the path in full" in vcs("-C", "r", "rev-parse", "HEAD", env={"PATH": "/no/such"}, status=1).err


def test_fsck_passes_over_a_missing_optional_skip_list():
    vcs("-C", "r", "fsck", env=setting("fsck.skipList", ":(optional)missing"))


# Where config comes from


@needs_git(2, 56)
@pytest.mark.parametrize(
    ("condition", "holders"),
    [
        ("worktree:linked", {"linked"}),
        ("worktree:LINKED", set()),
        ("worktree/i:R", {"r"}),
        ("worktree:./", {"r", "linked"}),
    ],
)
def test_include_by_work_tree(condition, holders, tmp_path):
    git("-C", "r", "worktree", "add", "../linked")
    git("clone", "--bare", "r", "bare.git")
    Path("more").write_text("[core]\nabbrev = 12\n")
    Path("global").write_text(f'[includeIf "{condition}"]\npath = more\n')
    for name in ("r", "linked", "bare.git"):
        short = agree("-C", name, "rev-parse", "--short", "HEAD", env={"GIT_CONFIG_GLOBAL": tmp_path / "global"})
        assert (len(short.text) == 12) == (name in holders)


def test_git_dash_c_reaches_vcs_and_overrides_the_rest():
    env = {"GIT_CONFIG_COUNT": 1, "GIT_CONFIG_KEY_0": "i18n.commitEncoding", "GIT_CONFIG_VALUE_0": "lost"}
    alias = f"alias.v=!{shlex.quote(VCS)} commit --allow-empty -mtwo"
    git("-C", "r", "-c", alias, "-c", "a.b=c.flag", "-c", "I18N.commitEncoding=it's=a b!", "v", env=env)
    assert "encoding it's=a b!" in git("-C", "r", "cat-file", "commit", "HEAD").lines


@pytest.mark.parametrize(
    "value",
    [
        "'core.quotePath=false'",
        "'core.quotePath='",
        "'core.quotePath'='0'  'core.quotePath' ",
        "'core.quotePath'='0' 'core.quotePath'=",
        "'a.=.b'='' 'core.quotePath'=''",
        "core.quotePath=0",
        "'core.quotePath'=0",
        "'core.quotePath'='0",
        "'a.b''c.d'",
        "'nodot'='1'",
        "''",
    ],
)
def test_config_parameters_are_read_as_git_reads_them(value):
    Path("r/é").touch()
    actual, expected = (
        program("-C", "r", "status", "--short", env={"GIT_CONFIG_PARAMETERS": value}, status=None)
        for program in (vcs, git)
    )
    assert (actual.out, bool(actual.status)) == (expected.out, bool(expected.status))
    assert not actual.status or "GIT_CONFIG_PARAMETERS" in actual.err


def test_safe_bare_repository():
    git("clone", "--bare", "r", "r/embedded.git")
    git("-C", "r", "worktree", "add", "../linked")
    config("safe.bareRepository", "all", "r/embedded.git")
    Path("global").write_text("[safe]\nbareRepository = explicit\n")
    env = {"GIT_CONFIG_GLOBAL": Path("global").absolute()}
    for place in ("r/embedded.git", "r/embedded.git/refs"):
        git("-C", place, "rev-parse", "HEAD", env=env, status=128)
        assert "name it in GIT_DIR" in vcs("-C", place, "rev-parse", "HEAD", env=env, status=1).err
    agree("-C", "r/embedded.git", "rev-parse", "HEAD", env=env | {"GIT_DIR": "."})
    agree("-C", "r/embedded.git", "rev-parse", "HEAD", env=env | setting("safe.bareRepository", "all"))
    for place in ("r", "r/.git", "r/.git/worktrees/linked"):
        vcs("-C", place, "rev-parse", "HEAD", env=env)
    vcs("convert", "--hash=sha256", "r/embedded.git", "new.git", env=env)


# Where refs are


@pytest.fixture(params=["files", "reftable"])
def refs_elsewhere(request, tmp_path):
    os.mkdir("refs")
    git("init", "--object-format=sha1", "u", env={"GIT_REFERENCE_BACKEND": f"{request.param}://{tmp_path}/refs"})
    if request.param == "files":
        git("-C", "u", "config", "extensions.refStorage", "files://../../refs")
    commit("one", repo="u")
    git("-C", "u", "tag", "-am", "tag", "v1")
    git("-C", "u", "pack-refs", "--all")
    git("-C", "u", "worktree", "add", "../linked")


@needs_git(2, 54)
def test_ref_storage_uri(refs_elsewhere):
    stubs = contents("u/.git/refs")
    for tree in ("u", "linked"):
        commit(f"in {tree}", vcs, tree)
        vcs("-C", tree, "update-ref", "refs/bisect/bad", "HEAD")
        vcs("-C", tree, "checkout", "-b", f"new-{tree}")
        vcs("-C", tree, "checkout", "-")
        assert git("-C", tree, "log", "-g", "--format=%gs", "-3").lines[2] == f"commit: in {tree}"
        agree("-C", tree, "show-ref", "--head")
    for tree, other, name in (("u", "linked", "worktrees/linked/HEAD"), ("linked", "u", "main-worktree/HEAD")):
        assert vcs("-C", tree, "rev-parse", name).text == git("-C", other, "rev-parse", "HEAD").text
    assert "already checked out" in vcs("-C", "u", "checkout", "linked", status=1).err
    vcs("convert", "--hash=sha256", "u", "new.git")
    assert git("-C", "new.git", "show", "new-linked:f").text == "in linked"
    vcs("-C", "u", "update-ref", "-d", "refs/tags/v1")
    assert not git("-C", "u", "tag").out
    assert contents("u/.git/refs") == stubs
    git("-C", "u", "fsck", "--strict")


@needs_git(2, 54)
def test_fsck_finds_refs_elsewhere(refs_elsewhere):
    git("-C", "linked", "checkout", "--detach")
    commit("only here", repo="linked")
    assert "dangling" not in vcs("-C", "u", "fsck").text


@needs_git(2, 54)
def test_refs_elsewhere_are_not_converted_in_place(refs_elsewhere):
    before = snapshot("u")
    assert "convert to a copy" in vcs("convert", "--in-place", "u", status=1).err
    assert snapshot("u") == before


@needs_git(2, 54)
def test_reference_backend_variable(tmp_path):
    shutil.copytree("r/.git/refs", "other/refs")
    shutil.copy("r/.git/HEAD", "other")
    env = {"GIT_REFERENCE_BACKEND": f"files://{tmp_path}/other"}
    commit("two", vcs, env=env)
    assert git("-C", "r", "show", "HEAD:f", env=env).text == "two"
    assert git("-C", "r", "show", "HEAD:f").text == "one"
    before = snapshot("r")
    for operands in (("r", "new.git"), ("--in-place", "r")):
        assert "GIT_REFERENCE_BACKEND" in vcs("convert", "--hash=sha256", *operands, env=env, status=1).err
    assert snapshot("r") == before


@pytest.mark.parametrize("value", ["cloud://x", "", "files://gone"])
def test_a_bad_reference_backend_is_refused(value):
    assert "GIT_REFERENCE_BACKEND" in vcs("-C", "r", "show-ref", env={"GIT_REFERENCE_BACKEND": value}, status=1).err


@pytest.mark.parametrize(
    ("key", "lock", "command"),
    [
        ("core.filesRefLockTimeout", "refs/tags/v1.lock", ("refs/tags/v1", "HEAD")),
        ("core.packedRefsTimeout", "packed-refs.lock", ("-d", "refs/heads/main")),
        pytest.param(
            "reftable.lockTimeout", "reftable/tables.list.lock", ("ORIG_HEAD", "HEAD"), marks=needs_git(2, 45)
        ),
    ],
)
def test_lock_timeouts(key, lock, command):
    git("init", "u", env={"GIT_DEFAULT_REF_FORMAT": "reftable" if "reftable" in key else "files"})
    commit("one", repo="u")
    Path("u/.git", lock).touch()
    for ms, waits in ((0, False), (30, True)):
        trace = traced("nanosleep,clock_nanosleep", "-C", "u", "update-ref", *command, env=setting(key, ms), status=1)
        assert ("nanosleep(" in trace) == waits


@pytest.mark.parametrize(
    ("path", "command"),
    [
        ("refs/heads/main", ("rev-parse", "main")),
        ("packed-refs", ("show-ref",)),
        ("packed-refs", ("rev-parse", "v1")),
        ("logs/HEAD", ("checkout", "-")),
        ("index", ("status",)),
    ],
)
def test_nothing_advises_removing_what_another_hash_wrote(path, command):
    git("-C", "r", "tag", "v1")
    git("-C", "r", "pack-refs")
    git("init", "--object-format=sha256", "u")
    commit("one", repo="u")
    shutil.copy(f"r/.git/{path}", f"u/.git/{path}")
    complaint = vcs("-C", "u", *command, status=1).err
    assert "another hash" in complaint
    assert "keep the file" in complaint


def test_a_damaged_index_is_rebuilt_as_advised():
    Path("r/.git/index").write_bytes(Path("r/.git/index").read_bytes()[:-1] + b"xx")
    assert "move it aside and run `git reset`" in vcs("-C", "r", "status", status=1).err
    os.rename("r/.git/index", "aside")
    git("-C", "r", "reset")
    assert not vcs("-C", "r", "status", "--short").out


# Hooks

LOG_TRANSACTION = '{ echo $1; cat; } >>"$LOG"; test $1 != "$VETO"'


@pytest.mark.parametrize("ref_format", ["files", pytest.param("reftable", marks=needs_git(2, 45))])
@pytest.mark.parametrize(
    ("veto", "states"),
    [
        ("committed", ["preparing", "prepared", "committed"]),
        ("prepared", ["preparing", "prepared", "aborted"]),
        ("preparing", ["preparing", "aborted"]),
    ],
)
def test_reference_transaction_hook(ref_format, veto, states, tmp_path):
    git("init", "u", env={"GIT_DEFAULT_REF_FORMAT": ref_format})
    commit("one", repo="u")
    old = git("-C", "u", "rev-parse", "HEAD").text
    script("u/.git/hooks/reference-transaction", LOG_TRANSACTION)
    env = {"LOG": tmp_path / "log", "VETO": veto}
    vcs("-C", "u", "commit", "-n", "--allow-empty", "-mtwo", env=env, status=int(veto != "committed"))
    log = Path("log").read_text().splitlines()
    assert log[::2] == states
    (line,) = set(log[1::2])
    assert line.split()[::2] == [old, "refs/heads/main"]
    assert git("-C", "u", "rev-parse", "HEAD").text == (line.split()[1] if veto == "committed" else old)
    assert not list(Path("u/.git").rglob("*.lock"))


@needs_git(2, 54)
@pytest.mark.parametrize(
    "command", [("update-ref", "refs/tags/new", "HEAD"), ("symbolic-ref", "refs/heads/link", "refs/heads/main")]
)
def test_reference_transaction_hook_hears_what_git_says(command, tmp_path):
    script("r/.git/hooks/reference-transaction", LOG_TRANSACTION)
    shutil.copytree("r", "twin")
    vcs("-C", "r", *command, env={"LOG": tmp_path / "actual"})
    git("-C", "twin", *command, env={"LOG": tmp_path / "expected"})
    assert Path("actual").read_text() == Path("expected").read_text()


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to give the repository away")
def test_the_hooks_of_a_stranger_are_not_run():
    config("hook.mark.event", "reference-transaction")
    config("hook.mark.command", "touch ../ran #")
    script("r/.git/hooks/post-index-change", "touch ../ran")
    os.chown("r", 12345, 12345)
    for command in (("update-ref", "refs/tags/v1", "HEAD"), ("checkout", "--detach"), ("commit", "-mtwo")):
        assert "safe.directory" in vcs("-C", "r", *command, status=1).err
    vcs("-C", "r", "checkout", "--no-verify", "--detach")
    vcs("-C", "r", "commit", "--no-verify", "--allow-empty", "-amtwo")
    assert not Path("ran").exists()
    vcs("-C", "r", "update-ref", "refs/tags/v1", "HEAD", env=setting("safe.directory", Path("r").absolute()))
    assert Path("ran").exists()


def test_a_prepared_hook_may_update_another_ref():
    again = f"{shlex.quote(VCS)} update-ref refs/tags/inner HEAD"
    script("r/.git/hooks/reference-transaction", f"if test $1 = prepared && grep -q outer; then {again}; fi")
    vcs("-C", "r", "update-ref", "refs/tags/outer", "HEAD")
    assert git("-C", "r", "tag").lines == ["inner", "outer"]


def test_the_hook_of_an_update_sees_its_own_repository(tmp_path):
    vcs("convert", "--hash=sha256", "r", "new.git")
    commit("two")
    script("new.git/hooks/reference-transaction", "test $1 != committed || git show main:f >../log")
    env = {"GIT_DIR": tmp_path / "r/.git", "GIT_OBJECT_DIRECTORY": tmp_path / "r/.git/objects"}
    vcs("convert", "--update", "r", "new.git", env=env)
    assert Path("log").read_text() == "two"


@pytest.mark.parametrize("program", [vcs, pytest.param(git, marks=needs_git(2, 56))], ids=["vcs", "git"])
def test_configured_hooks(program):
    for name in ("moved", "fails", "cancelled", "disabled"):
        config(f"hook.{name}.event", "commit-msg")
        config(f"hook.{name}.command", f"echo {name} >>../log; test {name} != fails && test -f")
    config("hook.cancelled.event", "")
    config("hook.disabled.enabled", "false")
    script("r/.git/hooks/commit-msg", "echo file >>../log")
    program("-C", "r", "commit", "--allow-empty", "-mtwo", env=setting("hook.moved.event", "commit-msg"), status=1)
    assert Path("log").read_text().split() == ["fails", "moved", "file"]
    program("-C", "r", "commit", "--allow-empty", "-mtwo", env=setting("hook.commit-msg.enabled", "false"))
    assert Path("log").read_text().split()[3:] == ["file"]
    config("hook.fails.enabled", "false")
    program("-C", "r", "commit", "--allow-empty", "-mtwo")


@pytest.mark.parametrize("program", [vcs, git], ids=["vcs", "git"])
def test_post_index_change_hook(program):
    commit("two")
    script("r/.git/hooks/post-index-change", "echo $* >>../log; exit 1")
    program("-C", "r", "checkout", "HEAD~")
    Path("r/f").write_text("three")
    program("-C", "r", "add", "f")
    assert Path("log").read_text().splitlines() == ["1 0", "0 0"]


# The work tree


@pytest.mark.parametrize("env", [{"GIT_ATTR_SOURCE": "crlf"}, setting("attr.tree", "crlf")])
def test_attributes_from_a_tree(env):
    Path("r/sub").mkdir()
    Path("r/sub/.gitattributes").write_text("* text\n")
    git("-C", "r", "add", "sub")
    git("-C", "r", "tag", "crlf", git("-C", "r", "write-tree").text)
    Path("r/sub/dos").write_bytes(b"a\r\n")
    vcs("-C", "r", "add", "sub/dos", env=setting("attr.tree", "unborn"), status=1)
    vcs("-C", "r", "hash-object", "sub/dos", env={"GIT_ATTR_SOURCE": "HEAD"})
    git("-C", "r", "rm", "-f", "sub/.gitattributes")
    assert "sub/dos" in vcs("-C", "r", "add", "sub/dos", env=env, status=1).err
    assert "GIT_ATTR_SOURCE" in vcs("-C", "r", "add", "sub/dos", env={"GIT_ATTR_SOURCE": "unborn"}, status=1).err


@pytest.mark.parametrize(
    ("variable", "word"),
    [("GIT_LITERAL_PATHSPECS", "*"), ("GIT_LITERAL_PATHSPECS", ":!f"), ("GIT_NOGLOB_PATHSPECS", ":/*")],
)
def test_literal_pathspecs(variable, word):
    for name in ("*", ":!f", "other"):
        Path("r", name).touch()
    assert len(agree("-C", "r", "add", "-n", word, env={variable: 1}).lines) == 1


@pytest.mark.parametrize(
    ("variable", "command"),
    [
        ("GIT_GLOB_PATHSPECS", ("add", "f")),
        ("GIT_ICASE_PATHSPECS", ("checkout", "--", "f")),
        ("GIT_NOTES_REWRITE_REF", ("commit", "--amend", "-mtwo")),
        ("GIT_QUARANTINE_PATH", ("commit", "--allow-empty", "-mtwo")),
        ("GIT_QUARANTINE_PATH", ("checkout", "--detach")),
    ],
)
def test_refused_variables(variable, command):
    before = contents("r")
    assert variable in vcs("-C", "r", *command, env={variable: 1}, status=1).err
    assert contents("r") == before


def test_submodule_recurse_is_refused_where_it_would_act():
    git("clone", "r", "r/sub")
    for text in ("two", "three"):
        commit(text, repo="r/sub")
        git("-C", "r", "add", "sub")
        commit(text)
    commit("four")
    config("submodule.recurse", "true")
    vcs("-C", "r", "checkout", "HEAD~")
    assert "submodule.recurse" in vcs("-C", "r", "checkout", "HEAD~", status=1).err
    assert Path("r/f").read_text() == "three"


# vcs init


def init_twins(*args, env):
    """The modes and config of a repository that vcs makes, which must be those of git's."""
    made = []
    for name, program in (("actual", vcs), ("expected", git)):
        program("init", "--bare", "--object-format=sha1", *args, name, env={"GIT_TEMPLATE_DIR": ""} | env)
        modes = {re.sub("0x.*", "TABLE", path): state[0] for path, state in files(Path(name)).items()}
        made.append((modes, sorted(git("config", "--list", f"--file={name}/config").lines)))
    assert made[0] == made[1]


@pytest.mark.parametrize("ref_format", ["files", pytest.param("reftable", marks=needs_git(2, 47))])
@pytest.mark.parametrize("value", ["umask", "group", "all", "0640"])
def test_init_shares(value, ref_format):
    init_twins(env=setting("core.sharedRepository", value) | {"GIT_DEFAULT_REF_FORMAT": ref_format})
    assert git("-C", "actual", "symbolic-ref", "HEAD").text == "refs/heads/main"


def test_init_copies_the_template(tmp_path):
    script("template/hooks/pre-commit", "exit 1")
    os.symlink("pre-commit", "template/hooks/update")
    Path("template/.hidden").touch()
    Path("template/config").write_text("[core]\nsharedRepository = group\n[user]\nname = Template\n")
    init_twins(env={"GIT_TEMPLATE_DIR": tmp_path / "template"} | setting("core.sharedRepository", "0640"))
    vcs("init", "u", env=setting("init.templateDir", tmp_path / "template"))
    assert Path("u/.git/objects").stat().st_mode & 0o070 == 0o070
    assert "pre-commit exited" in vcs("-C", "u", "commit", "--allow-empty", "-mone", status=1).err


def test_init_takes_the_default_ref_format_under_any_hash():
    vcs("init", "--hash=blake2b", "u", env=setting("init.defaultRefFormat", "reftable"))
    commit("one", vcs, "u")
    assert Path("u/.git/reftable/tables.list").exists()
    assert vcs("-C", "u", "cat-file", "-p", "main:f").text == "one"


def test_init_follows_the_environment(tmp_path):
    os.mkdir("tree")
    env = {"GIT_DIR": tmp_path / "u.git", "GIT_OBJECT_DIRECTORY": tmp_path / "store"}
    vcs("init", env=env | {"GIT_WORK_TREE": "tree"})
    commit("one", repo="tree", env=env)
    assert git("rev-parse", "--show-toplevel", env=env).text == str(tmp_path / "tree")


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("GIT_COMMON_DIR", "x"),
        ("GIT_WORK_TREE", "r"),
        ("GIT_REFERENCE_BACKEND", "files://x"),
        ("GIT_DEFAULT_REF_FORMAT", "cloud"),
    ],
)
def test_init_refuses(variable, value):
    assert variable in vcs("init", "u", env={variable: value}, status=1).err
    assert not Path("u").exists()
