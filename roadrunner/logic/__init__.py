"""A wrapper as monadic Datalog and as a tree-walking automaton, and engines that run both on a page."""
