"""Turns a pack into a rulebook: Markdown pages first, then a site built from them by mkdocs."""
