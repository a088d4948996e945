import io
import json

import pytest
import structlog

from reflectord import logs
from reflectord.text.redact import redact

KEY = "sk-ant-api03-" + "Xy9k" * 12


@pytest.fixture(autouse=True)
def restored():
    yield
    structlog.reset_defaults()


@pytest.mark.parametrize("as_json", [True, False])
def test_a_traceback_holds_no_local_variable_and_no_secret(as_json):
    stream = io.StringIO()
    logs.configure(as_json=as_json, stream=stream, clean=redact)
    private = "".join(reversed("etavirp-yrev"))
    try:
        raise ValueError(f"refused {KEY}")
    except ValueError:
        logs.logger().exception("it broke")
    text = stream.getvalue()
    assert "ValueError: refused" in (json.loads(text)["exception"] if as_json else text)
    assert private not in text
    assert KEY not in text


def test_a_log_that_cannot_be_written_stops_nothing(home):
    path = home / "later" / "daemon.log"
    logs.configure(as_json=True, file=path)
    logs.logger().warning("lost")
    path.parent.mkdir()
    logs.logger().warning("kept")
    assert json.loads(path.read_text())["event"] == "kept"
    assert path.stat().st_mode & 0o777 == 0o600
