"""A whole family from a list of prompts and a reward function."""

from deskwork.one_reply.family import OneReply
from deskwork.one_reply.rewards import Reward

__all__ = ["OneReply", "Reward"]
