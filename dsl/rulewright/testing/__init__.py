"""Scenarios, snapshots, the requirement ledger and mutation testing."""
