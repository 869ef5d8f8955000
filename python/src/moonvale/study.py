"""Runs, sweeps and interviews as data frames. Each is one command of the host's, and then its export.

A keyword is the flag of that name: `live=True` is `--live`, `max_cost=5` is `--max-cost 5`, and
`think={"recall_rows": [0, 8]}` is `--think recall_rows=0,8`.
"""

import codecs
import contextlib
import io
import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from moonvale.errors import MoonvaleError, UsageError
from moonvale.host import find_command, plain

if TYPE_CHECKING:
    import pandas as pd

Name = str | os.PathLike[str]

USAGE_EXIT_CODE = 2
# The host takes these once for each value, and any other list with commas between.
REPEATED = {"who", "server", "measure"}


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | Mapping)


def _word(value: object) -> str:
    if not isinstance(value, str | int | float | None):
        value = plain(value)
    return "none" if value is None else value if isinstance(value, str) else json.dumps(value)


def _listed(name: str, value: Any) -> str:  # noqa: ANN401
    if isinstance(value, range) and value.step == 1 and name == "seeds":
        return f"{value.start}..{value.stop - 1}"
    if not _is_list(value):
        return _word(value)
    words, separator = [_word(each) for each in value], "|" if name == "form" else ","
    if any(separator in word for word in words):
        raise UsageError(f'{name}: a value in a list cannot hold "{separator}"')
    return separator.join(words)


def _flags(options: Mapping[str, Any], folder: Path) -> Iterator[str]:
    for name, value in options.items():
        flag = "--set" if name == "params" else "--" + name.replace("_", "-")
        if name == "survey" and _is_list(value):
            yield f"{flag}={_survey_file(value, folder)}"
        elif isinstance(value, Mapping):
            yield from (f"{flag}={key}={_listed(key, each)}" for key, each in value.items())
        elif name in REPEATED and _is_list(value):
            yield from (f"{flag}={_word(each)}" for each in value)
        elif isinstance(value, bool) and name != "expect":
            yield from [flag] if value else []
        elif value is not None:
            yield f"{flag}={_listed(name, value)}"


def _survey_file(questions: Any, folder: Path) -> Path:  # noqa: ANN401
    if hasattr(questions, "iterrows"):
        questions = [row.dropna().to_dict() for _, row in questions.iterrows()]
    path = folder / "survey.json"
    path.write_text(json.dumps(list(questions), default=plain), encoding="utf-8")
    return path


def _call(arguments: Sequence[str], shows: bool) -> str:
    """Gives what a command prints. With `shows`, what it says on the way goes to stderr as it comes."""
    with tempfile.TemporaryFile() as printed:
        with subprocess.Popen([*find_command(), *arguments], stdout=printed, stderr=subprocess.PIPE) as process:
            assert process.stderr
            pipe, said = process.stderr.fileno(), []
            try:
                for text in codecs.iterdecode(iter(lambda: os.read(pipe, 4096), b""), "utf-8"):
                    said.append(text)
                    if shows:
                        print(text, end="", file=sys.stderr, flush=True)
            except KeyboardInterrupt:
                # It saves what it has, so that the same call goes on from there.
                process.send_signal(signal.SIGTERM)
                process.communicate()
                raise
        if process.returncode != 0:
            whole = "".join(said)
            message = whole.partition("error: ")[2] or whole or f"Moonvale's host ended, with code {process.returncode}"
            raise (UsageError if process.returncode == USAGE_EXIT_CODE else MoonvaleError)(message.strip())
        printed.seek(0)
        return printed.read().decode()


def _export(name: str, table: str | None, db: Name | None) -> "pd.DataFrame":
    # It is slow to import, and an environment has no use for it.
    import pandas as pd

    def text_as(form: str) -> str:
        return _call(["export", *_flags({"table": table, "db": db, "format": form}, Path()), "--", name], shows=False)

    rows = [json.loads(line) for line in text_as("jsonl").split("\n") if line]
    return pd.DataFrame(rows) if rows else pd.read_csv(io.StringIO(text_as("csv")))


@contextlib.contextmanager
def _done(command: str, words: Sequence[Name], options: Mapping[str, Any]) -> Iterator[tuple[Any, Name | None]]:
    """Gives a command's result, and the database that has its rows."""
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder, "runs.db") if options.get("db") == ":memory:" else options.get("db")
        flags = _flags({**options, "db": db, "json": True, "progress": True}, Path(folder))
        printed = _call([command, *flags, "--", *map(str, words)], options.get("progress", True))
        yield json.loads(printed), db


def run(world: Name, **options: Any) -> "pd.DataFrame":
    """Runs a world, and gives its measures by tick. `attrs["run"]` is its id, beside the rest of its summary."""
    with _done("run", [world], options) as (summary, db):
        rows = _export(summary["run"], "measures", db)
    frame = rows.pivot(index="tick", columns="name", values="value").rename_axis(columns=None)
    frame.attrs.update(summary)
    return frame


def sweep(world: Name, *, table: str = "runs", **options: Any) -> "pd.DataFrame":
    """Runs a sweep, and gives a row for each run, or another of its tables. `attrs["sweep"]` is its id."""
    # As lists, so that a text with a comma is refused, and not taken for several values.
    params = {name: value if _is_list(value) else [value] for name, value in (options.get("params") or {}).items()}
    with _done("sweep", [world], {**options, "params": params}) as (result, db):
        frame = _export(result["id"], table, db)
    frame.attrs["sweep"] = result["id"]
    return frame


def interview(run: str, question: str | None = None, **options: Any) -> "pd.DataFrame":
    """Puts a question, or a `survey` of them, to a stored run, and gives a row for each answer."""
    with _done("interview", [run] if question is None else [run, question], options) as (result, db):
        answers = _export(result["run"], "interviews", db)
    frame: pd.DataFrame = answers[answers["survey"] == result["id"]].reset_index(drop=True)
    frame.attrs["figures"] = result["figures"]
    return frame


def load(name: Name, table: str | None = None, *, db: Name | None = None, progress: bool = True) -> "pd.DataFrame":
    """Gives a table of a stored run or sweep, or of a bundle, which is replayed and confirmed first."""
    if not os.fspath(name).lower().endswith(".zip"):
        return _export(os.fspath(name), table, db)
    with _done("replay", [name], {"db": db or ":memory:", "progress": progress}) as (result, stored):
        return _export(result["sweep"]["id"] if "sweep" in result else result["runs"][0]["run"], table, stored)
