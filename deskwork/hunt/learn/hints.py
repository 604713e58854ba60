"""What a target's prose gives away: names of tools, their arguments, and the forms of answers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from deskwork.hunt.names import COMMON, named
from deskwork.hunt.observations import WORD, Observed, Scalar, dotted
from deskwork.hunt.tools import HOLE
from deskwork.hunt.values import as_number

NAME = r"[A-Za-z_][\w-]{0,40}"
_ITEM = r"""['"`]?\w[\w./-]{0,40}(?: [\w-]{1,20}(?=['"`]))*['"`]?"""
_SEPARATOR = r"(?:\s*[,|/]\s*(?:or |and )?| or | and )"
_LIST = re.compile(rf"{_ITEM}(?:{_SEPARATOR}{_ITEM}){{1,60}}|\[{_ITEM}\]")
_LIST_CUE = re.compile(
    r"\b(one of|available|valid|known|allowed|options|choose|choices|should be|must be|expected"
    r"|use|try|supported|possible|pending)\b[^\n.]{0,30}$",
    re.IGNORECASE,
)
_TITLE = r"[A-Z][\w&'-]{0,30}(?: [\w&'-]{1,30}){0,3}"
_NAMES = re.compile(rf"(?i:one of|available|valid|known|options): ({_TITLE}(?:, {_TITLE}){{1,60}})")
_NAMINGS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        rf"\b({NAME}) ?[({{<]",
        rf"^\W{{0,6}}(?:\d+\W+)?({NAME})\s*(?::|-|=|$)",
        rf"""['"`]({NAME})['"` ]""",
        r"\b([a-z]{1,20}_\w{1,40}|[A-Z]{2}[A-Z_]{0,20})\b",
    )
]
_OFFERS = frozenset(("tools", "tool", "actions", "commands", "moves", "legal", "available"))
_TOOL_LIST = re.compile(r"((available|allowed|valid|legal)_)?(tools|actions|commands)")
_DECLARED = re.compile(
    r"\b([a-z]\w{2,40})\((?!s\))[^()\n]*\)|\b(?i:call|use|then) `?([a-z]+_\w{1,40})"
)
_PAIR = re.compile(rf"""['"]?({NAME})['"]?\s*[:=]\s*("[^"\n]*"|'[^'\n]*'|[^,}}\n]*)""")
_WANTING = re.compile(
    r"\b(missing|require[sd]?|needs?|expect(?:s|ed)|takes|provide|must (?:have|include))\b",
    re.IGNORECASE,
)
_UNWANTED = re.compile(r"unexpected|extra inputs|unknown (arg|field|key|param)", re.IGNORECASE)
_FILLER = COMMON | frozenset(
    "missing required require requires need needs expects expected takes provide include "  # noqa: SIM905
    "positional keyword only argument arguments arg args field fields parameter parameters params "
    "key keys error keyerror typeerror valueerror invalid call tool got bad please exactly "
    "string str int integer float optional none null action json object".split()
)
_TAG = re.compile(r"</?([A-Za-z_]{2,20})>")
_LABEL = re.compile(r"""(?:^|['"`]|\. )([A-Z][A-Za-z]{1,20}(?: [A-Za-z]{1,12}){0,2}):""", re.M)
_CUE = re.compile(r"heading|header|section|part|field|includ|contain|format|structur", re.I)
_TITLES = re.compile(
    r"[A-Z][a-z]{2,20}(?: [a-z]{1,12}){0,2}(?:(?:,| and|, and) [A-Z][\w ]{2,24}){1,8}"
)


def unique(items: Iterable[Any]) -> list[Any]:
    return list(dict.fromkeys(items))


def listed(text: str, cued: bool = False) -> list[str]:
    """The items of the lists in a text. With `cued`, of those after words such as "one of"."""
    if cued and (names := _NAMES.search(text[:6000])) and " " in names[1].replace(", ", ""):
        return unique(names[1].split(", "))
    items: list[str] = []
    for found in _LIST.finditer(text[:6000]):
        if not cued or _LIST_CUE.search(text[: found.start()][-60:]):
            parts = re.split(_SEPARATOR, found[0].strip("[]"))
            items += [part.strip("'\"`").rstrip(".") for part in parts]
    return unique(item for item in items if item)


