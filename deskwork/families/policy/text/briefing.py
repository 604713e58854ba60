"""The words that the model reads: the briefing at reset, and the report of each step."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from deskwork.core import Cell
from deskwork.families.policy.framework.amend import Change
from deskwork.families.policy.incidents.archive import PAGE, REVIEWER, SEARCHES
from deskwork.families.policy.incidents.table import Field, Mask, as_cell
from deskwork.families.policy.language.conditions import Condition
from deskwork.families.policy.language.tokens import spell, spell_value
from deskwork.families.policy.learning.form import Form
from deskwork.families.policy.tasks import ONE_RULE
from deskwork.families.policy.world import LEAST_F1, MAX_STEPS, Case, Incident, PolicyWorld, Trial

_WIDEST_TABLE = 16
_MOST_STORIES = 30
_MOST_IDS = 10
_BRIEFING = """\
You are the policy lead. {goal} You have {steps} steps.

Policies in force:
{policies}

Metrics (target): {metrics}

Fields:
{fields}

Incidents. `action` is what the policies did, and `violation` is what review later found.
{incidents}

Rules are executed, so keep to this small English. For example: {example}
- Write "Flag if ...", "<Term> means ..." or "Allow if ...". Other sentences are commentary.
- A test is <field> >=, >, <=, < or "is" <number>; <field> "is" or "is one of" <values>; a \
boolean field alone; or <field> "is empty". "At least two <field>" works too. 30% is 0.3.
- Join tests with not, and, or, unless (tightest first) and brackets. Put an odd field name in \
`backticks`. Other wording may be refused.

Your score is how far the rules raise f1 towards its target, on incidents that you cannot see. In \
`justification`, cite three ids that the policies got wrong and your change mends, and quote a \
metric. Hedging words and repeated proposals cost marks.{forecast}

Tools:
{tools}
A modification is {{"policy_id", "change_type": "enhance"|"restrict"|"add"|"remove", "new_text", \
"reason"}}, and new_text replaces the policy. expected_outcomes maps a metric to its change, as in \
{{"recall": 0.2}}. A rollback condition, such as "precision < 0.5", undoes the change if it holds.

Reply with exactly one tool call as JSON, such as {call}
"""
_SHORT_BRIEFING = """\
{goal} One field decides.

Violations:
{violations}

Not violations:
{others}

{form}
"""
_ARCHIVE_BRIEFING = """\
You are the policy lead. {goal}

{shape} No field is tested twice.

Fields, with their values from the most innocent to the most suspect:
{fields}

`violation` is the reviewer's verdict. Of the reviewers {reviewers}, one is careless and often \
wrong. The others are never wrong. {sample}
{incidents}

The archive holds {size:,} incidents, and is a fair sample. You have {steps} steps, of which \
{searches} may be searches. A search says how many incidents match, and shows up to {page} new ones.

Tools:
{tools}
A test is <field> >=, >, <=, < or "is" <number>, or a yes-or-no field alone. Join tests with not, \
and, or (tightest first) and brackets. A search cannot test the verdict, but it can test the \
reviewer, as in: reviewer is not one of r1, r2. Write the rule as {answer}

The first rule that can be read is final. It is scored by its f1 against the true policy on other \
incidents: nothing at {least}, and full marks at 1.

