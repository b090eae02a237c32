"""Cards: one candidate's fields, decision and explanations, as self-contained JSON for lay readers.

The templates in `explanations/` show a card, to auditors and participants alike.
"""
