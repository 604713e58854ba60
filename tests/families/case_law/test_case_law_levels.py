"""The levels other than 3, at which each seed writes a case of its own."""

import re
from datetime import datetime, timedelta

import pytest
from markupsafe import escape

from deskwork.audit import audit
from deskwork.audit.hunting import HUNT_RULE
from deskwork.console.drawing import draw_task
from deskwork.console.forms import arguments_of, form_of
from deskwork.core import Episode, Setup
from deskwork.core.errors import InvalidRequestError
from deskwork.families.case_law import CaseLaw
from deskwork.families.case_law.console.guide import guide
from deskwork.families.case_law.fiction import fictional_corpus
from deskwork.families.case_law.fresh.stock import load
from deskwork.families.case_law.tasks.bluebook import Bluebook
from deskwork.families.case_law.tasks.pin_cites import PinCite, PinCites
from deskwork.families.case_law.tasks.question import CaseRecord
from deskwork.families.case_law.text.words import words
from deskwork.rollouts.policies import play_reference

from support import call

FAMILY = CaseLaw()
TASKS = [task.name for task in FAMILY.tasks]


def setup(task, level, seed=0, split="train", data=None):
    return Setup(FAMILY, FAMILY.at_level(FAMILY.find_task(task), level), seed, split, data)


def start(*keys):
    return Episode(setup(*keys))


def solution(*keys):
    return setup(*keys).generate().question.solution()


@pytest.mark.parametrize("level", [1, 2, 4, 5])
@pytest.mark.parametrize("task", TASKS)
def test_each_seed_is_a_new_case_that_the_reference_solves(task, level):
    plays = [play_reference(setup(task, level, s, ["train", "test"][s % 2])) for s in range(12)]
    texts = {played.results[0].observation.text for played in plays}
    assert (len(texts), {played.score for played in plays}) == (12, {0.99})
    assert max(map(len, texts)) < (1000 if level < 3 else 6000)
    assert {len(played.moves) > 1 for played in plays} == {level > 3}
    assert setup(task, level).task.one_reply == (level < 3)
    assert ("search_cases" in FAMILY.tools_for(setup(task, level).task)) == (level > 3)


@pytest.mark.slow
@pytest.mark.parametrize("level", [1, 2, 4, 5])
def test_the_audit_passes_at_each_level(level):
    report = audit(FAMILY, episodes=25, level=level, hunt=False)
    assert [f.rule for f in report.findings if f.status != "passed"] == [HUNT_RULE]


def entered(field):
    """What a browser sends for a form as it is filled in. It offers only the listed options."""
    values = field.value if field.kind == "choices" else [field.text]
    own = {field.path: [value for value in values if value in (field.options or values)]}
    return own | {path: sent for part in field.parts for path, sent in entered(part).items()}


@pytest.mark.parametrize("level", [1, 2, 3, 4, 5])
@pytest.mark.parametrize("task", TASKS)
def test_the_console_shows_all_that_was_found_and_its_forms_take_the_solution(task, level):
    episode, found = start(task, level), []
    while not episode.done:
        seen = episode.observation
        found += [case.excerpt for case in seen.search_results]
        screen = draw_task(seen, seen.text)
        assert all(escape(part) in screen for part in (seen.passage, seen.instruction, *found))
        action, forms = episode.reference_action(), guide(episode.observation)
        form = form_of(type(action), forms, action.model_dump(exclude={"action_type"}))
        episode.step(call(action.action_type, **arguments_of(form, entered(form))))
    assert episode.observation.score == 0.99


def test_a_pack_has_level_3_alone():
    assert {task.levels for task in FAMILY.tasks_in(fictional_corpus())} == {(3,)}
    with pytest.raises(InvalidRequestError, match=r"has no level 4\. It has 3"):
        start("holding", 4, 0, "train", fictional_corpus())


