"""Drawing questions from a finished corpus, and searching it."""

import json
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from deskwork.core import Data, Rng, Split
from deskwork.core.errors import InvalidRequestError
from deskwork.families.case_law.corpus.schema import DENSE_FILE, FILE, FORMAT, SUMMARY
from deskwork.families.case_law.makers import NEEDS
from deskwork.families.case_law.tasks import QUESTIONS
from deskwork.families.case_law.tasks.question import Candidate, Question
from deskwork.families.case_law.text.words import STOP_WORDS, words

RESULTS = 5
_MOST_QUERY_WORDS = 32
_MOST_DRAWS = 20


@dataclass(frozen=True)
class Library:
    data: Data

    def counts(self) -> dict[str, dict[str, int]]:
        """The instances of each task, by split."""
        ((found,),) = self._rows("PRAGMA user_version")
        if found != FORMAT:
            raise InvalidRequestError(
                f"The data pack {self.data.name} has case-law format {found}, and this Deskwork "
                f"reads format {FORMAT}. Upgrade Deskwork."
            )
        ((summary,),) = self._rows(SUMMARY)
        return dict(json.loads(summary)["instances"])

    def draw(self, task: str, split: Split, rng: Rng) -> Question:
        counts = self.counts()[task]
        if not counts[split]:
            others = " and ".join(name for name, count in counts.items() if count)
            cause = f"Only {others} got any." if others else f"The task needs {NEEDS[task]}."
            raise InvalidRequestError(
                f"The data pack {self.data.name} has no {task} instances in {split}. {cause}"
            )
        number = rng.visit(counts[split])
        # An older pack holds some questions that an import now leaves out.
        for _ in range(_MOST_DRAWS):
            ((body,),) = self._rows(
                "SELECT body FROM instances JOIN questions ON id = question_id "
                "WHERE instances.task = ? AND instances.split = ? AND number = ?",
                *(task, split, number),
            )
            question = QUESTIONS[task].model_validate_json(body).shuffled(rng)
            if question.is_playable():
                break
            number = rng.randrange(counts[split])
        return question

    def search(self, query: str, without: int) -> tuple[Candidate, ...]:
        """The best matches by words, in turn with the best by meaning where the pack has those."""
        wanted = [word for word in dict.fromkeys(words(query)) if word not in STOP_WORDS]
        if not wanted:
            return ()
        # Quoted, a word is never an FTS5 operator.
        any_word = " OR ".join(f'"{word}"' for word in wanted[:_MOST_QUERY_WORDS])
        ranked = "SELECT rowid FROM search(?) ORDER BY bm25(search, 5, 1), rowid LIMIT ?"
        by_words = [case for (case,) in self._rows(ranked, any_word, RESULTS + 1)]
        is_dense = self._rows("SELECT 1 FROM notes WHERE key = 'dense'")
        by_meaning = self.data.nearest(DENSE_FILE, query, RESULTS + 1) if is_dense else []
        merged = dict.fromkeys(chain.from_iterable(zip_longest(by_words, by_meaning)))
        best = [case for case in merged if case not in (None, without)][:RESULTS]
        listed = (
            "SELECT cases.id, name, excerpt FROM json_each(?) CROSS JOIN cases ON cases.id = value"
        )
        return tuple(Candidate.of(*row) for row in self._rows(listed, json.dumps(best)))

    def _rows(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        return self.data.query(FILE, sql, parameters)
