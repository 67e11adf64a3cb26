"""Looking inside a run of any kind: its tree, its calls, its replay and its forks."""
