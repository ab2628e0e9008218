"""One game of Othello behind the interfaces of PettingZoo and Gymnasium.

Importing this module registers `selfplay/Othello-v0` with Gymnasium, if that is installed. For speed, use `selfplay.VecEnv`.
"""

from __future__ import annotations

import importlib.util
from typing import TYPE_CHECKING

from selfplay.envs._shared import ENTRY_POINT, GYMNASIUM_ID

if TYPE_CHECKING:
    from selfplay._mcts import Player
    from selfplay.envs._gymnasium import GymnasiumEnv
    from selfplay.envs._pettingzoo import PettingZooEnv

__all__ = ["gymnasium_env", "pettingzoo_env"]


def pettingzoo_env(*, reward: str = "win", render_mode: str | None = None) -> PettingZooEnv:
    """An AEC (agent environment cycle) environment, in which `player_0` is Black and `player_1` is White.

    An observation is a dict of `observation`, (8, 8, 2) with the agent's own discs first, and `action_mask`, (65,).
    An illegal action raises `ValueError`. `reset(options={"board": board})` starts from a `Board`.
    `reward` is "win" or "discs", and `render_mode` is "ansi" or "human".
    """
    _require("pettingzoo")
    from selfplay.envs._pettingzoo import PettingZooEnv

    return PettingZooEnv(reward=reward, render_mode=render_mode)


def gymnasium_env(
    opponent: Player = "random",
    *,
    colour: str = "mover",
    reward: str = "win",
    illegal: str = "lose",
    render_mode: str | None = None,
) -> GymnasiumEnv:
    """An environment of one learner against `opponent`, a player's text or a policy.

    An observation is (8, 8, 2), with the learner's discs first. The legal actions are in `info["action_mask"]` and
    `action_masks()`. `reset(options={"board": board})` starts from a `Board`. `colour` is "black", "white", "both"
    (drawn at each reset) or "mover". `reward` is "win" or "discs", and `render_mode` is "ansi" or "human".

    Gymnasium lets an agent take any action of its space, so an illegal one loses the game, and sets
    `info["illegal_action"]`. With `illegal="raise"` it raises `ValueError`, and the game goes on.
    """
    _require("gymnasium")
    from selfplay.envs._gymnasium import GymnasiumEnv

    return GymnasiumEnv(opponent, colour=colour, reward=reward, illegal=illegal, render_mode=render_mode)


def _require(library: str) -> None:
    if importlib.util.find_spec(library) is None:
        message = f"{library}_env needs {library}, the package's extra of that name: pip install {library}"
        raise ModuleNotFoundError(message, name=library)


if importlib.util.find_spec("gymnasium"):
    importlib.import_module("gymnasium").register(GYMNASIUM_ID, entry_point=ENTRY_POINT)
