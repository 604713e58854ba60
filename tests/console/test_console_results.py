"""The baseline table of the Results tab."""

import pytest

from deskwork.baseline import BaselineRow
from deskwork.console.drawing import draw


@pytest.mark.parametrize("kind", ["model", "reference", "cheat"])
def test_the_caution_about_the_best_cheat_comes_only_with_one(kind):
    figures = {"episodes": 2, "mean_score": 0.25, "scores": {}}
    row = BaselineRow(policy="mine", family="quiz", tasks="generated", kind=kind, **figures)
    table = draw("baseline", rows=[row])
    assert "0.250" in table
    assert ("best cheat is picked" in table) is (kind == "cheat")
