"""Choosing, on validation seeds, how strongly and how often each group's requests are steered."""
