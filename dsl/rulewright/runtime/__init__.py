"""The interpreter: state, events, dice, questions and the trace. It does no I/O."""