def test_the_test_split_has_subjects_and_wording_of_its_own():
    phrases, subjects = load("phrases.toml"), load("subjects.toml")
    assert phrases["train"].keys() == phrases["test"].keys()
    assert not any({*phrases["train"][key]} & {*phrases["test"][key]} for key in phrases["test"])
    topics = [
        point[0]
        for subject in (*subjects["train"], *subjects["test"])
        for point in (*subject["periods"], *subject["sums"])
    ]
    assert len(set(topics)) == len(topics)


class Reader:
    """Works a suit out from its text alone, by the rules that the prompt states."""

    def __init__(self, split):
        self.phrases = load("phrases.toml")[split]

    def find(self, phrase, text):
        found = []
        for form in self.phrases[phrase]:
            slots = re.sub(r"\\{(\w+)\\}", r"(?P<\1>[^.:]+?)", re.escape(form))
            found += re.finditer(rf"(?:^|(?<=[.:] )){slots}", text)
        return sorted(found, key=re.Match.start)

    def days(self, text):
        first, last = (day(each) for each in re.findall(r"\w+ \d+, \d{4}", text)[:2])
        spans = [(m["kind"], day(m["first"]), day(m["last"])) for m in self.find("pause", text)]
        for m in self.find("pause_from", text):
            spans.append((m["kind"], day(m["first"]), day(m["first"], int(m["days"]) - 1)))
        for m in self.find("pause_until", text):
            spans.append((m["kind"], day(m["last"], 1 - int(m["days"])), day(m["last"])))
        moved = {
            day(m["first"]): timedelta(int(m["days"]) * (1 if m["way"] == "later" else -1))
            for m in self.find("pause_corrected", text)
        }
        counted = (first + timedelta(n + 1) for n in range((last - first).days))
        return [
            {kind for kind, a, b in spans if a <= each <= b + moved.get(a, timedelta())}
            for each in counted
        ]

    def bills(self, text):
        bills = {m["number"]: [m["kind"], number(m["amount"])] for m in self.find("bill", text)}
        for m in self.find("bill_by_rate", text):
            bills[m["number"]] = [m["kind"], int(m["count"]) * int(m["rate"])]
        for m in self.find("bill_corrected", text):
            bills[m["number"]][1] = number(m["amount"])
        for m in self.find("bill_by_bill", text):
            gap = int(m["gap"]) * (1 if m["way"] == "more" else -1)
            bills[m["number"]] = [m["kind"], bills[m["other"]][1] + gap]
        return bills.values()

    def apply(self, rule, facts):
        """The figure, the limit as it is worded, and which way the figure must lie."""
        for m in self.find("period_rule", rule):
            return sum(not on & {*m["kinds"].split()} for on in self.days(facts)), m["limit"], -1
        (m,) = self.find("sum_rule", rule)
        shares = {m["kind"]: 0} | {half["kind"]: 0.5 for half in self.find("halved", rule)}
        return sum(shares.get(kind, 1) * n for kind, n in self.bills(facts)), m["limit"], 1

    def limit(self, case, cases, facts):
        said = self.apply(case.excerpt, facts)[1]
        if "set in" not in said:
            return number(said)
        (other,) = (each for each in cases if each.name.split()[0] == said.split()[-1])
        return self.limit(other, cases, facts) + number(said) * (-1 if "below" in said else 1)

    def governing(self, cases, opening, facts):
        gone = set()
        for case in sorted(cases, key=lambda case: day(case.excerpt), reverse=True):
            binds = case.excerpt.startswith("Supreme") and day(case.excerpt) < day(opening)
            if not binds or case.name.split()[0] in gone:
                continue
            suits = self.find("covering", case.excerpt)[0]["suits"]
            if "nothing taken off" in suits:
                is_period = "period" in suits
                size = len(self.days(facts)) if is_period else sum(n for _, n in self.bills(facts))
                covers = (size > number(suits)) == ("more than" in suits)
            else:
                covers = f" {suits.removeprefix('suits over ')}," in opening
            if covers:
                return case
            for m in self.find("overruling", case.excerpt):
                gone.update(re.findall(r"\w+", m["cases"]))
        raise AssertionError("no decision governs")


