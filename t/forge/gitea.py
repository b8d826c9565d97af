"""A real Gitea on loopback, with one user. `./dev gitea` installs it and sets $GITEA."""

import base64
import json
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from support.commands import HANG_SECONDS, VCS
from support.servers import PASSWORD, USER, listening

CONFIG = """\
WORK_PATH = {home}
RUN_USER = {account}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
LFS_START_SERVER = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[service]
DISABLE_REGISTRATION = true
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
"""


class Gitea:
    """A running server."""

    def __init__(self, port):
        self.address = f"127.0.0.1:{port}"

    def request(self, path, fields=None):
        credentials = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        headers = {"Authorization": f"Basic {credentials}", "Content-Type": "application/json"}
        body = json.dumps(fields).encode() if fields else None
        request = urllib.request.Request(f"http://{self.address}/{path}", body, headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=HANG_SECONDS) as answer:
            return answer.read().decode()

    def api(self, path, **fields):
        """A GET or, with fields, a POST."""
        return json.loads(self.request(f"api/v1/{path}", fields) or "null")

    def url(self, name, owner=USER):
        return f"http://{USER}:{PASSWORD}@{self.address}/{owner}/{name}.git"

    def create(self, name, algorithm, private=True):
        """Makes an empty repository. Returns its URL, with the password."""
        self.api("user/repos", name=name, private=private, object_format_name=algorithm, default_branch="main")
        return self.url(name)


class Installation:
    """Gitea's work directory, which outlasts a restart."""

    def __init__(self, program, home, log):
        self.home, self.log = Path(home), log
        self.config = self.home / "custom/conf/app.ini"
        self.has_user = False
        # Gitea does not run as root. Another account may reach neither our files nor the git under test.
        self.account = pwd.getpwuid(os.geteuid()) if os.geteuid() else pwd.getpwnam("nobody")
        identity = {"user": self.account.pw_uid, "group": self.account.pw_gid, "extra_groups": []}
        for directory in (self.config.parent, self.home / "bin"):
            directory.mkdir(parents=True)
        self.config.touch()
        self.command = [shutil.copy(program, self.home / "bin/gitea"), "--config", self.config]
        shutil.copy(VCS, self.home / "bin/vcs")
        for path in (self.home, *self.home.rglob("*")):
            os.chown(path, self.account.pw_uid, -1)
        # conda-forge installs a recent git beside Gitea.
        path = os.pathsep.join([f"{home}/bin", os.path.dirname(os.path.abspath(program)), os.defpath])
        environment = {"HOME": home, "USER": self.account.pw_name, "PATH": path}
        self.options = {"cwd": home, "env": environment, **({} if os.geteuid() else identity)}

    def run(self, *argv):
        subprocess.run(argv, check=True, timeout=HANG_SECONDS, stdin=subprocess.DEVNULL, **self.options)

    def shell(self, script):
        """As Gitea's user, in its work directory."""
        self.run("bash", "-euo", "pipefail", "-c", script)

    def git_version(self):
        said = subprocess.check_output(["git", "version"], text=True, **self.options)
        return tuple(int(part) for part in said.split()[2].split(".")[:2])

    @contextmanager
    def running(self):
        def command_for(port):
            self.config.write_text(CONFIG.format(home=self.home, account=self.account.pw_name, port=port))
            return [*self.command, "web"]

        with listening(command_for, self.log, "Starting new Web server", **self.options) as port:
            if not self.has_user:
                user = ["--username", USER, "--password", PASSWORD, "--email", f"{USER}@example.com"]
                self.run(*self.command, "admin", "user", "create", *user, "--must-change-password=false")
                self.has_user = True
            wait_until(lambda: is_open(port))
            yield Gitea(port)


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition):
    deadline = time.monotonic() + HANG_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "Gitea did not get there"
        time.sleep(0.1)


@contextmanager
def install_gitea(program, log):
    with tempfile.TemporaryDirectory() as home:
        yield Installation(program, home, log)
