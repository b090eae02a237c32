"""A run's scorecard: the jobs that compute it, and reading it back."""
