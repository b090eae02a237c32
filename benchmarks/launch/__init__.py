"""Launch-day trials, on loopback. Run each from the project's root with `python -m`."""
