#!/usr/bin/env python
"""`python manage.py X` is `evenhand X`."""

from evenhand.cli import main

if __name__ == "__main__":
    main()
