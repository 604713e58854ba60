"""What the agent sees."""

from dataclasses import replace

from pydantic import Field

from deskwork.core import Prompt, View
from deskwork.families.case_law.tasks.question import Candidate, CaseRecord, Sheet
from deskwork.families.case_law.world import MAX_STEPS, Brief

_ROLE = "You are a careful legal researcher. Answer in plain text, in the form that is asked for."
_FICTION = "The cases here are fictional, and were generated for practice."


class CaseLawView(View):
    instruction: str
    passage: str
    options: list[str] = Field(
        description="holding: the options, from A. summarise: the statements. entail: the labels."
    )
    candidates: list[Candidate] = Field(
        description="retrieval: the cases to choose among. At levels 4 and 5: all found so far."
    )
    record: CaseRecord | None = Field(description="bluebook: the cited case.")
    search_results: list[Candidate] = Field(description="What the last search found.")
    fictional: bool = Field(description="Whether the case is from the built-in, invented corpus.")


def _sheet(world: Brief) -> Sheet:
    sheet = world.question.sheet()
    return replace(sheet, instruction=f"{world.guidance}\n\n{sheet.instruction}".lstrip())


def prompt(world: Brief) -> Prompt:
    sheet = _sheet(world)
    parts = (_FICTION if world.fictional else "", sheet.passage, sheet.choices)
    return Prompt(_ROLE, "\n\n".join(filter(None, parts)), sheet.instruction)


def observe(world: Brief, steps_taken: int) -> CaseLawView:
    sheet = _sheet(world)
    return CaseLawView(
        text=_text(world, steps_taken),
        instruction=sheet.instruction,
        passage=sheet.passage,
        options=list(sheet.options),
        candidates=list(sheet.candidates or world.found),
        record=sheet.record,
        search_results=list(world.results),
        fictional=world.fictional,
    )


def _text(world: Brief, steps_taken: int) -> str:
    if world.answer is not None:
        return f"Your answer is recorded. {world.working}".strip()
    if steps_taken >= MAX_STEPS:
        return "The steps ran out before you answered."
    if steps_taken:
        next_step = "Search again, or give" if world.guidance else "Give"
        return f"Steps left: {MAX_STEPS - steps_taken}. {next_step} your answer as plain text."
    asked = prompt(world)
    return f"{asked.context}\n\n{asked.user}"
