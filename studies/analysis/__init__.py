"""From answers to findings. `sections.analyse` is the way in."""
