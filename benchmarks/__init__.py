"""Speed, memory and accuracy beside peers. Run one with `python -m benchmarks.NAME --help`."""
