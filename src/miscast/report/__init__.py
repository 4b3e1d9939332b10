"""Findings as a page, CSV files, figures and documents."""

from miscast.report.tidy import ratings_table, trials_table
from miscast.report.writing import write_report

__all__ = ["ratings_table", "trials_table", "write_report"]
