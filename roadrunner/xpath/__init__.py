"""XPath 1.0 for what a wrapper extracts, worked out from its grammar alone."""
