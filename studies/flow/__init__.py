"""A participant's way through a frozen study. The site and the simulator share all of it."""
