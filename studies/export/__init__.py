"""A study's data as files. `files` is the way in."""
