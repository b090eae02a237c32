"""A run's Fairness tab, and its part of the report."""