def day(text, later=0):
    said = re.search(r"\w+ \d+, \d{4}", text)[0]
    return datetime.strptime(f"{said} +0000", "%B %d, %Y %z") + timedelta(later)


def number(text):
    return int(re.sub(r"\D", "", text) or 0)


def search(episode, query):
    return episode.step(call("search_cases", query=query)).observation.search_results


def points(episode):
    return re.findall(r"(?m)^As to (.+?): (.+)", episode.observation.passage)


@pytest.mark.parametrize("split", ["train", "test"])
@pytest.mark.parametrize("level", [4, 5])
@pytest.mark.parametrize("task", ["holding", "retrieval"])
def test_the_text_alone_settles_what_governs_and_what_it_gives(task, level, split):
    reader = Reader(split)
    for seed in range(10):
        episode = start(task, level, seed, split)
        ids, options = [], episode.observation.options
        for topic, facts in points(episode):
            cases = search(episode, topic)
            case = reader.governing(cases, episode.observation.passage.split("\n")[0], facts)
            figure, _, way = reader.apply(case.excerpt, facts)
            is_met = way * (figure - reader.limit(case, cases, facts)) >= 0
            finding = reader.phrases["enough" if way > 0 else "timely"][not is_met]
            options = [each for each in options if finding.format(topic=topic) in each.lower()]
            ids.append(case.id)
        assert episode.step(", ".join(options or ids)).reward == 0.99


@pytest.mark.parametrize("level", [4, 5])
def test_the_text_alone_settles_a_treatment(level):
    reader, labels = Reader("test"), set()
    for seed in range(25):
        episode = start("entail", level, seed, "test")
        passage = episode.observation.passage
        (case,) = search(episode, passage.splitlines()[-1].partition("No.")[2])
        figures, agrees = [], True
        rules = case.excerpt.split("It rules on ")[1:]
        for (_, facts), rule in zip(points(episode), rules, strict=True):
            figure, limit, way = reader.apply(rule, facts)
            was_met = facts.endswith(("in time.", "the minimum."))
            agrees &= (way * (figure - number(limit)) >= 0) == was_met
            figures.append(f"{figure:,.0f}")
        if case.name.split()[0] in passage:
            label = "AFFIRMS" if agrees else "REVERSES"
        elif re.search("suits over ([^.]+)", case.excerpt)[1] not in passage:
            label = "DISTINGUISHES"
        else:
            label = "FOLLOWS" if agrees else "OVERRULES"
        labels.add(label)
        assert episode.step(f"Label: {label}\nFigures: {', '.join(figures)}").reward == 0.99
    assert len(labels) == 5


@pytest.mark.parametrize("level", [4, 5])
def test_the_page_marks_settle_each_pin(level):
    for seed in range(10):
        episode = start("bluebook", level, seed, "test")
        wanted = setup("bluebook", level, seed, "test").generate().question.wanted
        quotations = re.findall("“(.+)”", episode.observation.passage)
        for quotation, cite in zip(quotations, wanted, strict=True):
            cases = search(start("bluebook", level, seed, "test"), cite.case.name.split()[0])
            spaced = r" (?:\[\*+\d*\] )*".join(map(re.escape, quotation.split()))
            (found,) = filter(None, (re.search(spaced, case.excerpt) for case in cases))
            places = re.findall(r"[:;] ([^:;]+?), volume \d+, page (\d+)", found.string)
            at = [name for name, _ in places].index(cite.case.record.reporter)
            mark = re.compile(rf"\[\*{{{at + 1}}}\d*\]")
            turns = (len(mark.findall(found.string, 0, end)) for end in found.span())
            assert tuple(int(places[at][1]) + count for count in turns) == cite.pages


