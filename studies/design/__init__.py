"""A study as data: its types, its YAML form, its tables, and how it is frozen."""
