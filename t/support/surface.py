"""What a build offers to programs and scripts, as lines of text. It also works on the build of an earlier release."""

import hashlib
import json
import re
from pathlib import Path

from .commands import VCS, git, run, vcs
from .convert import unpack_fixtures

BUILD = Path(VCS).parents[1]
FREE_VALUES = {"ALG", "DIR", "FILE", "GLOB", "N", "REPO", "REV", "SIZE"}
# Scripts branch on the values of these fields.
KEYWORD_FIELDS = {"status", "kind", "fault", "severity", "result", "mode"}


def split_declaration(text):
    """The name in a C declaration, and its type without the names of any parameters."""
    text = " ".join(text.split())
    if function := re.fullmatch(r"(.*?)(?:\(\*(\w+)\)|(\w+))\((.*)\)", text):
        result, pointer, name, parameters = function.groups()
        types = [part if part == "void" else split_declaration(part)[1] for part in parameters.split(",")]
        return pointer or name, f"{result}{'(*)' if pointer else ''}({', '.join(types)})"
    kind, name, size = re.fullmatch(r"(.*?)(\w+)(\[.*\])?", text).groups()
    return name, kind.strip() + (size or "")


def library():
    include = Path(json.loads((BUILD / "meson-info/meson-info.json").read_text())["directories"]["source"], "include")
    headers = sorted(include.glob("vcs/*.h"))
    text = re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in headers), flags=re.DOTALL)
    yield from (f"header vcs/{path.name}" for path in headers)

    declared = dict(map(split_declaration, re.findall(r"^VCS_API ([^;]*);", text, re.MULTILINE)))
    shared = BUILD / "api/libvcs.so"
    yield "soname " + re.search(r"soname: \[(.*)\]", run("readelf", "-d", shared).text)[1]
    for line in run("nm", "--portability", "--dynamic", "--defined-only", shared).lines:
        if not (name := line.split()[0]).startswith("__odr_asan"):
            yield f"function {name}: {declared.get(name, 'not declared')}"
    for declaration in re.findall(r"^typedef ([^;]*);", text, re.MULTILINE):
        yield "typedef {}: {}".format(*split_declaration(declaration))

    # The compiler supplies the numbers.
    numbers = [(f"macro {name} =", name) for name in re.findall(r"^#define (VCS_\w+) [\d(]", text, re.MULTILINE)]
    for kind, tag, body in re.findall(r"^(enum|struct) (\w+) \{(.*?)^\};", text, re.MULTILINE | re.DOTALL):
        if kind == "enum":
            numbers += [(f"enum {tag} {name} =", name) for name in re.findall(r"(?:^|,)\s*(\w+)", body)]
            continue
        fields = [split_declaration(field) for field in body.split(";")[:-1]]
        numbers += [(f"struct {tag} {name}: {ctype} at", f"offsetof(struct {tag}, {name})") for name, ctype in fields]
        # Only a struct that states its own size may grow.
        if fields[0] != ("size", "size_t"):
            numbers.append((f"struct {tag} takes", f"sizeof(struct {tag})"))
    calls = "".join(f'printf("{label} %lld\\n", (long long)({value}));\n' for label, value in numbers)
    source = f"#include <stdio.h>\n#include <vcs/vcs.h>\nint main(void) {{\n{calls}}}\n"
    run("cc", f"-I{include}", "-xc", "-", "-o", "numbers", stdin=source)
    yield from run("./numbers").lines


def commands():
    return re.findall(r"^  (\S+(?: [a-z]\S*)?) +[A-Z]", vcs("help").text, re.MULTILINE)


def options(command):
    listing = vcs("help", *command.split()).text.partition("\nOptions:\n")[2].partition("\n\n")[0]
    for names, value in re.findall(r"^  (-[\w-]+(?:, --[\w-]+)*)(\[?[= ]\S+)?", listing, re.MULTILINE):
        spellings = names.split(", ")
        main = next((name for name in spellings if name.startswith("--")), spellings[0])
        yield main + ("" if not value else "[=VALUE]" if value.startswith("[") else "=VALUE")
        yield from (f"{name} is {main}" for name in spellings if name != main)
        if value and value.strip("[= ]") not in FREE_VALUES:
            refusal = vcs(*command.split(), f"{main}=?", "--help", status=None).err
            if choices := re.search("is not one of: (.*)", refusal):
                yield from (f"{main}={choice}" for choice in choices[1].split(", "))


def command_line():
    for command in commands():
        yield f"command {command}"
        yield from (f"option {command} {option}" for option in options(command))
    for entry in vcs("hashes", "--json").json["algorithms"]:
        yield f"hash {entry['name']}: {entry['digest_size']} bytes"
        if entry["object_format"]:
            yield f"format {entry['name']}"


def describe(value, path=""):
    """Each path in a JSON value, and its type there. A null shows only that the field exists."""
    if path:
        yield path
    if isinstance(value, dict):
        if path:
            yield f"{path}: object"
        for key, member in value.items():
            yield from describe(member, f"{path}.{'*' if path.endswith('.unknown_headers') else key}")
    elif isinstance(value, list):
        yield f"{path}: array"
        for item in value:
            yield from describe(item, f"{path}[]")
    elif value is not None:
        yield f"{path}: " + {bool: "boolean", int: "number", float: "number", str: "string"}[type(value)]
        if isinstance(value, str) and path.rpartition(".")[2] in KEYWORD_FIELDS:
            yield f'{path} may be "{value}"'


