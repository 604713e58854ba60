"""A rollout is a policy playing an environment. All else that plays episodes calls this."""

from deskwork.rollouts.conversation import Conversation, Reply, text_of
from deskwork.rollouts.environments import Env, LocalEnv, host_at
from deskwork.rollouts.loop import STOP, Policy, Trajectory, play, play_now, rollout
from deskwork.rollouts.policies import Agent, cheat, model, reference, scripted

__all__ = [
    "STOP",
    "Agent",
    "Conversation",
    "Env",
    "LocalEnv",
    "Policy",
    "Reply",
    "Trajectory",
    "cheat",
    "host_at",
    "model",
    "play",
    "play_now",
    "reference",
    "rollout",
    "scripted",
    "text_of",
]
