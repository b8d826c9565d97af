"""The command line of `./dev bench`."""

import argparse
import os
import tempfile
from pathlib import Path

from . import bridge, compare, convert, detection, hashes, migrate, scale, store
from .measure import Setting, output

SUITES = {
    "convert": convert.run,
    "detection": detection.run,
    "walk": convert.walking,
    "update": convert.updating,
    "export": convert.exporting,
    "bridge": bridge.run,
    "compare": compare.run,
    "store": store.run,
    "hashes": hashes.run,
    "migrate": migrate.run,
    "growth": scale.growth,
    "shapes": scale.shapes,
}
ON_REQUEST = ("migrate", "growth", "shapes")  # they take minutes, and 15 GB of disk


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description="Measures vcs beside its peers, and prints each ratio with its target.",
        epilog="$GIT selects the git to compare with. Scratch files go to $TMPDIR.",
    )
    parser.add_argument(
        "repos",
        nargs="*",
        type=Path,
        metavar="REPO",
        help="a SHA-1 repository with one pack; without any, a generated one",
    )
    parser.add_argument("--only", action="append", choices=SUITES, help="run only this suite; may be repeated")
    parser.add_argument("--rounds", type=int, default=3, help="take the median of this many runs (default: 3)")
    parser.add_argument("--threads", type=int, default=2, help="for both sides (default: 2)")
    parser.add_argument("--objects", type=int, default=500_000, help="of the generated history (default: 500000)")
    parser.add_argument("--repositories", type=int, default=1000, help="for the migrate suite (default: 1000)")
    parser.add_argument("--histories", type=Path, metavar="DIR", help="keep generated histories here, to use again")
    args = parser.parse_args()

    git = os.environ.get("GIT") or "git"
    vcs = Path(os.environ.get("VCS") or "build/cli/vcs").resolve()
    os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
    print(f"# {output(vcs, '--version').splitlines()[0]} beside {output(git, '--version')}")
    with tempfile.TemporaryDirectory(prefix="vcs-bench-") as scratch:
        histories = (args.histories or Path(scratch)).resolve()
        repos = [repo.resolve() for repo in args.repos] or [scale.generate(vcs, histories, args.objects)]
        setting = Setting(
            vcs, git, Path(scratch), args.rounds, args.threads, repos, args.objects, histories, args.repositories
        )
        for name in args.only or [name for name in SUITES if name not in ON_REQUEST]:
            SUITES[name](setting)


if __name__ == "__main__":
    main()
