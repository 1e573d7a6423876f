"""What a GM writes before learning the language gets advice that leads to a line that reads."""

from rulewright.packs.loader import load

STEPS = {
    "given a1: player with max hp 20": "Write `max_hp 20`.",
    "given a2: player with 20 hp": "Write `hp 20`.",
    "given a3: player with str 16": "Did you mean `strength`?",
    "given a4: goblin, 5 ft from aria": "Write `goblin with 5 ft from aria`.",
    "given a5: fighter": "Name one, such as `creature`.",
    "aria drinks a potion of healing": "Write `aria drinks potion_of_healing`.",
    "aria takes 5 damage": "Choose from: acid, bludgeoning",
    "aria takes 5": "Write it as `(amount: dice) (type: damage_type)",
    "expect aria.bonus_action == 0": "`aria.left[bonus_action]`",
}


def test_each_slip_in_a_scenario_gets_its_own_advice(make_pack):
    text = "".join(f'scenario "{step}":\n    given aria: player\n    {step}\n' for step in STEPS)
    errors = load(make_pack(text, extends="srd5")).errors
    for error, advice in zip(errors, STEPS.values(), strict=True):
        assert advice in error.help, error.message


def test_a_cost_among_the_steps_is_sent_to_the_first_line(make_pack):
    rules = """
        amend action drink:
            costs 1 bonus action

        amend action dash:
            costs 1 bonus_action
    """
    errors = load(make_pack(rules, extends="srd5"), scenarios=False).errors
    assert [error.code for error in errors] == ["misplaced"] * 2
    assert all("`action NAME, costs 1 bonus_action`" in error.help for error in errors)


def test_a_trailing_number_is_not_taken_for_the_size_of_an_area(make_pack):
    text = 'scenario "x":\n    given aria: player\n    expect aria has exhaustion 1\n'
    (error,) = load(make_pack(text, extends="srd5")).errors
    assert "shape" not in error.message
