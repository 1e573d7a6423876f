"""A program that uses all of the API. It runs in the folder that holds it."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import rulewright as rw


@contextmanager
def raising(kind):
    caught = []
    try:
        yield caught
    except kind as error:
        caught.append(error)
    assert caught, f"no {kind.__name__}"


rules = rw.load(pack=Path("vault"))
assert isinstance(rules, rw.Ruleset) and (rules.name, rules.version) == ("vault", "1.2.0")
assert rules.entries(kind="blade") == ["dirk"]

game = rw.Game(rules=rules, seed=7, physical_dice=False, defaults=False)
assert game.rules is rules and not game.physical_dice and not game.defaults
game.create(name="ana", kind="thief", fields={"wearing": "cloak", "holding": ["charm"]})
game.create("bo", "thief", {"motto": "Mine", "knack": "2d4", "grudge": {"ana": 2}, "hp": 15})
assert game.names == ["ana", "bo"] and game.read(expression="every thief") == ["ana", "bo"]
assert game.read("bo.grudge[ana]") == 2 and game.read("bo.mood") == "wary"
assert game.sheet(name="bo")["motto"] == "Mine"

why = game.why(expression="luck", of="ana")
assert isinstance(why, rw.Explanation) and (why.label, why.value, why.base) == ("luck", 3, 1)
assert all(isinstance(each, rw.Modifier) for each in why.modifiers)
assert {(m.amount, m.type, m.origin, m.counts) for m in why.modifiers} == {
    (2, "gear", "cloak", True),
    (1, "gear", "charm", False),
}
why = game.why("bear_trap.price")
assert "rusty" in why.formula and why.pack == "vault" and why.inputs and not why.adjustments

(stab,) = (a for a in game.actions(actor="ana", name="stab") if a.line == "ana stabs bo")
assert isinstance(stab, rw.Action) and (stab.name, stab.actor) == ("stab", "ana")
assert dict(stab.arguments) == {"target": "bo"} and not stab.needs
game.do(line="dice d20: 11")
game.do("dice d6: 4")
result = game.act(stab)
assert isinstance(result, rw.Result) and result.question is None and game.read("bo.hp") == 10
assert "bo.hp: 15 -> 10" in str(result) and result.public().steps == result.steps
(step,) = (each for each in result.steps if each.text == "bo.hp: 15 -> 10")
assert isinstance(step, rw.Step) and step.depth > 0 and not step.secret and not step.overrides
assert (step.kind, step.rule, step.pack) == ("change", "lose_hit_points", "stdlib")
assert step.as_json()["text"] == step.text
assert game.undo() == "ana stabs bo" and game.read("bo.hp") == 15

game.physical_dice = True
game.act(stab)
question = game.act("haggle", "ana", target="bo").question
assert isinstance(question, rw.Question) and question == game.question
assert (question.who, question.prompt, question.type) == ("bo", "Hear ana out?", "truth")
assert (question.options, question.default) == (("yes", "no"), "yes")
assert question.rule == "haggle" and not question.secret
with raising(rw.InputError):
    game.answer("perhaps")
assert game.answer(True).question.type == "number"
game = rw.Game.restore(rules=rules, text=game.save())
assert game.set_aside == "" and game.answer().question.who is None
assert game.choose(position=2).question.type == "text"
assert game.answer("Deal").question.type == "die"
assert game.answer(3).question is None and game.read("bo.café") == 8
assert game.scenario(title="a deal").startswith('scenario "a deal":')

game.do("place ana 10 ft from bo")
with raising(rw.Refusal) as caught:
    game.act(stab)
assert (caught[0].reason, caught[0].rule) == ("bo is out of reach", "stab")
with raising(rw.RuleError) as caught:
    game.do("ana.plan.unlisted = yes")
assert caught[0].message and hasattr(caught[0], "place")
with raising(rw.CompileError) as caught:
    game.do("ana.lucck = 2")
found = caught[0].diagnostics[0]
assert isinstance(found, rw.Diagnostic) and found.severity == "error" and not found.related
assert "luck" in found.help and found.message and found.as_json()["code"] == found.code
assert isinstance(found.place.file, str) and found.place.line > 0 and found.place.column > 0
with raising(rw.SaveError) as caught:
    rw.Game.restore(rules, "{")
assert isinstance(caught[0], rw.InputError)

with ThreadPoolExecutor(1) as pool:
    (brawl,) = rw.simulate(file="brawl.rules", pack="vault", runs=3, seed=1, executor=pool)
assert brawl["results"]["winner"]["observations"] == 3
