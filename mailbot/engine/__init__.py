"""The recommender itself. It works on arrays and does no input or output."""
