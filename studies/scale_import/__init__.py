"""Published scales, from a CSV or Excel table or a Qualtrics QSF file."""
