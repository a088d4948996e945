"""Logging: to stderr, readable in a terminal, JSON under a service, and never with local variables."""

import logging
import sys
from typing import Any, TextIO


def configure(*, as_json: bool = False, level: int = logging.WARNING, stream: TextIO | None = None) -> None:
    import structlog

    output = stream or sys.stderr
    renderer = (
        structlog.processors.JSONRenderer()
        if as_json
        else structlog.dev.ConsoleRenderer(colors=output.isatty(), exception_formatter=structlog.dev.plain_traceback)
    )
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            # structlog's own traceback formatters print local variables, and so keys.
            structlog.processors.format_exc_info,
            renderer,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.PrintLoggerFactory(output),
    )


def logger() -> Any:
    """structlog is imported at the first message, since most commands never log one."""
    import structlog

    if not structlog.is_configured():
        configure()
    return structlog.get_logger()
