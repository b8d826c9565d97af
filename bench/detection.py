"""Our collision-detecting SHA-1 against libgit2's, on one thread."""

import os
from pathlib import Path

from .measure import Setting, json_output
from .report import at_least, heading, row

STREAM_SIZE = "1M"


def has_avx512() -> bool:
    """Whether vcs uses its widest kernels, for which the targets are stricter."""
    info = Path("/proc/cpuinfo")
    masked = set(os.environ.get("VCS_CPU_DISABLE", "").split(","))
    return info.exists() and "avx512vl" in info.read_text().split() and not masked & {"avx512", "avx2", "all"}


def by_cpu(avx512: float, avx2: float) -> float:
    return avx512 if has_avx512() else avx2


def real_objects(setting: Setting, repo: Path) -> None:
    results = json_output(setting.vcs, "bench", "repo", "--hash=sha1", repo)["results"]
    rates = {(r["algorithm"], r["mode"]): r["bytes_per_second"] / 1e6 for r in results if r["objects"] == "all"}
    if theirs := rates.get(("sha1 (libgit2)", "single")):
        row(f"batches, objects of {repo.name}", rates["sha1dc", "batch"], theirs, "MB/s", at_least(by_cpu(8.5, 5.3)))


def one_stream(setting: Setting) -> None:
    flags = ["--all-kernels", "--hash=sha1", f"--sizes={STREAM_SIZE}", "--seconds=4"]
    results = json_output(setting.vcs, "bench", "hash", *flags)["results"]
    streams = [r for r in results if (r["algorithm"], r["mode"]) == ("sha1dc", "single")]
    ours = next(r["bytes_per_second"] for r in streams if r["chosen"] and not r["library"])
    if theirs := next((r["bytes_per_second"] for r in streams if r["library"]), None):
        row("one stream", ours / 1e6, theirs / 1e6, "MB/s", at_least(by_cpu(3.5, 3)))


def run(setting: Setting) -> None:
    heading("SHA-1 with collision detection", "libgit2")
    for repo in setting.repos:
        real_objects(setting, repo)
    one_stream(setting)
