"""A base pack and an overlay that breaks one of its scenarios, for tests of the test runners."""

RULES = "phrase prize -> number: 2\n"
OVERLAY = "replace phrase prize -> number: 3\n"
SCENARIOS = """\
scenario "the \\"prize\\" is 2":
    expect prize == 2

scenario "there is a prize":
    expect prize > 0
"""
