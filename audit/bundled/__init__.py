"""A generated hiring case whose true merit and planted bias are known."""