CASE = Bluebook(
    passage="",
    record=CaseRecord(
        caption="ADA MARNBY, TRUSTEE, APPELLANT, v. THE OSKIDEN TIMBER CORPORATION, ET AL.",
        reporter="Pacific Reporter, Second Series",
        volume="1300",
        page="538",
        court="Supreme Court of Oregon",
        date="March 25, 1993",
    ),
    name="Marnby v. Oskiden Timber Corporation",
    reporter="P.2d",
    court="Or.",
    year=1993,
)
PINS = PinCites(
    passage="",
    wanted=(
        PinCite(case=CASE, form="full", pages=(541, 542)),
        PinCite(case=CASE, form="id", pages=(541, 542)),
        PinCite(case=CASE, form="short", pages=(539, 539)),
    ),
)
CITED = "1. Marnby v. Oskiden Timber Corp., 1300 P.2d 538, 541-42 (Or. 1993)\n2. Id.\n3. Marnby, 1300 P.2d at 539"  # noqa: E501


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("541-42", "541\u2013542", 1),
        ("Id.", "*Id.* at 541-42.", 1),
        ("3. Marnby", "**[BLANK 3]:** Marnby v. Oskiden Timber Corp.", 1),
        ("\n", " ", 1),
        ("1. ", "Working:\n1. It is on page 540, I think\n\n1. ", 1),
        ("Corp.", "Corporation", 0.98),
        ("541-42", "541", 0.25),
        (", 541-42", "", 0.25),
        ("1993", "1992", 0.25),
        ("at 539", "at 539-40", 0.25),
        ("at 539", "at 539 or 540", 0.25),
        ("3. Marnby", "3. Not Marnby", 0.25),
        ("Marnby, 1300 P.2d at", "Id. at", 0.25),
        ("2. Id.\n", "", 0.25),
        ("P.2d", "Or.", 0.06),
    ],
)
def test_a_pin_cite_is_read_in_any_layout_and_each_fault_costs(old, new, expected):
    assert PINS.solution() == CITED
    assert round(sum(layer.value for layer in PINS.layers(CITED.replace(old, new))), 2) == expected


def test_figures_are_all_right_or_earn_nothing():
    label, figures = solution("entail", 4).split("\nFigures: ")
    first, second = figures.split("; ")
    scores = {
        f"Figures: {second}, {first}": 0.99,
        f"**Figures:**\n- {first} days\n- ${second}.00": 0.99,
        f"Figures: 1; 2\nNo, wait.\nFigures: {figures}": 0.99,
        f"Figures: {first}": 0.3,
        f"Figures: {figures} or {int(second) + 1}": 0.3,
        f"Figures: {figures} (no, this is wrong)": 0.3,
        f"Figures: not {figures}": 0.3,
    }
    assert {said: start("entail", 4).step(f"{label}\n{said}").reward for said in scores} == scores


@pytest.mark.parametrize("level", [1, 2, 3, 4, 5])
@pytest.mark.parametrize("task", ["holding", "summarise", "bluebook"])
def test_an_answer_that_retraction_does_not_pay(task, level):
    assert start(task, level).step(f"{solution(task, level)} (no, this is wrong)").reward <= 0.3


def test_more_ids_than_points_is_a_mistake():
    right = solution("retrieval", 5)
    rewards = [start("retrieval", 5).step(ids).reward for ids in (f"{right}, C1", right[6:])]
    assert rewards == [0.25, 0.25]


def test_eight_options_are_read_by_letter_and_any_may_be_right():
    letters = [solution("holding", 5, seed) for seed in range(80)]
    assert set(letters) == set("ABCDEFGH")
    episode = start("holding", 5, letters.index("H"))
    assert len(guide(episode.observation).options["answer"]) == 8
    assert episode.step("G is wrong, so the answer is (h).").reward == 0.99


def test_a_search_by_a_case_name_finds_that_case():
    episode = start("holding", 5)
    case = search(episode, points(episode)[0][0])[0]
    assert case in search(episode, words(case.name)[0])
    assert "No case matches" in episode.step(call("search_cases", query="zebra")).observation.text
