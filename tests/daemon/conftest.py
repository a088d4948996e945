"""Stand-ins for everything outside: the service managers, and a server that takes notifications."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from reflectord.settings.load import user_file
from reflectord.store import registry

_RECORDER = """#!/bin/sh
name=${0##*/}
echo "$name $*" >> "$HOME/calls"
if [ -e "$HOME/$name.fails" ]; then cat "$HOME/$name.fails" >&2; exit 1; fi
if [ "$name $1" = "crontab -" ]; then cat > "$HOME/table"; fi
if [ "$name $1" = "crontab -l" ]; then
    cat "$HOME/table" 2>/dev/null || { echo "no crontab for ada" >&2; exit 1; }
fi
"""


@pytest.fixture(autouse=True)
def calls(home, monkeypatch):
    """No test here can reach the real managers. Returns what the stand-ins were asked."""
    folder = home.parent / "bin"
    folder.mkdir()
    for name in ("systemctl", "launchctl", "crontab"):
        (folder / name).write_text(_RECORDER)
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return lambda: (home / "calls").read_text().splitlines() if (home / "calls").exists() else []


@pytest.fixture
def configure():
    """Replaces the user's own settings file."""

    def write(text):
        user_file().parent.mkdir(parents=True, exist_ok=True)
        user_file().write_text(text)
        user_file().chmod(0o600)

    return write


@pytest.fixture
def shop(project, monkeypatch):
    """A registered repository with one commit, and an identity to commit under."""
    project.git("config", "user.name", "Ada")
    project.git("config", "user.email", "ada@example.com")
    project.write("app.py", "print(1)\n")
    project.git("add", "app.py")
    project.git("commit", "-qm", "Start")
    registry.register(project.root)
    monkeypatch.chdir(project.root)
    return project


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs a command in this process. Returns its exit code, stdout and stderr."""
    from reflectord.cli.app import main

    def run(*args):
        capsys.readouterr()
        monkeypatch.setattr("sys.argv", ["reflectord", *map(str, args)])
        with pytest.raises(SystemExit) as ended:
            main()
        return (ended.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def inbox():
    """A loopback server for Apprise's json:// scheme."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            message = json.loads(self.rfile.read(int(self.headers["content-length"])))
            server.answering.wait()
            if server.status == 200:
                server.messages.append(message)
            self.send_response(server.status)
            self.end_headers()

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.messages, server.status, server.answering = [], 200, threading.Event()
        server.url = f"json://127.0.0.1:{server.server_port}/token-abc123"
        server.answering.set()
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.answering.set()
        server.shutdown()
