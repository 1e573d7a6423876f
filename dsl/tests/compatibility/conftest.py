"""Keeps the pytest plugin, and so `--snapshot-update`, away from the stored packs."""

collect_ignore = ["stored"]
