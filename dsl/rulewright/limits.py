"""Bounds on what a pack may ask for. Each is far above real use; past it comes a clear refusal."""

FILE_BYTES = 2_000_000
LINE_TERMS = 400
EXPRESSION_TERMS = 80
NESTING = 16
SCENARIO_LINES = 20_000
ERRORS = 100
DICE = 10_000
SIDES = 1_000_000
INTEGER = 10**18
COLLECTION = 100_000
STEPS = 2_000_000
TRIGGER_DEPTH = 60
