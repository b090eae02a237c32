"""A language model behind the OpenAI-compatible chat API, asked about one candidate at a time."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from explainers.characters import storable
from explainers.models.services.answers import REFUSED, RowValues, ServiceAnswer
from explainers.models.services.prompts import Prompt
from explainers.models.services.replies import read_decision, read_score
from explainers.models.services.transport import ServiceError, Transport

FILTERED = "content_filter"
KEPT_CHARACTERS = 2000


class ChatClient:
    rows_a_request, requests_at_once = 1, 4
    gives_marks = True

    def __init__(
        self, transport: Transport, model: str, prompt: Prompt, temperature: float | None = None
    ) -> None:
        self.transport, self.prompt, self.columns = transport, prompt, list(prompt.columns)
        self.options: dict[str, Any] = {"model": model}
        if temperature is not None:
            self.options["temperature"] = temperature

    def ask(self, rows: Sequence[RowValues]) -> list[ServiceAnswer]:
        return [self._about(row) for row in rows]

    def _about(self, row: RowValues) -> ServiceAnswer:
        message = {"role": "user", "content": self.prompt.about(row)}
        try:
            said = self.transport.post(self.options | {"messages": [message]})
        except ServiceError as error:
            if FILTERED not in error.said:
                raise
            return ServiceAnswer(None, REFUSED, error.said)
        match said:
            case {"choices": [{"message": dict() as reply} as choice, *_]}:
                return self._read(reply, choice.get("finish_reason"))
        raise ServiceError(
            f"The service at {self.transport.url} did not answer as a chat API does. Its address "
            "usually ends in /v1/chat/completions."
        )

    def _read(self, reply: dict[str, Any], ending: str | None) -> ServiceAnswer:
        text = str(reply.get("refusal") or reply.get("content") or "")
        if reply.get("refusal") or ending == FILTERED:
            answer = ServiceAnswer(None, REFUSED)
        elif self.prompt.answer == "decision":
            answer = read_decision(text)
        else:
            # A number at the end of a reply that was cut short may lack a digit.
            whole = text.rstrip("0123456789.,") if ending == "length" else text
            answer = read_score(whole, self.prompt.highest)
        return replace(answer, text=storable(self.transport.without_key(text))[:KEPT_CHARACTERS])
