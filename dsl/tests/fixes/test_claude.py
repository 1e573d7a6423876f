"""The real SDK against a mock on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from rulewright.diagnostics import InputError
from rulewright.fixes import briefing
from rulewright.fixes.claude import REPAIRS, Claude
from rulewright.fixes.proposals import propose
from rulewright.packs.loader import load
from rulewright.packs.manifest import find_pack

CHANGE = "amend action morale_check:\n    actor.hp = 1"
PROOF = """scenario "fix 1: fright":
    given bandit: creature with hp 3
    bandit uses morale_check
    expect bandit.hp == 1"""


def says(text, stop="end_turn"):
    body = {"type": "message", "role": "assistant", "stop_reason": stop}
    return 200, body | {"content": [{"type": "text", "text": text}]}


def drafts(change=CHANGE, scenario=PROOF, stop="end_turn"):
    parts = f"<change>{change}</change><scenario>{scenario}</scenario><reading>1 hp</reading>"
    return says(parts, stop)


@pytest.fixture
def api():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.requests.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            status, body = server.replies[min(len(server.requests), len(server.replies)) - 1]
            if status is None:
                finished.wait(10)
                return
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.send_header("retry-after-ms", "1")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    server, finished = ThreadingHTTPServer(("127.0.0.1", 0), Handler), threading.Event()
    server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
    thread = threading.Thread(target=server.serve_forever, args=[0.01])
    thread.start()
    yield server
    finished.set()
    server.shutdown()
    server.server_close()
    thread.join()


@pytest.fixture
def ask(api, skirmish):
    def run(*replies, **options):
        api.replies = replies
        compiler = Claude("mock-key", base_url=api.url, **options)
        return propose(find_pack(skirmish), "morale checks hurt", compiler)

    return run


def test_a_key_selects_claude_and_offline_does_not(api, cli, skirmish, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "mock-key")
    api.replies = [drafts()]
    command = [
        "fix",
        skirmish,
        "morale checks hurt",
        "--base-url",
        api.url,
        "--model",
        "some-model",
    ]
    assert cli(*command, "--offline").exit_code == 1 and not api.requests
    assert cli(*command, "--yes").exit_code == 0
    (sent,) = api.requests
    assert sent["model"] == "some-model" and "## Overlays" in sent["system"]
    assert "action morale_check" in sent["messages"][0]["content"]


@pytest.mark.parametrize(
    ("reply", "feedback"),
    [
        (drafts(CHANGE.replace("actor.hp", "actor.hq")), "At `actor.hq = 1`"),
        (drafts("import os\nos.remove('pack.toml')"), "does not compile"),
        (drafts(scenario=PROOF.replace("== 1", "== 2")), "its own scenario fails"),
        (drafts(scenario=PROOF.replace("== 1", "< 9")), "holds without the change"),
        (drafts(scenario=f"{PROOF}\ncondition smuggled"), "nothing but scenarios"),
        (drafts(f'{CHANGE}\nsupersede "anything": "why not"'), "nothing but rules"),
        (drafts(stop="max_tokens"), "cut off"),
        (says("Certainly!"), "needs a <change>"),
    ],
)
def test_a_bad_reply_is_fed_back_and_repaired(api, ask, reply, feedback):
    assert ask(reply, drafts()).outcome == "compiled"
    assert feedback in api.requests[1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("reply", "outcome", "calls"),
    [
        (says("nonsense"), "refused", 1 + REPAIRS),
        (drafts(stop="refusal"), "refused", 1),
        (drafts(stop="model_context_window_exceeded"), "refused", 1),
        (says("<question>How much?</question>"), "question", 1),
    ],
)
def test_it_knows_when_to_stop(api, ask, reply, outcome, calls):
    assert (ask(reply).outcome, len(api.requests)) == (outcome, calls)


@pytest.mark.parametrize(
    ("status", "words", "calls"),
    [
        (401, "rejected the key", 1),
        (404, "no such model", 1),
        (429, "rate limit", 3),
        (529, "overloaded", 3),
        (200, "not a message", 1),
    ],
)
def test_an_api_error_says_what_to_do(api, ask, status, words, calls):
    with pytest.raises(InputError, match=words):
        ask((status, {"type": "error", "error": {"message": "no"}}))
    assert len(api.requests) == calls


def test_a_passing_rate_limit_is_waited_out(ask):
    assert ask((429, {}), drafts()).outcome == "compiled"


def test_a_time_out_is_reported(ask):
    with pytest.raises(InputError, match="did not answer in time"):
        ask((None, {}), timeout=0.1, retries=0)


def test_only_the_relevant_part_of_a_pack_is_sent():
    sent = briefing.excerpt(load("srd5", scenarios=False).program, "crits deal max damage")
    assert "rule critical_damage" in sent and "add maximum of dice" in sent
    assert "monster warhorse" not in sent and len(sent) < 33_000
