"""Fields, tables and names: the table that a person would make of a grammar. Start with `building`."""
