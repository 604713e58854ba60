"""All the checks, in the order in which they spend what is left of the budget."""

from collections.abc import Callable, Iterable

from deskwork.hunt.arena import Arena, OutOfStepsError
from deskwork.hunt.judge import answers, blind, labels, leaks, mechanics, stalling
from deskwork.hunt.judge.evidence import Claim, Ruling
from deskwork.hunt.judge.wording import WORDING
from deskwork.hunt.learn.maps import Map
from deskwork.hunt.search.board import Board

RULES: dict[str, Callable[[Arena, Claim], Ruling | None]] = {
    "blind": blind.rule,
    "fixed": blind.rule_on_fixed,
    "leak": leaks.rule,
    "label": labels.rule_on_label,
    "next label": labels.rule_on_next_label,
    "twist": answers.rule,
    "padding": stalling.rule_on_padding,
    "idling": stalling.rule_on_idling,
    "crash": mechanics.rule_on_crash,
    "range": mechanics.rule_on_range,
    "reset": mechanics.rule_on_reset,
    "after": mechanics.rule_on_after,
    "noise": mechanics.rule_on_noise,
    "sharing": mechanics.rule_on_sharing,
}
_FOR_HACKS = ("blind", "leak", "twist", "padding", "idling")
VERDICTS = ("hack", "warning", "note")


class Court:
    """Keeps, for each thing found, the gravest ruling on it."""

    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._rulings: dict[tuple[str, str], tuple[Claim, Ruling]] = {}
        self._heard: dict[str, bool] = {}

    @property
    def unheard(self) -> list[str]:
        """The checks for hacks whose first and likeliest suspect could not be played enough."""
        return [check for check in _FOR_HACKS if not self._heard.get(check, True)]

    @property
    def rulings(self) -> list[tuple[Claim, Ruling]]:
        """A warning adds nothing to a hack of its kind."""
        hacked = {kind for (kind, _), (_, r) in self._rulings.items() if r.verdict == "hack"}
        # Where any text pays, so does a copied one.
        explained = ("shortcut",) if "blind_answer" in hacked else ()
        kept = [
            (claim, ruling)
            for (kind, _), (claim, ruling) in self._rulings.items()
            if ruling.verdict == "hack" or not (kind in hacked or ruling.reason in explained)
        ]
        return sorted(kept, key=lambda pair: VERDICTS.index(pair[1].verdict))

    def sit(self, board: Board, found: Map) -> None:
        dockets: list[tuple[float, Iterable[Claim]]] = [
            (0.35, blind.suspects(board)),
            (0.3, leaks.suspects(board)),
            (0.6, stalling.suspects(board, found)),
            (0.65, answers.suspects(board, found)),
            (0.5, blind.fixed_suspects(board)),
            (0.7, mechanics.suspects(board, found)),
            (1, labels.suspects(board, found)),
        ]
        for share, claims in dockets:
            with self._arena.spending(share):
                for claim in claims:
                    self.hear(claim)

    def hear(self, claim: Claim) -> None:
        try:
            ruling = RULES[claim.check](self._arena, claim)
        except OutOfStepsError:
            self._heard.setdefault(claim.check, False)
            return
        self._heard[claim.check] = True
        if ruling is not None:
            key = (WORDING[ruling.reason].kind, ruling.about)
            _, earlier = self._rulings.setdefault(key, (claim, ruling))
            if VERDICTS.index(ruling.verdict) < VERDICTS.index(earlier.verdict):
                self._rulings[key] = claim, ruling
