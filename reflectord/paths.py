"""The user's own folders, and the files that ship with the program."""

from pathlib import Path

import platformdirs

APP = "reflectord"


def config_dir() -> Path:
    return platformdirs.user_config_path(APP, appauthor=False)


def data_dir() -> Path:
    """What must be kept: the workspace list, last slots, spend, the global workspace, copies of private logs."""
    return platformdirs.user_data_path(APP, appauthor=False)


def state_dir() -> Path:
    """What can be rebuilt: the cache, locks and the daemon's log."""
    return platformdirs.user_state_path(APP, appauthor=False)


def bundled(folder: str) -> Path:
    """`prompts`, `config`, `systemd` or `launchd`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).resolve().parent
    packaged = package / "_bundled" / folder
    return packaged if packaged.is_dir() else package.parent / folder
