"""The compiler that asks Claude. A reply is untrusted text, and can only ever become rules."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rulewright.diagnostics import InputError
from rulewright.fixes import briefing
from rulewright.fixes.checking import Checked
from rulewright.fixes.drafts import QUESTION, REFUSED, Declined, Draft, Request, Unsound
from rulewright.fixes.proposals import Compiler, Judge, by_patterns, printable
from rulewright.packs.loader import Loaded

if TYPE_CHECKING:
    from anthropic import Anthropic
    from anthropic.types import Message, MessageParam

MODEL = "claude-sonnet-5-6"
REPAIRS = 3
_TOKENS = 16_000
_ADVICE = {
    401: "The API rejected the key. Check ANTHROPIC_API_KEY",
    402: "The account cannot pay for the request. Check its billing",
    403: "The key may not use this model. Check its permissions",
    404: "The API knows no such model or address. Check `--model` and `--base-url`",
    429: "The API's rate limit was reached, and retries did not help. Wait a while",
    529: "The API is overloaded. Try again later",
}


def chosen(offline: bool, model: str | None = None, base_url: str | None = None) -> Compiler:
    """Claude where there is a key, and otherwise the pack's patterns."""
    key = os.environ.get("ANTHROPIC_API_KEY", "").strip()
    if offline or not key:
        return by_patterns
    if not (key.isascii() and key.isprintable()):
        raise InputError("ANTHROPIC_API_KEY holds characters that no key has. Copy it again.")
    return Claude(key, model or MODEL, base_url)


@dataclass(frozen=True, repr=False)
class Claude:
    key: str
    model: str = MODEL
    base_url: str | None = None
    timeout: float = 300
    retries: int = 2
    """The SDK's own, with back-off: for rate limits, overload, time-outs and lost connections."""

    def __call__(self, loaded: Loaded, request: Request, judge: Judge) -> Checked:
        messages: list[MessageParam] = [{"role": "user", "content": briefing.task(loaded, request)}]
        with self._client() as client:
            for _ in range(1 + REPAIRS):
                reply = self._ask(client, messages)
                text = printable("".join(b.text for b in reply.content if b.type == "text"))
                try:
                    _require_whole(reply)
                    return judge(_draft(text, self.model))
                except Unsound as error:
                    problem = str(error)
                messages.append({"role": "assistant", "content": text.strip() or "(nothing)"})
                messages.append({"role": "user", "content": f"{problem}\nReply again, in full."})
        raise Declined(f"No change passed the checks, after {REPAIRS} repairs. {problem}", REFUSED)

    def _client(self) -> Anthropic:
        try:
            from anthropic import Anthropic
        except ImportError:
            raise InputError(
                "Asking Claude needs `pip install 'rulewright[fix]'`. Or pass `--offline`."
            ) from None
        return Anthropic(
            api_key=self.key, base_url=self.base_url, timeout=self.timeout, max_retries=self.retries
        )

    def _ask(self, client: Anthropic, messages: list[MessageParam]) -> Message:
        import anthropic

        try:
            reply = client.messages.create(
                model=self.model, max_tokens=_TOKENS, system=briefing.system(), messages=messages
            )
            if isinstance(getattr(reply, "content", None), list):
                return reply
            problem = "The reply is not a message. Check `--base-url`"
        except anthropic.APITimeoutError:
            problem = "The API did not answer in time. Try again"
        except anthropic.APIConnectionError:
            problem = "The API cannot be reached. Check the network and `--base-url`"
        except anthropic.APIStatusError as error:
            other = f"The API failed ({printable(error.message)[:300]}). Try again"
            problem = _ADVICE.get(error.status_code, other)
        except (anthropic.AnthropicError, ValueError):
            problem = "The reply cannot be read. Check `--base-url`"
        raise InputError(f"{problem}, or pass `--offline`. Nothing was written.")


def _require_whole(reply: Message) -> None:
    if reply.stop_reason == "refusal":
        raise Declined("Claude declined to answer. Reword the fix, or pass `--offline`.", REFUSED)
    if reply.stop_reason == "model_context_window_exceeded":
        raise Declined("The request is too long for this model. Choose another.", REFUSED)
    if reply.stop_reason != "end_turn":
        raise Unsound(f"The reply was cut off ({reply.stop_reason}). Keep it shorter.")


def _draft(text: str, model: str) -> Draft:
    tags = ("question", "refusal", "change", "scenario", "reading")
    found = (re.search(rf"<{tag}>(.*?)</{tag}>", text, re.S) for tag in tags)
    question, refusal, change, scenario, reading = (m[1].strip() if m else "" for m in found)
    if question or refusal:
        raise Declined(question or refusal, QUESTION if question else REFUSED)
    if not (change and scenario and reading):
        raise Unsound("The reply needs a <change>, a <scenario> and a <reading>.")
    return Draft(change, scenario, " ".join(reading.split()), model)
