"""The README's commands work, and whatever points into the manual arrives."""

import os
import re
from pathlib import Path

from support import ROOT, git, vcs
from support.bridge import commit, history, translated
from support.convert import object_format, rev
from support.docs import examples, shell

README = ROOT / "README.md"
PAGES = sorted((ROOT / "docs").glob("*.md"))


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def links(page):
    """The file and the anchor of each link that stays within the project."""
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_resolves():
    broken = [
        f"{page.name}: {path.name}#{anchor}"
        for page in (README, *PAGES)
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_comments_name_pages_that_exist():
    missing = [
        f"{source}: {page}"
        for folder in ("api", "cli", "include", "lib", "objects")
        for source in (ROOT / folder).rglob("*.[ch]")
        for page in re.findall(r"docs/[\w-]+\.md", source.read_text())
        if not (ROOT / page).exists()
    ]
    assert missing == []


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*?\]\((.*?)\)", README.read_text(), re.MULTILINE)
    assert sorted(ROOT / page for page in listed) == PAGES


def test_the_jobs_of_the_readme():
    history("project", "sha1")
    history("server/app.git", "sha1", bare=True)
    old, new = rev("project", "main"), translated("project", "main", "sha256")
    _, jobs = examples(README)
    server = os.path.abspath("server")
    jobs = jobs.replace("https://example.com", f"file://{server}").replace("/srv/git", server)

    output = shell(jobs.replace("bench repo", "bench repo --seconds=1")).text

    assert "objectformat = blake2b" in Path("notes/.git/config").read_text().lower()
    assert rev("new.git", "main") == rev("project", "main") == vcs("-C", "project", "rev-parse", old).text == new
    assert object_format("app") == "sha256"
    assert rev("server-sha256/app.git", "main") == rev("app", "main")
    assert "blake3" in output
    tip = commit("app")
    git("-C", "app", "push")
    assert translated("server/app.git", "main", "sha256") == tip
