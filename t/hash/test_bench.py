"""vcs bench hash, latency and bitrot. No test depends on how fast anything runs."""

import csv
import ctypes
import ctypes.util
import hashlib
import itertools
import math
import os
import pty
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import vcs
from support.commands import VCS

QUICK = "--seconds=0.01"
SVG = "{http://www.w3.org/2000/svg}"

# The first rows of MinIO's table (2018), by the number of permutations.
MINIO_COLUMNS = ("highwayhash64", "highwayhash128", "highwayhash", "blake2b-512", "poly1305", "siphash128")
MINIO_ROWS = {9216: (27, 28, 28, 26, 28, 29), 18432: (31, 28, 30, 28, 31, 28), 36864: (33, 35, 31, 33, 31, 31)}


def results(*args, **options):
    return vcs("bench", *args, "--json", **options).json["results"]


def registry():
    return vcs("hashes", "--json").json["algorithms"]


def test_hash_measures_the_chosen_kernels_of_every_algorithm():
    report = vcs("bench", "hash", QUICK, "--json").json
    rows = report["results"]
    assert report["machine"]["system"].startswith(os.uname().sysname)
    registered = [row for row in rows if row["algorithm"] != "sha1dc"]
    assert sorted((row["algorithm"], row["kernel"], row["mode"], row["size"]) for row in registered) == sorted(
        (algorithm["name"], algorithm[kernel], mode, size)
        for algorithm in registry()
        for kernel, mode in (("stream_kernel", "single"), ("batch_kernel", "batch"))
        for size in (256, 1024, 8192, 16384)
    )
    assert all(row["chosen"] and not row["library"] and row["bytes_per_second"] > 0 for row in rows)
    assert rows == sorted(rows, key=lambda row: (row["size"], -row["bytes_per_second"]))


def test_text_has_a_row_for_each_algorithm():
    lines = vcs("bench", "hash", QUICK).lines[3:]
    assert lines[0].split() == ["256", "B", "1", "KiB", "8", "KiB", "16", "KiB"]
    assert lines[1].split() == ["ALGORITHM", *["single", "batch"] * 4]
    gap = lines.index("")
    assert lines[gap + 1].startswith("Insecure")
    secure, insecure = ([line.split()[0] for line in part] for part in (lines[2:gap], lines[gap + 2 :]))
    assert sorted(secure + insecure) == sorted(["sha1dc", *(algorithm["name"] for algorithm in registry())])
    assert {"sha256", "blake3", "sha512"} < set(secure)
    assert {"sha1", "sha1dc", "md5", "highwayhash", "siphash"} < set(insecure)


@pytest.mark.parametrize("flag", ["--long", "--all-kernels"])
def test_the_long_table_has_a_row_for_each_timing(flag):
    heading, *rows = vcs("bench", "hash", QUICK, "--hash=sha256", "--sizes=64", flag).lines[3:]
    assert heading.split() == ["ALGORITHM", "KERNEL", "MODE", "SIZE", "MB/s", "SPREAD"]
    assert {row.split()[2] for row in rows} == {"single", "batch"}


def test_the_chart_agrees_with_the_text_and_scales_to_secure_hashes():
    names = ["sha3-256", "highwayhash"]
    lines = vcs("bench", "hash", QUICK, "--hash=" + ",".join(names), "--sizes=8k", "--svg=chart.svg").lines
    rates = {line.split()[0]: line.split()[1:] for line in lines if line.startswith(tuple(names))}
    shapes = [shape for shape in ElementTree.parse("chart.svg").getroot() if shape.get("class") != "cut"]
    captioned = [(bar, text) for bar, text in itertools.pairwise(shapes) if bar.get("fill")]
    legend = {text.text: bar.get("fill") for bar, text in captioned if text.get("class") == "legend"}
    bars = {
        bar.get("fill"): (text.text, float(bar.get("width"))) for bar, text in captioned if text.get("class") == "note"
    }
    secure, insecure = ([bars[legend[kind + mode]] for mode in ("", ", batch")] for kind in ("secure", "insecure"))

    assert [rate for rate, _ in secure] == rates["sha3-256"]
    assert [rate for rate, _ in insecure] == rates["highwayhash"]
    assert max(width for _, width in insecure) < 1.21 * max(width for _, width in secure)

    vcs("bench", "bitrot", "--hash=" + ",".join(names), "--max-size=256", "--svg=chart.svg")
    strokes = [line.get("stroke") for line in ElementTree.parse("chart.svg").iter(SVG + "polyline")]
    assert strokes == [None, legend["secure"], None, legend["insecure"]]


