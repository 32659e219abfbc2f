"""One table of observed fields, and the questions that are asked of it. Start at `observed.py`, then `judge.py`."""
