"""The `rulewright` command: a thin face over the rest of the package."""
