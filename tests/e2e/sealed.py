"""The real Claude Code and Codex, sealed in with a scripted model. `.ci/agents` installs them.

Inside there is only loopback, and of this machine's files only /usr, the programs, our own code and a scratch folder.
`claude`, `codex` and `reflectord` are on the PATH, and both agents are pointed at the scripted model.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.e2e import scripted_model

REPOSITORY = Path(__file__).resolve().parents[2]
PROGRAMS = REPOSITORY / ".venv/agents/node_modules"
OURS = ("reflectord", "prompts", "config", "plugin", ".claude-plugin", "tests/e2e/scripted_model.py")
URL = f"http://127.0.0.1:{scripted_model.PORT}"
CODEX_CONFIG = f"""\
model = "scripted"
model_provider = "scripted"

[model_providers.scripted]
name = "scripted"
base_url = "{URL}/v1"
wire_api = "responses"
"""


class Sealed:
    def __init__(self, scratch):
        """Everything happens under `scratch`: `home`, and in it the git repository `project`."""
        self.scratch = Path(scratch).resolve() / "sealed"
        self.home = self.scratch / "home"
        self.project = self.home / "shop"
        for folder in (self.project, self.home / ".codex", self.scratch / "bin"):
            folder.mkdir(parents=True)
        for name, pattern in (
            ("claude", "@anthropic-ai/claude-code/bin/claude.exe"),
            ("codex", "@openai/codex-linux-*/vendor/*/bin/codex"),
        ):
            if not (program := next(PROGRAMS.glob(pattern), None)) or not shutil.which("bwrap"):
                pytest.fail("the real agents are not installed; run .ci/agents")
            (self.scratch / "bin" / name).symlink_to(program)
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{self.scratch / 'bin'}:{Path(sys.executable).parent}:/usr/bin",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "TZ": "UTC",
            "ANTHROPIC_BASE_URL": URL,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "REFLECTORD_SEMANTIC": "false",
            "REFLECTORD_LLM__ENGINE": "none",
        }
        self._answer_first_start_questions()
        self.script()
        subprocess.run(["git", "init", "-q", "-b", "main", self.project], check=True)

    def script(self, *replies):
        """What the model answers from now on (see scripted_model.py). The requests so far are forgotten."""
        (self.scratch / "script.json").write_text(json.dumps(replies))
        (self.scratch / "requests.jsonl").write_text("")

    def requests(self):
        """The body of each request that reached the model."""
        lines = (self.scratch / "requests.jsonl").read_text().split("\n")[:-1]
        return [json.loads(line)["body"] for line in lines]

    def command(self, *args, env=None):
        """The command line that runs `args` in the project, sealed in, beside the model."""
        seal = ["bwrap", "--unshare-net", "--unshare-pid", "--clearenv", "--die-with-parent"]
        seal += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
        for folder in ("bin", "lib", "lib64"):
            seal += ["--symlink", f"usr/{folder}", f"/{folder}"]
        # A managed Python is often reached through a link to its folder.
        linked = Path(sys.executable).readlink().parent.parent if Path(sys.executable).is_symlink() else None
        pythons = [sys.prefix, sys.base_prefix, *([linked] if linked and linked.is_absolute() else [])]
        for path in ("/usr", PROGRAMS, *pythons, *(REPOSITORY / name for name in OURS)):
            seal += ["--ro-bind-try", path, path]
        seal += ["--bind", self.scratch, self.scratch, "--chdir", self.project]
        for name, value in (self.env | (env or {})).items():
            seal += ["--setenv", name, value]
        return [str(part) for part in (*seal, sys.executable, "-P", scripted_model.__file__, self.scratch, *args)]

    def run(self, *args, stdin="", env=None, code=0, timeout=120):
        """`code=None` accepts any exit code."""
        command = self.command(*args, env=env)
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=timeout)
        assert code in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done

    def _answer_first_start_questions(self):
        claude = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": ["dummy"], "rejected": []},
            "projects": {str(self.project): {"hasTrustDialogAccepted": True}},
        }
        (self.home / ".claude.json").write_text(json.dumps(claude))
        trust = f'\n[projects."{self.project}"]\ntrust_level = "trusted"\n'
        (self.home / ".codex/config.toml").write_text(CODEX_CONFIG + trust)
