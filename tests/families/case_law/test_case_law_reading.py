"""Citations, record shapes, holdings and treatments. Every case named in a record is fictional."""

import csv
import json

import pytest

from deskwork.families.case_law.corpus.case import UnusableRecordError
from deskwork.families.case_law.corpus.opinion import Opinion, cut
from deskwork.families.case_law.corpus.ruling import find_disposition, find_holding
from deskwork.families.case_law.corpus.shapes import read_case
from deskwork.families.case_law.corpus.statements import read_statement
from deskwork.families.case_law.corpus.treatment import find_treatments
from deskwork.families.case_law.text.citations import (
    COMMON_REPORTERS,
    find_cites,
    find_references,
    parsed_reporter,
)
from deskwork.families.case_law.text.eyecite import FullCaseCitation, get_citations
from deskwork.families.case_law.text.names import abbreviate, shorten
from deskwork.families.case_law.text.sentences import sentences

BODY = "The carrier lost the freight in a flood. " * 12 + "The judgment is affirmed."
HEAD = (
    "<center><b>1201 F.2d 17 (1950)</b></center><center><h1>QUILL et al.<br>v.<br>FEN RAILWAY CO."
    "</h1></center><center>United States Court of Appeals, Second Circuit.</center>"
    "<center>Argued May 1, 1950.</center><center>Decided June 5, 1950.</center>"
)
HTML = (
    f"<div>{HEAD}<p>MARN, Circuit Judge:</p><p>{BODY}<sup>1</sup>"
    '<span class="star-pagination">*18</span></p><p>OSK, Circuit Judge, dissenting.</p>'
    '<p>I would reverse.</p><div class="footnotes"><p>A note.</p></div></div>'
)
CAP = {
    "name": "QUILL et al. v. FEN RAILWAY CO.",
    "name_abbreviation": "Quill v. Fen Railway Co.",
    "decision_date": "1950-06-05",
    "citations": [{"cite": "1201 F.2d 17"}],
    "court": {"name": "United States Court of Appeals for the Second Circuit"},
}
OPINIONS = [{"type": "dissent", "text": "I would reverse."}, {"type": "majority", "text": BODY}]
SHAPES = {
    "static.case.law": {**CAP, "casebody": {"opinions": OPINIONS}},
    "the CAP API": {**CAP, "casebody": {"data": {"opinions": OPINIONS}}},
    "the CAP API, as markup": {**CAP, "casebody": {"data": HTML}},
    "a CourtListener opinion": {"type": "010combined", "plain_text": "", "html_lawbox": HTML},
    "a CourtListener cluster": {
        "case_name": "Quill v. Fen Railway Co.",
        "citations": [{"volume": 1201, "reporter": "F.2d", "page": "17"}],
        "sub_opinions": [{"type": "020lead", "xml_harvard": f'<?xml version="1.0"?>{HTML}'}],
    },
    "a Hugging Face row": {
        "id": "f2d_1201/html/0017-01.html",
        "metadata": {"license": "Public Domain"},
        "text": "\n    QUILL et al. v. FEN RAILWAY CO.\n    No. 4.\n    United States Court of "
        f"Appeals, Second Circuit.\n    June 5, 1950.\n    MARN, Circuit Judge.\n    {BODY}\n",
    },
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_case(shape):
    case = read_case(SHAPES[shape])
    heading = case.heading
    assert (heading.name, heading.date) == ("Quill v. Fen Railway Co.", "1950-06-05")
    assert (str(heading.cites[0]), heading.court_abbreviation) == ("1201 F.2d 17", "2d Cir.")
    assert case.opinion == BODY


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"title": "x"}, "no known shape"),
        ({**CAP, "casebody": None}, "no opinion text"),
        ({"text": ["a"]}, "its text is not text"),
        ({**SHAPES["the CAP API"], "decision_date": "05/06/1950"}, "should be like 1954-05-17"),
        ({"type": "040dissent", "html": HTML}, "a separate opinion"),
    ],
)
def test_an_unusable_record_says_why(record, cause):
    with pytest.raises(UnusableRecordError, match=cause):
        read_case(record)


def test_characters_that_cannot_be_stored_are_dropped():
    assert read_case({"html": "<p>One&#3; \ud800two\x00.</p>"}).opinion == "One two."


def test_a_record_that_went_through_a_spreadsheet_reads_the_same():
    cluster = {**SHAPES["a CourtListener cluster"], "date_filed": "1950/06/05", "id": 7.0}
    cluster |= {"case_name": "Quille\u0301\xa0v. Fen", "syllabus": float("nan")}
    case = read_case(cluster)
    assert (case.heading.name, case.heading.date) == ("Quillé v. Fen", "1950-06-05")
    assert case.cluster == "7"


