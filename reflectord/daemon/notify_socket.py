"""Telling systemd that we are ready, alive and stopping."""

import contextlib
import os
import socket


class NotifySocket:
    """It does nothing unless systemd started this process."""

    def __init__(self) -> None:
        # Taken out of the environment, so that no child speaks for us.
        address = os.environ.pop("NOTIFY_SOCKET", "")
        period, owner = os.environ.pop("WATCHDOG_USEC", ""), os.environ.pop("WATCHDOG_PID", str(os.getpid()))
        self._address = "\0" + address[1:] if address.startswith("@") else address
        watched = period.isdigit() and int(period) and owner == str(os.getpid())
        self.ping_seconds = int(period) / 3e6 if watched else None  # A third, so that one late ping does no harm.

    def send(self, message: str) -> None:
        if self._address:
            with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
                channel.settimeout(1)
                channel.sendto(message.encode(), self._address)
