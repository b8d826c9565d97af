"""A small organisation under SHA-1, made with stock git.

    org = make_organisation(directory)
    org.server                      the folder to migrate; REPOSITORIES lists what is in it
    org.outside                     a repository elsewhere, which product.git has as a submodule
    org.outside_url                 ... by this URL; fetching it needs protocol.file.allow=always, as the tests have
    org.clone("plain", "mine")      a clone of app.git: "plain", "recursive", "shallow" or "partial"
    commit(repo, {"a": "text"})     one more commit in any repository, bare or not; returns its id

In the server's folder, submodules have relative URLs, so recursive clones work from wherever it is:

    libs/core.git
    libs/ui.git         has libs/core.git at core
    app.git             has libs/ui.git at ui, and once had legacy.git, under another name; a tag; hooks and config
    app.wiki.git
    legacy.git
    product.git         has the outside repository at vendor/zlib
    media.git           has an LFS object, LFS_CONTENT, at logo.bin
    pools/tool.git      a pool, from which tool.git and forks/ann/tool.git borrow; the latter has a commit of its own
"""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from .commands import git
from .servers import write_script

REPOSITORIES = [
    "app.git",
    "app.wiki.git",
    "forks/ann/tool.git",
    "legacy.git",
    "libs/core.git",
    "libs/ui.git",
    "media.git",
    "pools/tool.git",
    "product.git",
    "tool.git",
]
LFS_CONTENT = b"\x89PNG, as large as anything\n"
LFS_ID = hashlib.sha256(LFS_CONTENT).hexdigest()
LFS_PATH = f"lfs/objects/{LFS_ID[:2]}/{LFS_ID[2:4]}/{LFS_ID}"
CLONE_OPTIONS = {
    "plain": [],
    "recursive": ["--recurse-submodules"],
    "shallow": ["--depth=1"],
    "partial": ["--filter=blob:none"],
}


@dataclass(frozen=True)
class Gitlink:
    id: str


def bare(path):
    git("init", "--quiet", "--bare", "--template=", "--initial-branch=main", path)
    return Path(path)


def data(text):
    return f"data {len(text.encode())}\n{text}\n"


def commit(repo, changes, branch="main", message="Change"):
    """`changes` maps a path to its text, to a Gitlink, or to None for removing it. No working file changes."""
    ref = f"refs/heads/{branch}"
    parent = git("-C", repo, "rev-parse", "--quiet", "--verify", ref, status=None).text
    stream = f"commit {ref}\nmark :1\ncommitter Test <test@example.com> 1600000000 +0000\n{data(message)}"
    stream += f"from {parent}\n" if parent else ""
    for path, value in changes.items():
        if isinstance(value, Gitlink):
            stream += f"M 160000 {value.id} {path}\n"
        else:
            stream += f"D {path}\n" if value is None else f"M 100644 inline {path}\n{data(value)}"
    return git("-C", repo, "fast-import", "--quiet", stdin=f"{stream}\nget-mark :1\n").text


def submodules(entries):
    """The changes that make `entries`, from path to (URL, commit), all that .gitmodules lists."""
    text = "".join(f'[submodule "{path}"]\n\tpath = {path}\n\turl = {url}\n' for path, (url, _) in entries.items())
    return {".gitmodules": text} | {path: Gitlink(target) for path, (_, target) in entries.items()}


def fork(lender, path):
    git("clone", "--quiet", "--bare", "--template=", "--shared", lender, path)
    git("-C", path, "remote", "remove", "origin")
    return Path(path)


def add_app(server):
    core = commit(bare(server / "libs/core.git"), {"core.c": "core\n"})
    ui = commit(bare(server / "libs/ui.git"), {"ui.c": "ui\n"} | submodules({"core": ("../core.git", core)}))
    legacy = commit(bare(server / "legacy.git"), {"old.c": "old\n"})
    app = bare(server / "app.git")
    commit(app, {"README": "app\n"} | submodules({"old": ("git@example.com:acme/first-name.git", legacy)}))
    commit(app, {"old": None} | submodules({"ui": ("../libs/ui.git", ui)}))
    git("-C", app, "tag", "-m", "First", "v1.0", "main")
    commit(app, {"README": "app, improved\n"})
    with (app / "config").open("a") as config:
        config.write("[receive]\n\tdenyNonFastForwards = true\n")
        config.write("[uploadpack]\n\tallowFilter = true\n\tallowAnySHA1InWant = true\n")
    (app / "description").write_text("The app\n")
    write_script(app / "hooks/update", 'test "$1" != refs/heads/frozen')
    write_script(app / "hooks/post-receive", "cat >>pushes.log")
    commit(bare(server / "app.wiki.git"), {"Home.md": "wiki\n"})


def add_media(server):
    media = bare(server / "media.git")
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{LFS_ID}\nsize {len(LFS_CONTENT)}\n"
    commit(media, {".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n", "logo.bin": pointer})
    (media / LFS_PATH).parent.mkdir(parents=True)
    (media / LFS_PATH).write_bytes(LFS_CONTENT)


def add_forks(server):
    pool = bare(server / "pools/tool.git")
    commit(pool, {f"part{n}.c": hashlib.shake_128(bytes([n])).hexdigest(1000) for n in range(100)})
    fork(pool, server / "tool.git")
    commit(fork(pool, server / "forks/ann/tool.git"), {"ann.c": "mine\n"})


@dataclass(frozen=True)
class Organisation:
    server: Path
    outside: Path

    @property
    def outside_url(self):
        return self.outside.as_uri()

    def clone(self, kind, path, name="app.git"):
        git("clone", "--quiet", *CLONE_OPTIONS[kind], (self.server / name).as_uri(), path)
        return Path(path).resolve()


def make_organisation(directory, name="old"):
    """The server's folder is `directory`/`name`."""
    directory = Path(directory).resolve()
    org = Organisation(directory / name, bare(directory / "elsewhere/zlib.git"))
    zlib = commit(org.outside, {"zlib.c": "zlib\n"})
    commit(bare(org.server / "product.git"), submodules({"vendor/zlib": (org.outside_url, zlib)}))
    add_app(org.server)
    add_media(org.server)
    add_forks(org.server)
    return org
