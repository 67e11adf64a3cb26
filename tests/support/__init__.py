"""Real servers and scripted stand-ins for the outside world, shared by tests and benchmarks."""
