"""`vcs bench repo` counts what git counts, and reports on every object format."""

import csv
import os
from collections import Counter
from xml.etree import ElementTree

from support import files, git, read_objects, vcs

QUICK = ["bench", "repo", "--seconds=0"]


def object_formats():
    return {entry["name"] for entry in vcs("hashes", "--json").json["algorithms"] if entry["object_format"]}


def test_counts_and_rows(case):
    objects = read_objects(case("plain")).values()
    kinds = Counter(f"{kind}s" for kind, _ in objects)

    report = vcs(*QUICK, "--json", case("plain")).json

    groups = {row["objects"]: row for row in report["groups"]}
    assert {name: groups[name]["count"] for name in kinds} == kinds
    assert groups["all"]["bytes"] == sum(len(body) for _, body in objects)
    assert groups["<1K"]["count"] == sum(len(body) < 1024 for _, body in objects)
    timed = {(row["algorithm"], row["mode"]) for row in report["results"] if row["objects"] == "all"}
    assert timed == {(name, mode) for name in (*object_formats(), "sha1dc") for mode in ("single", "batch")} | {
        ("sha1 (libgit2)", "single")
    }
    assert [row["step"] for row in report["reading"]] == ["inflating", "patching", "hashing"]
    assert {row["algorithm"] for row in report["choices"] if row["git_opens"]} == {"sha1", "sha256"}


def test_store_weighs_a_conversion_and_leaves_nothing(case, tmp_path, monkeypatch):
    os.mkdir("scratch")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    before = files(case("plain"))
    vcs("convert", "--hash=sha256", case("plain"), "new")

    report = vcs(*QUICK, "--store", "--hash=sha1,sha256", "--json", case("plain")).json

    stored = {row["algorithm"]: row for row in report["store"]}
    assert stored["sha256"]["object_bytes"] == sum(path.stat().st_size for path in tmp_path.glob("new/objects/pack/*"))
    assert stored["sha1"]["convert_seconds"] is None
    assert os.listdir("scratch") == []
    assert files(case("plain")) == before


def test_text_csv_and_chart(case):
    flags = [*QUICK, "--hash=blake2b,highwayhash"]

    text = vcs("-C", case("plain"), *flags).text
    rows = list(csv.DictReader(vcs(*flags, "--csv", "--svg=chart.svg", case("plain")).lines))

    assert "stops accidents, not adversaries" in text
    assert {row["algorithm"] for row in rows} == {"blake2b", "highwayhash", "sha1 (libgit2)"}
    assert "blake2b" in "".join(ElementTree.parse("chart.svg").getroot().itertext())


def test_empty_repository_is_refused():
    git("init", "empty")

    assert "no objects" in vcs(*QUICK, "empty", status=1).err
