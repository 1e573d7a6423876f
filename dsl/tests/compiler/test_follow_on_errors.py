"""A mistake in one line does not break the explanation of the next."""


def test_a_name_whose_value_was_a_mistake_can_be_used_in_a_phrase(make_pack, cli):
    rules = """
        effect hex:
            on start:
                let loss: condition = ask source "Which?" from [blinded, deafened]
                bearer becomes loss from source while self lasts
    """
    result = cli("check", make_pack(rules, extends="srd5"))
    assert result.exit_code == 1
    assert "`source` belongs both to the event and to the thing" in result.output
