"""A run's fairness results: the jobs that compute them, and reading them back."""
