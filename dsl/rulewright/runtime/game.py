"""One game in progress: its state, its journal, and the running of events."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Sized
from operator import itemgetter
from typing import TYPE_CHECKING, Any, TypeVar

from rulewright import limits
from rulewright.compiler.symbols import GAME, type_name
from rulewright.runtime.chance import Chance, Question, Supposed
from rulewright.runtime.dice import Dice
from rulewright.runtime.trace import Tracer, show
from rulewright.runtime.values import UNSET, Function, Refusal, RuleError, Thing, attribute

if TYPE_CHECKING:
    from rulewright.runtime.engine import Engine
    from rulewright.runtime.rules import Handler, Plan, Rules

T = TypeVar("T")
S = TypeVar("S", bound=Sized)
Rider = tuple["Handler", Function, Thing | None]
"""A rule that holds for one use: its place in the order, its code, and whose use it is."""
_ORDER = itemgetter(0)
_SUPPOSED = Supposed()
_MOST_PLANS = 1024


class Table:
    """What a game holds besides its things' fields. It changes through the journal, as they do."""

    frozen = False

    def __init__(self) -> None:
        self.names: dict[str, Any] = {}
        self.in_play: tuple[Thing, ...] = ()
        self.watchers: tuple[Thing, ...] = ()
        """Attached things with a rule that is not tied to their bearer's role in an event."""
        self.serial = 0
        self.observations: tuple[tuple[str, Any], ...] = ()


