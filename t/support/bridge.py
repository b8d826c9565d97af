"""Shorthands for the tests of fetching and pushing across hashes. `vcs` and `git` on PATH are those under test.

@both_ways                                   parametrizes `own` (the repository with the table) and `other`
history("remote.git", other, bare=True)      a few commits, a merge, two branches and two tags
commit("clone", "message")                   changes a file and commits; returns the id
clone(url("remote.git"), "clone", own)       git clone vcs::URL, under `own`
served_clone("own.git", "clone", other)      git clone from `vcs upload-pack --as=...`; later pushes use ours too
git("fetch", upload_pack(other), url(repo))  the same for one command; also receive_pack()
assert_same_refs("remote.git", "clone", "refs/heads/", "refs/remotes/origin/")
packets("want ...\\n", FLUSH), unpack(data)   pkt-lines
"""

from pathlib import Path

import pytest

from .commands import git
from .convert import expected, object_format, rev
from .state import read_refs

both_ways = pytest.mark.parametrize(("own", "other"), [("sha256", "sha1"), ("sha1", "sha256")], ids=["sha256", "sha1"])

FLUSH, DELIMITER, RESPONSE_END = 0, 1, 2

# Long enough for git to store its versions as deltas, and so to send thin packs.
TEXT = "".join(f"line {number} of a file that changes a little at a time\n" for number in range(100))


def init(path, algorithm, *flags, bare=False):
    git("init", "-q", "--template=", f"--object-format={algorithm}", *(["--bare"] if bare else []), *flags, path)
    return Path(path).absolute()


def history(path, algorithm, *flags, bare=False):
    """main has four commits, one a merge of topic; v1 is an annotated tag and light a plain one. Returns the path."""
    repo = init(path, algorithm, *flags, bare=bare)

    def data(text):
        return f"data {len(text)}\n{text}\n"

    def change(mark, branch, parents, name, text):
        header = (
            f"commit refs/heads/{branch}\nmark :{mark}\ncommitter Test <test@example.com> {1500000000 + mark} +0000\n"
        )
        return f"{header}{data(f'commit {mark}')}{parents}M 100644 inline {name}\n{data(text)}"

    stream = [
        change(1, "main", "", "file", TEXT),
        change(2, "main", "", "file", TEXT + "second\n"),
        change(3, "topic", "from :1\n", "dir/topic", "topic\n"),
        change(4, "main", "merge :3\n", "dir/topic", "topic\n"),
        f"tag v1\nfrom :2\ntagger Test <test@example.com> 1500000005 +0000\n{data('version 1')}",
        "reset refs/tags/light\nfrom :1\n",
    ]
    git("-C", repo, "fast-import", "--quiet", stdin="".join(stream))
    if not bare:
        git("-C", repo, "reset", "-q", "--hard")
    return repo


def commit(repo, message="change", name="file"):
    """Appends `message` to the file `name` of a worktree and commits that. Returns the id."""
    path = Path(repo, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(message + "\n")
    git("-C", repo, "add", name)
    git("-C", repo, "commit", "-q", "-m", message)
    return rev(repo, "HEAD")


def url(path):
    """git copies the files of a plain path; it talks to a server only if given this."""
    return f"file://{Path(path).absolute()}"


def clone(remote, path, algorithm, *flags, **options):
    """Clones the URL `remote` through the helper. Returns git's result."""
    __tracebackhide__ = True
    return git("-c", f"vcs.objectFormat={algorithm}", "clone", *flags, f"vcs::{remote}", path, **options)


def upload_pack(algorithm):
    return f"--upload-pack=vcs upload-pack --as={algorithm}"


def receive_pack(algorithm):
    return f"--receive-pack=vcs receive-pack --as={algorithm}"


def served_clone(repo, path, algorithm, *flags, **options):
    """Clones `repo` as served under `algorithm`, and sets origin to stay that way. Returns git's result."""
    __tracebackhide__ = True
    settings = [f"--config=remote.origin.{verb}pack=vcs {verb}-pack --as={algorithm}" for verb in ("upload", "receive")]
    return git("clone", upload_pack(algorithm), *settings, *flags, url(repo), path, **options)


def translated(repo, revision, algorithm):
    """The id that the reference translator gives to `revision` of `repo`."""
    return expected(repo, algorithm).names[rev(repo, revision)]


def assert_sound(repo):
    __tracebackhide__ = True
    result = git("-C", repo, "fsck", "--strict", "--no-dangling")
    assert [line for line in result.lines + result.err.splitlines() if not line.startswith("notice: ")] == []


def assert_same_refs(source, result, prefix="refs/", result_prefix=None, given=None):
    """The refs of `result` under `result_prefix` are those of `source` under `prefix`, translated, and fsck is clean.

    Symbolic refs do not count. `given` names objects that `source` lacks, such as the commits of submodules.
    """
    __tracebackhide__ = True

    def under(refs, start):
        direct = {name: value for name, value in refs.items() if not value.startswith("ref: ")}
        return {name.removeprefix(start): value for name, value in direct.items() if name.startswith(start)}

    refs, algorithm = read_refs(source), object_format(result)
    if algorithm != object_format(source):
        refs = expected(source, algorithm, given).refs(refs)
    wanted = under(refs, prefix)
    assert wanted, f"{source} has no ref under {prefix}"
    assert under(read_refs(result), result_prefix or prefix) == wanted
    assert_sound(result)


def packets(*items):
    """Frames each text or bytes; FLUSH, DELIMITER and RESPONSE_END stand for themselves."""
    payloads = (item.encode() if isinstance(item, str) else item for item in items)
    return b"".join(b"%04x" % p if isinstance(p, int) else b"%04x%s" % (len(p) + 4, p) for p in payloads)


def unpack(data):
    """The reverse of packets(), with bytes for text. A pack that follows outside any packet is the last item."""
    items, at = [], 0
    while at < len(data):
        if data.startswith(b"PACK", at):
            return [*items, data[at:]]
        size = int(data[at : at + 4], 16)
        assert at + size <= len(data), "the last packet is cut short"
        items.append(size if size < 4 else data[at + 4 : at + size])
        at += max(size, 4)
    return items


def band(items, number):
    """What the unpacked `items` carry on a side band: 1 is data, 2 progress and 3 an error."""
    return b"".join(item[1:] for item in items if isinstance(item, bytes) and item[:1] == bytes([number]))
