"""The manual pages, the shell completion and --version. t/check-install builds and installs them afresh."""

import re
import shutil
import zlib
from pathlib import Path

import pytest

from support import VCS, git, run, vcs

GENERATED = Path(VCS).parent / "manual"

# Splits the line where bash would. compopt works only inside a real completion, so its calls are printed.
BASH_DRIVER = r"""
source "$1"
COMP_LINE=$2 COMP_POINT=${#2} COMP_WORDS=("${@:3}") COMP_CWORD=$(($# - 3)) COMP_WORDBREAKS=' =:'
compopt() { echo "<$2>"; }
_vcs
printf '%s\n' "${COMPREPLY[@]}"
"""

# Types the line and a tab into an interactive zsh, and prints what the line became.
ZSH_DRIVER = r"""
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=(${(q)1} \$fpath); autoload compinit; compinit -u -D; bindkey -e; unsetopt auto_list"
zpty -w shell 'show() { print -r "<""line>$BUFFER<""/line>"; BUFFER= }; zle -N show; bindkey "^T" show; echo re""ady'
zpty -r shell output '*ready*'
for line in ${@:2}; do
    zpty -w -n shell $line$'\t\C-t'
    zpty -r shell output '*</line>*'
    print -r -- ${${output##*<line>}%</line>*}
done
zpty -d shell
"""


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


@pytest.fixture
def workplace(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(VCS).parent), prepend=":")
    git("init", "-q", "repo")
    git("-C", "repo", "commit", "--allow-empty", "-m", "first")
    git("-C", "repo", "branch", "topic/one")
    git("-C", "repo", "tag", "x$(false)")
    Path("notes.txt").touch()


@needs("groff")
def test_each_command_has_a_clean_page_that_says_all_its_help_does():
    names = re.findall(r"^  (\S+(?: [a-z]\S*)?) +[A-Z]", vcs("help").text, re.MULTILINE)
    assert "map export" in names
    titles = ["-".join(["vcs", *name.split()]) for name in names]
    result = run("groff", "-man", "-ww", "-Tutf8", "-P-cbou", *(GENERATED / f"{title}.1" for title in ["vcs", *titles]))
    assert result.err == ""

    overview, *pages = "".join(result.text.split()).split("vcsManual")[1:]
    assert "EXITSTATUS" in overview
    assert "VCS_CPU_DISABLE" in overview
    for name, title, text in zip(names, titles, pages, strict=True):
        assert f"{title}(1)" in overview
        for line in vcs("help", *name.split()).lines:
            assert "".join(re.sub(r"^(usage|   or|Options|Examples):", "", line).split()) in text


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("con", "convert"),
        ("ma", "map"),
        ("--v", "--version"),
        ("-C ", "<dirnames>"),
        ("-C repo map ", "build verify export import rewrite"),
        ("help bench l", "latency"),
        ("help convert ", ""),
        ("convert --u", "--undo --update"),
        ("convert --ha", "<nospace> --hash="),
        ("convert --hash=blake2b", "blake2b blake2bp"),
        ("sum --hash blake2b", "blake2b blake2bp blake2b-512"),
        ("bench hash --hash=sha1,m", "sha1,md5"),
        ("convert --missing=", "error pad"),
        ("convert --map=", "<default>"),
        ("convert --threads ", ""),
        ("convert --hash sha1 one ", "<dirnames>"),
        ("status --untracked-files=a", "all"),
        ("status --untracked-files ", "<default>"),
        ("-C repo log ", r"<default> HEAD main topic/one x\$\(false\)"),
        ("-C repo log main..t", "<default> main..topic/one"),
        ("-C repo log refs/heads/m", "<default> refs/heads/main"),
        ("-C repo checkout main -- m", "<default>"),
        ("frobnicate --", ""),
    ],
)
def test_bash_completion(workplace, line, offered):
    words = re.findall(r"[=:]|[^ =:]+|(?<= )$", f"vcs {line}")
    result = run("bash", "-c", BASH_DRIVER, "bash", GENERATED / "vcs", f"vcs {line}", *words)
    assert (result.text.split(), result.err) == (offered.split(), "")


@needs("zsh")
def test_zsh_completion(workplace):
    endings = {
        "conv": "ert",
        "-C re": "po/",
        "help bench la": "tency",
        "map ex": "port",
        "convert --in-": "place",
        "convert --hash=k": "12",
        "convert --missing p": "ad",
        "convert --map=no": "tes.txt",
        "bench hash --hash=sha1,m": "d5,",
        "status --untracked-files=a": "ll",
        "-C repo log main..to": "pic/one",
        "-C repo checkout main -- no": "tes.txt",
    }
    shutil.copy(GENERATED / "_vcs", ".")
    result = run("zsh", "-fc", ZSH_DRIVER, "zsh", Path.cwd(), *(f"vcs {line}" for line in endings))
    completed = [line.rstrip(" /,") for line in result.lines]
    assert completed == [f"vcs {line}{ending}".rstrip("/,") for line, ending in endings.items()]


def test_version_names_the_libraries():
    text = vcs("--version").text
    assert text == vcs("version").text
    assert re.fullmatch(r"vcs \d+\.\d+\.\d+", text.splitlines()[0])
    assert re.search(r"^  OpenSSL +3\.\d+\.\d+$", text, re.MULTILINE)
    assert re.search(rf"^  zlib +{re.escape(zlib.ZLIB_RUNTIME_VERSION)}$", text, re.MULTILINE)
    libgit2 = run("pkg-config", "--modversion", "libgit2", status=None).text
    assert re.search(rf"^  libgit2 +{re.escape(libgit2)}", text, re.MULTILINE)


@pytest.mark.parametrize("masked", ["", "all"])
def test_version_names_the_kernels_in_use(masked):
    env = {"VCS_CPU_DISABLE": masked}
    lines = [line.split() for line in vcs("--version", env=env).lines]
    for entry in vcs("hashes", "--json", env=env).json["algorithms"]:
        assert ([entry["name"], entry["stream_kernel"] + ",", entry["batch_kernel"]] in lines) == entry["object_format"]


@pytest.mark.parametrize(
    ("args", "meant"),
    [
        ("--verison", "--version"),
        ("-help", "--help"),
        ("verison", "version"),
        ("export", "map export"),
        ("help bench hsah", "hash"),
        ("map build --compat=sah1", "sha1"),
        ("bench hash --hash=sha1,blak3", "blake3"),
        ("log --as=sha265", "sha256"),
        ("sum --hash=dm5", "md5"),
    ],
)
def test_a_mistyped_word_gets_a_suggestion(args, meant):
    assert f"did you mean '{meant}'?" in vcs(*args.split(), status=2).err