def cited(text):
    found = find_references(text)
    return [(r.name, [cite.key for cite in r.cites], text[r.start : r.end]) for r in found]


def test_a_party_named_like_a_reporter_resolves_to_the_real_reporter():
    whole = "Connick v. Thompson, 563 U.S. 51 (2011)"
    assert cited(f"See {whole}.") == [("Connick v. Thompson", ["563 U.S. 51"], whole)]


def test_two_citations_in_one_sentence_keep_their_own_parties_and_year():
    first = "Roe v. Wade, 410 U. S. 113, 120 (1973)"
    second = "Erie R. Co. v. Tompkins, 304 U.S. 64, 58 S. Ct. 817 (1938)"
    assert cited(f"It was so held. In {first}, and {second}, we said it.") == [
        ("Roe v. Wade", ["410 U.S. 113"], first),
        ("Erie R. Co. v. Tompkins", ["304 U.S. 64", "58 S. Ct. 817"], second),
    ]


def test_it_finds_what_eyecite_finds_in_the_whole_text():
    text = (
        "Under 28 U.S.C. § 1331 and 12 Stat. 50, on 4 July 1900, see 16 Pet. 1; 41 U.S. (16 Pet.) "
        "1; 12 F. 2d 34; 43 Iowa, 602; 5 N. Y. S. 2d 9; 2010 WL 123456; 70 Harv. L. Rev. 1."
    )
    theirs = [c.span() for c in get_citations(text) if isinstance(c, FullCaseCitation)]
    assert [found[:2] for found in find_cites(text)] == theirs
    assert [found.cite.key for found in find_cites(text)][:2] == ["41 U.S. 1", "41 U.S. 1"]


def test_masking_leaves_no_short_form_and_no_name():
    opinion = Opinion(
        "Quill v. Fen Co., 1201 F.2d 17 (2d Cir. 1950), is old. The Quill rule is harsh. "
        "See 1201 F.2d, at 19; Marn, supra, at 3. Osk v. Pell says less."
    )
    assert "".join(map(opinion.masked, range(len(opinion.spans)))) == (
        "[CITATION], is old. The [CITATION] rule is harsh. See [CITATION]. [CITATION] says less."
    )


@pytest.mark.parametrize(
    "text",
    [
        "The suit is barred by the Eleventh Amendment. 1201 F.2d 17 (1950).",
        "It is barred by the Eleventh Amendment. Quill v. Fen says so.",
        "See Eleventh Bank v. Fen, 1201 F.2d 17 (1950). It read the Eleventh Amendment so.",
        "The Eleventh Amendment was read so by the Eleventh Circuit, 1201 F.2d 17 (1950).",
    ],
)
def test_only_citations_and_case_names_are_masked(text):
    opinion = Opinion(f"{text} The Eleventh Amendment is old.")
    masked = "".join(map(opinion.masked, range(len(opinion.spans))))
    assert masked.count("Eleventh Amendment") == 2
    assert not {"Quill", "Bank", "Fen", "1201"} & set(masked.split())


@pytest.mark.parametrize(
    ("written", "keys"),
    [
        *((form, ["99 U.S. 674"]) for form in ("99 U.S. (9 Otto) 674", "9 Otto 674", "99U.S.674")),
        ("99 U. S.674", ["99 U.S. 674"]),
        ("12F.3d345", ["12 F.3d 345"]),
        ("28U.S.C.1331", []),
        ("Rule 10B.5", []),
    ],
)
def test_a_citation_is_found_without_spaces_and_with_any_editor(written, keys):
    assert [found.cite.key for found in find_cites(f"See {written}, for more.")] == keys


def test_abbreviations_end_no_sentence():
    text = "Mr. Quill sued Fen Mfg. Co. under 28 U. S. C. § 1. He lost. Was it right? No."
    assert len(sentences(text)) == 4


@pytest.mark.parametrize(
    ("caption", "name"),
    [
        ("McQUILL et al. v. FEN, Secretary of War, et al.", "McQuill v. Fen"),
        ("STATE OF OHIO v. FEN MANUFACTURING CO., Inc.", "Ohio v. Fen Mfg. Co."),
        ("FEN, T. & S. F. RY. CO. v. UNITED STATES.", "Fen, T. & S.F. Ry. Co. v. United States"),
        ("In re QUILL", "In re Quill"),
        ("STATE OF OHIO ex rel. QUILL v. FEN", "Ohio ex rel. Quill v. Fen"),
        ("CITY OF OHIO v. QUILL. SAME v. MARN.", "City of Ohio v. Quill"),
        ("NEW YORK GENERAL UTILITIES CO. v. NEW YORK", "N.Y. Gen. Utils. Co. v. New York"),
    ],
)
def test_a_caption_becomes_a_citation_name(caption, name):
    assert abbreviate(shorten(caption)) == name


