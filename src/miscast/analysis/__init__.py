"""From ratings to findings, one file an analysis."""
