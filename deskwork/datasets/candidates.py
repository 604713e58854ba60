"""One candidate for a GRPO group: a reply at the step that decides an episode, with its score."""

from dataclasses import dataclass

from deskwork.core import Episode
from deskwork.evaluation.player import Player
from deskwork.evaluation.results import EpisodeResult
from deskwork.rollouts.cheats import cheats_for
from deskwork.rollouts.conversation import Conversation, as_reply
from deskwork.rollouts.loop import STOP, Move, Policy, Stop, Trajectory, action_of
from deskwork.rollouts.policies import cheat, model, play_reference, reference, rng_for, scripted


@dataclass
class CandidatePlayer(Player):
    """A one-reply task is answered at once. In another, the reference makes all steps but the last.

    With no `agent`, one candidate of each `group_size` is the reference's and the rest are cheats'.
    """

    group_size: int = 4

    def policy(
        self, planned: EpisodeResult, episode: Episode | None, opening: Conversation
    ) -> Policy:
        assert episode is not None
        setup, lead_in = episode.setup, []
        if setup.family.has_reference and not setup.task.one_reply:
            lead_in = play_reference(setup, as_text=True).moves[:-1]
        if self.agent is None:
            candidate = self._mock(episode, planned.repeat)
        else:
            candidate = scripted(planned.replies[-1:], then=model(self.agent))

        async def once(trajectory: Trajectory) -> Move | Stop:
            return STOP if len(trajectory.moves) > len(lead_in) else await candidate(trajectory)

        return scripted(lead_in, then=once)

    def _mock(self, episode: Episode, position: int) -> Policy:
        family, rng = episode.setup.family, rng_for(episode.setup, "mock")
        if position == rng.randrange(self.group_size) and family.has_reference:
            return reference(episode, as_text=True)
        # A family's own cheats make likelier answers than those that face every family.
        names = list(family.cheats) or list(cheats_for(family))
        rng.shuffle(names)
        chosen = cheat(episode.setup, names[position % len(names)])

        async def as_text(trajectory: Trajectory) -> str:
            move = await chosen(trajectory)
            return "" if move is STOP else as_reply(family, action_of(move))

        return as_text
