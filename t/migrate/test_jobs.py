"""The job lists of `vcs migrate --jobs`, run by GNU parallel as the manual says."""

import json
import shlex
import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from support import git, read_refs, run, vcs
from support.docs import examples, shell
from support.organisation import LFS_CONTENT, LFS_PATH, REPOSITORIES, bare, commit, make_organisation, submodules
from support.servers import find_program, start_sshd, write_script

WRITE, LOOP, FINISH = examples("migrate.md", "Many machines")
HOSTS = {"east": "192.0.2", "west": "198.51.100"}


@contextmanager
def namespace():
    """Yields the id of a process in a new network namespace, which lasts as long as we hold its input open."""
    with subprocess.Popen(["unshare", "--net", "cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        # The echo shows that the namespace is there.
        holder.stdin.write(b"\n")
        holder.stdin.flush()
        assert holder.stdout.readline()
        yield holder.pid


def within(pid):
    return ["nsenter", f"--net=/proc/{pid}/ns/net"]


@pytest.fixture
def two_hosts(tmp_path):
    """Writes `hosts`, and yields a prefix that runs a command on a third machine, which alone reaches them."""
    ip = find_program("ip")
    for program in ("parallel", "unshare", "nsenter"):
        find_program(program)
    if run("unshare", "--net", ip, "link", "add", "name", "left", "type", "veth", status=None).status:
        pytest.skip("needs network namespaces and veth")
    with ExitStack() as stack:
        control = stack.enter_context(namespace())
        for name, network in HOSTS.items():
            host = stack.enter_context(namespace())
            run(*within(control), ip, "link", "add", "name", name, "type", "veth", "peer", "name", name, "netns", host)
            for pid, number in ((control, 1), (host, 2)):
                setup = f"address add {network}.{number}/24 dev {name}\nlink set {name} up\n"
                run(*within(pid), ip, "-batch", "-", stdin=setup)
            (tmp_path / name).mkdir()
            stack.enter_context(start_sshd(tmp_path / name, {}, f"{network}.2", within(host)))
        Path("hosts").write_text("".join(f"1/{name}\n" for name in HOSTS))
        # Each server has written its own ssh_config.
        write_script(tmp_path / "ssh", f'host=$1; shift; exec ssh -F "{tmp_path}/$host/ssh_config" localhost "$@"')
        yield shlex.join([*within(control), "env", f"PARALLEL_SSH={tmp_path}/ssh"])


def run_lists(directory):
    """Without GNU parallel; returns how many jobs failed."""
    jobs = [job for path in sorted(Path(directory).glob("level-*")) for job in path.read_text().splitlines()]
    return sum(bool(run("sh", "-c", job, cwd="/", status=None).status) for job in jobs)


def test_the_lists_run_on_two_hosts(two_hosts, tmp_path):
    org = make_organisation(tmp_path)
    git("clone", "--mirror", org.outside, "old/outside/zlib.git")
    shell(WRITE)
    loop = f"{two_hosts} bash -c {shlex.quote(LOOP)}"
    Path("new/legacy.git").write_text("in the way\n")

    shell(loop, status=None)
    assert not Path("new/app.git").exists()
    Path("new/legacy.git").unlink()
    shell(loop)

    logs = [line.split("\t") for log in Path("jobs").glob("*.log") for line in log.read_text().splitlines()[1:]]
    assert len(logs) == len(REPOSITORIES) + 1 + 2, "only legacy.git and app.git run twice"
    for name, network in HOSTS.items():
        assert any(entry[1] == name and entry[6] == "0" for entry in logs)
        assert f"Accepted publickey for root from {network}.1" in Path(name, "log").read_text()
    assert Path("new/media.git", LFS_PATH).read_bytes() == LFS_CONTENT
    assert Path("new/forks/ann/tool.git/objects/info/alternates").exists()
    converted = {name: read_refs(f"new/{name}") for name in REPOSITORIES}
    for name in REPOSITORIES:
        assert json.loads(Path(f"jobs/reports/{name}.json").read_text())["status"] == "converted"

    shell(FINISH)
    assert git("-C", "old/app.git", "rev-parse", "main").text in Path("ids.txt").read_text()
    Path("new").rename("by-hosts")
    vcs("migrate", "old", "new")
    assert {name: read_refs(f"new/{name}") for name in REPOSITORIES} == converted


def test_jobs_take_any_name_and_catch_up():
    name = "old/it's $(odd) {} é.git"
    lib = commit(bare(name), {"a": "1"})
    commit(bare("old/app.git"), submodules({"lib": ("../gone.git", lib)}))
    commit(bare("old/app.git/inner.git"), {"b": "2"})

    assert "Wrote 3 jobs in 3 lists" in vcs("migrate", "--jobs=first", "old", "new").text
    assert run_lists("first") == 0
    commit("old/app.git", submodules({"lib": ("../gone.git", commit(name, {"a": "2"}))}))
    assert "first is not empty" in vcs("migrate", "--jobs=first", "old", "new", status=1).err
    vcs("migrate", "--jobs=second", "old", "new")
    assert run_lists("second") == 0

    new_lib = git("-C", name.replace("old", "new", 1), "rev-parse", "main").text
    assert git("-C", "new/app.git", "rev-parse", "main:lib").text == new_lib
    git("-C", "new/app.git/inner.git", "fsck", "--strict")


def test_what_cannot_be_converted_gets_no_job():
    lib = commit(bare("elsewhere.git"), {"a": "1"})
    app = commit(bare("old/app.git"), submodules({"lib": ("../../elsewhere.git", lib)}))
    commit(bare("old/top.git"), submodules({"app": ("../app.git", app)}))
    commit(bare("old/fine.git"), {"b": "2"})

    result = vcs("migrate", "--jobs=first", "--json", "old", "new", status=3)
    assert result.json["jobs"] == 1
    assert result.json["left_out"][1] == "top.git: it needs app.git"
    assert "--submodule=REPO" in result.err
    assert "--fetch-submodules" not in result.err

    shutil.rmtree(bare("old/broken.git") / "refs")
    result = vcs("migrate", "--jobs=second", "--submodule=elsewhere.git", "old", "new", status=1)
    assert "no job for broken.git" in result.err
    assert run_lists("second") == 0
    assert sorted(path.name for path in Path("new").glob("*.git")) == ["app.git", "fine.git", "top.git"]
    vcs("migrate", "--jobs=third", "--in-place", "old", status=2)
