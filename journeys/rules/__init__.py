"""How a conversation works, as plain functions over plain data. Nothing here imports Django."""
