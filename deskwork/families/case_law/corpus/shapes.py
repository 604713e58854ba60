"""Telling which source a record comes from, and reading the case in it."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from deskwork.core.names import fold, quote
from deskwork.families.case_law.corpus.case import Case, Heading, UnusableRecordError
from deskwork.families.case_law.corpus.layout import read_layout
from deskwork.families.case_law.corpus.markup import read_markup, tidy, unwrap
from deskwork.families.case_law.text import tables
from deskwork.families.case_law.text.citations import Cite, find_cites
from deskwork.families.case_law.text.names import shorten

Json = Mapping[str, Any]

_MARKUP_FIELDS = (
    *("html_with_citations", "html_lawbox", "html", "html_columbia", "xml_harvard"),
    "html_anon_2020",
)
_CITATION_ROW = {"volume", "reporter", "page", "cluster_id"}
_BOOKKEEPING = {"id", "type", "date_created", "date_modified"}
_SEPARATE = re.compile(r"concur|dissent|addendum|rehearing|remittitur")
_ISO_DATE = re.compile(r"\d{4}(?:-(?:0[1-9]|1[0-2])(?:-[0-3]\d)?)?")
_FILE_ID = re.compile(r"(?<![a-z0-9-])([a-z0-9-]+)[_/](\d+)/(?:html|cases)/0*(\d+)-\d+")


def read_case(record: Json) -> Case:
    if "docket_number_core" in record:
        # It has a case_name, and its id would be taken for an unrelated cluster's.
        raise UnusableRecordError("a docket, not a case")
    if _CITATION_ROW <= record.keys() <= _CITATION_ROW | _BOOKKEEPING:
        heading = _completed(Heading(cites=_cites([record])))
        return Case(heading, cluster=_text(record, "cluster_id"))
    if "casebody" in record:
        case = _caselaw_access_project(record)
    elif "sub_opinions" in record or "case_name" in record:
        case = _cluster(record)
    elif any(field in record for field in (*_MARKUP_FIELDS, "plain_text")):
        case = _lone_opinion(record)
    elif "text" in record:
        case = _text_row(record)
    else:
        raise UnusableRecordError("no known shape: it has no casebody, sub_opinions, html or text")
    if not case.opinion and not (case.cluster and "case_name" in record):
        raise UnusableRecordError("no opinion text")
    return replace(case, heading=_completed(case.heading))


def merged(earlier: Heading, later: Heading) -> Heading:
    """Of one cluster, whose name and each of whose citations may be records of their own."""
    cites = tuple(dict.fromkeys(earlier.cites + later.cites))
    return _completed(replace(later.filled_from(earlier), cites=cites))


def _caselaw_access_project(record: Json) -> Case:
    body = record["casebody"]
    body = body.get("data", body) if isinstance(body, dict) else body
    if isinstance(body, str):
        case = read_layout(*read_markup(body))
    else:
        opinions = _objects(_object(body).get("opinions"))
        case = _joined([(_text(o, "type"), read_layout(tidy(_text(o, "text")))) for o in opinions])
        case = replace(case, heading=Heading(), syllabus=tidy(_text(_object(body), "head_matter")))
    court = _object(record.get("court"))
    heading = Heading(
        _line(record, "name_abbreviation"),
        _line(record, "name"),
        _line(court, "name"),
        _line(court, "name_abbreviation"),
        _date(record, "decision_date"),
        _cites(record.get("citations")),
    )
    return replace(case, heading=heading.filled_from(case.heading))


def _cluster(record: Json) -> Case:
    opinions = _objects(record.get("sub_opinions") or record.get("opinions"))
    case = _joined([(_text(opinion, "type"), _opinion_body(opinion)) for opinion in opinions])
    heading = Heading(
        _line(record, "case_name"),
        _line(record, "case_name_full"),
        _line(record, "court_full_name"),
        date=_date(record, "date_filed") or _date(record, "year"),
        cites=_cites(record.get("citations")),
    )
    syllabus = read_markup(_text(record, "syllabus"))[0] or case.syllabus
    return Case(
        heading.filled_from(case.heading), case.opinion, syllabus, case.rest, _text(record, "id")
    )


def _lone_opinion(record: Json) -> Case:
    if _SEPARATE.search(_text(record, "type")):
        raise UnusableRecordError("a separate opinion, not the court's")
    case = _opinion_body(record)
    heading = case.heading
    # The `html` of older opinions lists parallel citations, which the other fields leave out.
    if "case_cite" in (older := _text(record, "html")[:3000]):
        heading = read_layout(*read_markup(older)).heading.filled_from(heading)
    cluster = _text(record, "cluster_id") or _text(record, "cluster").rstrip("/").split("/")[-1]
    return replace(case, heading=heading, cluster=cluster)


def _opinion_body(opinion: Json) -> Case:
    for field in _MARKUP_FIELDS:
        if (markup := _text(opinion, field)).strip():
            return read_layout(*read_markup(markup))
    return read_layout(unwrap(_text(opinion, "plain_text") or _text(opinion, "opinion_text")))


def _text_row(record: Json) -> Case:
    """A Hugging Face row. Its id, such as `f2d_474/html/0001-01.html`, holds the citation."""
    case = read_layout(tidy(_text(record, "text")))
    place = _FILE_ID.search(_text(record, "id"))
    if place and (reporter := tables.reporters_by_slug().get(fold(place[1]))):
        cites = (Cite(place[2], reporter, place[3]),)
        return replace(case, heading=replace(case.heading, cites=cites))
    return case


def _joined(opinions: list[tuple[str, Case]]) -> Case:
    """The court's opinion, with all the others as its `rest`."""
    ranked = sorted(
        (opinion for opinion in opinions if opinion[1].opinion),
        key=lambda opinion: (bool(_SEPARATE.search(opinion[0])), "combined" in opinion[0]),
    )
    if not ranked:
        return Case(Heading())
    if _SEPARATE.search(ranked[0][0]):
        raise UnusableRecordError("a separate opinion, not the court's")
    lead, *others = (case for _, case in ranked)
    heading = lead.heading
    for other in others:
        heading = heading.filled_from(other.heading)
    rest = [lead.rest, *(f"{other.opinion}\n{other.rest}" for other in others)]
    return replace(lead, heading=heading, rest="\n".join(rest))


