"""The commands of docs/forges.md move a real Gitea to SHA-256, and back."""

import base64
from pathlib import Path
from urllib.error import HTTPError

import pytest

from support import git, vcs
from support.bridge import commit, init
from support.convert import expected, object_format, rev
from support.docs import examples
from support.servers import USER

from .gitea import wait_until

PAGE = f"{USER}/project"
API = f"repos/{PAGE}"
WIKI_TEXT = base64.b64encode(b"Welcome\n").decode()
FROM_A_BRANCH, FROM_A_FORK = 1, 2


def populate(gitea):
    """Leaves a clone in work/, with the branches main, topic and forked."""
    init("work", "sha1")
    commit("work", "first")
    commit("work", "second")
    git("-C", "work", "remote", "add", "origin", gitea.create("project", "sha1", private=False))
    git("-C", "work", "push", "-u", "origin", "main")
    wait_until(lambda: not gitea.api(API)["empty"])
    gitea.api("orgs", username="team")
    gitea.api(f"{API}/forks", organization="team")
    for branch, owner in (("topic", USER), ("forked", "team")):
        git("-C", "work", "switch", "-c", branch, "main")
        commit("work", f"work on {branch}", branch)
        git("-C", "work", "push", gitea.url("project", owner), branch)
        gitea.api(f"{API}/pulls", title=branch, base="main", head=branch if owner == USER else f"{owner}:{branch}")
    git("-C", "work", "switch", "main")

    main, topic = rev("work", "main"), rev("work", "topic")
    gitea.api(f"{API}/statuses/{topic}", state="success", context="ci")
    gitea.api(f"{API}/issues/{FROM_A_BRANCH}/comments", body=f"Builds on\n{main}, or {main[:10]}.")
    remark = {"path": "topic", "new_position": 1, "body": "A remark on a line"}
    gitea.api(f"{API}/pulls/{FROM_A_BRANCH}/reviews", event="COMMENT", commit_id=topic, comments=[remark])
    gitea.api(f"{API}/releases", tag_name="v1", target_commitish="main", name="First release")
    gitea.api(f"{API}/wiki/new", title="Home", content_base64=WIKI_TEXT)


def assert_in_order(gitea, algorithm, ids):
    """`ids` has those of the first commit and of each branch, and the abbreviation in the comment."""
    assert gitea.api(API)["object_format_name"] == algorithm
    assert "work on topic" in gitea.request(f"{PAGE}/commit/{ids['topic']}")
    assert "work on topic" in gitea.request(f"{PAGE}/src/commit/{ids['topic']}")
    assert ids["main~"] in gitea.request(f"{PAGE}/commits/branch/main")
    blame = gitea.request(f"{PAGE}/blame/branch/main/file")
    assert f"/commit/{ids['main~']}" in blame
    assert f"/commit/{ids['main']}" in blame
    status = gitea.api(f"{API}/commits/topic/status")
    assert (status["sha"], status["state"]) == (ids["topic"], "success")
    assert gitea.api(f"{API}/branches/topic")["commit"]["id"] == ids["topic"]
    assert ids["main"] in gitea.request(f"{PAGE}/releases")
    (comment,) = gitea.api(f"{API}/issues/{FROM_A_BRANCH}/comments")
    assert comment["body"] == f"Builds on\n{ids['main']}, or {ids['short']}."
    assert gitea.api(f"{API}/pulls/{FROM_A_BRANCH}/reviews")[0]["commit_id"] == ids["topic"]
    assert "A remark on a line" in gitea.request(f"{PAGE}/pulls/{FROM_A_BRANCH}/files")
    assert gitea.api(f"{API}/wiki/page/Home")["content_base64"] == WIKI_TEXT


def merge(gitea, number):
    def attempt():
        try:
            gitea.api(f"{API}/pulls/{number}/merge", Do="merge")
        except HTTPError as error:
            # Gitea checks a pull request in the background whenever its base moves.
            if b"try again later" not in error.read():
                raise
            return False
        return True

    wait_until(attempt)
    return gitea.api(f"{API}/pulls/{number}")["merge_commit_sha"]


def test_moving_a_forge(installation):
    assert installation.git_version() >= (2, 42), "Gitea's user must reach a newer git, beside $GITEA or in /usr/bin"
    prepare, convert, rewrite, undo = examples("forges.md", "Gitea")
    with installation.running() as gitea:
        populate(gitea)
        old = {name: rev("work", name) for name in ("main~", "main", "topic", "forked")}
        names = expected("work", "sha256").names
        new = {name: names[value] for name, value in old.items()}
        old["short"] = new["short"] = old["main"][:10]
        assert_in_order(gitea, "sha1", old)
        installation.shell(prepare)

    # The repositories alone are not enough.
    installation.shell(convert)
    with installation.running() as gitea:
        git("clone", gitea.url("project"), "early")
        assert rev("early", "main") == new["main"]
        assert gitea.api(f"{API}/commits/topic/status")["state"] != "success"
        with pytest.raises(HTTPError, match="404"):
            gitea.request(f"{PAGE}/src/commit/{new['topic']}")

    installation.shell(undo)
    with installation.running() as gitea:
        assert_in_order(gitea, "sha1", old)

    installation.shell(convert)
    installation.shell(rewrite)
    with installation.running() as gitea:
        assert_in_order(gitea, "sha256", new)
        first, second = merge(gitea, FROM_A_BRANCH), merge(gitea, FROM_A_FORK)

        vcs("convert", "--in-place", "work")
        git("-C", "work", "remote", "set-url", "origin", gitea.url("project"))
        git("-C", "work", "pull", "--ff-only")
        assert rev("work", "main") == second
        assert git("-C", "work", "rev-parse", "main^", "main^2", "main^^2").lines == [
            first,
            new["forked"],
            new["topic"],
        ]
        commit("work", "afterwards", "later")
        git("-C", "work", "push")
        gitea.api(f"{API}/wiki/new", title="Later", content_base64=WIKI_TEXT)
        installation.shell(prepare.replace("--in-place", "--hash=sha1 --in-place"))

    back = expected("work", "sha1").names
    installation.shell((convert + rewrite).replace("sha256", "sha1"))
    with installation.running() as gitea:
        assert_in_order(gitea, "sha1", old)
        assert gitea.api(f"{API}/pulls/{FROM_A_FORK}")["merge_commit_sha"] == back[second]
        git("clone", gitea.url("project"), "back")
        assert (object_format("back"), Path("back/later").read_text()) == ("sha1", "afterwards\n")
