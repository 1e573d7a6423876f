"""Readings that are well typed either way, and so could go wrong without a word."""

import pytest

RULES = """
    use checks, effects
    extend scale trait: orc, sharp, heavy
    kind blade:
        edge: number
    blade saw, edge 2, traits sharp, heavy
    event ping:
        stages first, second
        heard: text
    extend event ping:
        stage earlier before first
    rule listen:
        on ping: heard = "{heard}default "
        on ping at earlier: heard = "{heard}earlier "
    phrase + (n: number) during ping: heard = "misheard"
    event drill
    rule drilling:
        on drill:
            raise ping:
                on ping at second:
                    raise check:
                        on check:
                            natural = 1
                            +2
    action wave (target: creature)
    phrase grade of (n: number) -> degree: success if n >= 10 else failure
"""
STEPS = {
    "new stops at if": "let old = new saw with edge 9\nexpect (new old if no else old).edge == 9",
    "a name hides a trait": "given orc: creature\nexpect orc is orc",
    "every in is not membership": "let one = new saw\n"
    "expect (first of every blade in [one]) is one",
    "a phrase keeps its sum": "expect grade of 8 + 2 is success",
    "the inner event takes the phrase": "raise drill\nexpect last check.total == 3",
    "a header keeps its list": "expect saw is heavy",
    "an inserted stage is not the default": 'expect (raise ping).heard == "earlier default "',
    "a parameter can be given as its role": "given a, b: creature\na uses wave on b\n"
    "expect last wave.target is b",
}


@pytest.mark.parametrize("steps", STEPS.values(), ids=list(STEPS))
def test_reads_as_an_author_means(make_pack, cli, steps):
    body = "".join(f"    {line}\n" for line in steps.splitlines())
    result = cli("test", make_pack(RULES, f'scenario "s":\n{body}'), "--no-snapshots")
    assert "1 passed" in result.output, result.output
