"""A real sshd and a real web server on loopback. The fixtures `sshd` and `web` start one of each for the whole run.

    sshd.url(path)                                    through an ordinary account
    sshd.account("vcs shell --as=sha1 --root=/r")     "ssh://HOST", whose key is tied to that command
    sshd.port, sshd.config                            for tests that spell out ssh's options
    web.site(root)                                    "https://...", the repositories under `root` by git http-backend
    web.site(root, "vcs http-backend --as=sha1")      ... or by any other CGI command
    web.site(root, password=False)                    without authentication

A test that asks for a fixture gets the environment with which git trusts the server and logs in.
"""

import os
import shlex
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest

from .commands import HANG_SECONDS, SANITIZER_REPORT, run

USER, PASSWORD = "alice", "correct-horse"


def find_program(name):
    path = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], "/usr/sbin", "/usr/local/sbin"]))
    return path or pytest.skip(f"needs {name}")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def listening(command_for, log, ready, **options):
    """Runs the command `command_for(port)` and yields the port, once the server's output has `ready` in it."""
    # The server must not outlive a test run that is killed.
    tied = ["setpriv", "--pdeathsig=TERM"] if shutil.which("setpriv") else []
    # Another process may take the port before the server does.
    for _ in range(5):
        port = free_port()
        with log.open("w") as output:
            argv = [*tied, *map(str, command_for(port))]
            server = subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options)
        try:
            deadline = time.monotonic() + HANG_SECONDS
            while server.poll() is None and time.monotonic() < deadline:
                if ready in log.read_text(errors="replace"):
                    yield port
                    assert not SANITIZER_REPORT.search(log.read_text(errors="replace")), f"see {log}"
                    return
                time.sleep(0.01)
        finally:
            server.terminate()
            try:
                server.wait(30)
            except subprocess.TimeoutExpired:
                server.kill()
                server.wait()
    pytest.fail(f"the server did not start:\n{log.read_text(errors='replace')}")


def server_environment(extra):
    """What makes the programs that a server starts run as isolated as those of a test."""
    names = ("PATH", "HOME", "LC_ALL", "TZ", "GIT_CONFIG_NOSYSTEM", "GIT_CEILING_DIRECTORIES", "GIT_EXEC_PATH")
    return {name: os.environ[name] for name in names if name in os.environ} | extra


def make_key(path):
    """Returns the public key."""
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "test", "-f", path)
    return path.with_name(f"{path.name}.pub").read_text().strip()


class Sshd:
    def __init__(self, directory, port, address):
        self.directory, self.port = directory, port
        self.config = directory / "ssh_config"
        self.environment = {"GIT_SSH_COMMAND": f"ssh -F {shlex.quote(str(self.config))}"}
        (directory / "known_hosts").write_text(f"sshd {(directory / 'host_key.pub').read_text()}")
        self.config.write_text(f"""\
HostName {address}
Port {port}
HostKeyAlias sshd
UserKnownHostsFile "{directory}/known_hosts"
GlobalKnownHostsFile /dev/null
StrictHostKeyChecking yes
IdentitiesOnly yes
IdentityAgent none
IdentityFile "{directory}/key-%n"
BatchMode yes
# The default exchange costs several times as much.
KexAlgorithms curve25519-sha256
""")
        self.accounts = 0
        self.authorize("localhost", "restrict {key}")

    def authorize(self, host, line):
        """Makes the key that ssh offers to `host`, and adds `line`, with the key for {key}, to authorized_keys."""
        with (self.directory / "authorized_keys").open("a") as file:
            file.write(line.replace("{key}", make_key(self.directory / f"key-{host}")) + "\n")

    def url(self, path):
        return f"ssh://localhost{os.path.abspath(path)}"

    def account(self, command):
        self.accounts += 1
        host = f"account{self.accounts}.localhost"
        self.authorize(host, f'restrict,command="{command}" {{key}}')
        return f"ssh://{host}"


@contextmanager
def start_sshd(directory, environment, address="127.0.0.1", within=()):
    """`within` is a command that runs the server in the network namespace that has `address`."""
    program = find_program("sshd")
    make_key(directory / "host_key")
    if os.geteuid() == 0:
        # As root, sshd insists on this empty directory, which its service would have made.
        os.makedirs("/run/sshd", mode=0o755, exist_ok=True)
    settings = " ".join(f'"{name}={value}"' for name, value in server_environment(environment).items())
    (directory / "sshd_config").write_text(f"""\
ListenAddress {address}
HostKey "{directory}/host_key"
AuthorizedKeysFile "{directory}/authorized_keys"
AuthenticationMethods publickey
PidFile none
PermitUserRC no
# The temporary directory is writable by all.
StrictModes no
AcceptEnv GIT_PROTOCOL
SetEnv {settings}
""")
    command = [*within, program, "-D", "-e", "-f", directory / "sshd_config"]
    with listening(lambda port: [*command, "-p", port], directory / "log", "Server listening") as port:
        yield Sshd(directory, port, address)


class WebServer:
    def __init__(self, directory, port, environment):
        self.directory, self.port = directory, port
        self.certificate = directory / "certificate.pem"
        self.address = f"https://127.0.0.1:{port}"
        self.environment = {
            "GIT_SSL_CAINFO": str(self.certificate),
            "GIT_ASKPASS": str(directory / "askpass"),
            "GIT_TERMINAL_PROMPT": "0",
            "no_proxy": "127.0.0.1",
        }
        write_script(directory / "askpass", f"case $1 in Username*) echo {USER} ;; *) echo {PASSWORD} ;; esac")
        self.cgi_environment = environment
        self.sites = 0

    def site(self, root, command="git http-backend", password=True, env=None):
        """`env` adds to the command's environment; a value of None takes away."""
        self.sites += 1
        name = f"{'private' if password else 'public'}/site{self.sites}"
        settings = {"GIT_PROJECT_ROOT": os.path.abspath(root), "GIT_HTTP_EXPORT_ALL": "1"}
        settings = self.cgi_environment | settings | (env or {})
        exports = [f"export {key}={shlex.quote(str(value))}\n" for key, value in settings.items() if value is not None]
        write_script(self.directory / "www" / name, f"{''.join(exports)}exec {command}")
        return f"{self.address}/{name}"


def write_script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


SITES = """\
server.modules += ("mod_auth", "mod_authn_file", "mod_cgi")
cgi.assign = ("" => "")
auth.backend = "plain"
auth.backend.plain.userfile = "{directory}/users"
auth.require = ("/private/" => ("method" => "basic", "realm" => "git", "require" => "valid-user"))
"""


@contextmanager
def start_web_server(directory, environment, config=None):
    """`config` takes the place of the part that serves WebServer.site()."""
    program = find_program("lighttpd")
    subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", "key.pem"]
    run("openssl", "req", "-x509", "-days", "2", *subject, *key, "-out", "certificate.pem", cwd=directory)
    (directory / "users").write_text(f"{USER}:{PASSWORD}\n")
    (directory / "www").mkdir()

    def command_for(port):
        (directory / "lighttpd.conf").write_text(f"""\
server.bind = "127.0.0.1"
server.port = {port}
server.document-root = "{directory}/www"
server.upload-dirs = ("{directory}")
server.stat-cache-engine = "disable"
server.modules = ("mod_openssl")
ssl.engine = "enable"
ssl.pemfile = "{directory}/certificate.pem"
ssl.privkey = "{directory}/key.pem"
{config or SITES.format(directory=directory)}""")
        return [program, "-D", "-f", directory / "lighttpd.conf"]

    with listening(command_for, directory / "log", "server started") as port:
        yield WebServer(directory, port, server_environment(environment))
