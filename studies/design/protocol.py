"""What a study commits to beside its pages: ethics, recruitment, stimuli and the analysis."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from studies.design.parts import Count, Line, Name, Part, Share, Text, about

Code = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]*$", max_length=40)]
Flag = Literal["speeding", "straight-lining", "pasted", "left-tab"]
EXITS = ("completed", "no_consent", "failed_comprehension", "failed_attention")


class Ethics(Part):
    researcher: Line = about("Who runs the study, as the consent page names them.", "")
    contact: Line = about("Where participants can send questions.", "")
    status: Literal["", "approved", "exempt"] = about("What the ethics review decided.", "")
    reference: Line = about("The approval's number, or the ground for the exemption.", "")
    retention_days: Annotated[Count, Field(ge=1)] = about(
        "How many days after the study closes Prolific ids are kept.", 180
    )


class Prolific(Part):
    study_ids: tuple[Line, ...] = about(
        "The Prolific studies whose people are admitted. Empty admits those of any.", ()
    )
    plain_link: bool = about(
        "Whether the link without Prolific ids still works once a Prolific study is named.", False
    )
    reward: Count = about("The pay for one person, in pence or cents. 0 if undecided.", 0)
    currency: Literal["GBP", "USD"] = about("The reward's currency.", "GBP")
    point_value: Annotated[float, Field(ge=0, le=100)] = about(
        "The bonus for each point that a step awards, in pence or cents.", 0
    )
    code_completed: Code = about("The completion code for those who finish.", "")
    code_no_consent: Code = about("The code for those who do not consent.", "")
    code_failed_comprehension: Code = about("The code after a failed comprehension check.", "")
    code_failed_attention: Code = about("The code after failed attention checks.", "")

    @property
    def codes(self) -> dict[str, str]:
        return {exit: getattr(self, f"code_{exit}") for exit in EXITS}

    @model_validator(mode="after")
    def _codes_differ(self) -> Self:
        given = [code for code in self.codes.values() if code]
        if len(set(given)) < len(given):
            raise ValueError("Two exits have the same completion code. Give each its own.")
        return self


class Stimuli(Part):
    fields: tuple[Line, ...] = about(
        "The columns that participants may see. Uploaded candidates need this list.", ()
    )
    confirmed: bool = about("I confirm that these fields of these candidates may be shown.", False)
    pool: Annotated[int, Field(ge=2, le=400)] = about(
        "How many candidates each person's few are drawn from.", 48
    )
    selected_share: Share = about("The share of the pool that the classifier selects.", 0.5)
    matched_pairs: Annotated[int, Field(ge=0, le=10)] = about(
        "How many pairs each person sees of similar candidates from different groups.", 0
    )
    pairs_differ_in: Line = about("The protected column that a pair differs in.", "")
    min_fidelity: float | None = about("Use only explanations at least this faithful.", None)
    max_fidelity: float | None = about("Use only explanations at most this faithful.", None)
    min_stability: float | None = about("Use only explanations at least this stable.", None)
    max_stability: float | None = about("Use only explanations at most this stable.", None)
    leave_out: tuple[Line, ...] = about("Ids of candidates who must never be shown.", ())
    wording: dict[Line, Line] = about(
        "Other words for the case's labels, values and units, such as their translation.", {}
    )
    seed: Count = about("Another seed draws another pool.", 1)


class Hypothesis(Part):
    name: Annotated[Line, Field(min_length=1)] = about("A short name, such as H1.")
    text: Text = about("The claim, in words.")
    outcome: Name | Literal[""] = about("The scale, item or measure that tests it.", "")
    term: Line = about("The ANOVA term that tests it, such as role:explanation.", "")
    a: dict[Name, Name] = about("For a contrast: the levels expected to score higher.", {})
    b: dict[Name, Name] = about("For a contrast: the levels to compare them with.", {})
    margin: Annotated[float, Field(gt=0)] | None = about(
        "For a claim of no difference: the largest gap, in standard deviations, that counts as "
        "none.",
        None,
    )

    @model_validator(mode="after")
    def _one_test(self) -> Self:
        if bool(self.a) != bool(self.b):
            raise ValueError(
                "A contrast has two sides. Give both the levels expected to score higher (a) and "
                "those to compare them with (b)."
            )
        if self.term and self.a:
            raise ValueError("It has both a term and a contrast. Keep one.")
        if (self.term or self.a) and not self.outcome:
            raise ValueError("Its test has no outcome. Name a scale or an item.")
        return self


class Plan(Part):
    question: Text = about("The research question.", "")
    approach: Literal["quantitative", "qualitative"] = about("The kind of study.", "quantitative")
    goals: tuple[Name, ...] = about("What the explanations are meant to achieve.", ())
    sample_size: Count = about("How many people the analysis needs. 0 means every place.", 0)
    sample_rationale: Text = about("Why that many.", "")
    alpha: Annotated[float, Field(gt=0, lt=1)] = about("The significance level.", 0.05)
    exclude_failed_attention: Count = about(
        "Leave out of the analysis those who fail this many attention checks. 0 means nobody.", 2
    )
    exclude_flags: tuple[Flag, ...] = about("Quality flags that exclude from the analysis.", ())
    analysis: Text = about("Anything else that is planned for the analysis.", "")
    data: Text = about("How the data will be stored and shared.", "")
