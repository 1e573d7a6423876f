"""Source text to syntax tree. The only package that imports textX."""
