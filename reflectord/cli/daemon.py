"""`daemon`: the scheduler, in the foreground."""

import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from reflectord import logs
from reflectord.cli.options import Root, commands
from reflectord.errors import InputError

app = commands()


@app.command()
def daemon(
    root: Root = None,
    log_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Log to this file, rotated at 1 MiB, instead of stderr.")
    ] = None,
) -> None:
    """Run the scheduler in the foreground, for every registered workspace.

    It logs JSON unless stderr is a terminal. `service install` keeps it running.
    """
    from reflectord.daemon.scheduler import run_daemon
    from reflectord.text.plain import printable
    from reflectord.text.redact import redact

    if log_file:
        try:
            log_file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            log_file.touch(mode=0o600)
        except OSError as error:
            raise InputError(f"--log-file: cannot write {log_file}: {error.strerror}") from None
    as_json = bool(log_file) or not sys.stderr.isatty()
    logs.configure(as_json=as_json, level=logging.INFO, file=log_file, clean=lambda text: redact(printable(text)))
    logs.forward_errors("apscheduler")
    run_daemon()
