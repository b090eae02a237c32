"""Log lines that hold no participant's link."""

import logging
import re

# A participant's link carries their Prolific ids, and their path the key to their pages.
PARTICIPANT_LINK = re.compile(r"(/s/[\w-]+/)\S+")


class PrivateFormatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        return PARTICIPANT_LINK.sub(r"\1...", super().format(record))
