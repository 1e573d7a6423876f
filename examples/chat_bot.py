"""A chat bot's loop. Each line of input is a message, such as `ann: aria attacks orc`.

    python examples/chat_bot.py srd5 game.json

The game is saved after every message, so the bot can be restarted even while a question is open.
"""

from __future__ import annotations

import sys
from pathlib import Path

import rulewright as rw


def reply(game: rw.Game, message: str) -> str:
    if message == "undo":
        return f"Undone: {game.undo()}"
    if message.startswith("actions "):
        return "\n".join(map(str, game.actions(message.removeprefix("actions ")))) or "None."
    result = game.answer(message) if game.question else game.do(message)
    question = result.question
    if question is None:
        return str(result.public())
    whisper = "(privately) " if question.secret else ""
    return f"{whisper}@{question.who or 'GM'} {question.prompt} {'/'.join(question.options)}"


def main(pack: str, file: Path) -> None:
    rules = rw.load(pack)
    game = rw.Game.restore(rules, file.read_bytes()) if file.exists() else rw.Game(rules)
    for line in sys.stdin:
        sender, _, message = line.strip().partition(": ")
        try:
            print(reply(game, message))
        except (rw.Refusal, rw.RuleError, rw.CompileError, rw.InputError) as problem:
            print(f"@{sender} {problem}")
        draft = file.with_suffix(".tmp")
        draft.write_text(game.save(), "utf-8")
        draft.replace(file)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]))
