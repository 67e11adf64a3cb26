"""How a team works, as plain functions over plain data. Nothing here imports Django."""