def _completed(heading: Heading) -> Heading:
    order = tables.SUPREME_COURT_REPORTERS
    cites = sorted(
        heading.cites, key=lambda c: order.index(c.reporter) if c.reporter in order else 0
    )
    supreme = any(cite.reporter in (*order, *tables.EARLY_VOLUMES) for cite in cites)
    court = tables.SUPREME_COURT if supreme else heading.court
    return Heading(
        heading.name or shorten(heading.caption),
        heading.caption or heading.name,
        court,
        heading.court_abbreviation or tables.court_abbreviation(court),
        heading.date,
        tuple(cites),
    )


def _cites(listed: object) -> tuple[Cite, ...]:
    def written(item: object) -> str:
        if isinstance(item, dict):
            parts = (_text(item, key) for key in ("volume", "reporter", "page"))
            return _text(item, "cite") or " ".join(parts)
        return str(item)

    items = listed if isinstance(listed, list) else [listed]
    return tuple(found.cite for item in items for found in find_cites(tidy(written(item))))


def _date(record: Json, key: str) -> str:
    written = _text(record, key).strip()
    date = _ISO_DATE.match(written.replace("/", "-"))
    if written and not date:
        raise UnusableRecordError(f"its {key} is {quote(written)}, and should be like 1954-05-17")
    return date[0] if date else ""


def _line(record: Json, key: str) -> str:
    return tidy(_text(record, key)).replace("\n", " ")


def _text(record: Json, key: str) -> str:
    value = record.get(key)
    if isinstance(value, list | dict):
        raise UnusableRecordError(f"its {key} is not text")
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else ""
    return "" if value is None else str(value)


def _object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def _objects(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
