"""Run vcs under limits on its resources."""

import re
from pathlib import Path

from .commands import VCS, run

SANITIZED = bool(re.search(rb"__[at]san_init", Path(VCS).read_bytes())) if Path(VCS).exists() else False


def vcs_under(limits, *args, **options):
    """`limits` is {flag of ulimit: value}."""
    __tracebackhide__ = True
    script = "".join(f"ulimit {flag} {value} && " for flag, value in limits.items())
    return run("sh", "-c", script + 'exec "$@"', "sh", VCS, *args, **options)
