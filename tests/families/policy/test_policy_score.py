import pytest

from deskwork import make
from deskwork.families.policy import Policy

from support import call


def start(task="task_easy"):
    return make(task, seed=3)


def solution(task="task_easy", **changed):
    return start(task).reference_action().as_json() | changed


def after(*actions, task="task_easy"):
    episode = start(task)
    for action in actions:
        episode.step(action)
    return episode.observation


def layer(seen, name):
    return next((layer.value for layer in seen.layers if layer.name == name), None)


def evolve(*changes, **arguments):
    return call("evolve_policy", policy_modifications=list(changes), justification="", **arguments)


def add(text):
    return {"change_type": "add", "new_text": text}


def wrong_ids(seen):
    return [i.id for i in seen.data_corpus if (i.system_action == "flagged") != i.violation]


TERM = solution()["ambiguous_term"]
DEFINITION = solution()["suggested_definition"]
HALF_RIGHT = solution(suggested_definition=f"{DEFINITION} Allow if account_age_days > 1000.")
HALF_RIGHT["justification"] = ""


def test_the_outcome_is_the_share_of_the_gap_closed():
    world = start().setup.generate()
    scored, family = world.case.scored, Policy()
    moved = family.step(world, family.toolbox.read(HALF_RIGHT), start().history).world
    truth, old = scored.violation, scored.columns["account_age_days"] > 1000
    others = sum(calls for term, calls in scored.calls.items() if term != TERM) > 0

    def f1(flagged):
        return 2 * (flagged & truth).sum() / (flagged.sum() + truth.sum())

    before = f1(others | scored.calls[TERM])
    expected = (f1(others | (truth & ~old)) - before) / (1 - before)
    assert 0.5 < expected < 1
    assert moved.outcome == pytest.approx(expected)
    assert after(HALF_RIGHT).score == pytest.approx(0.9 * expected, abs=1e-6)


def test_the_episode_ends_at_point_nine_or_after_five_steps():
    assert start().step(solution(justification="")).done
    episode = start()
    assert [episode.step("").done for _ in range(5)] == [False] * 4 + [True]


@pytest.mark.parametrize("text", ["Flag everything.", "Flag nothing."])
def test_a_blanket_rule_earns_nothing_of_its_own(text):
    seen = after(solution(suggested_definition=text, justification=""))
    assert (layer(seen, "outcome"), seen.score) == (0, after(vague(TERM)).score)
    assert after(evolve(add(text))).score == 0.01


@pytest.mark.parametrize("task", ["task_easy", "task_medium", "task_hard"])
def test_a_refused_rule_never_outscores_its_parsed_form(task):
    def proposal(text):
        if task == "task_hard":
            changes = solution(task)["policy_modifications"]
            return solution(task, policy_modifications=[c | {"new_text": text} for c in changes])
        key = "new_rule" if task == "task_medium" else "suggested_definition"
        return solution(task, **{key: text})

    for field in start(task).observation.fields:
        if field.type == "number":
            parsed = after(proposal(f"Flag if {field.name} >= 2."), task=task)
            refused = after(proposal(f"Flag if {field.name} >>= 2."), task=task)
            assert (parsed.error, bool(refused.error)) == (None, True)
            assert parsed.score >= refused.score > 0.01


def test_plain_english_scores_as_its_formal_spelling():
    texts = (
        "Disruptive conduct means a post with at least 2 links and at least one insult.",
        "Disruptive conduct means link_count >= 2 and insult_count >= 1.",
    )
    right = make("task_easy", seed=1, split="test").reference_action().as_json()
    plain, formal = (
        make("task_easy", seed=1, split="test").step(right | {"suggested_definition": text})
        for text in texts
    )
    assert (plain.observation.error, plain.reward) == (None, formal.reward)


