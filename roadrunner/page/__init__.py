"""Bytes to a well-formed tree, and the tree to tokens. Knows nothing of wrappers."""