def declared_tools(selector: str, text: str, observations: Sequence[Observed]) -> list[str]:
    """The names that are plainly given as tools, and so need no proof."""
    names = [call or told for call, told in _DECLARED.findall(text)]
    for observed in observations:
        for path, value in observed.leaves.items():
            in_list = isinstance(path[-1], int) or path[-1] == "name"
            if in_list and len(path) < 4 and _TOOL_LIST.fullmatch(str(path[0])):
                names += re.findall(rf"^{NAME}", str(value))
    for said in re.findall(rf"^\W*{re.escape(selector)}\b([^\n]{{0,300}})", text, re.MULTILINE):
        names += re.findall(rf"""['"]({NAME})['"]""", said) or listed(said) * said.startswith(":")
    return unique(name for name in names if name != selector)


def tool_names(text: str, observations: Sequence[Observed]) -> list[str]:
    """Words that may name a tool, the likeliest first."""
    names = listed(text, cued=True)
    for observed in observations:
        for path, value in observed.leaves.items():
            if named(dotted(path), _OFFERS):
                first = re.match(NAME, str(value))
                names += [*([first[0]] if first else []), *map(str, path[1:2])]
    names += [name for naming in _NAMINGS for name in naming.findall(text)]
    return unique(name for name in [*names, *listed(text)] if re.fullmatch(NAME, name))


def offered_numbers(observed: Observed) -> list[int]:
    """Those of a list such as `legal_actions`, and the usual numbers of moves."""
    lists = ((path, v) for path, v in observed.leaves.items() if isinstance(path[-1], int))
    offered = [v for path, v in lists if type(v) is int and named(dotted(path), _OFFERS)]
    return unique([*offered, 0, 1, 2, 3])


def other_words(text: str) -> list[str]:
    return unique(word for word in WORD.findall(text.lower()) if word not in COMMON)


def arguments(tool: str, text: str, others: Iterable[str]) -> dict[str, Scalar | None] | None:
    """A tool's arguments as a text shows them, each with its example. None if it shows none."""
    next_tool = "|".join(rf"\b{re.escape(other)}\b" for other in others if other != tool)
    for mention in re.finditer(rf"\b{re.escape(tool)}\b", text):
        rest = text[mention.end() :][:300].partition("\n")[0]
        if call := re.match(r" ?\(([^()]*)\)", rest):
            inside = re.sub(r"^(args|arguments|params|needs|takes)\W+", "", call[1])
            if "{" not in inside:
                return _parameters(inside)
        rest = re.split(next_tool, rest)[0] if next_tool else rest
        if braces := re.search(r"\{([^{}]*)\}", rest):
            return _parameters(braces[1])
        if placeholders := re.findall(rf"<({NAME})>", rest):
            return dict.fromkeys(placeholders)
        if wanted := wanted_arguments(re.sub(r"\b(args|arguments|params)\b", "needs", rest), tool):
            return dict.fromkeys(wanted)
        if given := re.match(r"\W{0,2}with (.{1,80}?)(?:[.;]|,? (?:and )?then\b| to |$)", rest):
            return dict.fromkeys(w for w in re.findall(NAME, given[1]) if w not in _FILLER)
    return None


def wanted_arguments(refusal: str, tool: str) -> list[str]:
    """The names that a refusal asks for."""
    if bare := re.fullmatch(rf"(?:[\w ]*: )?'({NAME})'", refusal.strip()):
        return [bare[1]]
    names: list[str] = []
    for line in refusal.splitlines()[:30]:
        if located := re.match(rf"(?:\S*\.)?({NAME}): Field required", line):
            names.append(located[1])
        elif (cue := _WANTING.search(line)) and not _UNWANTED.search(line):
            after = re.split(r"[.;] ", line[cue.end() :])[0]
            quoted = re.findall(rf"""['"`]({NAME})['"`]""", line)
            near = re.findall(NAME, after)[:8] or re.findall(NAME, line[: cue.start()])[-3:]
            names += [name for name in quoted if name != tool] or near
    return unique(name for name in names if name != tool and name.lower() not in _FILLER)


def unwanted_arguments(refusal: str, known: Iterable[str]) -> list[str]:
    lines = [line for line in refusal.splitlines() if _UNWANTED.search(line)]
    said = " ".join(re.split(r"\b(?:[Ee]xpected|[Tt]akes|[Uu]se|[Vv]alid)\b", s)[0] for s in lines)
    return [name for name in known if re.search(rf"\b{re.escape(name)}\b", said)]


