"""Fast ways to score rows, each checked against the model itself before it is used."""
