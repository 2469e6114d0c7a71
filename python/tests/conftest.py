"""The tests use the installed package, and a demo site that its command serves."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
COMMAND = str(Path(sys.executable).parent / "goldboard")


@pytest.fixture(scope="session")
def demo():
    return ROOT / "gold" / "demo"


@pytest.fixture(scope="session")
def command():
    def run(*arguments, **options):
        words = [COMMAND, *map(str, arguments)]
        return subprocess.run(words, capture_output=True, text=True, check=False, **options)

    return run


@pytest.fixture(scope="session")
def printed_json(command):
    return lambda *arguments: json.loads(command(*arguments, "--json").stdout)


@pytest.fixture(scope="session")
def site(tmp_path_factory, command):
    """Its address, and the token of a person who has a team."""
    folder = tmp_path_factory.mktemp("site")
    serve = [COMMAND, "serve", "--demo", "--listen", "127.0.0.1:0"]
    with open(folder / "log", "w") as log:
        server = subprocess.Popen(serve, cwd=folder, stdout=subprocess.PIPE, stderr=log, text=True)
    with server:
        try:
            lines = []
            while not (lines and lines[-1].startswith("Goldboard is listening on")):
                lines.append(server.stdout.readline())
                assert lines[-1], (folder / "log").read_text()
            words = next(line for line in lines if "Participant" in line).split()
            email = next(word for word in words if "@" in word)
            token = command("admin", "token", email, cwd=folder).stdout.strip()
            yield lines[-1].split()[-1], token
        finally:
            server.terminate()
    assert server.returncode == 0


@pytest.fixture(autouse=True)
def no_token_from_outside(monkeypatch):
    for name in [name for name in os.environ if name.startswith("GOLDBOARD_")]:
        monkeypatch.delenv(name)
