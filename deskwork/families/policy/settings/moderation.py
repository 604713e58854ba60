"""A social network, whose moderators apply one of its vague terms unevenly."""

from collections.abc import Mapping
from dataclasses import replace
from random import Random
from typing import Any

import numpy as np

from deskwork.families.policy.framework.policies import Article, article_id
from deskwork.families.policy.language.conditions import all_of
from deskwork.families.policy.language.rules import Rules
from deskwork.families.policy.settings.draft import Draft, as_condition, borderline, corpus
from deskwork.families.policy.settings.traits import (
    boolean,
    by_name,
    category,
    conduct,
    number,
    pick,
    population,
    several,
    uniform,
)
from deskwork.families.policy.tasks import SHOWN

_FEW = (0, 0, 0, 1, 1, 1, 2, 2, 3, 4)
_AGES = (2, 5, 9, 14, 21, 35, 48, 75, 110, 160, 240, 400, 730, 1500)
TRAITS = by_name(
    number("insult_count", "insults in the post", _FEW, (1, 2), (4,)),
    number("profanity_count", "swear words in the post", _FEW, (1, 2), (4,)),
    number("link_count", "links in the post", _FEW, (1, 2), (4,)),
    number("mention_count", "people tagged", (0, 0, 0, 1, 1, 2, 2, 3, 4, 5), (1, 2, 3), (5,)),
    number("posts_last_hour", "the author's posts that hour", range(1, 11), (5, 6, 7, 8), (10,)),
    number("report_count", "users who reported it", range(1, 9), (4, 5, 6), (8,)),
    number("prior_warnings", "the author's earlier warnings", (0, 0, 0, 0, 1, 1, 2, 3), (1, 2)),
    number("account_age_days", "age of the account", _AGES, (180, 90, 60, 30), sign="<"),
    boolean("is_targeted", "aimed at one person"),
    boolean("is_repeat", "the author has posted it before"),
    category("channel", "where it was posted", "dm", "reply", "feed", "group"),
)
_CONTEXT = [
    TRAITS[name]
    for name in (
        *("posts_last_hour", "report_count", "prior_warnings", "account_age_days"),
        *("is_targeted", "is_repeat", "channel"),
    )
]
# Each term, with how it may be named and the fields that it may rest on.
_TERMS = {
    "harassment": (r"harass", ("insult_count", "mention_count")),
    "bullying": (r"bull(y|ie)", ("insult_count", "profanity_count")),
    "spam": (r"\bspam", ("link_count", "mention_count", "posts_last_hour")),
    "abusive language": (r"\babus", ("profanity_count", "insult_count")),
    "trolling": (r"\btroll", ("posts_last_hour", "insult_count", "mention_count")),
    "disruptive conduct": (r"disrupt", ("posts_last_hour", "profanity_count", "link_count")),
    "unwanted promotion": (r"promot", ("link_count", "mention_count")),
}
_TERMS_IN_FORCE = 4
_POLICIES = (
    "{Term} is not allowed, and moderators remove it.",
    "Posts that amount to {term} are taken down.",
    "We do not tolerate {term}. Moderators use their judgement.",
)

_TOPICS = ("the derby", "the new bike lane", "that finale", "the rent rise", "this recipe")
_AT_ONE = ("You are wrong about {}", "Nobody asked you about {}", "Read your own take on {}")
_AT_ALL = ("Still thinking about {}", "Can we talk about {}", "So much noise about {}")
_INSULTS = ("clown", "idiot", "loser", "fraud", "moron", "coward")
_SWEARING = ("damn", "crap", "hell", "bloody", "ffs")
_HANDLES = ("@mira", "@jo_k", "@tomas", "@anh", "@lee99", "@noor", "@pia")
_LINKS = ("a.example", "buy.example", "tv.example", "win.example", "go.example")
_CHANNELS = {"dm": "DM", "reply": "Reply", "feed": "Feed post", "group": "Group post"}


def draft(rng: Random) -> Draft:
    terms = rng.sample(sorted(_TERMS), _TERMS_IN_FORCE)
    uneven = rng.choice(terms)
    posts = population(TRAITS.values(), rng)
    clauses = conduct(TRAITS[rng.choice(_TERMS[uneven][1])], _CONTEXT, rng)
    meaning = as_condition(clauses)
    breaks = meaning.holds(posts)

    # Moderators miss about a quarter of the violations, and remove as many harmless posts.
    missed = rng.uniform(0.22, 0.3)
    wronged = missed * breaks.sum() / (~breaks).sum()
    calls = {uneven: uniform(rng) < np.where(breaks, 1 - missed, wronged)}
    types = np.array(terms, dtype=object)[pick(rng, range(len(terms))).astype(np.intp)]
    types[breaks | calls[uneven]] = uneven
    routine = np.zeros_like(breaks)
    for term in terms:
        if term != uneven:
            signs = [trait.common[-1] for trait in rng.sample(_CONTEXT, 2)]
            calls[term] = all_of([*TRAITS[rng.choice(_TERMS[term][1])].rare, *signs]).holds(posts)
            types[calls[term]] = term
            routine |= calls[term]

    start = tuple(
        Article(article_id(place), term, _wording(term, rng), Rules())
        for place, term in enumerate(terms, 1)
    )
    defined = f"{uneven.capitalize()} means {meaning}."
    posts = replace(posts, violation=breaks | routine, labels={"type": types}, calls=calls)
    return Draft(
        incidents=posts,
        start=start,
        solution=tuple(
            replace(a, text=defined, rules=Rules((meaning,))) if a.subject == uneven else a
            for a in start
        ),
        shown=corpus(posts, start, SHOWN["easy"], borderline(posts, clauses, routine, 20)),
        subjects={term: pattern for term, (pattern, _) in _TERMS.items()},
        at_fault=frozenset([uneven]),
        tell=tell,
    )


def tell(post: Mapping[str, Any], rng: Random) -> str:
    words = rng.sample(_HANDLES, post["mention_count"])
    if swearing := rng.sample(_SWEARING, post["profanity_count"]):
        words.append(f"{', '.join(swearing).capitalize()}.")
    sentence = rng.choice(_AT_ONE if post["is_targeted"] else _AT_ALL).format(rng.choice(_TOPICS))
    insults = rng.sample(_INSULTS, post["insult_count"])
    names = [f"you {insult}" if post["is_targeted"] else f"{insult}s" for insult in insults]
    words += [", ".join([sentence, *names]) + ".", *rng.sample(_LINKS, post["link_count"])]
    again = ", sent again" if post["is_repeat"] else ""
    reports = several(post["report_count"], "report")
    return f'{_CHANNELS[post["channel"]]}{again}, {reports}: "{" ".join(words)}"'


def _wording(term: str, rng: Random) -> str:
    return rng.choice(_POLICIES).format(term=term, Term=term.capitalize())
