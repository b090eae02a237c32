"""The one error that every interface shows to its user instead of a traceback."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from explainers.characters import all_storable


@dataclass(frozen=True)
class Setting:
    """The place in a message where a setting would help. Each interface words it for itself.

    Names are spelt as in a schema file. `usage` is what follows the option on a command line.
    """

    name: str
    or_else: str = ""
    usage: str = ""

    @property
    def option(self) -> str:
        names = filter(None, (self.name, self.or_else))
        return " or ".join(f"--{name.replace('_', '-')}" for name in names) + self.usage


Phrase = str | Setting
Wording = str | Sequence[Phrase]


def phrases_of(wording: Wording) -> Sequence[Phrase]:
    return [wording] if isinstance(wording, str) else wording


def plainly(phrases: Iterable[Phrase]) -> str:
    """For a page, whose reader has the form before them."""
    return "".join(phrase for phrase in phrases if isinstance(phrase, str))


def with_options(phrases: Iterable[Phrase]) -> str:
    """For the command and the API, as in: Choose one (--sheet)."""
    return "".join(each if isinstance(each, str) else f" ({each.option})" for each in phrases)


class InputError(ValueError):
    """A mistake in what a user supplied. The message names the cause and the remedy.

    `setting` is the one setting that would mend it, as a schema or study file spells it, or "".
    Unless it is given, it is the only one that the message points to.
    """

    def __init__(self, *phrases: Phrase, setting: str | None = None) -> None:
        # A message may quote a damaged file.
        self.phrases = tuple(map(all_storable, phrases))
        super().__init__(plainly(self.phrases))
        self.setting = _only_setting(phrases) if setting is None else setting


class BudgetSpent(InputError):
    """A service was about to be asked for more rows than are allowed. None of them was sent."""


def _only_setting(phrases: Iterable[Phrase]) -> str:
    settings = [phrase for phrase in phrases if isinstance(phrase, Setting)]
    return settings[0].name if len(settings) == 1 and not settings[0].or_else else ""
