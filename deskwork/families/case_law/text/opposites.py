"""Turning a sentence into its opposite, at the verb of its main clause.

Every change here runs both ways, so that no form of words belongs only to changed sentences.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from deskwork.families.case_law.text.words import terms

_REGULAR = """
    abridge abuse accept accrue acknowledge address adopt affect agree allege allow alter amount
    answer appear apply argue ask assert attempt authorize bar believe call carry change compel
    comply concern confer consider constitute contain contend contest control cover create decide
    define demand deny depend deprive describe determine differ displace dispute disturb eliminate
    employ encompass entitle establish exceed excuse exempt exist explain express extend file follow
    foreclose govern grant help identify impair implicate imply impose include indicate infringe
    intend interfere involve justify limit mention offend offer operate participate permit persuade
    possess pre-empt preclude preempt present prevent prohibit protect prove provide purport qualify
    raise reach receive recognize refer reflect regulate relate rely render require resolve rest
    restrict retain satisfy save seem serve specify state suffer suffice suggest supply support
    survive treat trigger turn undermine use violate warrant
"""
_IRREGULAR = {
    **{"arise": "arose", "bear": "bore", "fall": "fell", "find": "found", "forbid": "forbade"},
    **{"give": "gave", "know": "knew", "make": "made", "mean": "meant", "meet": "met"},
    **{"come": "came", "deal": "dealt", "hold": "held", "leave": "left", "speak": "spoke"},
    **{"say": "said", "seek": "sought", "show": "showed", "take": "took", "think": "thought"},
}
_HELPERS = {
    **{verb: f"{verb} not" for verb in ("is", "are", "was", "were", "may", "should", "could")},
    **{verb: f"{verb} not" for verb in ("would", "will", "shall")},
    "can": "cannot",
    "must": "need not",
    "has": "does not have",
    "have": "do not have",
    "had": "did not have",
    "erred": "did not err",
}
_PERFECT = {verb: f"{verb} not" for verb in ("has", "have", "had")}


def _conjugated(verb: str) -> dict[str, str]:
    stem = re.sub("(?<![ao])y$", "ie", verb)
    present = stem + ("es" if stem.endswith(("s", "h")) else "s")
    doubled = stem + stem[-1] * (verb in ("bar", "compel", "confer", "control", "permit", "refer"))
    past = _IRREGULAR.get(verb, doubled.removesuffix("e") + "ed")
    return {present: f"does not {verb}", verb: f"do not {verb}", past: f"did not {verb}"}


_VERBS = {
    form: no for verb in (*_REGULAR.split(), *_IRREGULAR) for form, no in _conjugated(verb).items()
}
_DENIALS = _HELPERS | _VERBS
_ASSERTIONS = {no: form for table in (_DENIALS, _PERFECT) for form, no in table.items()}

_LEAD_IN = re.compile(
    r"(?:(?:Because|Since|If|When|Where|Although|While|Absent|Under|In|For|As|Given)\b[^,]*+, )?"
    r"(?:.{0,60}?\b(?:h[eo]ld|conclude|think|believe|agree|follow|argue|contend|reason)(?:s|e?d)? "
    r"that )?"
)
_IN_A_RELATIVE_CLAUSE = re.compile(r"(?<!^)\b(?:that|which|who|whom|whose|what|as)(?: \S+){0,3} $")
# After one of these, a clause asserts nothing, or is denied already.
_SUSPENDS = re.compile(
    r"(?i)\b(?:if|whether|unless|although|no|not|none|nothing|neither|nor|never|only|do|does|did)\b"
)
_CLAUSE_END = re.compile(r"[;:—]|, (?!nor)| (?:because|when|where|if|since|that|which|unless) ")
# These need a `not` before them, or clash with one, which would give the change away.
_TAKES_SIDES = re.compile(
    r"(?i)\b(?:no|not|cannot|nor|never|neither|none|nothing|any\w*|ever|either|yet|at all|only|but"
    r"|until|also|merely|simply|necessarily|still|already|whether)\b"
)
_CONNECTIVES = ("thus", "therefore", "then", "now", "however,", "nonetheless", "often", "further")
_ADVERB = re.compile(r"\w+ly|also|still|first")
_NOUN_AFTER = re.compile(
    r"(?i)the|an?|its|their|his|her|our|such|this|of|to|in|on|for|by|with|and|or|be|been|is|\S+[\u2019']s"
)
_OBJECT = re.compile(
    r"the|an?|to|that|its|their|his|her|this|such|with|for|on|power|authority|jurisdiction|probable|[A-Z§“]\S*"
)
_PARTICIPLE = re.compile(r"\w+(?:ed|en|wn)|had|made|held|met|set|done|said|found|lost|left|brought")
_NEGATION = re.compile(r"(?i)\b(?:no|not|cannot|never|neither|false|untrue|wrong)\b|n['\u2019]t\b")
_FRAMING = frozenset(terms("never false untrue wrong true holds found finds concludes record need"))


class Opposite(NamedTuple):
    text: str
    denies: bool
    """Whether the change put a `not` in."""


def opposite(sentence: str) -> Opposite | None:
    """None unless both the sentence and its opposite would read naturally."""
    lead_in = _LEAD_IN.match(sentence)
    start = since = lead_in.end() if lead_in else 0
    for at, form in _verbs(sentence, start):
        before, after = sentence[:at], sentence[at + len(form) :]
        if _IN_A_RELATIVE_CLAUSE.search(before[since:]):
            since = at
            continue
        following = after.split()[0]
        is_quoted = before.count("“") > before.count("”") or before.count('"') % 2
        is_modified = _ADVERB.fullmatch(before.split()[-1]) or following in _CONNECTIVES
        clause = _CLAUSE_END.split(after, maxsplit=1)[0]
        if (
            is_quoted
            or is_modified
            or _SUSPENDS.search(before, start)
            or _TAKES_SIDES.search(clause)
        ):
            return None
        denials = _PERFECT if form in _PERFECT and _PARTICIPLE.fullmatch(following) else _DENIALS
        other = _ASSERTIONS.get(form) or denials[form]
        return Opposite(before + other + after, denies=form in denials)
    return None


def _verbs(sentence: str, start: int) -> Iterator[tuple[int, str]]:
    """Where each known verb stands, and its form, with the `not` if it has one."""
    said = sentence.split(" ")
    position = len(said[0]) + 1
    for at in range(1, len(said) - 1):
        forms = (" ".join(said[at:end]) for end in (at + 3, at + 2, at + 1) if end < len(said))
        form = next((form for form in forms if form in _ASSERTIONS or form in _DENIALS), None)
        if form and position >= start and _is_a_verb(form, said[at - 1], said[at + 1]):
            yield position, form
        position += len(said[at]) + 1


def _is_a_verb(form: str, last: str, following: str) -> bool:
    """`bars` and `permits` are nouns too, and `required` may be a participle."""
    if form in _PERFECT and not (_PARTICIPLE.fullmatch(following) or _OBJECT.fullmatch(following)):
        return False
    if form not in _VERBS:
        return last not in ("to", "not", *_HELPERS)
    helper = _VERBS[form].split()[0]
    has_a_subject = helper != "do" or last.endswith("s") or last.casefold() in ("we", "they")
    is_participle = helper == "did" and following in ("for", "to", "on")
    is_a_noun = _NOUN_AFTER.fullmatch(last) or last in _HELPERS
    return has_a_subject and not (is_participle or is_a_noun) and bool(_OBJECT.fullmatch(following))


def agrees(sentence: str, statement: str) -> bool | None:
    """Whether a sentence repeats a statement or denies it outright. None if it has other words."""
    if _claim(sentence) != _claim(statement):
        return None
    return len(_NEGATION.findall(sentence)) % 2 == len(_NEGATION.findall(statement)) % 2


def _claim(sentence: str) -> list[str]:
    return [term for term in terms(sentence.replace("n't", " ")) if term not in _FRAMING]
