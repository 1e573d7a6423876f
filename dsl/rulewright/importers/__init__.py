"""Other tools' creature files, as readable overlay packs."""