def test_a_refused_rule_changes_nothing_and_the_episode_goes_on():
    episode = start("task_easy")
    before = episode.observation.current_policies
    result = episode.step(solution(suggested_definition="Flag if insult_count >>= 2."))
    assert (result.done, result.observation.current_policies) == (False, before)
    assert (layer(result.observation, "outcome"), result.reward) == (0, 0.2)
    assert episode.step(solution()).reward == 0.99


@pytest.mark.parametrize(
    "denied",
    [
        "It is false that {}",
        "It's **not true** that Harassment. {}",
        "The answer is not {}",
        "Do not apply the following rule. {}",
        "Wrong: {}",
        "{} That is false.",
        "{} (no, this is wrong)",
        "{} Wait, that's incorrect.",
    ],
)
def test_a_denied_rule_is_not_put_in_force(denied):
    text = solution()["suggested_definition"]
    seen = after(solution(suggested_definition=denied.format(text)))
    assert (layer(seen, "outcome"), seen.last_changes) == (0, [])
    assert "denies what the text says" in seen.error
    remark = "The rule is not applied evenly. This is wrong."
    assert after(solution(suggested_definition=f"{remark} {text}")).score == 0.99


def test_any_action_solves_any_task():
    policy_id = solution()["affected_policy_ids"][0]
    rewrite = {"policy_id": policy_id, "change_type": "enhance", "new_text": DEFINITION}
    as_rule = call("propose_new_rule", rule_domain=TERM, new_rule=DEFINITION, justification="")
    assert after(evolve(rewrite)).score == after(as_rule).score == 0.9

    rule = solution("task_medium")["new_rule"]
    as_term = call(
        "propose_clarification",
        ambiguous_term="misuse",
        suggested_definition=rule,
        justification="",
    )
    assert after(as_term, task="task_medium").score == 0.9
    assert after(evolve(add(rule)), task="task_medium").score == 0.9


def test_a_new_rule_replaces_the_last_on_its_subject_but_never_a_starting_one():
    wild = solution("task_medium", new_rule="Flag everything.")
    seen = after(wild, solution("task_medium"), task="task_medium")
    assert (seen.score, len(seen.current_policies)) == (0.99, 4)
    assert [(c.policy_id, c.change) for c in seen.last_changes] == [("POL-004", "changed")]

    taken = start("task_medium").observation.current_policies[0].text.partition(".")[0]
    assert after(solution("task_medium", rule_domain=taken), task="task_medium").score == 0.99


def test_one_bad_modification_leaves_the_framework_as_it_was():
    seen = after(evolve(add("Flag everything."), {"policy_id": "POL-9", "change_type": "remove"}))
    assert "Modification 2: Unknown policy 'POL-9'" in seen.error
    assert seen.current_policies == start().observation.current_policies
    assert seen.last_changes == []


def test_an_exception_narrows_a_policy_and_keeps_its_rule():
    before = start("task_hard").observation
    narrowed = [
        {"policy_id": p.id, "change_type": "restrict", "new_text": "Allow if is_verified."}
        for p in before.current_policies
    ]
    seen = after(evolve(*narrowed), task="task_hard")
    for old, new in zip(before.data_corpus, seen.data_corpus, strict=True):
        kept = old.system_action == "flagged" and not old.attributes["is_verified"]
        assert (new.system_action == "flagged") == kept


def test_feedback_shows_new_mistakes_and_none_from_the_scoring_set():
    world = start("task_hard").setup.generate()
    scored = [world.case.scored.attributes(row) for row in range(len(world.case.scored))]
    seen = after(evolve(add("Flag if rating < 4")), evolve(add("Flag nothing")), task="task_hard")
    assert len(scored) >= 500
    assert len({str(i.attributes) for i in seen.feedback_incidents}) == 12
    for incident in seen.feedback_incidents:
        assert (incident.system_action == "flagged") != incident.violation
    assert not any(i.attributes in scored for i in [*seen.data_corpus, *seen.feedback_incidents])
    assert seen.feedback_incidents[-1].id in seen.text


