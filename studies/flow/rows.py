"""The statements behind every participant's page, written out.

The ORM takes longer to compose one than the database takes to run it, and would do so while it
holds SQLite's one write lock.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model

from studies.models import Participant

Statement = tuple[str, list[Any]]
PARTICIPANTS = Participant._meta.db_table


def participant_with_key(key: str) -> Participant | None:
    found = Participant.objects.raw(f'SELECT * FROM {PARTICIPANTS} WHERE "key" = %s', [key])
    return next(iter(found), None)


def moving_on(participant: Participant, changes: Mapping[str, Any]) -> Statement:
    """An update that matches no row if the participant has left this page meanwhile."""
    fields = [Participant._meta.get_field(name) for name in changes]
    assignments = ", ".join(f'"{field.name}" = %s' for field in fields)
    unmoved = [participant.pk, participant.page, participant.attempt, Participant.Status.ACTIVE]
    return (
        f"UPDATE {PARTICIPANTS} SET {assignments} "
        "WHERE id = %s AND page = %s AND attempt = %s AND status = %s",
        [*_stored(fields, list(changes.values())), *unmoved],
    )


def inserting(rows: Sequence[Model]) -> Statement:
    """For new rows of one table."""
    table = rows[0]._meta
    fields = [field for field in table.concrete_fields if not field.primary_key]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    marks = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * len(rows))
    values = [getattr(row, field.attname) for row in rows for field in fields]
    return (
        f"INSERT INTO {table.db_table} ({columns}) VALUES {marks}",
        _stored(fields * len(rows), values),
    )


def _stored(fields: Sequence[Any], values: Sequence[Any]) -> list[Any]:
    database = connections[DEFAULT_DB_ALIAS]
    return [f.get_db_prep_save(value, database) for f, value in zip(fields, values, strict=True)]
