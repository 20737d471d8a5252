"""A film recommender that you talk to by email."""
