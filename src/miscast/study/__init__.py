"""The study file and what follows from it alone."""
