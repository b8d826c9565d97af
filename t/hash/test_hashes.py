"""vcs hashes"""

from support import vcs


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
