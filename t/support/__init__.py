"""Helpers for the command-line tests; the fixtures are in conftest.py.

    vcs("-C", repo, "rev-parse", "main").text   run $VCS (default build/cli/vcs), which must exit 0
    vcs("fsck", cwd=repo, status=1).err         ... or with `status`; None accepts any but a crash
    git("-C", repo, "mktag", stdin=data).out    run $GIT (default git) in the same way
    snapshot(repo)                              all objects and refs, as stock git sees them
    files(directory)                            all that is on disk, to show that nothing changed
    case_names("ok")                            the cases of make-repos of one kind
    @needs_git(2, 45)                           skip under an older git

A result has `out` (bytes), `text` (stripped), `lines`, `json`, `err` (text) and `status`.
A sanitizer report fails the test whatever the exit status.
"""

from .cases import case_names
from .commands import GIT, GIT_VERSION, ROOT, VCS, git, needs_git, run, vcs
from .state import files, read_objects, read_refs, snapshot

__all__ = [
    "GIT",
    "GIT_VERSION",
    "ROOT",
    "VCS",
    "case_names",
    "files",
    "git",
    "needs_git",
    "read_objects",
    "read_refs",
    "run",
    "snapshot",
    "vcs",
]
