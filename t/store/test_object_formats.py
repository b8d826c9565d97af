"""Every object format works in `init` and `convert`."""

import pytest

from support import snapshot, vcs
from support.convert import convert

# The blob "hello\n", from other implementations of each hash.
HELLO = {
    "sha1": "ce013625030ba8dba906f756967f9e9ca394464a",
    "sha256": "2cf8d83d9ee29543b34a87727421fdecb7e3f3a183d337639025de576db9ebb4",
    "blake2b": "70db830982e4759d236ea53d04143bc41b88d118986086d2fbd189f5ef5b9b4d",
    "highwayhash": "bf07f87b9a693f9b7c2ee5c4b68c345aa3911f97df13f23973bf26800b4f918f",
    "blake2bp": "ad27938dc506c7a738b46f3a39b8896fd7422992f57faddf49205a6ea6585b17",
    "blake2s": "c7ad0aeb5c2e5419f63e28ff2aa2f2e89e23b3ac62397c6dd7425e702c204d3e",
    "blake2sp": "09f32d76249c5ff7104c4c4c11d2a15ead4198e673242e570cab69d0f768ce27",
    "blake3": "c9a94c1a9145087554f265dc47aecd93fd8fe3bbac49d768cf69c6a816bf51ce",
    "sha512-256": "6c898aec8a226a0337947162f0059f63a642b72cef56562ae7a6aa9edcf3b44e",
    "sha3-256": "d7c2d67e91539d19a06f6208858338bdec8ca23af5c063d4b919813e6ac066d4",
    "shake128": "54a89d323de76f476438d6128dfbf8effd393a5d0cd07e1408ff489e8baa6a22",
    "k12": "054bd829729c3bbbf3bfa6d6ce2911caa3c853a5689c18433217c04a6a081ad2",
}


def test_these_are_all_the_formats():
    assert {entry["name"] for entry in vcs("hashes", "--json").json["algorithms"] if entry["object_format"]} == set(
        HELLO
    )


@pytest.mark.parametrize("algorithm", HELLO)
def test_init_stores_a_blob(algorithm):
    vcs("init", f"--hash={algorithm}", "new")

    assert vcs("-C", "new", "hash-object", "-w", "--stdin", stdin="hello\n").text == HELLO[algorithm]
    assert vcs("-C", "new", "cat-file", "-p", HELLO[algorithm]).text == "hello"


@pytest.mark.parametrize("algorithm", [name for name in HELLO if name != "sha1"])
def test_convert_there_and_back(case, algorithm):
    source = case("churn")

    convert(algorithm, source, "there")
    vcs("-C", "there", "fsck")
    convert("sha1", "there", "back")

    assert snapshot("back") == snapshot(source)
