"""Reading and writing users' tables: the only place in the product that does either."""

from miscast.tables.reading import TABLE_SUFFIXES, read_sheets, read_table
from miscast.tables.table import Table, header_key, same_header
from miscast.tables.writing import write_csv

__all__ = ["TABLE_SUFFIXES", "Table", "header_key", "read_sheets", "read_table", "same_header", "write_csv"]
