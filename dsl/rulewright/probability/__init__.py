"""Distributions: of dice by arithmetic, and of anything else by following every branch."""
