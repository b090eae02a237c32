"""From a research question to a runnable draft."""
