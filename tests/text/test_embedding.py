import os
import socket
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from reflectord.text.embedding import Embedder

pytest.importorskip("onnxruntime")

SCRIPT = """
from reflectord.text import embedding
embedding._PATIENCE = {patience}
try:
    embedding.Embedder().embed(["hello"])
except embedding.EmbeddingUnavailable as error:
    print(error)
"""


@pytest.fixture
def first_use(tmp_path):
    """What a process with an empty model cache says, when the hub is at this loopback port."""

    def run(port, patience=30, **more):
        env = {name: value for name, value in os.environ.items() if not name.upper().endswith("_PROXY")}
        env = {name: value for name, value in env.items() if not name.startswith("HF_")}
        env |= {"HF_HOME": str(tmp_path / "hub"), "HF_ENDPOINT": f"http://127.0.0.1:{port}", "HF_TOKEN": "hf_dummy"}
        command = [sys.executable, "-c", SCRIPT.format(patience=patience)]
        done = subprocess.run(command, env=env | more, capture_output=True, text=True, timeout=120, check=True)
        assert done.stderr == ""
        return done.stdout

    return run


def test_offline_it_gives_up_with_the_reason(first_use):
    with socket.socket() as hub:
        hub.bind(("127.0.0.1", 0))
        port = hub.getsockname()[1]
        assert "cannot be reached" in first_use(port)
        assert "HF_HUB_OFFLINE" in first_use(port, HF_HUB_OFFLINE="1")
        hub.listen()
        assert "did not answer in time" in first_use(port, patience=0.5)


def test_the_download_is_quiet_and_anonymous_and_damage_is_named(first_use):
    tokens = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            tokens.append(self.headers["Authorization"])
            self.send_response(200)
            for name, value in {"X-Repo-Commit": "a" * 40, "ETag": '"abc"', "Content-Length": "4"}.items():
                self.send_header(name, value)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(b"junk")

    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        Thread(target=hub.serve_forever, daemon=True).start()
        said = first_use(hub.server_port)
        hub.shutdown()
    assert "damaged: delete" in said
    assert set(tokens) == {None}


@pytest.mark.semantic
def test_any_text_gets_a_unit_vector_that_does_not_depend_on_its_company():
    vectors = Embedder().embed(["run the tests", "", "half a pair \ud83d", "x " * 100_000])
    assert (vectors**2).sum(axis=1) == pytest.approx([1] * 4, abs=0.01)
    assert (Embedder().embed(["run the tests"])[0] == vectors[0]).all()
