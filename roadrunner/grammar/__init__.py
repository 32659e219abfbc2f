"""The union-free regular expression: its terms, its notation, its file form and its automaton."""
