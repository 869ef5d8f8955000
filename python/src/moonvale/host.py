"""Finds the host, and talks to it over a pipe."""

import contextlib
import json
import os
import shutil
import struct
import subprocess
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np

from moonvale.errors import MoonvaleError, UsageError

HEAD = struct.Struct("<II")
ENTRY = Path("dist", "cli", "main.js")
PATIENCE_SECONDS = 5


def _installed_near(start: Path) -> Path | None:
    """A built clone or an npm install, at or above a folder."""
    for folder in (start, *start.parents):
        for root in (folder / "node_modules" / "moonvale", folder):
            if (root / ENTRY.parent / "commands" / "serve-env.js").is_file():
                return root
    return None


def find_command() -> list[str]:
    """The command line that starts `moonvale`."""
    named = os.environ.get("MOONVALE_HOME")
    if named and not (Path(named) / ENTRY).is_file():
        raise MoonvaleError(f"MOONVALE_HOME is {named}, which has no {ENTRY}. Run `npm install` there")
    root = Path(named) if named else _installed_near(Path.cwd()) or _installed_near(Path(__file__).resolve())
    program = shutil.which("node" if root else "moonvale")
    if program:
        return [program, str(root / ENTRY)] if root else [program]
    if root:
        raise MoonvaleError("Moonvale runs on Node.js, and there is no `node` on PATH. Install Node 20.20 or later")
    raise MoonvaleError(
        "Moonvale's host is not in or above this folder, nor on PATH. "
        "Set MOONVALE_HOME to a clone in which `npm install` has run"
    )


def plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"a {type(value).__name__} is not plain data")


def _stop(process: "subprocess.Popen[bytes]", owner: int) -> None:
    # A forked child has a copy of its parent's environments, which are not its own to end.
    if os.getpid() != owner:
        return
    for pipe in (process.stdin, process.stdout):
        with contextlib.suppress(OSError):
            if pipe:
                pipe.close()
    try:
        process.wait(PATIENCE_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


class Host:
    """A `moonvale serve-env` process. It ends when this is closed or collected, or when Python ends."""

    def __init__(self) -> None:
        process = subprocess.Popen([*find_command(), "serve-env"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert process.stdin
        assert process.stdout
        self._process = process
        self._requests: IO[bytes] = process.stdin
        self._answers: Any = process.stdout
        self._stop = weakref.finalize(self, _stop, process, os.getpid())

    def ask(self, request: Mapping[str, object], data: bytes = b"") -> tuple[dict[str, Any], bytearray]:
        """Sends one request, and gives the answer's text and bytes."""
        if not self._stop.alive:
            raise MoonvaleError("this environment has been closed")
        try:
            text = json.dumps(request, default=plain, allow_nan=False).encode()
        except (TypeError, ValueError) as error:
            raise UsageError(f"{request['do']}: {error}") from None
        try:
            self._requests.write(HEAD.pack(len(text), len(data)) + text + data)
            self._requests.flush()
            text_size, data_size = HEAD.unpack(self._read(HEAD.size))
            answer, answer_data = json.loads(self._read(text_size)), self._read(data_size)
        except (EOFError, OSError):
            self.close()
            code = self._process.returncode
            raise MoonvaleError(f"Moonvale's host ended, with code {code}. Anything it said is on stderr") from None
        except BaseException:
            # Half an answer may be left in the pipe.
            self.close()
            raise
        if "error" in answer:
            raise (UsageError if answer["isUsage"] else MoonvaleError)(answer["error"])
        return answer, answer_data

    def close(self) -> None:
        self._stop()

    def _read(self, size: int) -> bytearray:
        data = bytearray(size)
        if self._answers.readinto(data) != size:
            raise EOFError
        return data
