import sys

import pytest

from tests.llm.support import KEY, Api


@pytest.fixture
def api(monkeypatch):
    with Api() as server:
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        monkeypatch.setenv("REFLECTORD_LLM__BASE_URL", f"http://127.0.0.1:{server.server_port}/v1/")
        monkeypatch.setattr("reflectord.llm.api._PAUSE", 0.01)
        yield server
        server.shutdown()


@pytest.fixture
def program(home, monkeypatch):
    """Writes a Python program into a folder that comes first on the PATH."""
    folder = home / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder), prepend=":")

    def write(name, source):
        (folder / name).write_text(f"#!{sys.executable}\nimport json, os, sys, time\n{source}\n", encoding="utf-8")
        (folder / name).chmod(0o755)

    return write
