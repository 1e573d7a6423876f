"""The workbench: reading, fixing and approving packs in a browser."""
