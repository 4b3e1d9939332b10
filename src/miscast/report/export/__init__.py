"""What a journal asks for: figures, tables, methods, data, an R script and a bundle."""

from miscast.report.export.writing import write_export

__all__ = ["write_export"]
