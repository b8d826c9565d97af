"""Runs a shell command at a chosen point inside a run of vcs.

vcs("convert", ..., env=meanwhile("rename", "*/refs/heads/main", "git gc"))
"""

import os
import shlex
import shutil
from pathlib import Path

import pytest

from .commands import GIT, VCS, run

SOURCE = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *before(const char *call, const char *path)
{
    static int done;

    if (!done && !strcmp(call, getenv("MEANWHILE_CALL")) && !fnmatch(getenv("MEANWHILE_PATH"), path, 0)) {
        done = 1;
        unsetenv("LD_PRELOAD");
        if (system(getenv("MEANWHILE_RUN")))
            _exit(99);
    }
    return dlsym(RTLD_NEXT, call);
}

int rename(const char *from, const char *to)
{
    return ((__typeof__(rename) *)before("rename", to))(from, to);
}

int unlink(const char *path)
{
    return ((__typeof__(unlink) *)before("unlink", path))(path);
}

void *opendir(const char *path)
{
    return ((__typeof__(opendir) *)before("opendir", path))(path);
}
"""


def meanwhile(call, path, script):
    """The environment that runs `script` before the first such call, and then leaves the file "ran"."""
    if not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    library = Path("meanwhile.so").resolve()
    if not library.exists():
        run("cc", "-shared", "-fPIC", "-o", library, "-xc", "-", "-ldl", stdin=SOURCE)
    Path("ran").unlink(missing_ok=True)
    commands = f'git() {{ {shlex.quote(GIT)} "$@"; }}; vcs() {{ {shlex.quote(VCS)} "$@"; }}'
    return {
        "LD_PRELOAD": library,
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        "MEANWHILE_CALL": call,
        "MEANWHILE_PATH": path,
        "MEANWHILE_RUN": f"{commands}; set -e; exec >&2; touch ran; {script}",
    }
