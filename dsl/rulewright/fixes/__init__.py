"""Fixes said in plain English: two compilers, the checks that both face, and saving."""
