"""Two repositories that get the same treatment, one from git and one from vcs."""

from pathlib import Path

from support.commands import GIT, git, run, vcs

CONFLICT = """
echo base >both; echo base >gone; git add .; git commit -qm base
git checkout -qb side; echo side >both; echo side >gone; git commit -qam side
git checkout -q main; echo main >both; git rm -q gone; git commit -qam main
git merge side || true
"""


def shell(script, cwd):
    return run("sh", "-ec", f'git() {{ "$STOCK_GIT" "$@"; }}\n{script}', cwd=cwd, env={"STOCK_GIT": GIT})


class Twins:
    def __init__(self, *init_options):
        self.theirs, self.ours = Path("theirs").resolve(), Path("ours").resolve()
        for repo in (self.theirs, self.ours):
            git("init", *init_options, repo)

    def prepare(self, script):
        for repo in (self.theirs, self.ours):
            shell(script, repo)

    def both(self, *args, status=0, within=".", **options):
        """Runs one command in each and compares the repositories. `status` is that of vcs."""
        __tracebackhide__ = True
        expected = git(*args, cwd=self.theirs / within, status=None, **options)
        actual = vcs(*args, cwd=self.ours / within, status=status, **options)
        assert bool(expected.status) == bool(status), expected.err
        assert state(self.ours) == state(self.theirs)
        return actual, expected


def state(repo):
    files = ("index.lock", "MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", "SQUASH_MSG", "AUTO_MERGE")
    return (
        git("ls-files", "--stage", "--resolve-undo", "-t", cwd=repo).lines,
        git("--no-optional-locks", "status", "--porcelain=2", "--branch", cwd=repo).lines,
        git("log", "-g", "--all", "--date=raw", "--format=%gD %H %gn %gs", cwd=repo).lines,
        [name for name in files if (repo / ".git" / name).exists()],
        list((repo / ".git").glob("tmp_*")),
    )
