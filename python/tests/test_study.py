import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pandas as pd
import pytest

import moonvale

STUDY = Path(__file__).parents[2] / "exemplars" / "study" / "study.zip"


class StandIn(BaseHTTPRequestHandler):
    """Ollama's protocol. Every answer is a yes in words that a spreadsheet would run."""

    def do_GET(self):
        self.reply({"models": [{"name": "stand-in:latest", "digest": "abcdef0123456789"}], "version": "0.33.0"})

    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        content = json.dumps({"say": "=Ja, så.", "short_answer": "yes"})
        self.reply({"capabilities": ["completion"], "message": {"content": content}, "done": True})

    def reply(self, body):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode() + b"\n")

    def log_message(self, *_):
        pass


@pytest.fixture
def model():
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield {"server": f"http://127.0.0.1:{server.server_port}", "model": "stand-in", "embedding": "none"}
        server.shutdown()


def test_a_sweep_agrees_with_a_run_and_shows_its_progress(capsys):
    runs = moonvale.sweep("orchard", seeds=range(1, 4), ticks=200, params={"pickers": [2, 6]}, db=":memory:")
    assert "\r6 of 6 runs done" in capsys.readouterr().err
    alone = moonvale.run("orchard", seed=2, ticks=200, params={"pickers": 6}, db=":memory:", progress=False)
    assert capsys.readouterr().err == ""
    same = runs.query("seed == 2 and pickers == 6").iloc[0]
    assert (same["digest"], same["picked"]) == (alone.attrs["digest"], alone.loc[200, "picked"])


def test_an_interview_gives_only_its_own_answers_as_they_were_said(model, tmp_path):
    db = tmp_path / "runs.db"
    run = moonvale.run("town", ticks=100, params={"population": 3}, db=db).attrs["run"]
    one = moonvale.interview(run, "--Well?", who=["Marit", "Odile"], form=["yes", "never"], db=db, **model)
    assert one[["name", "question", "text"]].to_numpy().tolist() == [
        ["Marit", "--Well?", "=Ja, så."],
        ["Odile", "--Well?", "=Ja, så."],
    ]
    survey = pd.DataFrame([{"question": "A party?", "heard_of": "party"}, {"question": "A fire?", "expect": "no"}])
    answers = moonvale.interview(run, survey=survey, at=50, db=db, **model)
    assert answers["expected"].tolist() == ["yes", "no", "no", "no", "no", "no"]
    assert answers.attrs["figures"]["controls_failed"] == 1
    assert len(moonvale.load(run, "interviews", db=db)) == 8
    assert "speaker" in moonvale.load(run, "conversations", db=db).columns


def test_a_bundle_loads_with_no_model():
    answers = moonvale.load(STUDY, "interviews")
    assert answers.groupby(["set_notes", "seed"]).size().tolist() == [24] * 6


def test_a_mistake_is_the_hosts_own_message():
    with pytest.raises(moonvale.UsageError, match='Did you mean "pickers"'):
        moonvale.run("orchard", params={"pikers": 2}, db=":memory:")
    with pytest.raises(moonvale.UsageError, match="--tick"):
        moonvale.run("orchard", tick=5, db=":memory:")
    with pytest.raises(moonvale.UsageError, match="cannot hold"):
        moonvale.sweep("orchard", params={"pickers": "2,3"}, db=":memory:")
