"""Findings as a page, CSV files, figures and documents."""

from miscast.reporting.tidy import ratings_table, trials_table
from miscast.reporting.writing import write_report

__all__ = ["ratings_table", "trials_table", "write_report"]
