"""A page against a grammar: the automaton, likeness, and recovery where a page deviates."""
