"""Tabletop game rules as code."""
