"""Sentences in which a court says that it overrules, distinguishes or follows something."""

import re
from typing import Literal, NamedTuple

Label = Literal["OVERRULES", "REVERSES", "AFFIRMS", "DISTINGUISHES", "FOLLOWS"]

_ADVERBS = (
    r"(?:,? (?:\w+ly|now|hereby|therefore|thus|also|today|must|should|so|however|of course|quite"
    r"|then|again|to (?:that|this) extent),?)*"
)
_IS = rf"\b(?:is|are|be|stands?){_ADVERBS}(?: (?:considered|regarded|deemed|treated)(?: as)?)?,? "
_WE = rf"\b(?:we|and){_ADVERBS} "
_HERE = r"(?: here\b| (?:in|to|of|upon|on)? ?(?:this|the present|the instant) (?:case|one)\b)"
# The group `word` is what gives the label away.
_SAYS: dict[Label, tuple[str, ...]] = {
    "OVERRULES": (
        rf"{_IS}(?P<word>overruled|disapproved|abrogated|repudiated)\b",
        rf"{_WE}(?P<word>overrule|disapprove(?: of)?|abrogate|disavow|recede from)\b",
        r"(?P<word>no longer (?:good law|be followed|be regarded as \w+|authoritative))",
    ),
    "DISTINGUISHES": (
        rf"{_IS}(?P<word>distinguishable|distinguished(?! from)|inapposite|inapplicable)\b",
        rf"{_IS}(?P<word>not{_ADVERBS} (?:in point|controlling|apposite|applicable|pertinent))\b",
        rf"{_IS}(?P<word>not (?:to the contrary|in conflict|inconsistent|opposed))\b",
        rf"\bwe{_ADVERBS} (?P<word>distinguish)\b",
        r"\b(?:has|have) (?P<word>no (?:application|bearing))\b",
        r"\breliance\b.{0,200}\bis (?P<word>misplaced)",
        rf"\bdo(?:es)? (?P<word>not (?:control|govern|apply|rule))(?={_HERE}|\.)",
        r"\b(?:case|this) (?P<word>is (?:\w+ly )?(?:unlike|not like)|differs (?:\w+ly )?from)",
    ),
    "FOLLOWS": (
        rf"\bwe{_ADVERBS} (?P<word>follow|adhere to|reaffirm)\b",
        rf"{_IS}(?P<word>followed|reaffirmed|adhered to)(?=[.,]|{_HERE})",
        rf"{_IS}(?P<word>(?:controlled|governed|ruled|concluded|settled|foreclosed) by)\b",
        r"(?:^|\b(?:is|are|be|we) .{0,60})\b(?P<word>(?:up)?on the authority of)\b(?!.* had )",
        rf"{_IS}(?P<word>controlling|decisive|dispositive|in point|applicable)(?={_HERE}|\.)",
        rf"\b(?P<word>controls?|governs?|rules|applies|apply)(?={_HERE})",
        r"^(?P<word>following|adhering to)\b(?=.{0,150}, we (?!held|\w+ed\b))",
        rf"{_IS}(?P<word>(?:in|not )distinguishable(?: in principle)? from)\b",
        r"\b(?P<word>cannot be distinguished(?: in principle)? from)\b",
        rf"\bwe{_ADVERBS} (?P<word>(?:decline|refuse) to (?:overrule|depart from|disturb))\b",
        r"\b(?:falls?|comes?|is) (?P<word>(?:\w+ly )?within the (?:rule|principle|doctrine))",
    ),
}
_PATTERNS = [(label, re.compile(form)) for label, forms in _SAYS.items() for form in forms]
_HINT = re.compile(
    r"overrul|disap|abrogat|disavow|recede|repudiat|no longer|distinguish|apposite|in point|control"
    r"|govern[se ]|appl(?:y|ies|icable|ication)|no bearing|misplaced|like|differs|follow|adher"
    r"|reaffirm|rule[sd]|ed by|authority of|decisive|dispositive|within the|(?:is|are) not"
)
_DOUBTED = re.compile(
    r"\b(?:not|never|no|nor|neither|none|cannot|hardly|whether|if|unless|until|would|might|without"
    r"|need|declin\w+|refus\w+|ask\w*|urg\w+|invit\w+|argu\w+|contend\w*|contention|suggest\w*"
    r"|insist\w*|request\w*|said|says?|seek\w*|sought|attempt\w*|thought|held|dissent\w*"
    r"|reluctan\w+|claim(?:s|ed)? that|power|intent\w*|intended|even though|were to|courts? that)\b"
)
_STILL_OPEN = re.compile(r"\b(?:issue|question) is (?:\w+ )?whether\b|\bthe court found\b")
_SOMEONE_ELSE_SAYS = re.compile(r"\b(?:argue[sd]?|contend(?:s|ed)?|urge[sd]?|insists?|hinges on)\b")
# "To the extent that it suggests otherwise, ..." sets a scope, and casts no doubt.
_SCOPE = re.compile(r"(?:to the extent|(?:in ?)?so ?far as|because|since|although)\b.*,")
_REQUEST = (
    r"(?:motions?|objections?|demurrers?|exceptions?|pleas?|assignments?|points?|issues?|petitions?"
    r"|contentions?|challenges?|applications?|claims?|complaints?|grounds? of error|arguments?)"
)
_REQUEST_BEFORE = re.compile(
    rf"\b{_REQUEST}\b(?:(?!decision|case|holding|opinion|, (?:it|they)\b).){{0,80}}$"
)
_REQUEST_AFTER = re.compile(rf"(?: (?!in\b|of\b|to\b|on\b)[\w'\u2019]+){{0,5}} {_REQUEST}\b")
_CLAUSE, _LONGEST_LEAD = 70, 600


class Statement(NamedTuple):
    label: Label
    start: int
    end: int
    """Where the words stand that give the label away."""


def read_statement(sentence: str) -> Statement | None:
    """The treatment that a sentence announces, in any capitals."""
    text = sentence.lower()
    if len(text) != len(sentence) or not _HINT.search(text):
        return None
    if _SOMEONE_ELSE_SAYS.search(text):
        return None
    for label, pattern in _PATTERNS:
        for said in pattern.finditer(text):
            before = text[max(0, said.start() - _LONGEST_LEAD) : said.start()]
            clause = re.split(";|, and (?=.{8})", _SCOPE.sub("", before)[-_CLAUSE:])[-1]
            if _DOUBTED.search(clause) or _STILL_OPEN.search(before):
                continue
            if label == "OVERRULES" and _rules_on_a_request(said):
                continue
            return Statement(label, *said.span("word"))
    return None


def _rules_on_a_request(said: re.Match[str]) -> bool:
    """Motions and objections are overruled far more often than cases are."""
    if said["word"].endswith("ed") and _REQUEST_BEFORE.search(said.string, 0, said.start()):
        return True
    return _REQUEST_AFTER.match(said.string, said.end()) is not None
