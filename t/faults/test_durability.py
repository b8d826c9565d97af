"""Follows each command's system calls, to see that a power cut could take nothing that was published."""

import os
import re
import shutil
from pathlib import Path

import pytest

from faults.scenarios import SCENARIOS
from support import VCS, run

CALL = re.compile(r"\d+ +(\w+)\((.*)\) += \d")
DESCRIPTOR = re.compile(r"\d+<([^>]*)>")
CALLS = (
    "openat,write,pwrite64,fsync,?mkdir,mkdirat,?link,linkat,?rename,renameat,renameat2,?unlink,unlinkat,?rmdir,chdir"
)
STORED = re.compile(r"/(objects/([0-9a-f]{2}/[0-9a-f]+|pack/pack-.*(?<!\.keep))|vcs/map/\w+/[0-9a-f]+\.\w+)$")
REF = re.compile(r"/(refs/.*|packed-refs|HEAD|index)$")


def within(paths, top):
    return {path for path in paths if path == top or path.startswith(top + "/")}


class Disk:
    """What has yet to reach it: the contents of files, and names in their directories."""

    def __init__(self):
        self.contents, self.names, self.renames = set(), set(), 0

    def check_objects_are_safe(self, step):
        assert not [name for name in self.names if STORED.search(name)], f"too early: {step}"

    def sync(self, path):
        self.contents.discard(path)
        self.names = {name for name in self.names if os.path.dirname(name) != path}

    def remove(self, path):
        if STORED.search(path):
            self.check_objects_are_safe(f"removing {path}")
        self.contents.discard(path)
        self.names.discard(path)

    def rename(self, old, new):
        assert not within(self.contents, old), f"published before its contents are synced: {new}"
        assert not within(self.names, old) - {old}, f"published before its directories are synced: {new}"
        if REF.search(new) and "/vcs/" not in old + new:
            self.check_objects_are_safe(f"publishing {new}")
        self.names = self.names - {old} | {new}
        self.renames += 1


def replay(trace):
    disk, cwd = Disk(), os.getcwd()
    for call, arguments in (match.groups() for line in trace if (match := CALL.match(line))):
        if call in ("write", "pwrite64", "fsync"):
            path = DESCRIPTOR.match(arguments)[1]
            (disk.sync if call == "fsync" else disk.contents.add)(path)
            continue
        paths = [os.path.normpath(os.path.join(cwd, path)) for path in re.findall(r'"([^"]*)"', arguments)]
        if call == "chdir":
            cwd = paths[0]
        elif call.startswith("rename"):
            disk.rename(*paths)
        elif call.startswith(("unlink", "rmdir")):
            disk.remove(*paths)
        elif call != "openat" or "O_EXCL" in arguments:
            disk.names.add(paths[-1])
    return disk


@pytest.mark.parametrize("name", SCENARIOS)
def test_all_is_synced_before_it_is_published(name):
    if not shutil.which("strace") or run("strace", "-o/dev/null", "true", status=None).status:
        pytest.skip("needs strace")
    args = SCENARIOS[name]().args
    run("strace", "-f", "-y", "-z", "-otrace", "-EASAN_OPTIONS=detect_leaks=0", f"-etrace={CALLS}", VCS, *args)
    trace = Path("trace").read_text().splitlines()
    with pytest.raises(AssertionError, match="published before"):
        replay(line for line in trace if " fsync(" not in line)
    disk = replay(trace)
    assert disk.renames
    # As with git, an entry that is appended to a reflog is left to the kernel.
    unsynced = {path for path in within(disk.contents | disk.names, os.getcwd()) if "/logs/" not in path}
    # The lock of a ref that went into packed-refs leaves such a directory.
    assert not unsynced - {
        path for path in unsynced if "/refs/" in path and os.path.isdir(path) and not os.listdir(path)
    }
