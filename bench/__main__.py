"""The command line of `./dev bench`."""

import argparse
import os
import tempfile
from pathlib import Path

from . import convert, hashes, store
from .measure import Setting, output

SUITES = {"convert": convert.run, "store": store.run, "hashes": hashes.run}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description="Measures vcs beside its peers, and prints each ratio with its target.",
        epilog="$GIT selects the git to compare with. Scratch files go to $TMPDIR.",
    )
    parser.add_argument("repos", nargs="*", type=Path, metavar="REPO", help="a SHA-1 repository with one pack")
    parser.add_argument("--only", action="append", choices=SUITES, help="run only this suite; may be repeated")
    parser.add_argument("--rounds", type=int, default=3, help="take the median of this many runs (default: 3)")
    parser.add_argument("--threads", type=int, default=2, help="for both sides (default: 2)")
    args = parser.parse_args()

    git = os.environ.get("GIT") or "git"
    vcs = Path(os.environ.get("VCS") or "build/cli/vcs").resolve()
    os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
    print(f"# {output(vcs, '--version').splitlines()[0]} beside {output(git, '--version')}")
    with tempfile.TemporaryDirectory(prefix="vcs-bench-") as scratch:
        setting = Setting(vcs, git, Path(scratch), args.rounds, args.threads, [repo.resolve() for repo in args.repos])
        for name in args.only or SUITES:
            SUITES[name](setting)


if __name__ == "__main__":
    main()
