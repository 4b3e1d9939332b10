"""Skew and claims read prompt by prompt, where opposite biases cannot cancel."""
