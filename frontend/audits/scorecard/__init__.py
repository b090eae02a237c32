"""A run's Explanation quality tab, and its part of the report."""
