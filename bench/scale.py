"""How a conversion grows with the history, and how it takes histories of awkward shapes."""

import os
import sys
from pathlib import Path

from .convert import MIB, conversion, peak_memory, reading, report_of, result_of
from .measure import Setting, json_output, output, race, remove
from .report import at_most, heading, row

KERNEL_OBJECTS = 11_000_000
SHAPES = {"large-history": 512, "large-refs": 512, "large-tree": 512, "deep-delta": 512, "large-blob": 128}


def generate(vcs: Path, place: Path, objects: int) -> Path:
    repo = place / f"generated-{objects}"
    if not repo.exists():
        output(vcs.parents[1] / "bench/make-history", repo, str(objects))
    return repo


def growth(setting: Setting) -> None:
    heading(f"From {setting.objects:,} objects to ten times that", "Against")
    repos = [generate(setting.vcs, setting.histories, count) for count in (setting.objects, 10 * setting.objects)]
    small, large = (report_of(conversion(setting, repo)) for repo in repos)
    short, long, theirs = race(
        setting.rounds, *(conversion(setting, repo) for repo in repos), reading(setting, repos[1])
    )
    row("time", long, short, "s", at_most(12))
    row("peak memory", peak_memory(large), peak_memory(small), "MiB", at_most(10))
    row("time, against index-pack", long, theirs, "s", at_most(0.5))
    slope = (peak_memory(large) - peak_memory(small)) / (9 * setting.objects)
    memory = peak_memory(large) + slope * (KERNEL_OBJECTS - 10 * setting.objects)
    time = long * KERNEL_OBJECTS / (10 * setting.objects)
    print(f"\nEstimate, not measured: {KERNEL_OBJECTS:,} such objects take {time:.0f} s and {memory:,.0f} MiB.")
    remove(result_of(setting))


def make_large_pack(setting: Setting, repo: Path) -> None:
    """Five files of 900 MiB, stored without compression, with a small one after them."""
    output(setting.git, "init", "--object-format=sha1", repo)
    for n in range(5):
        (repo / f"large-{n}").write_bytes(os.urandom(16))
        os.truncate(repo / f"large-{n}", 900 * MIB)
    (repo / "small").write_text("beyond 4 GiB\n")
    git = [setting.git, "-C", str(repo), "-c", "core.compression=0", "-c", "core.bigFileThreshold=1"]
    output(*git, "add", ".")
    output(*git, "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "large files")


def round_trip(setting: Setting, repo: Path, heap: int) -> None:
    """There and back, in `heap` MiB of data and a stack of 256 KiB. git must see the same refs at the end."""
    there, back = setting.scratch / "there", setting.scratch / "back"
    limited = [
        "bash",
        "-c",
        f'ulimit -d {heap * 1024} -s 256 && exec "$@"',
        "-",
        str(setting.vcs),
        "convert",
        "--stats",
    ]
    report = json_output(*limited, repo, there)
    output(setting.git, "-C", there, "rev-list", "--objects", "--all", "--quiet")
    output(*limited, "--hash=sha1", there, back)
    if output(setting.git, "-C", back, "show-ref") != output(setting.git, "-C", repo, "show-ref"):
        sys.exit(f"bench: {repo.name} did not come back as it was")
    figures = f"{report['seconds']:.2f} s | {peak_memory(report):.0f} MiB | {report['pack_bytes'] / MIB:,.1f} MiB"
    print(f"| {repo.name} | {heap} MiB | {figures} |", flush=True)
    for place in (repo, there, back):
        remove(place)


def shapes(setting: Setting) -> None:
    print("\n## Awkward shapes\n\n| Case | ulimit -d | Time | Peak memory | Pack |\n|---|--:|--:|--:|--:|")
    for name, heap in SHAPES.items():
        output(sys.executable, Path(__file__).parents[1] / "t/make-repos", setting.scratch, name)
        round_trip(setting, setting.scratch / name, heap)
    make_large_pack(setting, setting.scratch / "large-pack")
    round_trip(setting, setting.scratch / "large-pack", 128)
