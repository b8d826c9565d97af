"""libvcs as a user gets it: installed, found by pkg-config, and linked shared or static."""

import hashlib
import json
import os
import re
import shlex
from functools import partial
from pathlib import Path

import pytest

from support.collisions import ATTACK, forced_client
from support.commands import ROOT, VCS, git, run, vcs
from support.convert import rev
from support.state import files, snapshot

BUILD = Path(VCS).parents[1]
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
EXAMPLES = sorted((ROOT / "docs/examples").glob("*.c"))
EINVALID, ECONFLICT, ECHOICE, ECANCELLED = "-5", "-10", "-11", "-13"
DRY_RUN, PAD_MISSING, DETECT_COLLISIONS, NO_DETECT_COLLISIONS = 1, 2, 16, 32


def introspect(topic):
    return json.loads((BUILD / f"meson-info/intro-{topic}.json").read_text())


class Installation:
    def __init__(self, directory):
        options = {option["name"]: option["value"] for option in introspect("buildoptions")}
        self.directory = directory
        self.prefix = directory / options["prefix"].lstrip("/")
        self.lib = self.prefix / options["libdir"]
        self.headers = sorted(path.name for path in (ROOT / "include/vcs").iterdir())
        self.cc = [*shlex.split(os.environ.get("CC", "cc")), "-std=c11", *STRICT]
        if options["b_sanitize"] not in ("none", []):
            wanted = options["b_sanitize"]
            self.cc.append("-fsanitize=" + (wanted if isinstance(wanted, str) else ",".join(wanted)))
        if options["b_coverage"]:
            self.cc.append("--coverage")
        run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", directory)
        self.cflags = self.pkg_config("--cflags")
        self.objects = {}

    def pkg_config(self, *args):
        moved = f"--define-variable=prefix={self.prefix}"
        return shlex.split(run("pkg-config", moved, *args, "vcs", env={"PKG_CONFIG_PATH": self.lib / "pkgconfig"}).text)

    def compile(self, source):
        if source not in self.objects:
            self.objects[source] = self.directory / f"{len(self.objects)}.o"
            run(*self.cc, *self.cflags, "-c", source, "-o", self.objects[source])
        return self.objects[source]

    def program(self, sources, linkage, *libraries):
        """Links it and returns a function that runs it. Only a shared one is told where the library is."""
        path = self.directory / f"{sources[0].stem}-{linkage}"
        if linkage == "shared":
            libs = [*self.pkg_config("--libs"), f"-Wl,-rpath,{self.lib}"]
        else:
            libs = ["-l:libvcs.a" if flag == "-lvcs" else flag for flag in self.pkg_config("--libs", "--static")]
        run(*self.cc, *map(self.compile, sources), *libs, *libraries, "-o", path)
        assert ("[libvcs.so.0]" in run("readelf", "-d", path).text) == (linkage == "shared")
        return partial(run, path)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("installed"))


@pytest.fixture(scope="module", params=["shared", "static"])
def linkage(request):
    return request.param


@pytest.fixture(scope="module")
def client(installed, linkage):
    return installed.program(sorted((ROOT / "t/library").glob("*.c")), linkage, "-lcrypto", "-pthread")


def symbols(*args):
    names = {line.split()[0] for line in run("nm", "--portability", *args).lines if not line.endswith(":")}
    return {name for name in names if not name.startswith("__odr_asan")}


def make_history(name, algorithm, commits=1):
    git("init", f"--object-format={algorithm}", "-b", "trunk", name)
    for number in range(commits):
        add_commit(name, number)
    return Path(name)


def add_commit(repo, number):
    Path(repo, "file").write_text("hello\n" * (number + 1))
    git("-C", repo, "add", "file")
    git("-C", repo, "commit", "-m", "First")


def convert(client, mode, source, destination="", *excludes, algorithm="", flags=0, cancel_after=-1):
    lines = client("convert", mode, algorithm, flags, cancel_after, source, destination, *excludes).lines
    return dict(line.split(" ", 1) for line in lines)


def test_exports_are_the_declared_functions_and_the_client_calls_each(installed):
    text = "".join((installed.prefix / "include/vcs" / name).read_text() for name in installed.headers)
    declared = set(re.findall(r"^VCS_API [^(]*\b(vcs_\w+)\(", text, re.MULTILINE))
    assert "vcs_version" in declared
    assert symbols("--dynamic", "--defined-only", installed.lib / "libvcs.so") == declared
    assert symbols("--extern-only", "--defined-only", installed.lib / "libvcs.a") == declared
    assert symbols("--undefined-only", *map(installed.compile, (ROOT / "t/library").glob("*.c"))) >= declared
    assert len(re.findall(r"\*/\nVCS_API ", text)) == len(declared), "each has a comment"


@pytest.mark.parametrize("language", [("cc", "-std=c11", "-xc"), ("c++", "-std=c++11", "-xc++")], ids=["c", "c++"])
def test_each_header_compiles_alone(installed, language):
    for name in installed.headers:
        Path(f"{name}.c").write_text(f"#include <vcs/{name}>\n" * 2 + "extern int not_empty;\n")
    run(*language, *STRICT, *installed.cflags, "-fsyntax-only", *(f"{name}.c" for name in installed.headers))