def test_a_long_opinion_loses_its_middle():
    short = cut([f"Sentence {number}. " for number in range(1000)], 300)
    assert len(short) <= 300
    assert short.startswith("Sentence 0.")
    assert short.endswith("Sentence 999.")


RULE = "common carrier must insure perishable freight against every ordinary delay"


@pytest.mark.parametrize(
    ("opinion", "syllabus", "found"),
    [
        (BODY, f"Facts. Held: 1. A {RULE}. Pp. 2-4. (a) More.", True),
        (BODY, f"Held: It is reversed. JUSTICE MARN concluded that a {RULE}.", True),
        (f"We therefore hold that a {RULE}, and we affirm.", "", True),
        (f"If we hold that a {RULE}, trade will end.", "", False),
        (f"We do not hold that a {RULE}.", "", False),
        ("We hold that it does.", "", False),
        (BODY, f"Held: 1. This case is not moot. A {RULE}.", False),
        (f"We hold that the decree that a {RULE} must be\nReversed.", "", False),
    ],
)
def test_a_holding_must_stand_alone_and_be_the_courts(opinion, syllabus, found):
    assert find_holding(Opinion(opinion), syllabus) == (f"A {RULE}." if found else "")


@pytest.mark.parametrize(
    ("ending", "outcome"),
    [
        ("The judgment is\nReversed.", "reversed"),
        ("We affirm the order dismissing the bill.", "affirmed"),
        ("The decree is affirmed in part.", None),
        ("The judgment is reversed, and that of the trial court is affirmed.", None),
    ],
)
def test_a_mixed_disposition_is_none(ending, outcome):
    assert (find_disposition(Opinion(f"It rained. {ending}")) or [None])[0] == outcome


@pytest.mark.parametrize(
    ("sentence", "label"),
    [
        ("To the extent that Quill does not agree, it is overruled.", "OVERRULES"),
        ("We now overrule Quill.", "OVERRULES"),
        ("The motion is overruled.", None),
        ("The demurrer to the plea in Quill v. Fen must be overruled.", None),
        ("We overrule the appellant's first point of error.", None),
        ("We are asked to overrule Quill.", None),
        ("Quill should not be overruled.", None),
        ("Quill is readily distinguishable.", "DISTINGUISHES"),
        ("Quill cannot be distinguished.", None),
        ("This case is controlled by Quill.", "FOLLOWS"),
        ("We decline to follow Quill.", None),
    ],
)
def test_statements_of_treatment(sentence, label):
    assert (read_statement(sentence) or [None])[0] == label


@pytest.mark.parametrize(
    ("sentence", "treated"),
    [
        ("Quill conflicts with Marn, and is overruled.", ["Quill v. Fen"]),
        ("As we saw in Marn, Quill is overruled.", ["Quill v. Fen"]),
        (
            "We saw it in Marn: to the extent that Quill differs, it is overruled.",
            ["Quill v. Fen"],
        ),
        ("We overrule Quill and Marn.", ["Quill v. Fen", "Marn v. Osk"]),
        ("Quill is old. That case is distinguishable.", ["Quill v. Fen"]),
        ("Under Quill, the statute is inapplicable.", []),
        ("The critics write that “Quill is overruled” at last.", []),
    ],
)
def test_the_treated_case_is_the_one_that_the_verb_speaks_of(sentence, treated):
    opinion = Opinion(f"See Quill v. Fen, 1201 F.2d 17; Marn v. Osk, 1300 F.2d 5. {sentence}")
    assert [found.treated.name for found in find_treatments(opinion)] == treated


def test_overruling_is_precise_on_sentences_that_attorneys_labelled(shared_data):
    with (shared_data / "labelled" / "overruling-sentences.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))[1::2]
    said = [(read_statement(row["sentence1"]) or [None])[0] for row in rows]
    flagged = [row["label"] for row, label in zip(rows, said, strict=True) if label == "OVERRULES"]
    assert len(flagged) > 300
    assert flagged.count("1") / len(flagged) >= 0.9


def test_every_real_format_gives_a_named_dated_case(shared_data):
    files = sorted((shared_data / "caselaw" / "formats").rglob("*.json"))
    assert files
    for file in files:
        case = read_case(json.loads(file.read_bytes()))
        assert " v. " in case.heading.name, file
        assert case.heading.cites, file
        assert len(case.heading.date) == 10, file
        assert len(case.opinion) > 3000, file


def test_the_reporters_that_skip_the_parser_are_read_as_it_reads_them():
    for reporter in COMMON_REPORTERS:
        shapes = (
            f"{volume} {reporter} {page}" for volume in (2, 20, 200, 2001) for page in (1, 1111)
        )
        assert set(map(parsed_reporter, shapes)) == {reporter}
