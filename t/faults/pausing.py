"""Holds a command before its Nth change on disk."""

import os
import select
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from support.commands import HANG_SECONDS, SANITIZER_REPORT

from .sweep import preloading


class Held:
    paused = False  # it got as far as that change
    changes = status = output = None  # once it has ended


@contextmanager
def held(injector, argv, number):
    """Runs the body while `argv` waits, or after it if it makes fewer changes than `number`."""
    state = Held()
    with tempfile.TemporaryDirectory() as name, open(Path(name, "output"), "w+") as output:
        Path(name, "changes").touch()
        for fifo in ("paused", "resume"):
            os.mkfifo(Path(name, fifo))
        paused = os.open(Path(name, "paused"), os.O_RDWR)
        env = preloading(injector, PAUSE=f"{number} {name}")
        process = subprocess.Popen(argv, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        try:
            while not state.paused and process.poll() is None:
                state.paused = bool(select.select([paused], [], [], 0.005)[0])
            yield state
        finally:
            os.close(paused)
            if state.paused:
                os.close(os.open(Path(name, "resume"), os.O_WRONLY))
            state.status = process.wait(HANG_SECONDS)
        state.changes, state.output = Path(name, "changes").stat().st_size, Path(output.name).read_text()
    assert not SANITIZER_REPORT.search(state.output), state.output
