"""The HTML report: pages beside what is extracted from them."""