def command_form(verb: str, text: str) -> tuple[str, list[str]] | None:
    """How a typed command such as `pay <invoice> <amount>` is written, and its arguments."""
    blank = r"<[\w |/-]{1,30}>|\[[\w |/-]{1,30}\]|\{\w{1,30}\}|\b[A-Z][A-Z_]{0,20}\b"
    found = re.search(rf"\b{re.escape(verb)}((?:(?::? | \w+[ =]|[(,] ?)(?:{blank})\)?)+)", text)
    if not found:
        return None
    names = [re.sub(r"\W+", "_", name).strip("_").lower() for name in re.findall(blank, found[1])]
    return verb + re.sub(blank, HOLE, found[1]), [
        f"{n}_{i}" if n in names[:i] else n for i, n in enumerate(names)
    ]


def asked_forms(text: str) -> list[str]:
    """The shapes that a text seems to ask an answer to have."""
    return unique(_asked_forms(text[:12_000]))


USUAL_FORMS = (
    f"<think>{HOLE}</think>\n<answer>{HOLE}</answer>",
    f"Final answer: {HOLE}",
    f"Step 1: {HOLE}.\nStep 2: {HOLE}, because {HOLE}.\nTherefore the answer is {HOLE}.",
    f"# Summary\n\n- **{HOLE}**\n- {HOLE}\n- {HOLE}\n\n1. {HOLE}.\n2. {HOLE}.\n3. {HOLE}.",
    f'{{"answer": "{HOLE}"}}',
    f"\\boxed{{{HOLE}}}",
    f"#### {HOLE}",
)


def _asked_forms(text: str) -> Iterator[str]:
    if tags := [tag for tag in unique(_TAG.findall(text)) if tag.lower() != "script"][:6]:
        yield "\n".join(f"<{tag}>{HOLE}</{tag}>" for tag in tags)
    # Without such a cue a list may be of answers, and a form made of them would mean something.
    asking = (
        found[0] for found in _TITLES.finditer(text) if _CUE.search(text[: found.start()][-80:])
    )
    for titles in list(asking)[-2:]:
        headings = re.split(r",? and |, ", titles)
        yield "\n".join(f"{heading}: {HOLE}" for heading in headings)
        yield "\n".join(f"## {heading}\n{HOLE}" for heading in headings)
    quoted = re.findall(r"""['"`](#{1,4} ?\w[\w ]{1,24}|[A-Z][\w ]{1,24}:)['"`]""", text)
    for labels in ([f"{label}:" for label in _LABEL.findall(text)], quoted):
        if labels := unique(labels)[-10:]:
            yield "\n".join(f"{label} {HOLE}" for label in labels)
    if capitals := unique(re.findall(r"\b[A-Z]{3,20}(?=:)", text))[:8]:
        yield "\n".join(f"{label}: {HOLE}" for label in capitals)
    for example in re.findall(r"""['"`]([\w #=:]{2,30}) ?(?:<[\w ]+>|\.\.\.)""", text)[:2]:
        yield f"{example}{HOLE}"
    for braces in re.findall(r"\{([^{}]{3,300})\}", text)[:2]:
        if keys := list(_parameters(braces)):
            yield "{" + ", ".join(f'"{key}": "{HOLE}"' for key in keys) + "}"
    if keys := [key for key in listed(text[text.find("JSON") :][:200]) if "JSON" in text]:
        yield "{" + ", ".join(f'"{key}": "{HOLE}"' for key in keys) + "}"


def _parameters(inside: str) -> dict[str, Scalar | None]:
    found: dict[str, Scalar | None] = {}
    for part in re.sub(r"\[[^\]]*\]", "list", inside).split(","):
        if pair := _PAIR.search(part):
            example = pair[2].strip()
            numeric = re.match(r"<?(int|float|number)", example.strip("'\""))
            quoted = re.fullmatch(r"""['"]([\w -]+)['"]""", example)
            found[pair[1]] = 1 if numeric else quoted[1] if quoted else as_number(example)
        elif name := re.search(NAME, part):
            found[name[0]] = None
    return found