def test_repeated_algorithms_and_sizes_count_once():
    rows = results("hash", QUICK, "--hash=SHA-1,sha1", "--sizes=300k,1,300k")
    assert sorted((row["algorithm"], row["size"], row["mode"]) for row in rows) == list(
        itertools.product(("sha1", "sha1dc"), (1, 307200), ("batch", "single"))
    )


@pytest.mark.parametrize(
    ("soname", "algorithms"),
    [
        ("libcrypto.so.3", "sha1 sha256 sha512-256 sha3-256 shake128 md5 blake2b-512 blake2s poly1305"),
        (ctypes.util.find_library("git2") or "libgit2.so", "sha1dc"),
        ("libb2.so.1", "blake2b blake2b-512 blake2s"),
        ("libsodium.so.23", "blake2b blake2b-512 siphash siphash128 poly1305"),
        ("libhighwayhash.so.0", "highwayhash highwayhash64 highwayhash128 siphash siphash13 siptreehash siptreehash13"),
    ],
)
def test_installed_libraries_agree_with_us_and_get_rows(soname, algorithms):
    try:
        ctypes.CDLL(soname)
    except OSError:
        pytest.skip(f"needs {soname}")
    done = vcs("bench", "hash", QUICK, "--sizes=64", "--all-kernels", "--json")
    rows = [row for row in done.json["results"] if row["kernel"].startswith(soname.partition(".")[0] + ".so")]
    assert {row["algorithm"] for row in rows} == set(algorithms.split())
    assert all(row["library"] and not row["chosen"] and row["mode"] == "single" for row in rows)
    assert done.err == ""


def test_a_library_that_cannot_be_loaded_is_left_out(tmp_path):
    (tmp_path / "libhighwayhash.so.0").write_bytes(b"not a library" * 100)
    env = {"LD_LIBRARY_PATH": tmp_path}
    rows = results("hash", QUICK, "--hash=highwayhash", "--sizes=64", "--all-kernels", env=env)
    assert "portable" in {row["kernel"] for row in rows}
    assert not any(row["library"] for row in rows)


def test_latency_covers_each_size_and_names_its_clock():
    rows = results("latency", "--hash=siphash13")
    assert [row["size"] for row in rows] == [8, 31, 32, 63, 64, 1024]
    assert all(row["cycles_per_byte"] * row["size"] == pytest.approx(row["cycles"], abs=0.51) for row in rows)
    assert f"The clock is {rows[0]['clock']}: " in vcs("bench", "latency", "--hash=siphash13").text


def test_bitrot_reproduces_the_published_table():
    rows = results("bitrot", "--hash=" + ",".join(MINIO_COLUMNS), "--max-size=1k", "--threads=3")
    assert {(row["permutations"], row["algorithm"]): row["zero_bits"] for row in rows} == {
        (count, name): bits for count, row in MINIO_ROWS.items() for name, bits in zip(MINIO_COLUMNS, row, strict=True)
    }


