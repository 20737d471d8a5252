"""The parts of the default algorithm, which algorithms/default.py puts together and docs/algorithms.md explains."""
