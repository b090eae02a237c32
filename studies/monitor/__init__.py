"""How a running study is going."""