def test_cxx_sees_unmangled_names(installed):
    source = "#include <vcs/vcs.h>\nint main() { return !vcs_version(); }\n"
    run("c++", *installed.cflags, "-xc++", "-c", "-", "-o", "main.o", stdin=source)
    assert "vcs_version" in symbols("--undefined-only", "main.o")


def test_the_manual_shows_the_examples():
    blocks = re.findall(r"```c\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.DOTALL)
    assert sorted(blocks) == sorted(path.read_text() for path in EXAMPLES)


def test_examples(installed, linkage):
    convert_example, store_example = (installed.program([path], linkage) for path in EXAMPLES)
    make_history("old", "sha1", commits=2)
    assert convert_example("old", "new.git").text == "2 commits"
    assert rev("new.git", "HEAD") == rev(make_history("expected", "sha256", commits=2), "HEAD")

    Path("file").write_text("hello\n")
    blake2b = hashlib.blake2b(b"blob 6\0hello\n", digest_size=32).hexdigest()
    assert store_example("kept", "file").lines == [blake2b, git("hash-object", "file").text]
    assert vcs("-C", "kept", "cat-file", "-p", "kept").text == "hello"
    assert "a repository already" in store_example("kept", "file", status=1).err


def test_version(installed, client):
    assert client("version").lines == installed.pkg_config("--modversion") == [introspect("projectinfo")["version"]]


def test_hashing(client):
    listed = client("hashes").lines
    assert listed[-2:] == ["x-sha256 32 1", "x-sha1 20 3"]
    assert {"sha256 32 1", "highwayhash 32 3", "blake2b-512 64 0", "md5 16 2"} <= set(listed)
    for name, known in [("SHA-1", "sha1"), ("x-sha256", "sha256"), ("blake2b-512", "blake2b"), ("sha3-256",) * 2]:
        assert client("hash", name).lines == [hashlib.new(known, b"a" * size).hexdigest() for size in range(300)]
    assert client("keyed", "key", "text").text == hashlib.blake2b(b"text", key=b"key", digest_size=32).hexdigest()


def test_registering_checks_definitions_and_is_thread_safe(client):
    assert client("register").err == ""


@pytest.mark.parametrize(("own", "other"), [("sha1", "sha256"), ("x-sha256", "sha1"), ("sha256", "x-sha1")])
def test_writing_and_reading(client, own, other):
    like_own, like_other = (make_history(name, name) for name in (own.removeprefix("x-"), other.removeprefix("x-")))
    Path("file").write_text("hello\n")
    own_id, other_id = rev(like_own, "HEAD"), rev(like_other, "HEAD")
    assert client("write", "repo", own, other).lines == [own_id, other_id]
    assert client("translate", "repo", other, other_id).text == own_id

    revisions = ["HEAD", "trunk^{tree}", "HEAD:file"]
    expected = git("-C", like_own, "cat-file", "--batch", stdin="\n".join([*revisions, "HEAD"])).out
    assert client("read", "repo", *revisions, f"{other_id[:9]}^{{{other}}}").out == expected
    if own.startswith("x-"):
        assert own in vcs("-C", "repo", "rev-parse", "HEAD", status=1).err
    else:
        git("-C", "repo", "fsck", "--strict")
        assert git("-C", "repo", "show-ref").lines == [f"{own_id} refs/heads/{name}" for name in ("alias", "trunk")]
        assert git("-C", "repo", "reflog", "--format=%gs").lines == ["made"]


def test_many_objects_go_into_a_pack(client):
    ids = client("many", "repo.git").lines
    assert len(list(Path("repo.git/objects/pack").glob("*.pack"))) == 1
    assert git("-C", "repo.git", "symbolic-ref", "HEAD").text == "refs/heads/main"
    sizes = git("-C", "repo.git", "cat-file", "--batch-check=%(objectsize)", stdin="\n".join(ids)).lines
    assert sizes == [str(size) for size in range(150)]
    git("-C", "repo.git", "fsck", "--strict")


def test_discovery_and_refs(client):
    repo = make_history("repo", "sha1")
    git("-C", repo, "tag", "-m", "Release", "v1")
    git("-C", repo, "symbolic-ref", "refs/heads/alias", "refs/heads/trunk")
    (repo / "below").mkdir()
    places = git("rev-parse", "--absolute-git-dir", "--show-toplevel", cwd=repo).lines
    for prefix in ("refs/", "refs/tags/"):
        refs = git("for-each-ref", "--format=%(refname) %(symref) %(objectname)", prefix, cwd=repo).lines
        assert client("refs", prefix, cwd=repo / "below").lines == places + refs


def test_refusals_change_nothing(client):
    repo = make_history("repo", "sha1")
    git("-C", repo, "tag", "v1")
    before = snapshot(repo)
    client("refuse", repo)
    assert snapshot(repo) == before
    assert os.listdir() == ["repo"]


@pytest.mark.parametrize("algorithm", ["sha256", "x-sha256"])
def test_copy_and_update(client, algorithm):
    source, expected = make_history("source", "sha1"), make_history("expected", "sha256", commits=2)
    git("-C", source, "tag", "private")
    copy = partial(convert, client, "copy", source, "copy.git", "refs/tags/*", algorithm=algorithm)
    assert copy(flags=DRY_RUN)["status"] == "0"
    assert not Path("copy.git").exists()
    done = {"status": "0", "hashes": f"sha1 {algorithm}", "commits": "1", "refs": "1", "already": "0"}
    assert copy().items() >= done.items()
    assert copy()["already"] == "1"

    add_commit(source, 1)
    assert convert(client, "update", source, "copy.git", "refs/tags/*")["changed"] == "1"
    assert client("translate", "copy.git", "sha1", rev(source, "HEAD")).text == rev(expected, "HEAD")
    assert convert(client, "copy", "copy.git", "back.git", algorithm="sha1")["status"] == "0"
    assert rev("back.git", "HEAD") == rev(source, "HEAD")


def test_the_shorter_options_of_the_first_release(client):
    client("convert-0.1.0", make_history("source", "sha1"), "copy.git")
    assert rev("copy.git", "HEAD") == rev(make_history("expected", "sha256"), "HEAD")


def test_in_place_and_undo(client):
    repo, expected = make_history("repo", "sha1"), make_history("expected", "sha256")
    before = snapshot(repo)
    assert convert(client, "in-place", repo, "", "refs/tags/*")["status"] == EINVALID
    assert convert(client, "in-place", repo, algorithm="md5")["status"] == EINVALID
    for algorithm in ("x-sha256", ""):
        assert Path(convert(client, "in-place", repo, algorithm=algorithm)["backup"]).is_dir()
        assert client("read", repo, "HEAD").lines[0].split()[0] == rev(expected, "HEAD")
        assert convert(client, "undo", repo)["status"] == "0"
        assert snapshot(repo) == before


def test_absent_commits_need_a_choice(client):
    repo, absent = make_history("repo", "sha1"), "12" * 20
    git("-C", repo, "update-index", "--add", "--cacheinfo", f"160000,{absent},module")
    git("-C", repo, "commit", "-m", "Link")
    report = convert(client, "copy", repo, "copy.git")
    assert (report["status"], report["unnamed"]) == (ECHOICE, f"{absent} module")
    assert convert(client, "copy", repo, "copy.git", flags=PAD_MISSING)["padded"] == f"{absent} module"


@pytest.mark.parametrize("mode", ["copy", "update", "in-place"])
def test_collision_detection(client, mode):
    repo = make_history("repo", "sha1")
    if mode == "update":
        convert(client, "copy", repo, "copy.git")
    Path(repo, "file").write_bytes(ATTACK)
    git("-C", repo, "commit", "-am", "Attack")
    for flags in (0, DETECT_COLLISIONS):
        assert convert(forced_client, mode, repo, "copy.git", flags=flags)["status"] == ECONFLICT
    assert convert(client, mode, repo, "copy.git", flags=DETECT_COLLISIONS | DRY_RUN)["status"] == "0"
    assert convert(client, mode, repo, "copy.git", flags=DETECT_COLLISIONS | NO_DETECT_COLLISIONS)["status"] == EINVALID
    assert convert(forced_client, mode, repo, "copy.git", flags=NO_DETECT_COLLISIONS)["status"] == "0"


def test_convert_and_map_do_not_go_round_the_library():
    def used_by(pattern):
        return symbols("--undefined-only", *BUILD.glob(pattern))

    library = set().union(*(used_by(f"api/libvcs-api.a.p/{name}.c.o") for name in ("convert", "map", "repository")))
    below = symbols("--extern-only", "--defined-only", *BUILD.glob("libvcs-core.a.p/objects_[cr]*.o"))
    wrapped = library & below
    assert {"convert_copy", "repo_discover"} <= wrapped
    for pattern in ("cli/vcs.p/convert*.c.o", "cli/vcs.p/map_*.c.o"):
        assert not used_by(pattern) & (wrapped | {"map_set_open", "repo_maps"})
    assert used_by("cli/vcs.p/convert.c.o") >= {f"vcs_convert_{how}" for how in ("copy", "update", "in_place", "undo")}


@pytest.mark.parametrize("mode", ["copy", "update", "in-place"])
def test_cancelling_at_any_point_changes_nothing(client, mode):
    repo = make_history("repo", "sha1")
    if mode == "update":
        convert(client, "copy", repo, "copy.git")
        add_commit(repo, 1)

    def state():
        return (
            (os.listdir(), files(repo)) if mode == "copy" else snapshot(repo if mode == "in-place" else "copy.git").refs
        )

    before, calls = state(), 0
    while (status := convert(client, mode, repo, "copy.git", cancel_after=calls)["status"]) == ECANCELLED:
        assert state() == before
        calls += 1
    assert status == "0"
    assert calls > 0
