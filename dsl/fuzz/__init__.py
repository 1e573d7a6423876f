"""Fuzzers. `docs/contributing.md` says how to run them."""
