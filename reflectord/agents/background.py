"""Work that the agent must not wait for."""

import subprocess
import sys


def launch(module: str, *arguments: str) -> None:
    """Run one of our modules so that it outlives the hook and holds none of the agent's pipes."""
    subprocess.Popen(
        # -P, because the current folder is a project that may have a `reflectord` of its own.
        [sys.executable, "-P", "-m", module, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
