"""Reading tables as people save them. What could be read in two ways is an error that says so. No Django."""

from orchestration.tables.cells import Doubtful, Rewritten
from orchestration.tables.grid import TableError
from orchestration.tables.reader import Hints, Table, read_table

__all__ = ["Doubtful", "Hints", "Rewritten", "Table", "TableError", "read_table"]
