"""Our kernels against the fastest installed library's single stream, on one thread."""

import shutil
from collections.abc import Mapping

from .measure import Command, Setting, json_output, race
from .report import at_least, heading, row

KIB, MIB = 2**10, 2**20
BATCH_TARGETS = {"sha1": 1.8, "sha256": 1.8, "blake2b": 2.8, "sha3-256": 2.5, "shake128": 2.5, "highwayhash": 1.7}
REAL_OBJECT_TARGETS = {"sha1": 1.5, "sha256": 1.5, "blake2b": 2.4}
LONG_STREAM_TARGETS = {"blake2bp": ("blake2b", 2.8), "blake2sp": ("blake2s", 4.0), "k12": ("shake128", 3.0)}
# An algorithm, its wide kernel, the kernel that this replaces, and the least ratio at 8 KiB.
WIDE_KERNEL_TARGETS = [
    ("sha1", "avx512-x16", "sha-ni-x4", 1.45),
    ("blake2b", "avx512-x8", "avx2-x4", 1.3),
    ("blake3", "avx512-x16", "avx2-x8", 1.6),
    ("sha3-256", "avx512-x8", "avx2-x4", 1.6),
    ("sha512-256", "avx512-x8", "openssl", 3.0),
    ("sha512-256", "avx2-x4", "openssl", 1.45),
]
WITHOUT_SHA_NI = {"VCS_CPU_DISABLE": "sha", "OPENSSL_ia32cap": ":~0x20000000"}


class Speeds:
    """One run of `vcs bench hash --all-kernels`, in MB/s."""

    def __init__(self, setting: Setting, *flags: str, env: Mapping[str, str] | None = None) -> None:
        self.rows = json_output(setting.vcs, "bench", "hash", "--all-kernels", *flags, env=env)["results"]

    def ours(self, algorithm: str, mode: str, size: int) -> float:
        rows = (r for r in self.rows if r["chosen"] and not r["library"] and r["mode"] == mode)
        return (
            next(float(r["bytes_per_second"]) for r in rows if (r["algorithm"], r["size"]) == (algorithm, size)) / 1e6
        )

    def kernel(self, algorithm: str, kernel: str, size: int) -> float | None:
        """None if this CPU does not run the kernel."""
        rows = (r for r in self.rows if (r["algorithm"], r["kernel"], r["size"]) == (algorithm, kernel, size))
        return max((r["bytes_per_second"] / 1e6 for r in rows), default=None)

    def library(self, algorithm: str, size: int) -> tuple[float, str] | None:
        rows = (r for r in self.rows if r["library"] and (r["algorithm"], r["size"]) == (algorithm, size))
        return max(((r["bytes_per_second"] / 1e6, r["kernel"]) for r in rows), default=None)

    def compare(self, label: str, algorithm: str, mode: str, size: int, target: float, peer: str = "") -> None:
        if found := self.library(peer or algorithm, size):
            speed, library = found
            measure = f"{algorithm} {label}, {size // KIB} KiB ({library}{peer and ' ' + peer})"
            row(measure, self.ours(algorithm, mode, size), speed, "MB/s", at_least(target))


def real_objects(setting: Setting, speeds: Speeds) -> None:
    """A library's speed on real objects is our single stream's there, scaled by their ratio at 8 KiB."""
    for repo in setting.repos:
        report = json_output(setting.vcs, "bench", "repo", f"--hash={','.join(REAL_OBJECT_TARGETS)}", repo)
        rates = {
            (r["algorithm"], r["mode"]): r["bytes_per_second"] / 1e6 for r in report["results"] if r["objects"] == "all"
        }
        for algorithm, target in REAL_OBJECT_TARGETS.items():
            if found := speeds.library(algorithm, 8 * KIB):
                library = rates[algorithm, "single"] * found[0] / speeds.ours(algorithm, "single", 8 * KIB)
                row(
                    f"{algorithm} batch, objects of {repo.name}",
                    rates[algorithm, "batch"],
                    library,
                    "MB/s",
                    at_least(target),
                )


def blake3_against_b3sum(setting: Setting) -> None:
    """Many files of 1 MiB, since one takes less time than starting either program."""
    if not shutil.which("b3sum"):
        return
    path, count = setting.scratch / "mebibyte", 1000
    path.write_bytes(bytes(range(256)) * (MIB // 256))
    ours, theirs = race(
        max(setting.rounds, 5),
        Command([setting.vcs, "sum", "--hash=blake3", "--threads=1", *[path] * count]),
        Command(["b3sum", "--num-threads", "1", *[path] * count]),
    )
    megabytes = count * MIB / 1e6
    row("blake3 stream, 1024 KiB (b3sum)", megabytes / ours, megabytes / theirs, "MB/s", at_least(0.8))


def wide_kernels(setting: Setting) -> None:
    heading("Wide batch kernels, 8 KiB", "Narrower kernel")
    algorithms = dict.fromkeys(algorithm for algorithm, *_ in WIDE_KERNEL_TARGETS)
    speeds = Speeds(setting, f"--hash={','.join(algorithms)}", "--sizes=8k", "--seconds=4")
    for algorithm, wide, narrow, target in WIDE_KERNEL_TARGETS:
        ours, theirs = (speeds.kernel(algorithm, kernel, 8 * KIB) for kernel in (wide, narrow))
        if ours and theirs:
            row(f"{algorithm}, {wide} ({narrow})", ours, theirs, "MB/s", at_least(target))


def run(setting: Setting) -> None:
    heading("Hash kernels", "Library")
    sizes = (KIB, 8 * KIB)
    speeds = Speeds(setting, "--sizes=1k,8k", "--seconds=15")
    for algorithm, target in BATCH_TARGETS.items():
        for size in sizes:
            speeds.compare("batch", algorithm, "batch", size, target)
    masked = Speeds(setting, "--hash=sha1,sha256", "--sizes=1k,8k", "--seconds=2", env=WITHOUT_SHA_NI)
    for algorithm in ("sha1", "sha256"):
        for size in sizes:
            masked.compare("batch without SHA-NI", algorithm, "batch", size, BATCH_TARGETS[algorithm])
    real_objects(setting, speeds)

    involved = [name for algorithm, (peer, _) in LONG_STREAM_TARGETS.items() for name in (algorithm, peer)]
    long = Speeds(setting, f"--hash={','.join(involved)}", "--sizes=1M", "--seconds=4")
    for algorithm, (peer, target) in LONG_STREAM_TARGETS.items():
        long.compare("stream", algorithm, "single", MIB, target, peer)
    blake3_against_b3sum(setting)

    for algorithm in dict.fromkeys(r["algorithm"] for r in speeds.rows if r["library"]):
        ratios = {
            size: speeds.ours(algorithm, "single", size) / found[0]
            for size in sizes
            if (found := speeds.library(algorithm, size))
        }
        speeds.compare("stream", algorithm, "single", min(ratios, key=lambda size: ratios[size]), 0.95)

    wide_kernels(setting)