def store(repo, kind, text):
    return git("-C", repo, "hash-object", "-w", "--literally", "--stdin", "-t", kind, stdin=text).text


def commit_text(repo, headers=""):
    person = "Test <test@example.com> 1600000000 +0000"
    return f"tree {git('-C', repo, 'rev-parse', 'main:').text}\nauthor {person}\ncommitter {person}\n{headers}\nText\n"


def conversion_reports(report):
    git("-C", "source", "branch", "odd", store("source", "commit", commit_text("source", "odd header\n")))
    Path("source/hooks").mkdir(exist_ok=True)
    Path("source/hooks/update").touch(0o755)
    report("convert", "source", "copy", status=3)
    report("convert", "--missing=pad", "--dry-run", "source", "copy")
    for _ in range(2):
        report("convert", "--missing=pad", "--stats", "source", "copy")
    git("-C", "source", "branch", "later", "main")
    report("convert", "--update", "source", "copy")

    git("clone", "-b", "main", "--single-branch", "source", "work")
    git("-C", "work", "submodule", "add", "../source", "module")
    store("work", "commit", "Not a commit\n")
    report("convert", "--in-place", "--missing=pad", "work")
    report("convert", "--undo", "work")


def table_reports(report):
    report("map build", "--compat=blake2b", "--missing=pad", repo="sha256")
    Path("pairs").write_bytes(vcs("-C", "sha256", "map", "export", "--compat=sha1").out)
    report("map import", "../pairs", repo="copy")
    vcs("convert", "--missing=pad", "source", "wrong")
    spoil_table("wrong")
    report("map verify", repo="wrong", status=1)


def spoil_table(repo):
    """Changes the last byte of each other id, and mends the checksum."""
    (path,) = Path(repo).glob("vcs/map/sha1/*.map")
    data = bytearray(path.read_bytes()[:-32])
    count = int.from_bytes(data[84:88], "big")
    for position in range(count):
        data[2148 + 32 * count + 20 * position + 19] ^= 1
    checksum = hashlib.sha256(data)
    path.unlink()
    path.with_name(f"{checksum.hexdigest()}.map").write_bytes(data + checksum.digest())


def store_reports(report):
    report("hashes")
    report("gc", repo="copy")
    git("clone", "--bare", "-b", "main", "--single-branch", "source", "damaged")
    git("-C", "damaged", "tag", "broken", store("damaged", "commit", commit_text("damaged").replace("<", "", 1)))
    git("-C", "damaged", "tag", "hollow", store("damaged", "commit", f"tree {'1' * 40}" + commit_text("damaged")[45:]))
    report("fsck", repo="damaged", status=1)


def signature_reports(report):
    run("ssh-keygen", "-q", "-ted25519", "-N", "", "-fkey")
    Path("signers").write_text("test@example.com " + Path("key.pub").read_text())
    git("init", "signed")
    settings = {"gpg.format": "ssh", "user.signingKey": "../key", "gpg.ssh.allowedSignersFile": "../signers"}
    for key, value in settings.items():
        git("-C", "signed", "config", key, value)
    git("-C", "signed", "commit", "--allow-empty", "-mFirst")
    git(
        "-C", "signed", "tag", "-s", "-mTag", "v1", git("-C", "signed", "commit-tree", "-pmain", "-mSide", "main:").text
    )
    git("-C", "signed", "merge", "--no-ff", "-S", "-mMerge", "v1")
    report("verify-commit", "HEAD", repo="signed")
    report("verify-tag", "v1", repo="signed")
    git("-C", "signed", "config", "gpg.ssh.program", "./absent")
    report("verify-commit", "HEAD", repo="signed", status=1)
    report("verify-tag", "v1", repo="signed", status=1)


def bench_reports(report):
    report("bench hash", "--seconds=0.001", "--hash=sha256", "--sizes=64")
    report("bench latency", "--hash=siphash13")
    report("bench bitrot", "--hash=highwayhash", "--max-size=256")
    report("bench repo", "--seconds=0", "--hash=sha256", "--store", "signed")


def compare_reports(report):
    report("compare", "--statement=statement", "source", "copy")
    report("compare", "--check=statement", "copy")
    git("-C", "copy", "branch", "-f", "later", "gitlink")
    report("compare", "source", "copy", status=1)


def migration_reports(report):
    for name in ("one", "two"):
        git("clone", "--bare", "source", f"old/{name}.git")
    git("clone", "--bare", "--shared", "old/one.git", "old/fork.git")
    Path("old/link.git").symlink_to("one.git")
    Path("old/projects.list").touch()
    report("migrate", "--dry-run", "old", "new", status=3)
    report("migrate", "--missing=pad", "--jobs=lists", "old", "new")
    report("migrate", "--missing=pad", "old", "new")
    report("migrate", "--missing=pad", "--in-place", "old")

    vcs("convert", "--preserve", "source", "--missing=pad", "twin")
    git("-C", "twin", "branch", "back", "main")
    Path("source/description").write_text("Changed\n")
    report("convert", "--update", "--preserve", "source", "twin")
    report("convert", "--update", "--two-way", "source", "twin")


def json_fields():
    found = set()

    def report(command, *args, repo=".", status=0):
        value = vcs("-C", repo, *command.split(), "--json", *args, status=status).json
        found.update(f"json {command} {fact}" for fact in describe(value))

    unpack_fixtures("source", "sha256")
    for scenario in (conversion_reports, table_reports, store_reports, signature_reports, bench_reports):
        scenario(report)
    if "migrate" in commands():
        compare_reports(report)
        migration_reports(report)
    return found