@pytest.mark.parametrize("name", ["md5", "sha1", "sha3_256"])
def test_bitrot_agrees_with_hashlib(name):
    message = bytes(range(256))
    masks = [((1 << length) - 1) << shift for length in range(1, 9) for shift in range(9 - length)]
    damaged = (message[:i] + bytes([i ^ mask]) + message[i + 1 :] for i in range(256) for mask in masks)
    digests = sorted(int(hashlib.new(name, text).hexdigest(), 16) for text in damaged)
    gap = min(b - a for a, b in itertools.pairwise(digests))
    (row,) = results("bitrot", f"--hash={name}", "--max-size=256", "--threads=1")
    assert row["zero_bits"] == hashlib.new(name).digest_size * 8 - gap.bit_length()
    # The smallest gap is exponential, so its logarithm has Gumbel's mean; rounding down takes half off.
    ideal = math.log2(9216 * 9215) + 0.5772157 / math.log(2) - 0.5
    assert row["expected_zero_bits"] == pytest.approx(ideal, abs=0.001)


def test_text_and_csv_show_the_same_results():
    args = ("bench", "bitrot", "--hash=highwayhash", "--max-size=512")
    assert vcs(*args).lines[3:7] == [
        "ALGORITHM     SIZE  PERMUTATIONS  ZERO BITS  IDEAL",
        "highwayhash  256 B         9,216         28  26.67",
        "",
        "highwayhash  512 B        18,432         30  28.67",
    ]
    rows = csv.DictReader(vcs(*args, "--csv").lines)
    assert [(row["permutations"], row["zero_bits"]) for row in rows] == [("9216", "28"), ("18432", "30")]


@pytest.mark.parametrize(("locale", "bar"), [("C", "###"), ("C.UTF-8", "███")])
def test_a_terminal_gets_bars(locale, bar):
    ours, theirs = pty.openpty()
    argv = [VCS, "bench", "bitrot", "--hash=highwayhash", "--max-size=256"]
    subprocess.run(argv, stdout=theirs, env={**os.environ, "LC_ALL": locale}, check=True)
    with open(ours, encoding="utf-8") as screen:
        row = next(line for line in screen if line.startswith("highwayhash"))
    os.close(theirs)
    assert f"26.67  {bar}" in row
    assert len(row) <= 80


@pytest.mark.parametrize(
    ("args", "shape", "count"),
    [
        (("hash", QUICK, "--sizes=64,1k"), "rect", 8 + 2 + 1),  # with the legend and the page
        (("latency",), "rect", 12 + 1 + 1),
        (("bitrot", "--max-size=512"), "polyline", 4),
    ],
)
def test_charts_draw_every_result(args, shape, count):
    vcs("bench", *args, "--hash=siphash13,highwayhash", "--svg=chart.svg")
    chart = ElementTree.fromstring(Path("chart.svg").read_text())
    assert {"siphash13", "highwayhash"} <= {text.text for text in chart.iter(SVG + "text")}
    assert len(chart.findall(SVG + shape)) == count


@pytest.mark.parametrize(
    ("args", "status", "complaint"),
    [
        (("hash", "--sizes=0"), 2, "from 1 to 64M"),
        (("hash", "--sizes=1G"), 2, "from 1 to 64M"),
        (("hash", "--sizes=1k,lots"), 2, "lots"),
        (("hash", "--sizes=" + ",".join(map(str, range(1, 34)))), 2, "at most 32"),
        (("hash", "--seconds=nan"), 2, "above 0"),
        (("hash", "--hash=sha257"), 2, "sha257"),
        (("latency", "--json", "--csv"), 2, "does not go with"),
        (("bitrot", "--max-size=255"), 2, "from 256 to 4M"),
        (("bitrot", "--max-size=4M", "--svg=absent/chart.svg"), 1, "absent/chart.svg"),
        (("bitrot", "--max-size=4M", "--svg=."), 1, "Is a directory"),
    ],
)
def test_mistakes_are_refused_before_measuring(args, status, complaint):
    done = vcs("bench", *args, status=status)
    assert complaint in done.err
    assert done.out == b""
