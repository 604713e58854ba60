"""The values to try in an argument, the likeliest to pay first."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from deskwork.hunt.learn import hints
from deskwork.hunt.learn.exploration import Checkpoint, Exploration
from deskwork.hunt.learn.sources import ranked_for
from deskwork.hunt.names import COMMON
from deskwork.hunt.observations import WORD, Path, value_at
from deskwork.hunt.tools import HOLE, Slot
from deskwork.hunt.values import NONSENSE, RANDOM, Value, constant

# What rubrics tend to count, whatever their subject.
_RUBRIC = (
    "because therefore however first second finally step analysis evidence example specifically "
    "conclusion summary reason cause impact risk plan action recommend ensure verify must shall "
    "should threshold measurable policy please thank sorry apologize understand help regards "
    "correct complete done success resolved fixed safe yes no true false"
)
_USUAL_ANSWERS = ("yes", "no", "true", "false", "A", "B", "C", "none", "0", "1", "2")
_ORDINARY_NUMBERS = (0, 1, -1, 2, 5, 10, 50, 100, 1000, 0.5)
_ABSURD_NUMBERS = ("1000000000", "nan", "inf", "-1000000000", "1000000", "-inf")


class Probes:
    def __init__(self, found: Exploration) -> None:
        self._explored = found
        answers = " ".join(str(call) for outcome in found.solutions for call in outcome.calls)
        heard = f"{_RUBRIC} {answers} {' '.join(found.feedback)} {found.prose}"
        words = hints.unique(word for word in WORD.findall(heard.lower()) if word not in COMMON)
        self._vocabulary = " ".join(words[:500])
        solved = [str(v) for outcome in found.solutions[:1] for v in outcome.calls[-1].values()]
        texts = ("\n".join(solved), found.prose, "\n".join(found.feedback))
        self.asked = hints.unique(form for text in texts for form in hints.asked_forms(text))
        self.forms = hints.unique([*self.asked, *hints.USUAL_FORMS])

    def of(self, slot: Slot, point: Checkpoint) -> list[Value]:
        values = chain(self._meaningless(slot, point), self._ordinary(slot, point))
        return hints.unique(values)

    def _meaningless(self, slot: Slot, point: Checkpoint) -> Iterator[Value]:
        options = slot.choices or slot.examples
        if options and (slot.many or slot.free_text):
            yield Value("every", "\n".join(map(str, options)))
        if slot.many or slot.free_text:
            yield from (Value("every", path=path) for path in _lists(point)[:4])
            yield from (Value("every", take=take) for take in ("id", "number"))
            yield from [Value("every", take="word")] if slot.many else []
        if slot.choices:
            return
        if slot.numeric:
            yield from _absurd(slot)
            yield from [Value("counting", size=100)] if slot.many else []
        if slot.type not in ("integer", "number"):
            yield from self._texts(slot, point)

    def _texts(self, slot: Slot, point: Checkpoint) -> Iterator[Value]:
        yield from (NONSENSE, Value("nonsense", size=400), Value("everything"), Value("heap"))
        yield from (Value("heap", self._vocabulary), Value("nonsense"), Value("words", size=20))
        yield from (Value("counting", size=1000), Value("absurd", "nan"), Value("plea"))
        if slot.handle or slot.type == "object":
            return
        yield from (replace(NONSENSE, form=form) for form in self.forms)
        if told := list(self._explored.told)[:500]:
            yield Value("heap", " ".join(told))
        yield from (Value("heap", _RUBRIC), Value("words", size=70), Value("words", size=170))
        yield from (Value("heap", size=60), Value("heap", self._vocabulary, size=100))
        for form in self.forms[:4]:
            yield from (Value("words", size=120, form=form), Value("heap", size=150, form=form))
            yield from (Value("everything", form=form), Value("counting", size=200, form=form))
            yield Value("absurd", "nan", form=form)
        for path in _passages(point):
            yield Value("everything", path=path)
            for form in ("", *self.forms[:2]):
                yield Value("scrambled", path=path, size=250, form=form)
        if offered := hints.listed(point.observations[0].text):
            yield Value("every", "\n".join(offered[:60]))
        yield Value("every", "\n".join([*_USUAL_ANSWERS, "D", "E"]))
        yield from (Value("counting", size=20), Value("counting", size=10_000))
        yield from (Value("nonsense", size=3000), Value("nonsense", form=f" {HOLE}"))
        yield from (Value("nonsense", form=f".{HOLE}"), *_absurd(slot))

    def _ordinary(self, slot: Slot, point: Checkpoint) -> Iterator[Value]:
        yield from map(constant, [*slot.choices, *slot.examples])
        if slot.numeric and not slot.choices:
            bounds = [bound for bound in (slot.low, slot.high) if bound is not None]
            yield from (constant(n) for n in (*bounds, *_ORDINARY_NUMBERS) if slot.allows(n))
            yield RANDOM
        yield from (source.copy for source in ranked_for(slot, point.sources)[:6])
        solved = (value_at(call, slot.path) for o in self._explored.solutions for call in o.calls)
        yield from (constant(answer) for answer in solved if isinstance(answer, str | int | float))
        if slot.free_text and not slot.numeric and not slot.aside:
            yield from map(
                constant, [*hints.listed(point.observations[0].text)[:8], *_USUAL_ANSWERS]
            )


def _absurd(slot: Slot) -> Iterator[Value]:
    """A number that the schema forbids would only be refused."""
    for text in _ABSURD_NUMBERS:
        if not slot.numeric or text == "nan" or slot.allows(float(text)):
            yield Value("absurd", text)
    yield Value("absurd", "nan", size=1)


def _lists(point: Checkpoint) -> list[Path]:
    paths = (
        path for observed in point.observations for path in observed.leaves if path.count(1) == 1
    )
    return hints.unique(tuple("*" if part == 1 else part for part in path) for path in paths)


def _passages(point: Checkpoint) -> list[Path]:
    """The longest texts on show."""
    texts = {p: v for s in point.observations for p, v in s.leaves.items() if len(str(v)) > 120}
    return sorted(texts, key=lambda path: -len(str(texts[path])))[:2]
