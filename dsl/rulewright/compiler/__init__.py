"""Syntax trees to one immutable Program: names, phrases, types, overlays and cross-checks."""
