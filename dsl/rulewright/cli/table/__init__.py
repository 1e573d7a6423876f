"""The interactive table behind `rulewright play`."""
