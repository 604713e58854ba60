"""An opinion's sentences, as written and with the cases that they cite masked."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property

from deskwork.families.case_law.text.citations import Reference, find_references
from deskwork.families.case_law.text.names import telling_words
from deskwork.families.case_law.text.sentences import sentence_spans

CITATION = "[CITATION]"
GAP = "[…]"

_NAME_WORD = r"[A-Z][\w'\u2019.-]{0,40}+"
# A name does not run on past the end of a sentence.
_NAME = rf"{_NAME_WORD}(?:(?<![a-z]{{5}}\.)(?: of| &)? {_NAME_WORD}){{0,5}}"
_AT = r"(?:,? (?:at|pp?\.|pages?) (?:pp?\. |pages? )?[\d_]+(?:[-\u2013][\d_]+)?)"
_SHORT_FORMS = re.compile(
    rf"\b(?!(?:In|See|But|The|Cf)\b){_NAME}(?:,? vs?\. {_NAME}(?<![a-z]{{4}}\.)|,? supra\b{_AT}?)"
    rf"|\b\d+ (?:[A-Z][\w.]{{0,20}} ?){{1,3}}(?:\dd)?{_AT}"
)
_MAY_HOLD_SHORT_FORM = re.compile(r" v\. | vs\. |supra| at [\d_p]")
_CAPITALISED = re.compile(r"\b[A-Z][A-Za-z]{2,}\b")
_WITH_THE_NEXT = re.compile(r"\b([A-Z][A-Za-z]{2,})\b(?=(?: ([A-Z][a-z]{2,}))?)")
_ADJACENT = re.compile(r"\[CITATION\](?:[,; ]+(?:and )?\[CITATION\])+")


class Opinion:
    def __init__(self, text: str, references: Sequence[Reference] | None = None) -> None:
        self.text = text
        self.references = find_references(text) if references is None else references

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        """Where each sentence stands. None ends inside a citation."""
        starts = [reference.start for reference in self.references]
        spans, start = [], 0
        for _, end in sentence_spans(self.text):
            before = bisect_right(starts, end - 1) - 1
            if before < 0 or self.references[before].end <= end:
                spans.append((start, end))
                start = end
        return spans

    @cached_property
    def sentences(self) -> list[str]:
        """Each keeps the white space after it, so that joining them keeps the paragraphs."""
        return [self.text[start:end] for start, end in self.spans]

    @cached_property
    def cited_names(self) -> dict[str, Reference]:
        """The words by which the court may refer back to a case, as in `the Miranda rule`."""
        ordinary = {word.strip(",.;:") for word in set(self.text.split())}
        return {
            word: reference
            for reference in reversed(self.references)
            for word in telling_words(reference.name) - ordinary
        }

    def references_in(self, sentence: int) -> Sequence[Reference]:
        start, end = self.spans[sentence]
        first, last = (
            bisect_right(self.references, edge - 1, key=lambda reference: reference.start)
            for edge in (start, end)
        )
        return self.references[first:last]

    def masked(self, sentence: int) -> str:
        """A sentence without citations in full or short form, or the names of cited cases."""
        position, end = self.spans[sentence]
        pieces = []
        for reference in self.references_in(sentence):
            pieces += [self.text[position : reference.start], CITATION]
            position = reference.end
        text = "".join([*pieces, self.text[position:end]])
        if _MAY_HOLD_SHORT_FORM.search(text):
            text = _SHORT_FORMS.sub(CITATION, text)
        return _ADJACENT.sub(CITATION, _WITH_THE_NEXT.sub(self._masked_name, text))

    def _masked_name(self, word: re.Match[str]) -> str:
        """`Fourth` names `Fourth National Bank v. Francklyn`, but not in `Fourth Amendment`."""
        case = self.cited_names.get(word[1].casefold())
        following = word[2] or "Court"
        is_a_case = case and (following in ("Court", "Case", "Cases") or following[:3] in case.name)
        return CITATION if is_a_case else word[1]


def mask_names(text: str, names: Iterable[str], marker: str) -> str:
    """Replace the capitalised words that are among `names`, which are in lower case."""
    masked = _CAPITALISED.sub(lambda word: marker if word[0].casefold() in names else word[0], text)
    return masked.replace(f"{marker} {marker}", marker)


def fitting(sentences: Iterable[str], limit: int) -> list[str]:
    """The sentences up to the first that would pass `limit` characters."""
    kept = []
    for sentence in sentences:
        limit -= len(sentence)
        if limit < 0:
            break
        kept.append(sentence)
    return kept


def cut(sentences: Sequence[str], limit: int) -> str:
    """A text of at most `limit` characters. A longer one loses its middle."""
    if sum(map(len, sentences)) <= limit:
        return "".join(sentences).strip()
    ending = fitting(reversed(sentences), limit // 3)[::-1]
    opening = fitting(sentences, limit - sum(map(len, ending)) - len(GAP) - 2)
    return f"{''.join(opening).strip()}\n{GAP}\n{''.join(ending).strip()}"
