"""Every diagnostic code, as `rulewright explain` tells it."""

from __future__ import annotations

from typing import NamedTuple


class Code(NamedTuple):
    """`example` gives the diagnostic in a pack that extends srd5, and `fixed` does not."""

    title: str
    explanation: str
    example: str = ""
    fixed: str = ""


CODES: dict[str, Code] = {
    "syntax": Code(
        "A character that the language does not use",
        "Rule files are made of words, numbers, dice, quoted text and a few signs. Text goes in "
        "double quotes, and conditions join with `and`, `or` and `not`.",
        "creature guard, name 'Town guard'",
        'creature guard, name "Town guard"',
    ),
    "indentation": Code(
        "A line is out of place",
        "A line that ends with `:` opens a block. Every line of that block is indented by the same "
        "amount, and nothing else is indented.",
        "creature guard\n    strength 13",
        "creature guard:\n    strength 13",
    ),
    "unclosed": Code(
        "A bracket or quote has no partner",
        'Each `(` and `[` is closed in the same declaration, and each `"` on the same line.',
        "creature guard, strength (10 + 3",
        "creature guard, strength (10 + 3)",
    ),
    "limit": Code(
        "Too long or too deep",
        "Lines and nesting have limits, far above real use, so that no pack can stall the "
        "compiler. Name the parts with `let`, or move them into a phrase.",
        "creature guard, strength " + "(" * 17 + "13" + ")" * 17,
        "creature guard, strength 13",
    ),
    "bad-declaration": Code(
        "A declaration cannot be read",
        "A declaration begins with what it is, then its name. A name is one word, joined with `_`, "
        "and field lines follow it after a comma.",
        "creature town guard",
        "creature town_guard",
    ),
    "redefined": Code(
        "A name is already taken",
        "Each name is declared once across a pack and all that it extends. To change something "
        "that exists, begin with `amend`, `extend` or `replace`.",
        "weapon greatsword, damage 1d12 slashing",
        "amend weapon greatsword, damage 1d12 slashing",
    ),
    "unknown-name": Code(
        "A word means nothing here",
        "It is misspelt, or is declared in a pack or library module that this pack does not use, "
        "or is a field that needs its owner before it, as in `target.hp`.",
        "weapon falchion, damage 2d4 slashng",
        "weapon falchion, damage 2d4 slashing",
    ),
    "unknown-type": Code(
        "Not a type",
        "A type is `number`, `truth`, `text`, `dice`, `list of` a type, or the name of a scale, "
        "kind, event or action.",
        "kind mount:\n    tame: boolean",
        "kind mount:\n    tame: truth",
    ),
    "unknown-field": Code(
        "No such field",
        "A thing has the fields of its kind and of that kind's ancestors. Add one with "
        "`extend kind`, or reach a narrower kind's with `(x as KIND).field`.",
        "phrase might of (who: creature) -> number: who.strenth",
        "phrase might of (who: creature) -> number: who.strength",
    ),
    "unknown-event": Code(
        "No such event",
        "An `on` line begins with the name of an event, an action, a trigger or a `modified` "
        "field.",
        "condition shaky:\n    on atack by bearer: -1",
        "condition shaky:\n    on attack by bearer: -1",
    ),
    "unknown-role": Code(
        "The event has no such role",
        "A role is the word before one of an event's fields, such as `by` or `against`. Test any "
        "other field after `when`.",
        "condition shaky:\n    on attack from bearer: -1",
        "condition shaky:\n    on attack by bearer: -1",
    ),
    "unknown-stage": Code(
        "The event has no such stage",
        "`at` names one of the stages that an event declares or inherits. Without `at`, a rule "
        "runs in the first stage.",
        'rule jeer:\n    on attack at done: note "Is that all?"',
        'rule jeer:\n    on attack at resolved: note "Is that all?"',
    ),
    "wrong-stage": Code(
        "Too early or too late",
        "Some phrases and fields work only in part of an event: damage cannot be halved before it "
        "is rolled. Without `at`, a rule runs in the first stage.",
        "feature padding:\n    on damage to bearer: halve damage",
        "feature padding:\n    on damage to bearer at scaling: halve damage",
    ),
    "no-phrase": Code(
        "No wording fits",
        "Every word is known, but no phrase or action puts them in this order. Follow the nearest "
        "wording, or declare your own with `phrase`.",
        "rule topple:\n    on hit: prone target",
        "rule topple:\n    on hit: target becomes prone",
    ),
    "ambiguous": Code(
        "Two readings fit equally well",
        "A pack's own phrase beats an imported one, a literal word beats a slot, and a narrower "
        "slot beats a wider. Where nothing decides, reword one, add parentheses or give a type. "
        "After `is`, write `a spell` for the kind and `self.spell` for a field.",
        "scale metal: tin, orichalc\nscale coin: groat, orichalc\n"
        "rule mint:\n    on attack: let kept = orichalc",
        "scale metal: tin, orichalc\nscale coin: groat, orichalc\n"
        "rule mint:\n    on attack: let kept: coin = orichalc",
    ),
    "wrong-type": Code(
        "The wrong sort of value",
        "Each field, slot and condition takes one type. Dice are a formula until you `roll` them, "
        "and a number is not a yes or no until you compare it.",
        "rule sting:\n    on hit: target.hp -= 1d4",
        "rule sting:\n    on hit: target.hp -= roll 1d4",
    ),
    "wrong-context": Code(
        "A phrase is used where it has nothing to act on",
        "A phrase declared `during` an event works only while that event is at hand, and one "
        "declared `in` a kind only where a thing of that kind is being described.",
        "phrase shrug it off during damage: cancel\nrule tough:\n    on attack: shrug it off",
        "phrase shrug it off during damage: cancel\nrule tough:\n    on damage: shrug it off",
    ),
    "missing": Code(
        "Something is left out",
        "The line stops before a part that it needs: a value, a key, a reason, or what should "
        "happen.",
        "phrase edge of (who: creature) -> number:\n    if who.hp > 0: return 1",
        "phrase edge of (who: creature) -> number:\n    if who.hp > 0: return 1\n    return 0",
    ),
    "misplaced": Code(
        "A line is in the wrong place",
        "A rule holds `on` lines, and statements go under those. `given` and `expect` belong in "
        "scenarios, and changes to the rules belong in rule files.",
        'rule cheer:\n    note "A hit!"',
        'rule cheer:\n    on hit: note "A hit!"',
    ),
    "no-effect": Code(
        "A line does nothing",
        "It works out a value and then drops it. `==` compares, and `=` changes.",
        "rule slay:\n    on hit: target.hp == 0",
        "rule slay:\n    on hit: target.hp = 0",
    ),
    "read-only": Code(
        "This cannot be changed",
        "Only a field, or a name made with `let`, can stand before `=`. Entries, scale members and "
        "the results of phrases stay as they are.",
        "rule swap:\n    on attack: longsword = greatsword",
        "rule swap:\n    on attack: weapon = greatsword",
    ),
    "cycle": Code(
        "Declarations go round in a circle",
        "A kind cannot be based on itself, and rules cannot each come before the other. Remove one "
        "link.",
        "kind hen is egg\nkind egg is hen",
        "kind hen is egg\nkind egg",
    ),
    "missing-target": Code(
        "There is nothing to change",
        "`amend`, `replace`, `extend` and `remove` name something that the pack or a base "
        "declares. `amend` finds an `on` line by its exact head; `extend` adds a new one.",
        "amend weapon longswrod, damage 1d10 slashing",
        "amend weapon longsword, damage 1d10 slashing",
    ),
    "conflict": Code(
        "Two changes to one thing",
        "File order never decides a rule. Keep one change, or limit them with `when`. Between two "
        "packs, make the one that should win extend the other.",
        "amend weapon longsword, hands 2\namend weapon longsword, hands 0",
        "amend weapon longsword, hands 2",
    ),
    "bad-row": Code(
        "A row does not fit its table",
        "A row of a table gives one key for each of the table's keys, a colon and a value. A row "
        "of a scenario gives one value for each column.",
        "table toll[level: number] -> number:\n    1, 2: 5",
        "table toll[level: number] -> number:\n    1 or 2: 5",
    ),
    "bad-dice": Code(
        "Dice cannot be read",
        "Dice are written like `d20` or `4d6kh3`. A scenario's `dice` line names one die, then its "
        "faces in the order that they are rolled.",
        'scenario "two dice":\n    dice 2d6: 3, 4\n    expect roll 2d6 == 7',
        'scenario "two dice":\n    dice d6: 3, 4\n    expect roll 2d6 == 7',
    ),
    "bad-pack": Code(
        "The file's pack cannot be read",
        "An editor shows this when a file is in no pack, or when its `pack.toml` or a pack that it "
        "extends cannot be used. Until that is mended, only the file's syntax is checked.",
    ),
    "bad-odds": Code(
        "A chance or mean cannot be read",
        "Write the figure as a fraction, a number, or a percentage after `about`.",
        'scenario "a coin":\n    expect chance of roll d2 == 1 is even',
        'scenario "a coin":\n    expect chance of roll d2 == 1 is 1/2',
    ),
    "unknown-id": Code(
        "The ledger has no such requirement",
        "Every id after `cites`, `covers` or `requirement` is a row of a `.tsv` file in the "
        "`ledger` folder of the pack or of a base. `rulewright ledger` imports a list.",
        "amend rule half_on_save:\n    cites fix.half-on-saves",
        "amend rule half_on_save:\n    cites fix.half-on-save",
    ),
    "bad-ledger": Code(
        "A row of the ledger cannot be used",
        "Each row has an id of its own, with no space, comma, colon, quote or `#` in it. Tabs "
        "separate the columns.",
    ),
    "invalid-entry": Code(
        "An entry breaks the pack's own rules",
        "`check` makes a copy of each entry and raises `validation` for it. Rules that listen "
        "report problems with `object that`. Change the entry until none objects.",
        'kind pet:\n    legs: number\n    on validation of self when legs < 0: object that "no"\n'
        "pet cat, legs -4",
        'kind pet:\n    legs: number\n    on validation of self when legs < 0: object that "no"\n'
        "pet cat, legs 4",
    ),
    "never-used": Code(
        "Declared, but never used",
        "No rule, entry or scenario uses this field, option or table. Use it or "
        'remove it. If it is there for other packs, write `waive never-used "why"` in it.',
        "extend kind creature:\n    luck: number",
        "extend kind creature:\n    luck: number\nrule lucky:\n    on attack: +attacker.luck",
    ),
    "never-applied": Code(
        "A condition that nothing applies",
        "Its kind says `must be applied`, and no rule gives it to anyone. Testing for it, removing "
        "it and applying it in a scenario do not count. If only the GM hands it out, write "
        '`waive never-applied "why"` in it.',
        "condition dazed",
        "condition dazed\naction daze (target: creature): target becomes dazed",
    ),
    "never-raised": Code(
        "An event that nobody raises",
        "Nothing raises this event or one based on it, so rules for it never run.",
        "event alarm",
        "event alarm\naction shout: raise alarm",
    ),
    "never-fires": Code(
        "A rule that can never run",
        "Its event is never raised, or its condition contradicts itself.",
        "rule odd:\n    on attack when ranged and not ranged: +1",
        "rule odd:\n    on attack when not ranged: +1",
    ),
    "fires-for-all": Code(
        "A carried rule that is about everybody",
        "A rule of a condition, feature or item hears every creature's events while it is borne. "
        "A role such as `by bearer` limits it.",
        "feature clumsy:\n    on attack: -5",
        "feature clumsy:\n    on attack by bearer: -5",
    ),
    "hides-phrase": Code(
        "A phrase hides an imported one, to no effect",
        "A pack's own phrase or trigger is used by that pack and those that extend it. Imported "
        "rules keep theirs, unless it is replaced.",
        "phrase double dice during damage: double damage",
        "replace phrase double dice during damage: double damage",
    ),
    "circular-value": Code(
        "Formulas depend on each other",
        "Reading any of these fields would go round without end, unless one was set first. Base "
        "one of them on something else.",
        "extend kind creature:\n    wit: number = grit\n    grit: number = wit",
        "extend kind creature:\n    wit: number = 1\n    grit: number = wit\n"
        "rule gritty:\n    on attack: +attacker.grit",
    ),
    "no-expect": Code(
        "A scenario that expects nothing",
        "A snapshot shows that a trace changed, but not that it was ever right. Add an `expect` "
        "with a value worked out from the source.",
        'scenario "an orc":\n    given orc: creature with hp 5',
        'scenario "an orc":\n    given orc: creature with hp 5\n    expect orc.hp == 5',
    ),
    "covers-too-many": Code(
        "A scenario covers more than five requirements",
        "A scenario covers the few rows that it really decides. Split it up.",
    ),
    "bad-waiver": Code(
        "A waiver names no warning",
        "`waive` takes the code of a warning, as `check` prints it. Errors cannot be waived.",
        'kind toy:\n    waive never-usd "Other packs use it."',
        'kind toy:\n    waive never-used "Other packs use it."',
    ),
}
