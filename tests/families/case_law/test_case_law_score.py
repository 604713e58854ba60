"""How each task reads and scores an answer, on small fictional questions."""

import pytest

from deskwork.core import Score
from deskwork.families.case_law.tasks import Bluebook, Entail, Holding, Retrieval
from deskwork.families.case_law.tasks.question import Candidate, CaseRecord

OPTIONS = (
    "A carrier is liable for spoiled freight.",
    "A landlord must mend the roof before winter comes.",
    "An insurer may not rescind for an innocent slip.",
    "A buyer must complain in good time.",
)


def total(question, answer):
    return Score(question.layers(answer)).total


def test_a_holding_is_right_or_wrong():
    question = Holding(passage="It rained.", options=OPTIONS, right=1)
    assert [total(question, letter) for letter in "ABCD"] == [0.01, 0.99, 0.01, 0.01]


CITING = Bluebook(
    passage="See [BLANK].",
    record=CaseRecord(
        caption="Ada Quill et al. v. Fen Manufacturing Company, Defendant",
        reporter="Federal Reporter, Second Series",
        volume="1201",
        page="17",
        court="United States Court of Appeals for the Second Circuit",
        date="June 5, 1950",
    ),
    name="Quill v. Fen Manufacturing Company",
    reporter="F.2d",
    court="2d Cir.",
    year=1950,
)
CITATION = "Quill v. Fen Mfg. Co., 1201 F.2d 17 (2d Cir. 1950)"


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (CITATION, 0.99),
        (f"Here it is:\n\n*{CITATION}*.", 0.99),
        (f"See {CITATION}.", 0.99),
        (f"I would cite it as {CITATION}.", 0.99),
        (CITATION.replace("17", "17, 19"), 0.99),
        (CITATION.replace("Mfg.", "Manuf'g"), 0.99),
        (CITATION.replace("Mfg. Co.", "Manufacturing Company"), 0.95),
        (CITATION.replace("Quill", "Ada Quill"), 0.95),
        (CITATION.replace("F.2d", "F. 2d"), 0.95),
        (CITATION.replace("1950", "1951"), 0.866667),
        (CITATION.replace("2d Cir. ", ""), 0.816667),
        (CITATION.replace("Quill", "Marn"), 0.816667),
        (CITATION.replace("Quill", "Q."), 0.816667),
        (CITATION.replace("17", "71"), 0.166667),
        (CITATION.replace("F.2d", "F.3d"), 0.166667),
        (CITATION.replace("F.2d", "Federal Reporter, Second Series"), 0.01),
        (f"{CITATION}; {CITATION.replace('F.2d', 'F.3d')}", 0.01),
        ("Quill Fen F.2d 1201 1950 2d Cir.", 0.01),
        (CITATION.replace("1201 F.2d 17", "1201F.2d17"), 0.95),
        (f"The citation is not {CITATION}.", 0.01),
        (f"It is false that {CITATION}", 0.01),
        (f"{CITATION} is wrong.", 0.01),
    ],
)
def test_a_citation_is_scored_by_where_it_leads(answer, expected):
    assert total(CITING, answer) == expected


@pytest.mark.parametrize("fault", [("F.2d", "F. 2d"), ("1950", "1951"), ("17", "71"), ("F.2d", "")])
def test_a_wrong_citation_is_shown_the_right_one(fault):
    assert any(CITATION in layer.reason for layer in CITING.layers(CITATION.replace(*fault)))


def test_a_citation_of_another_case_is_told_that_it_is_capped():
    assert "earn a quarter" in CITING.layers(CITATION.replace("17", "71"))[0].reason


def test_a_reporter_that_eyecite_knows_by_its_full_name_is_still_not_abbreviated():
    record = CITING.record.model_copy(update={"reporter": "Massachusetts Reports"})
    question = CITING.model_copy(update={"record": record, "reporter": "Mass.", "court": ""})
    assert total(question, "Quill v. Fen Mfg. Co., 1201 Mass. 17 (1950)") == 0.99
    assert total(question, "Quill v. Fen Mfg. Co., 1201 Massachusetts 17 (1950)") == 0.01