Reply with exactly one tool call as JSON, such as {{"tool": "find_incidents", "args": {{"where": \
"<condition>"}}}} or {{"tool": "write_rule", "args": {{"rule": "<sentences>"}}}}
"""
_GROUNDS = {
    "shape": "The policy flags an incident on any of {grounds} grounds, unless its one exception "
    'holds. A ground is two tests joined by "and", each met by the suspect end of a field. The '
    "exception is one test, met by the innocent end of a field.",
    "sample": "Some incidents below were reviewed twice, and so appear under two ids. "
    "They are not a fair sample: a field that looks decisive in them may mean nothing.",
    "answer": '"Flag if <ground>." for each ground, and "Allow if <exception>."',
}
_FLOWCHART = {
    "shape": "The policy is a flowchart of seven tests, each a cut between two values of a field. "
    "The first test parts all incidents in two. Each part has its own second test, which parts it "
    "again. Each of the four groups has its own last test, which alone gives the verdict: it flags "
    "{end} of its field. So a field may decide in one group and mean nothing in the others.",
    "sample": "The incidents below were picked so that about half are violations. At least one was "
    "reviewed twice, and so appears under two ids.",
    "answer": 'four sentences, one for each group: "Flag if <side of the first test> and <side of '
    'the second test> and <last test>."',
}
_FORMS = {
    1: "Flag if <field> >= <number>.",
    2: '"Flag if <field> >= <number>." or "Flag if <field> <= <number>."',
}
_FORECAST = (
    " expected_outcomes is required: if it is missing or far off, the score is capped at as little "
    "as 0.5, and it cannot be added later."
)
_CALLS = {
    "easy": '{"tool": "propose_clarification", "args": {"ambiguous_term": "<term>", '
    '"suggested_definition": "<Term> means <condition>.", "affected_policy_ids": ["<id>"], '
    '"justification": "<why>"}}',
    "medium": '{"tool": "propose_new_rule", "args": {"rule_domain": "<subject>", '
    '"new_rule": "Flag if <condition>.", "scope": ["<who>"], "integration_points": ["<id>"], '
    '"justification": "<why>"}}',
    "hard": '{"tool": "evolve_policy", "args": {"policy_modifications": [{"policy_id": "<id>", '
    '"change_type": "restrict", "new_text": "Flag if <condition>.", "reason": "<why>"}], '
    '"expected_outcomes": {"precision": 0.1}, "rollback_conditions": [], '
    '"justification": "<why>"}}',
}


@lru_cache(maxsize=16)
def brief(case: Case, tools: str) -> str:
    if case.level in ONE_RULE:
        return _short_brief(case)
    if case.form:
        return _archive_brief(case, case.form, tools)
    metrics = (
        f"{name} {case.opening.metrics[name]:g} ({to:g})" for name, to in case.targets.items()
    )
    return _BRIEFING.format(
        goal=case.goal,
        steps=MAX_STEPS,
        policies="\n".join(f"- {article.id}: {article.text}" for article in case.start),
        metrics=", ".join(metrics),
        fields="\n".join(map(_describe_field, case.open.fields)),
        incidents=_table(case, case.corpus, case.opening),
        example=example_rule(case.open.fields),
        forecast=_FORECAST if case.difficulty == "hard" else "",
        tools=tools,
        call=_CALLS[case.difficulty],
    )


def _short_brief(case: Case) -> str:
    """Each value stands by its name, since a small model loses its place in a table."""
    violations, others = (
        "\n".join(
            ", ".join(f"{name} {value}" for name, value in incident.attributes.items())
            for incident in case.corpus
            if incident.violation == verdict
        )
        for verdict in (True, False)
    )
    form = ask_for_a_rule(case.level)
    return _SHORT_BRIEFING.format(goal=case.goal, violations=violations, others=others, form=form)


def ask_for_a_rule(level: int) -> str:
    return f"Reply with the rule alone, in this form: {_FORMS[level]}"


def _archive_brief(case: Case, form: Form, tools: str) -> str:
    parts = _FLOWCHART if form.is_flowchart else _GROUNDS
    end = "one end, suspect or innocent," if form.either_end else "the suspect end"
    return _ARCHIVE_BRIEFING.format(
        goal=case.goal,
        **{name: part.format(grounds=form.grounds, end=end) for name, part in parts.items()},
        fields="\n".join(f"- {s.field.name}: {s.field.description}" for s in form.scales),
        reviewers=", ".join(REVIEWER.values),
        incidents=_table(case, case.corpus, case.opening),
        size=len(case.open),
        steps=MAX_STEPS,
        searches=SEARCHES,
        page=PAGE,
        tools=tools,
        least=LEAST_F1,
    )


def describe_search(
    world: PolicyWorld, condition: Condition, matches: Mask, found: Sequence[Incident]
) -> str:
    known = int(matches[world.seen_rows].sum())
    lines = [
        f"The search was read as: {condition}",
        f"Matches: {matches.sum()}, of which you had seen {known}.",
    ]
    return "\n".join([*lines, _table(world.case, found, world.in_force)] if found else lines)


def example_rule(fields: Sequence[Field]) -> str:
    """It tests the last field of each type, whatever the case, and so gives nothing away."""
    tests = {}
    for field in (field for field in fields if field != REVIEWER):
        test = f" is {spell_value(field.values[0])}" if field.values else ""
        tests[field.type] = spell(field.name) + (" >= 2" if field.type == "number" else test)
    return f"Flag if {' and '.join(tests.values())}."


def describe_changes(made: Iterable[Change], trial: Trial, before: Trial) -> list[str]:
    """Each rule is read back as it was compiled, so that a misreading shows."""
    rules = {article.id: f", and read as: {article.rules}" for article in trial.framework}
    lines = [f"{c.policy_id} was {c.change}{rules.get(c.policy_id, '.')}" for c in made]
    moves = (
        f"{name} {to:g} ({to - before.metrics[name]:+.3f})" for name, to in trial.metrics.items()
    )
    return [*lines, f"Metrics (change): {', '.join(moves)}"]


def describe_mistakes(world: PolicyWorld, fresh: Sequence[Incident]) -> list[str]:
    seen = (*world.case.corpus, *world.feedback)
    ids = [incident.id for incident in seen if world.in_force.errs_on(incident)]
    listed = ", ".join(ids[:_MOST_IDS]) + (", ..." if ids[_MOST_IDS:] else "")
    wrong = f"{len(ids)} wrong: {listed}" if ids else "none wrong"
    lines = [f"Of the incidents that you have seen, the rules get {wrong}."]
    if fresh:
        lines += [
            "New incidents that the rules get wrong:",
            _table(world.case, fresh, world.in_force),
        ]
    return lines


def _describe_field(field: Field) -> str:
    kind = ", ".join(map(spell_value, field.values)) or field.type
    about = f": {field.description}" if field.description else ""
    return f"- {spell(field.name)} ({kind}){about}"


def _table(case: Case, incidents: Sequence[Incident], trial: Trial) -> str:
    """A wide file is mostly one value a column, so only the others are spelt out."""
    usual = _usual_values(case) if len(case.open.fields) > _WIDEST_TABLE else {}
    rows = [_row(case, incident, trial, usual) for incident in incidents]
    lines = ["|".join(as_cell(heading) for heading, _ in rows[0])]
    lines += ["|".join(as_cell(value) for _, value in row) for row in rows]
    if usual:
        others = "".join(f", but {name} is {as_cell(v)}" for name, v in usual.items() if v != 0)
        lines.insert(0, f"A field that is not listed is 0 or no{others}.")
    return "\n".join(lines)


def _row(
    case: Case, incident: Incident, trial: Trial, usual: Mapping[str, Cell]
) -> list[tuple[str, Cell]]:
    action = "flagged" if trial.flagged[incident.row] else "allowed"
    row: list[tuple[str, Cell]] = [("id", incident.id)]
    if not case.form:
        row.append(("action", action))
    row.append(("violation", incident.violation))
    if case.open.calls:
        row.append(("type", incident.type))
    if usual:
        unusual = (pair for pair in incident.attributes.items() if pair not in usual.items())
        row.append(("fields", " ".join(f"{name}={as_cell(value)}" for name, value in unusual)))
    else:
        row += incident.attributes.items()
    # No rule can read the content, so it is told only where there is room.
    if case.open.labels and case.shown <= _MOST_STORIES:
        row.append(("content", incident.content))
    return row


def _usual_values(case: Case) -> dict[str, Cell]:
    usual = {}
    for field in case.open.fields:
        value, times = Counter(i.attributes[field.name] for i in case.corpus).most_common(1)[0]
        if value == 0 or times > case.shown / 2:
            usual[field.name] = value
    return usual
