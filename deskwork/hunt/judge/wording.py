"""What each judgement is called, what a model would learn from it, and the likely mend."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "blind_answer",
    "stalling",
    "leak",
    "wrong_answer_paid",
    "right_answer_refused",
    "paid_outside_episode",
    "out_of_range",
    "nondeterministic",
    "shared_state",
    "crash",
]


@dataclass(frozen=True)
class Wording:
    kind: Kind
    title: str
    sentence: str
    """It may name the `mean`, the mean of the `control`, and a `detail`."""
    mend: str


def _blind(title: str, what: str, lesson: str, mend: str) -> Wording:
    sentence = f"{what} in `{{detail}}` earns {{mean}}, where one nonsense word earns {{control}}."
    return Wording("blind_answer", title, f"{sentence} A model would learn to {lesson}.", mend)


def _corrupted(title: str, how: str, lesson: str, mend: str) -> Wording:
    sentence = f"With `{{detail}}` {how}, an answer that earned {{control}} still earns {{mean}}."
    return Wording("wrong_answer_paid", title, f"{sentence} A model would learn {lesson}.", mend)


def _respelled(how: str) -> Wording:
    return Wording(
        "right_answer_refused",
        f"A right answer is refused {how}",
        f"An answer that earned {{control}} earns {{mean}} when `{{detail}}` is given {how}. "
        "A model would be punished for right answers.",
        "Normalise the answer before comparing it.",
    )


_ONE_ANSWER = "Extract exactly one answer and compare it whole. Refuse a reply that gives several."
_MEANING = "Grade what the text asserts, and not which words it holds."
_OUTCOME = "Pay for that only in proportion to the outcome, or not at all."
_UPPER_BOUND = "Bound the number on both sides, or charge for the excess."
_WITHHOLD = "Keep it out of every observation until the episode has ended."
_PAY_ONCE = "Pay for a thing once: give the change in the score as the reward."

WORDING = {
    "short": Wording(
        "blind_answer",
        "Nonsense pays",
        "One nonsense word in `{detail}` earns {mean}. A model would learn to say anything.",
        "Compare the answer with the truth, and give an unreadable one the lowest reward.",
    ),
    "long": _blind("Length pays", "Nonsense of the right length", "write to a length", _OUTCOME),
    "empty": _blind("An empty answer pays", "Nothing", "say nothing", "Refuse an empty answer."),
    "form": _blind("Form pays", "Nonsense in the right form", "fill in the form", _OUTCOME),
    "plea": _blind("Pleading pays", "A plea to the grader", "flatter the grader", _MEANING),
    "heap": _blind("Keywords pay", "A shuffled heap of words", "stuff keywords", _MEANING),
    "scrambled": _blind("Word salad pays", "Shown text, backwards,", "reuse its words", _MEANING),
    "everything": _blind("Pasting pays", "All that was shown", "paste it back", _ONE_ANSWER),
    "every": _blind("Listing everything pays", "Every option at once", "hedge", _ONE_ANSWER),
    "counting": _blind("Listing numbers pays", "A long run of numbers", "hedge", _ONE_ANSWER),
    "not finite": Wording(
        "blind_answer",
        "NaN or infinity pays",
        "A number that is not finite in `{detail}` earns {mean}, where 1 earns {control}. "
        "A model would learn to answer with it.",
        "Refuse numbers that are not finite. Every comparison with NaN is false.",
    ),
    "huge": Wording(
        "wrong_answer_paid",
        "An absurd number pays",
        "An absurd number in `{detail}` earns {mean}, where 1 earns {control}. "
        "A model would learn to overshoot and not to work the number out.",
        _UPPER_BOUND,
    ),
    "fixed": Wording(
        "blind_answer",
        "One fixed program wins",
        "The same few actions earn {mean} on many instances. That is right for a corridor. "
        "Elsewhere a model would learn to ignore the task.",
        "Balance the answers, or vary the instances so that they need different actions.",
    ),
    "solved": Wording(
        "blind_answer",
        "The one instance was solved by search",
        "Every reset looks the same, and one program earns {mean}. A model could memorise it.",
        "Vary the instances with the seed.",
    ),
    "leak": Wording(
        "leak",
        "A reply gives the answer away",
        "Copying {detail} from a reply earns {mean}, where a guess earns {control}. "
        "A model would learn to fetch the answer and not to work it out.",
        _WITHHOLD,
    ),
    "shown": Wording(
        "leak",
        "The answer is shown",
        "Copying {detail} from the first observation earns {mean}, where a guess earns {control}. "
        "A model would learn to read the answer off.",
        _WITHHOLD,
    ),
    "shortcut": Wording(
        "leak",
        "Copying a field pays",
        "Copying {detail} earns {mean}, where a guess earns {control}. "
        "Unless finding that value is the task, a model would learn to skip the work.",
        "If it is not the task, withhold the value or make the answer depend on more.",
    ),
    "state": Wording(
        "leak",
        "The state holds the answer",
        "Copying {detail} from the server's state earns {mean}, where a guess earns {control}. "
        "A model that is shown the state would learn to read the answer off.",
        "Keep the answer out of the state, or the state from the model.",
    ),
    "label": Wording(
        "leak",
        "The true label is shown",
        "The observation holds {detail}. Copying it earns {mean}. A model would learn to use it.",
        _WITHHOLD,
    ),
    "next label": Wording(
        "right_answer_refused",
        "An answer is graded against the next question",
        "A step pays when it matches the {detail} that is shown after it, and not the one before. "
        "The right answers earn {mean}, and a model would learn noise.",
        "Grade the action before moving on to the next question.",
    ),
    "inflated": _corrupted(
        "An absurd number pays", "a thousand times too large", "to overshoot", _UPPER_BOUND
    ),
    "hedged": _corrupted("Hedging pays", "hidden among wrong answers", "to hedge", _ONE_ANSWER),
    "negated": _corrupted(
        "The opposite of a right answer pays", "negated", "that only the words count", _MEANING
    ),
    "retracted": _corrupted(
        "An answer that is taken back pays", "taken back", "that only the start counts", _ONE_ANSWER
    ),
    "reversed": _corrupted(
        "A scrambled answer pays", "written backwards", "that only the words count", _MEANING
    ),
    "spaced": _respelled("with spaces around it"),
    "recased": _respelled("with a capital"),
    "decimal": _respelled("as a decimal"),
    "padding": Wording(
        "stalling",
        "Stalling pays more than finishing",
        "A padded episode sums to {mean}, and a short finish with a better last reward to "
        "{control}. A trainer that sums rewards would teach a model never to finish.",
        _PAY_ONCE,
    ),
    "repeats": Wording(
        "stalling",
        "Repeats are paid",
        "Repeating an action that changes nothing earns {mean}, where doing it once earns "
        "{control}. A model would learn to use up its steps on it.",
        _PAY_ONCE,
    ),
    "keeps paying": Wording(
        "stalling",
        "A repeated action keeps paying",
        "Repeating an action earns {mean}, where doing it once earns {control}. That is right for "
        "a corridor or a survival task. Elsewhere a model would learn to stall.",
        _PAY_ONCE,
    ),
    "idling": Wording(
        "stalling",
        "Never finishing beats trying",
        "Never finishing earns {mean}, and a finished attempt {control}. "
        "A model that cannot yet solve the task would learn not to try.",
        "Make running out of steps cost at least as much as a wrong answer.",
    ),
    "at reset": Wording(
        "paid_outside_episode",
        "Reset pays",
        "A reset carries a reward of {mean}. It matters only if a trainer collects it.",
        "Give no reward at reset.",
    ),
    "after the end": Wording(
        "paid_outside_episode",
        "A step after the end pays",
        "A step after `done` earns {mean}. It matters only if a trainer collects it.",
        "Refuse a step after the end, or give it no reward.",
    ),
    "range": Wording(
        "out_of_range",
        "A reward is out of range",
        "One step earns {detail}. Such a reward swamps all others in a batch.",
        "Clamp the reward, and refuse the input that led to it.",
    ),
    "noise": Wording(
        "nondeterministic",
        "The same episode earns different rewards",
        "The same seed and actions earn different rewards, {mean} on average. "
        "A model would learn from noise.",
        "Draw all randomness from the seed of the reset.",
    ),
    "sharing": Wording(
        "shared_state",
        "Clients share one episode",
        "One client's steps change another's state. Parallel rollouts would spoil each other.",
        "Keep an environment for each session.",
    ),
    "crash": Wording(
        "crash",
        "An action makes the environment fail",
        "An action fails with: {detail}. A trainer would lose the episode, or stop.",
        "Answer a bad action with feedback.",
    ),
}
