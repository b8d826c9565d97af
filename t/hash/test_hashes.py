"""vcs hashes, and the algorithms that are only checksums"""

from pathlib import Path

import pytest

from support import run, vcs


def algorithms(**options):
    return {row["name"]: row for row in vcs("hashes", "--json", **options).json["algorithms"]}


def test_sizes_and_uses():
    rows = algorithms()
    for name, size in (("sha1", 20), ("sha256", 32), ("blake2b", 32), ("highwayhash", 32)):
        assert (rows[name]["digest_size"], rows[name]["object_format"]) == (size, True)
    assert [name for name, row in rows.items() if row["git_reads"]] == ["sha1", "sha256"]


def test_the_table_agrees_with_the_json():
    shown = [(*words[:2], *words[-2:]) for words in map(str.split, vcs("hashes").lines[1:])]
    keys = ("name", "digest_size", "stream_kernel", "batch_kernel")
    assert shown == [tuple(str(row[key]) for key in keys) for row in algorithms().values()]


def test_masking_the_cpu_shows_in_the_kernels():
    row = algorithms(env={"VCS_CPU_DISABLE": "all"})["highwayhash"]
    assert (row["stream_kernel"], row["batch_kernel"]) == ("portable", "portable")


def test_avx512_can_be_masked_alone_or_with_avx2():
    for mask, kernels in (("avx512", ("avx2-x4", "openssl")), ("avx2", ("openssl",))):
        rows = algorithms(env={"VCS_CPU_DISABLE": mask})
        assert rows["sha512"]["batch_kernel"] in kernels
        assert not [row for row in rows.values() if "avx512" in row["stream_kernel"] + row["batch_kernel"]]


@pytest.mark.parametrize("name", ["sha512", "sha384"])
def test_long_sha2_checksums_agree_with_coreutils(name):
    assert not algorithms()[name]["object_format"]
    files = [str(size) for size in (0, 1, 111, 112, 127, 128, 129, 239, 240, 256, 70_000)]
    for file in files:
        Path(file).write_bytes(bytes(i % 251 for i in range(int(file))))
    plain, tagged = run(f"{name}sum", *files).out, run(f"{name}sum", "--tag", *files).out
    assert vcs("sum", f"--hash={name}", *files).out == plain
    assert vcs("sum", f"--hash={name}", "--tag", *files).out == tagged

    Path("128").write_bytes(b"damaged")
    verdicts = run(f"{name}sum", "-c", stdin=plain, status=1).out
    one_space_and_crlf = plain.replace(b"  ", b" ").replace(b"\n", b"\r\n")
    for listing in (plain, one_space_and_crlf):
        assert vcs("sum", f"--hash={name}", "-c", stdin=listing, status=1).out == verdicts
    assert vcs("sum", "-c", stdin=tagged, status=1).out == verdicts


def test_lists_with_like_tags_or_lengths_keep_their_algorithms():
    Path("f").write_bytes(b"data")
    assert vcs("sum", "--hash=blake2b-512", "-c", stdin=run("b2sum", "f").out).lines == ["f: OK"]
    listing = run("b2sum", "--tag", "f").out + run("sha512sum", "--tag", "f").out
    listing += vcs("sum", "--hash=sha512-256", "--tag", "f").out
    assert vcs("sum", "-c", "--strict", stdin=listing).lines == ["f: OK"] * 3
