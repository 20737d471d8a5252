"""The parts of the default algorithm. algorithms/default.py puts them together, and docs/algorithms.md explains them."""
