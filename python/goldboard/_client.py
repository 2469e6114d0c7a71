"""A client for one phase of a Goldboard site."""

from __future__ import annotations

import os
import pathlib
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

from . import _native
from ._answers import for_task
from ._inputs import Data, Path, packed, plain
from ._problems import Error, RejectedRun, describe, warn_of
from ._results import Json, Rows, Validation

# Ctrl-C is heard only between requests, so each wait is short.
_WAIT_SECONDS = 3


class Client:
    """The phase at `url`, which is the address of its leaderboard or Submit page.

    The token is by default the variable `GOLDBOARD_TOKEN`. A call keeps trying for `retry_for`
    seconds while the site cannot be reached. A refusal raises `SiteError`.
    """

    def __init__(self, url: str, token: str | None = None, *, retry_for: int = 120) -> None:
        token = token or os.environ.get("GOLDBOARD_TOKEN") or None
        self._phase = _native.Phase(url, token, retry_for)

    def download(self, folder: Path) -> pathlib.Path:
        """Unpacks the starting kit into a new or empty folder, and gives that folder."""
        self._phase.download(os.fspath(folder))
        return pathlib.Path(folder)

    def check(self, run: Data, *, parts: bool = False) -> Validation:
        """Has the site validate a run, which uses no quota."""
        with self._file_of(run) as path:
            return Validation(self._phase.check(path, parts))

    def submit(
        self,
        run: Data,
        *,
        name: str | None = None,
        parts: bool = False,
        replaces: int | None = None,
        wait: bool = True,
    ) -> Json:
        """Uploads a run and gives the API's submission, or raises `RejectedRun`."""
        with self._file_of(run) as path:
            submission = self._phase.submit(path, name, parts, replaces)
        problems = submission["problems"]
        if submission["status"] == "rejected":
            message = "\n\n".join(["the run was rejected", *map(describe, problems)])
            raise RejectedRun(message, problems)
        warn_of(problems)
        return self.wait(submission) if wait else submission

    def wait(self, submission: Json | int, *, timeout: float | None = None) -> Json:
        """Gives a submission once it is no longer queued or running, or raises `TimeoutError`."""
        number: int = submission if isinstance(submission, int) else submission["id"]
        deadline = None if timeout is None else time.monotonic() + timeout
        while True:
            try:
                latest = self._phase.submission(number, 0 if timeout == 0 else _WAIT_SECONDS)
            except Error as error:
                error.args = (f"cannot read submission {number}: {error}", *error.args[1:])
                raise
            if latest["status"] not in ("queued", "running"):
                return latest
            if deadline is not None and time.monotonic() >= deadline:
                raise TimeoutError(f"submission {number} is still {latest['status']}")
            # A site on which many wait already answers at once.
            time.sleep(1)

    def leaderboard(self) -> Rows:
        """The board's rows from the top, as the API gives them. A blind phase has none."""
        return Rows(self._phase.leaderboard()["rows"])

    @contextmanager
    def _file_of(self, run: Data) -> Iterator[str]:
        data = plain(run)
        if not isinstance(data, str):
            # The site must read a run from memory as `Task.score` does.
            data = for_task(data, self._phase.task_settings() or {})
        prepared = packed(data)
        if isinstance(prepared, str):
            yield prepared
            return
        with tempfile.TemporaryDirectory() as folder:
            path = pathlib.Path(folder, "run.json")
            path.write_bytes(prepared)
            yield str(path)
