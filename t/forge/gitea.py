"""A real Gitea on loopback, with one user. `./dev gitea` installs it and sets $GITEA."""

import base64
import json
import os
import pwd
import shutil
import subprocess
import tempfile
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from support.commands import HANG_SECONDS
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
    def __init__(self, port):
        self.address = f"127.0.0.1:{port}"

    def api(self, path, **fields):
        """A GET or, with fields, a POST."""
        credentials = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        headers = {"Authorization": f"Basic {credentials}", "Content-Type": "application/json"}
        body = json.dumps(fields).encode() if fields else None
        request = urllib.request.Request(f"http://{self.address}/api/v1/{path}", body, headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=HANG_SECONDS) as answer:
            return json.load(answer)

    def create(self, name, algorithm):
        """Makes an empty private repository. Returns its URL, with the password."""
        self.api("user/repos", name=name, private=True, object_format_name=algorithm, default_branch="main")
        return f"http://{USER}:{PASSWORD}@{self.address}/{USER}/{name}.git"


@contextmanager
def start_gitea(program, log):
    # Gitea does not run as root. Another account may reach neither our files nor the git under test.
    account = pwd.getpwuid(os.geteuid()) if os.geteuid() else pwd.getpwnam("nobody")
    identity = {} if os.geteuid() else {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
    with tempfile.TemporaryDirectory() as home:
        config = Path(home, "app.ini")
        config.touch()
        for path in (home, config):
            os.chown(path, account.pw_uid, -1)
        command = [shutil.copy(program, home), "--config", config]
        options = {"cwd": home, "env": {"HOME": home, "USER": account.pw_name, "PATH": os.defpath}, **identity}

        def command_for(port):
            config.write_text(CONFIG.format(home=home, account=account.pw_name, port=port))
            return [*command, "web"]

        with listening(command_for, log, "Starting new Web server", **options) as port:
            user = ["--username", USER, "--password", PASSWORD, "--email", f"{USER}@example.com"]
            create = [*command, "admin", "user", "create", *user, "--must-change-password=false"]
            subprocess.run(create, check=True, timeout=HANG_SECONDS, **options)
            yield Gitea(port)