class Game:
    def __init__(self, engine: Engine, chance: Chance, history: bool = False) -> None:
        self.engine = engine
        self.chance = chance
        self.table = Table()
        self.journal: list[tuple[Any, str, Any]] = []
        self.history: list[Thing] | None = [] if history else None
        """Every event that ran to its end, if asked for."""
        self.stack: list[Thing] = []
        self.riders: tuple[Rider, ...] = ()
        self.rule: Handler | None = None
        self.carrier: Thing | None = None
        """The thing whose rule is running."""
        self.place = ""
        """The field line being applied, as `file:line`."""
        self.steps = limits.STEPS
        self.version = 0
        """Moves whenever the rules that apply to a running event may have changed."""
        self.plans: dict[Any, Plan] = {}
        self.rule_changes = 0
        self.seen: set[tuple[str, int, int]] = set()
        """With a covering engine: where each clause and statement that ran begins."""
        self.director: Any = None
        self.tracer = Tracer(self) if engine.tracing else None
        self.world = self.make(engine.kind(GAME))

    # State

    def make(self, kind: type[Thing]) -> Thing:
        return self.prepare(kind())

    def prepare(self, thing: Thing) -> Thing:
        """Apply the field lines of its kind."""
        if lines := thing.rules.lines:
            self.each(lines)
            tracer = self.tracer
            if tracer:
                tracer.muted += 1
            for line in lines:
                line(self, thing)
            if tracer:
                tracer.muted -= 1
        return thing

    def read(self, thing: Thing, slot: str, *key: Any) -> Any:
        getter = getattr(thing, attribute(slot, "r_"), None)
        return getter(self, *key) if getter else getattr(thing, attribute(slot))

    def put(self, target: Any, name: str, value: Any) -> None:
        if target is None or target.frozen:
            raise self.unchangeable(target)
        self.journal.append((target, name, getattr(target, name)))
        setattr(target, name, value)

    def unchangeable(self, thing: Thing | None) -> RuleError:
        if thing is None:
            return RuleError("this changes a field of nothing; test it with `exists` first")
        return RuleError(f"`{show(self, thing)}` is a catalogue entry; change a `new` copy")

    def attach(self, thing: Thing | None, bearer: Thing | None) -> None:
        """A thing attached to itself is in play."""
        if thing is None or bearer is None:
            raise RuleError("nothing cannot be attached, nor bear anything")
        self.detach(thing)
        above = bearer
        while thing is not bearer and above.bearer not in (None, above):
            above = above.bearer or above
            if above is thing:
                raise RuleError(f"`{show(self, thing)}` cannot be attached to what it bears")
        table = self.table
        self.put(thing, "bearer", bearer)
        self.put(table, "serial", table.serial + 1)
        self.put(thing, "serial", table.serial)
        owner, name = (table, "in_play") if thing is bearer else (bearer, "attachments")
        self.put(owner, name, (*self.each(getattr(owner, name)), thing))
        if thing.rules.watches:
            self.put(table, "watchers", (*table.watchers, thing))
        self._moved(thing)

    def detach(self, thing: Thing | None) -> None:
        if thing is None or thing.bearer is None:
            return
        table = self.table
        lists = [(table, "in_play") if thing.bearer is thing else (thing.bearer, "attachments")]
        for owner, name in lists + [(table, "watchers")] * thing.rules.watches:
            self.put(
                owner, name, tuple(t for t in self.each(getattr(owner, name)) if t is not thing)
            )
        self.put(thing, "bearer", None)
        self._moved(thing)

    def _moved(self, thing: Thing) -> None:
        if thing.rules.handlers or thing.attachments:
            self.version += 1
            self.rule_changes += 1
            self.plans.clear()

    # Transactions

    def transact(self, work: Callable[[], T]) -> T:
        """Run `work` as one action. If it stops for any reason, nothing has changed."""
        self.steps = limits.STEPS
        self.journal.clear()
        mark = self.mark()
        try:
            return work()
        except BaseException as error:
            self.rollback(mark)
            raise self.engine.explained(error) from None

    def mark(self) -> tuple[Any, ...]:
        tracer = self.tracer
        return (
            len(self.journal),
            len(self.history or ()),
            len(self.stack),
            (self.riders, self.rule, self.carrier, self.chance),
            self.rule_changes,
            tracer and (tracer.depth, tracer.muted),
        )

    def rollback(self, mark: tuple[Any, ...]) -> None:
        entries, events, depth, context, rule_changes, tracing = mark
        journal = self.journal
        while len(journal) > entries:
            setattr(*journal.pop())
        del self.stack[depth:], (self.history or [])[events:]
        self.riders, self.rule, self.carrier, self.chance = context
        if rule_changes != self.rule_changes:
            self.plans.clear()
        if self.tracer:
            self.tracer.depth, self.tracer.muted = tracing

    def suppose(self, work: Callable[[], T]) -> T:
        """What `work` gives, leaving no mark on the game, its dice or its trace."""
        mark = self.mark()
        self.chance = _SUPPOSED
        if self.tracer:
            self.tracer.muted += 1
        try:
            return work()
        finally:
            self.rollback(mark)

    def is_possible(self, action: Thing | None) -> bool:
        """Whether an action would get past its requirements and its cost."""
        try:
            return action is not None and bool(self.suppose(lambda: self.run(action, (), "paying")))
        except Refusal:
            return False

    def refusal(self, reason: str) -> Refusal:
        return Refusal(reason, self.rule.name if self.rule else "")

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise RuleError(f"one action took more than {limits.STEPS:,} steps" + self._cycle())

    def each(self, items: S) -> S:
        """`items`, after paying for a pass over them."""
        self.steps -= len(items)
        if self.steps < 0:
            self.spend(0)
        return items

    def _cycle(self) -> str:
        names = [type_name(event.key) for event in self.stack]
        start = max((i for i, name in enumerate(names[:-1]) if name == names[-1]), default=0)
        rule = f", in the rule `{self.rule.name}`" if self.rule else ""
        return f": {' -> '.join(names[start:])}{rule}" if names else ""

    # Events

    def run(
        self, event: Thing | None, riders: tuple[tuple[Handler, Function], ...] = (), last: str = ""
    ) -> Thing:
        """Take an event through its stages, or only as far as the stage `last`."""
        if event is None or event.frozen:
            raise RuleError("there is no action or event here to perform")
        rules, stack = event.rules, self.stack
        outer = self.rule, self.carrier, self.riders
        stack.append(event)
        if len(stack) > limits.TRIGGER_DEPTH:
            deep = f"events set each other off over {limits.TRIGGER_DEPTH} deep"
            raise RuleError(deep + self._cycle())
        if rules.needs_settling:
            riders += rules.settle(self, event)
        if riders or self.riders or last or self.tracer:
            self._run_in_full(event, riders, last)
        else:
            self._dispatch(event, self.plans.get(rules.roles(event)) or self.plan(event))
        stack.pop()
        self.rule, self.carrier, self.riders = outer
        if self.history is not None and not event.cancelled:
            self.history.append(event)
        return event

    def _run_in_full(
        self, event: Thing, riders: tuple[tuple[Handler, Function], ...], last: str
    ) -> None:
        rules, tracer = event.rules, self.tracer
        if rules.is_action:
            self.riders = tuple(r for r in self.riders if r[2] is None or r[2] is event.actor)
        self.riders += tuple((handler, code, rules.owner(event)) for handler, code in riders)
        opened = tracer.open(event) if tracer else 0
        self._dispatch(event, self.plan(event, last), last)
        if tracer:
            tracer.close(event, opened)

    def _dispatch(self, event: Thing, plan: Plan, last: str = "") -> None:
        while True:
            self.steps -= 10 + len(plan)
            if self.steps < 0:
                self.spend(0)
            version = self.version
            for order, self.rule, code, carrier in plan:
                self.carrier = carrier
                code(self, carrier, event)
                if self.version != version:
                    if event.cancelled:
                        return
                    plan = self.plan(event, last)
                    plan = plan[bisect_right(plan, order, key=_ORDER) :]
                    break
            else:
                return

    def plan(self, event: Thing, last: str = "") -> Plan:
        """The rules that can apply to an event, in order. No others are visited."""
        rules = event.rules
        key = rules.roles(event)
        plan = self.plans.get(key)
        if plan is None:
            if len(self.plans) > _MOST_PLANS:
                self.plans.clear()
            plan = self.plans[key] = rules.plan(self, event)
        if self.riders:
            plan = _with_riders(plan, self.riders, rules)
        return (
            [entry for entry in plan if entry[0][0] <= rules.stages.index(last)] if last else plan
        )

    def within(self, riders: tuple[tuple[Handler, Function], ...], work: Callable[[], T]) -> T:
        outer = self.riders
        self.riders += tuple((handler, code, None) for handler, code in riders)
        result = work()
        self.riders = outer
        return result

    # Chance and choice

    def roll(self, dice: Dice, single_faces: bool = False) -> Any:
        if not dice.count:
            return () if single_faces else dice.flat
        self.steps -= dice.count
        if self.tracer is None or self.tracer.muted:
            return self.chance.faces(dice) if single_faces else self.chance.total(dice)
        drawn: list[int] = []

        def die(sides: int) -> int:
            drawn.append(self.chance.die(sides))
            return drawn[-1]

        result = dice.faces(die) if single_faces else dice.total(die)
        outcome = "" if single_faces or drawn == [result] else f" = {result}"
        self.tracer.say("roll", f"{dice}: {show(self, tuple(drawn))}{outcome}")
        return result

    def ask(
        self, type_: str, who: Thing | None, prompt: str, options: Any, default: Any = UNSET
    ) -> Any:
        """A choice among fewer than two options is not put to anyone."""
        if options is not None and len(options) < 2:
            return options[0] if options else self.engine.zero(type_)
        options = (True, False) if type_ == "truth" else options
        rule = self.rule.name if self.rule else ""
        answer = self.chance.answer(Question(who, prompt, type_, options, default, rule))
        if self.tracer:
            asked = show(self, who) if who else "GM"
            self.tracer.say("question", f"{asked}: {prompt} {show(self, answer)}")
        return answer


def _with_riders(plan: Plan, riders: tuple[Rider, ...], rules: Rules) -> Plan:
    """Riders join the plan. What they or a carried rule set off is no part of their use."""

    def apart(code: Function) -> Function:
        def run(game: Game, thing: Thing | None, event: Thing) -> None:
            game.riders = ()
            code(game, thing, event)
            game.riders = riders

        return run

    joined = [
        (order, handler, apart(code) if thing and handler.holder != "self" else code, thing)
        for order, handler, code, thing in plan
    ]
    joined += [
        ((*rules.order(handler), 0, i), handler, apart(code), None)
        for i, (handler, code, _) in enumerate(riders)
        if handler.event in rules.lineage
    ]
    return sorted(joined, key=_ORDER)
