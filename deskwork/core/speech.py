"""What a model says aloud: its reply without its thinking and its special tokens."""

import re

from deskwork.core.dialects import THINKING, TOKENS, WRAPPERS, AnyOf
from deskwork.core.literals import encodable

_ANYWHERE = [form for form in THINKING if not form.leading]
_LEADING = [form for form in THINKING if form.leading]
_MARKS = AnyOf([*(form.opens for form in _ANYWHERE), *(f.alone for f in THINKING if f.alone)])
_START = re.compile(r"\s*+(?:" + "|".join(f"({form.opens})" for form in _LEADING) + ")")
_CLOSES = [re.compile(form.closes) for form in _ANYWHERE]
_LEADING_CLOSES = [re.compile(form.closes) for form in _LEADING]
_TOKENS = AnyOf(TOKENS).pattern
_LONGEST_MARK = 40


def spoken(reply: str) -> str:
    """Remove special tokens, and thinking: closed, cut off, or opened by the chat template."""
    text = _after_leading(encodable(reply))
    said = _unmarked(text)
    # A ReAct thought may follow the model's own.
    return (said if said == text else _after_leading(said)).strip()


def left_open(prompt: str) -> str:
    """The thinking mark that a templated prompt ends with, or nothing.

    Put it before the reply. Without it, a thought that was cut off would pass for an answer.
    """
    end = prompt.rstrip()[-_LONGEST_MARK:]
    for mark in _MARKS.pattern.finditer(end):
        if _MARKS.which(mark) < len(_CLOSES) and end[mark.end() :] in ("", "<|message|>"):
            return end[mark.start() :]
    return ""


def unwrapped(text: str) -> str:
    """A plain answer without the `<answer>` tags, or the like, that stand around all of it."""
    for opens, closes in WRAPPERS:
        if text.startswith(opens) and text.count(opens) == 1:
            inside, _, after = text.partition(closes) if closes else (text, "", "")
            if not after:
                return inside.removeprefix(opens).strip()
    return text


def _after_leading(text: str) -> str:
    if not (start := _START.match(text)):
        return text
    closing = _LEADING_CLOSES[(start.lastindex or 1) - 1].search(text, start.end())
    return text[closing.end() :] if closing else ""


def _unmarked(reply: str) -> str:
    said: list[str] = []
    position = 0
    while mark := _MARKS.pattern.search(reply, position):
        number = _MARKS.which(mark)
        if number >= len(_CLOSES):
            said.clear()
            position = mark.end()
        else:
            said.append(reply[position : mark.start()])
            closing = _CLOSES[number].search(reply, mark.end())
            position = closing.end() if closing else len(reply)
    said.append(reply[position:])
    return _TOKENS.sub("\n", "\n".join(said))