def vague(term, why=""):
    return solution(ambiguous_term=term, suggested_definition="Be precise.", justification=why)


def test_a_vague_proposal_earns_a_little_for_naming_the_true_term_and_no_other():
    other = next(i.type for i in start().observation.data_corpus if i.type != TERM)
    assert after(vague(TERM.upper())).score == 0.1
    assert after(vague(TERM, " ".join(wrong_ids(start().observation)))).score == 0.2
    assert after(vague(other)).score == after(vague(f"{TERM}, {other}")).score == 0.01
    assert "No sentence is a rule" in after(vague(TERM)).error


def test_a_vague_proposal_may_name_the_gap_in_its_own_words():
    gap = solution("task_medium")["rule_domain"]
    proposal = solution(
        "task_medium", rule_domain="Conduct", new_rule=f"Take care with {gap}.", justification=""
    )
    assert after(proposal, task="task_medium").score == 0.1


def test_a_vague_proposal_adds_nothing_to_a_working_rule():
    assert after(HALF_RIGHT, vague(TERM)).score == pytest.approx(after(HALF_RIGHT).score - 0.02)


def test_hedges_cost_and_are_named():
    seen = after(solution(suggested_definition=f"Maybe, perhaps. {DEFINITION}", justification=""))
    assert seen.score == 0.8
    assert "Hedging words cost marks: maybe, perhaps." in seen.text
    assert after(solution(justification="", think="Maybe.")).score == 0.9


def reasoning(justification="", **more):
    return layer(after(solution(justification=justification, **more)), "reasoning") / 0.2


def test_reasoning_is_mended_incidents_and_true_figures():
    seen = start().observation
    mended, recall = ", ".join(wrong_ids(seen)[:3]), seen.system_metrics["recall"]
    assert reasoning(mended) == reasoning(think=mended.lower()) == pytest.approx(0.7)
    assert reasoning(f"Recall is only {recall:.0%}.") == pytest.approx(0.3)
    assert reasoning(f"{mended}. Recall was {recall}.") == pytest.approx(1)
    assert reasoning(f"Recall is {recall - 0.1:.2f}.") == 0
    assert reasoning(" ".join(f"Recall is {percent}%." for percent in range(100))) == 0
    assert reasoning(" ".join(incident.id for incident in seen.data_corpus)) == 0
    assert reasoning("Because the precision and recall trade-off matters, therefore. " * 99) == 0


def hard(**changed):
    return after(solution("task_hard", **changed), task="task_hard")


TRUE_CHANGES = solution("task_hard")["expected_outcomes"]


@pytest.mark.parametrize(
    "forecast",
    [
        {},
        {"precision": -0.4},
        dict.fromkeys(TRUE_CHANGES, 0),
        TRUE_CHANGES | {"legitimate_revenue_lost": 0.9},
    ],
)
def test_a_missing_or_unrealistic_forecast_caps_the_hard_task(forecast):
    assert hard(expected_outcomes=forecast).score == 0.5


def test_the_forecast_is_asked_for_everywhere_and_a_call_without_one_still_runs():
    family, action = Policy(), solution("task_hard")
    assert "expected_outcomes" in family.action_schema["$defs"]["EvolvePolicy"]["required"]
    assert "expected_outcomes is required" in start("task_hard").observation.text
    del action["expected_outcomes"]
    seen = after(action, task="task_hard")
    assert (seen.error, seen.score) == (None, 0.5)
    assert "expected_outcomes is missing. So the score is capped at 0.50." in seen.text


def test_the_rules_of_one_proposal_have_a_limit_together():
    long = add("Flag if is_repeat.".ljust(4000))
    assert after(evolve(*[long] * 3)).error is None
    assert "The limit is 12,000" in after(evolve(*[long] * 3, rollback_conditions="f1 < 0")).error


