"""The idle daemon's memory and CPU, and how soon it stops. Linux only, since it reads /proc."""

import argparse
import os
import signal
import subprocess
import time
from pathlib import Path

from benchmarks.support import PROGRAM, scratch


def cpu_seconds(pid: int) -> float:
    """Of all its threads, without its children."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def mebibytes(pid: int, field: str) -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workspaces", type=int, default=20)
    parser.add_argument("--seconds", type=int, default=120)
    parser.add_argument("--ticks", type=int, default=2880, help="to force afterwards; a day has 2,880")
    options = parser.parse_args()
    with scratch() as box:
        for number in range(options.workspaces):
            box.project(f"project-{number}")
        log = box.home / "daemon.log"
        log.touch()
        env = box.env | {"REFLECTORD_SEMANTIC": "false"}
        with subprocess.Popen([PROGRAM, "daemon", "--log-file", log], env=env, cwd=box.home) as daemon:
            try:
                # Idle means after it has run each workspace's first jobs, of which the retro is the last.
                while log.read_text().count('"event": "retro ') < options.workspaces:
                    if daemon.poll() is not None or '"level": "error"' in log.read_text():
                        raise SystemExit(log.read_text())
                    time.sleep(1)
                before = cpu_seconds(daemon.pid)
                time.sleep(options.seconds)
                used = cpu_seconds(daemon.pid) - before
                print(f"{options.workspaces} workspaces, idle for {options.seconds} s")
                print(f"CPU     {used:.2f} s, {used / options.seconds:.3%} of a core")
                print(f"memory  {mebibytes(daemon.pid, 'VmRSS'):.1f} MiB, peak {mebibytes(daemon.pid, 'VmHWM'):.1f}")
                for _ in range(options.ticks):
                    daemon.send_signal(signal.SIGHUP)
                    time.sleep(0.02)
                print(f"memory  {mebibytes(daemon.pid, 'VmRSS'):.1f} MiB after {options.ticks:,} calls for a tick")
            finally:
                began = time.perf_counter()
                daemon.terminate()
        print(f"SIGTERM {time.perf_counter() - began:.2f} s, exit code {daemon.returncode}")


if __name__ == "__main__":
    main()