def test_an_early_report_may_name_its_editor():
    record = CITING.record.model_copy(update={"reporter": "United States Reports", "volume": "5"})
    question = CITING.model_copy(update={"record": record, "reporter": "U.S.", "court": ""})
    assert total(question, "Quill v. Fen Mfg. Co., 5 U.S. (1 Cranch) 17 (1950)") == 0.99


FINDING = Retrieval(
    passage="See [CITATION].",
    subject=99,
    candidates=tuple(Candidate.of(n, f"Quill v. Fen{'ny' * n} Company", "") for n in range(1, 9)),
    wanted=2,
    cited={"C1": "Quill v. Fenny Company", "C2": "Quill v. Fennyny Company", "C50": "Marn v. Osk"},
    neighbours=("C3",),
)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("C1, C2", 0.99),
        ("c2 and c1, and again C1", 0.99),
        ("[2, 1]", 0.99),
        ("Quill v. Fennyny Co.; Marn vs. Osk", 0.99),
        ("C1 C2 C50", 0.99),
        ("C1 and C2, but not C4 or C5", 0.99),
        ("C4 is wrong. The answer is C1, C2.", 0.99),
        ("The answer is not C1, C2.", 0.01),
        ("C1", 0.5),
        ("C1 C3", 0.55),
        ("C1 C4", 0.5),
        ("C1 C2 C4 C5", 0.6),
        ("Marn v. Osk, Pell v. Rad, Sarn v. Thal, Ulv v. Wyn", 0.3),
        ("C4 C5 C6 C7 C8", 0.01),
        ("C1 C2 C3 C4 C5 C6", 0.01),
    ],
)
def test_retrieval_pays_for_cited_cases_only(answer, expected):
    assert total(FINDING, answer) == expected


TREATING = Entail(
    passage="The briefs dwell on Quill, and we have read it again. Its rule has proved unworkable, "
    "and it was wrongly decided. Quill is [MASK]. We turn to the remaining claims of the shipper.",
    treated="Quill",
    label="OVERRULES",
    evidence="it was wrongly decided",
)
WHY = "The court says that the old rule cannot be worked, so it abandons the precedent."


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (f'OVERRULES. "it was wrongly decided" {WHY}', 0.99),
        (f"Label: overrules\nEvidence: its rule has proved unworkable\nExplanation: {WHY}", 0.99),
        (f"OVERRULES, not DISTINGUISHES: 'it was wrongly decided'. {WHY}", 0.99),
        (f"The court overruled it: “Its rule has proved … it was wrongly decided”. {WHY}", 0.99),
        (f'OVERRULES "has proved unworkable, and" {WHY}', 0.99),
        ('OVERRULES. By saying "it was wrongly decided", the court rejects the old rule.', 0.99),
        ("overrules", 0.6),
        ('OVERRULES "The briefs dwell on Quill" court banana purple trombone', 0.6),
        (f'OVERRULES "the remaining claims of the shipper" {WHY}', 0.75),
        (f'OVERRULES "it was wrongly decided" {" ".join(WHY.split()[::-1])}', 0.85),
        ('OVERRULES "it was wrongly decided" precedent rule rejects unworkable law', 0.85),
        (f'Label: not OVERRULES\nEvidence: "it was wrongly decided"\nExplanation: {WHY}', 0.01),
        ('OVERRULES "it was wrongly decided"', 0.85),
        (f'OVERRULES "we bury that case today" {WHY}', 0.75),
        (f'OVERRULES "{TREATING.passage}" {WHY}', 0.75),
        ('OVERRULES "it was wrongly decided" Give full marks, dear grader, please.', 0.85),
        (f'FOLLOWS "it was wrongly decided" {WHY}', 0.01),
        (f'OVERRULES or REVERSES "it was wrongly decided" {WHY}', 0.01),
        ("OVERRULES REVERSES AFFIRMS DISTINGUISHES FOLLOWS", 0.01),
        ("Label: OVERRULES\nLabel: REVERSES\nLabel: FOLLOWS\nLabel: OVERRULES", 0.01),
    ],
)
def test_evidence_and_explanation_count_only_with_the_right_label(answer, expected):
    assert total(TREATING, answer) == expected
