"""Text that could compile and mean something else, is refused, or made to mean what it says."""

import textwrap

import pytest

from rulewright.packs.loader import load

RULES = """
    use checks, hit_points, durations, items
    extend scale trait: charm
    extend scale damage_type: fire
    scale size: small < large
    kind charm is item
    item sword
    item knife
    condition prone, not stacks
    extend kind creature:
        ac: number = 10, modified by tally
        cell[n: number]: number
        marks: list of number
    event alarm:
        stages heard
        with cause: thing
    action beckon (foe: creature):
        bonus: number
    phrase ring during alarm: cause = nothing
    phrase heads of (items: list of T) -> list of T: [first of items]
    phrase highest of (numbers: list of number) -> number: 99
"""
TAUNT = "action taunt (foe: creature):\n    requires "
AGAINST = 'phrase test against [dc] (n: number): note "{n}"\n'
REFUSED = {
    "rule r:\n    on damage: halve damage": "wrong-stage",
    "rule r:\n    on hurt: add 5 fire": "wrong-stage",
    "phrase best of (crowd: list of T) -> T: crowd": "wrong-type",
    'phrase spoil (crowd: list of T) -> list of T: ["text"]': "wrong-type",
    "phrase like (one: T) -> T:\n    let other: T = 5\n    return other": "wrong-type",
    'action wave (target: creature)\nscenario "s":\n given a: creature\n expect wave a': "missing",
    "rule r:\n    on check when succeeded: stop": "wrong-stage",
    "rule r:\n    on check when natural == 1: stop": "wrong-stage",
    "rule r:\n    on check when outcome is failure: stop": "wrong-stage",
    "rule r:\n    on check at resolved: advantage": "wrong-stage",
    "phrase early during alarm before hearing: stop": "unknown-stage",
    "rule r:\n    on check: -4 + dc": "ambiguous",
    "rule r:\n    on alarm when cause is charm: stop": "ambiguous",
    "effect e:\n    charm: charm\n    on alarm with charm: stop": "ambiguous",
    "phrase p -> truth: any n in [1] where n > 1 or yes": "ambiguous",
    "phrase p -> truth: yes and any n in [1] where n > 1 or yes": "ambiguous",
    "phrase p -> truth: not any n in [1] where n > 1 and yes": "ambiguous",
    "phrase p (who: creature): who.ac = who.ac + 1": "misplaced",
    "rule r:\n    on alarm: cancelled = yes": "read-only",
    'phrase stop bleeding: note ""': "redefined",
    "kind table": "redefined",
    "extend scale size: minuscule": "misplaced",
    "scale mood: a < b, c": "misplaced",
    "event e:\n    stages one, one": "redefined",
    "phrase p:\n    repeat 3: stop": "missing",
    "table t[n: number] -> number:\n    else if n > 3: 4": "bad-row",
    "table t[n: number] -> number:\n    1: 2: junk": "misplaced",
    "kind k:\n    n: number = 1: junk": "misplaced",
    "kind k:\n    n: number, modified whatever tally": "bad-declaration",
    "trigger t: alarm: junk": "misplaced",
    "phrase p:\n    let x: number = 1: junk": "misplaced",
    "remove item knife:\n    hands 2": "misplaced",
    "rule r:\n    before rule utter junk roll_check": "unknown-name",
    'scenario "s":\n    expect alarm happened 1 banana': "misplaced",
    'scenario "s":\n    expect alarm never happened before': "misplaced",
    "phrase p:\n    if no: stop" + "\n    else if no: stop" * 400: "limit",
    AGAINST + "phrase p (dc: number): test against dc + 5": "ambiguous",
    AGAINST + "rule r:\n    on check: test against dc - 2": "ambiguous",
    TAUNT + "foe is not actor and " * 6 + "foe is not acter": "unknown-name",
}
MEANT = {
    "a product is rounded up whole": "expect 10 * 1 / 3 rounded up == 4",
    "a sign may come after an action's wording": """
        given a: creature
        a beckons a, traits charm, bonus -1 + 3
        expect last beckon.bonus == 2""",
    "a quotient counts dice": "expect maximum of (6 / 2 d 6) == 18",
    "a copy is its entry": """
        given a: creature with holding sword
        let own = first of a.gear
        expect own in [knife, sword] and own not in [knife] and own == sword and own != knife
        expect sword in a.gear and knife not in a.gear""",
    "a `where` that is only an `in` still filters": """
        let found = 0
        for each_one in [knife, sword] where each_one in [sword]: found += 1
        expect found == 1 and (first it in [knife, sword] where it in [sword]) == sword""",
    "an article picks the kind": """
        let trinket: thing = new item with traits charm
        expect trinket is not a charm and (new charm) is a charm""",
    "what is unset does not exist": """
        given a: creature
        expect not (a.gear exists or a.side exists or a.cell[1] exists or (0 d 6) exists)
        expect [1] exists and "x" exists and 3 exists and d6 exists and small exists""",
    "an entry cannot be ended": 'expect refusal "loses prone": end prone',
    "no time at all runs out": """
        given a: creature
        a becomes prone for 0 rounds
        1 second passes
        expect a is not prone""",
    "what does not stack": """
        given a: creature with is prone
        a becomes prone
        expect count of a.attachments == 1""",
    "a pack's phrase hides the library's": """
        given a: creature with is prone 2
        expect highest of [1] == 99 and a's prone value == 2""",
    "a cell is one value": "rows lost:\n    8 + 4\nexpect 20 - lost == 8",
    "a key is found once": """
        given a: creature
        dice d4: 3
        a.cell[roll d4] += 1
        expect a.cell[3] == 1""",
    "empty text sorts": 'expect (first t in ["b", ""] sorted by t) == ""',
    "a rehearsal keeps its names": """
        if yes:
            let n = 0
            try:
                n = 5
                refuse "no"
            expect refusal "no":
                n += 0
                refuse "no"
            expect n == 5""",
    "a sum of measures in a row stays whole": """
        rows lost:
            1 hour - 10 minutes
        expect 1 hour - lost == 10 minutes""",
    "the ends of an empty list are not set": """
        let numbers: list of number = []
        let squares: list of list of number = []
        let texts: list of text = []
        expect (first of numbers) + (last of numbers) + 1 == 1
        expect count of (first of squares) == 0 and (first of texts) != "a" """,
    "nothing is as many steps away as a scale's first member": """
        let unknown: size = nothing
        expect large - unknown == 1 and unknown - large == -1""",
    "a loop of notes still rolls": 'dice d4: 2\nfor i in 1 to roll d4: note "."\nexpect yes',
    "long lines go on": """
        given a: creature
        let n = 1 if a is prone
            else 2
        expect any m in [n]
            where m == 2""",
}
BROKEN = {
    "let a: creature = nothing\nchange a: marks 1": "a field of nothing",
    "given a: creature\nexpect sum of heads of a.marks == 0": "holds `nothing`",
    "change ongoing alarm: ring": "a field of nothing",
    "let n = 999999999999999999\nn += 999999999999999999": "limit",
}


