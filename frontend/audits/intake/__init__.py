"""From an uploaded file to a started run, in four steps."""