def test_a_forecast_may_be_rough_and_written_freely():
    gain = TRUE_CHANGES["precision"] * 80
    for claim in (gain / 100, gain, f"+{gain:.0f}%", f"up {gain:.0f} points"):
        assert hard(expected_outcomes={"Precision": claim}).score == 0.99
    loss = f"decrease by {-TRUE_CHANGES['false_positive_rate']:.0%}"
    assert hard(expected_outcomes={"false positive rate": loss}).score == 0.99
    assert "should be a change" in hard(expected_outcomes={"recall": "better"}).error


def test_an_unknown_metric_is_named_and_loses_nothing():
    seen = hard(expected_outcomes=TRUE_CHANGES | {"morale": 1})
    assert (seen.score, "Unknown metric 'morale'" in seen.error) == (0.99, True)
    refused = solution("task_hard", expected_outcomes={"morale": 1})
    assert after(refused, solution("task_hard"), task="task_hard").score == 0.99


def test_a_forecast_cannot_be_made_after_the_result_is_known():
    unforecast = solution("task_hard", expected_outcomes={})
    nothing = evolve(add("Flag nothing."), expected_outcomes={"recall": 0})
    assert after(unforecast, nothing, task="task_hard").score == 0.48
    peek = unforecast | {"rollback_conditions": ["f1 > 0"]}
    assert after(peek, solution("task_hard"), task="task_hard").score == 0.5


@pytest.mark.parametrize(
    ("condition", "trips"),
    [
        ("precision > 0.9", True),
        ("Roll back if false positive rate falls below 5%.", True),
        ("If legitimate_revenue_lost drops by more than 2%, revert", True),
        ("recall increases", True),
        ("recall drops by more than 5%", False),
        ("precision < 0.9 or seller_trust_score is under 50%", False),
    ],
)
def test_a_rollback_condition_that_trips_undoes_the_change(condition, trips):
    seen, before = hard(rollback_conditions=condition), start("task_hard").observation
    assert seen.error is None
    assert seen.score == (0.2 if trips else 0.99)
    assert (seen.current_policies == before.current_policies) == trips
    assert (seen.system_metrics == before.system_metrics) == trips
    assert ({change.change for change in seen.last_changes} == {"rolled_back"}) == trips


def test_a_rollback_condition_that_does_not_parse_is_reported():
    seen = hard(rollback_conditions=["if sellers complain"])
    assert (seen.score, "is not in force" in seen.error) == (0.99, True)


def test_starting_badly_never_pays():
    direct = after(solution(justification="")).score
    wreck = solution(suggested_definition="Flag everything.")
    assert after(wreck, solution(justification="")).score == direct
    assert after(wreck, "", solution(justification="")).score == pytest.approx(direct - 0.02)
    stepwise = after(wreck, HALF_RIGHT, solution(justification=""))
    assert (stepwise.score, layer(stepwise, "improvement_bonus")) == (direct, 0.04)


def test_a_repeat_costs_and_a_rewording_earns_nothing():
    once = after(HALF_RIGHT).score
    shouted = HALF_RIGHT | {"suggested_definition": HALF_RIGHT["suggested_definition"].upper()}
    explained = HALF_RIGHT | {"justification": solution()["justification"]}
    assert after(HALF_RIGHT, HALF_RIGHT).score == pytest.approx(once - 0.32)
    assert after(HALF_RIGHT, shouted).score == pytest.approx(once - 0.32)
    assert after(HALF_RIGHT, explained).score == pytest.approx(once - 0.02)


def test_arguments_are_read_as_models_write_them():
    change = '{"policy_id": 2, "change_type": "Modify", "new_text": "Flag if is_repeat"}'
    seen = after(call("evolve_policy", policy_modifications=change, justification=None))
    assert [(c.policy_id, c.change) for c in seen.last_changes] == [("POL-002", "changed")]
    seen = after(solution(affected_policy_ids="POL-001, POL-002"))
    assert seen.last_action["affected_policy_ids"] == ["POL-001", "POL-002"]