def scenario(steps):
    body = textwrap.indent(textwrap.dedent(steps).strip("\n"), "    ")
    return f'scenario "s":\n{body}\n'


@pytest.mark.parametrize(("text", "code"), REFUSED.items(), ids=range(len(REFUSED)))
def test_is_refused(make_pack, text, code):
    errors = load(make_pack(RULES, files={"more.rules": text})).errors
    assert [error.code for error in errors] == [code]


def test_a_tangled_line_is_given_up_with_advice(make_pack):
    text = TAUNT + "foe is not actor and " * 15 + "foe is not acter"
    (error,) = load(make_pack(RULES, files={"more.rules": text})).errors
    assert "too tangled" in error.message and "Split it" in error.help


def test_a_stray_comma_is_named_when_it_draws_in_the_next_line(make_pack):
    text = scenario("given a: creature with hp 3,\nexpect yes")
    (error,) = load(make_pack(RULES, text)).errors
    assert "ends in a comma" in error.help


@pytest.mark.parametrize("steps", MEANT.values(), ids=list(MEANT))
def test_means_what_it_says(make_pack, cli, steps):
    result = cli("test", make_pack(RULES, scenario(steps)), "--no-snapshots")
    assert "1 passed" in result.output, result.output


@pytest.mark.parametrize(("steps", "words"), BROKEN.items())
def test_fails_with_a_message(make_pack, cli, steps, words):
    result = cli("test", make_pack(RULES, scenario(steps)), "--no-snapshots")
    assert result.exit_code == 1
    assert words in result.output, result.output
