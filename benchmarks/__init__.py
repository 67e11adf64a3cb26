"""Each module is one command: python -m benchmarks.NAME. docs/benchmarks has the methods and figures."""
