"""Runs the shell examples of the manual."""

import os
import re
from pathlib import Path

from .commands import GIT, ROOT, VCS, run


def examples(page, heading=None, language="sh"):
    """The blocks in `language` under one heading of the second or third level, or before the first."""
    text = (ROOT / "docs" / page).read_text()
    if heading and f"\n## {heading}\n" not in text:
        section = re.split(r"\n###? ", text.split(f"\n### {heading}\n")[1])[0]
    else:
        section = (text.split(f"\n## {heading}\n")[1] if heading else text).split("\n## ")[0]
    return re.findall(rf"```{language}\n(.*?)```", section, re.DOTALL)


def shell(script, **options):
    """Runs `script`, stopping at the first failure, with the vcs and the git under test."""
    __tracebackhide__ = True
    path = os.pathsep.join([str(Path(VCS).parent), str(Path(GIT).parent), os.environ["PATH"]])
    return run("bash", "-euo", "pipefail", "-c", script, env={"PATH": path}, **options)
