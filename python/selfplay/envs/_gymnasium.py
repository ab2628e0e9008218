"""The adapter for Gymnasium."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from selfplay._native import Board, VecEnv
from selfplay.envs._shared import (
    ACTIONS,
    ENTRY_POINT,
    GYMNASIUM_ID,
    PLANES,
    RENDER_MODES,
    batch_of_one,
    check_choice,
    render,
    start_of,
)

if TYPE_CHECKING:
    from selfplay._mcts import Player

_WORST_REWARD = {"win": -1.0, "discs": -64.0}


class GymnasiumEnv(gymnasium.Env):  # type: ignore[misc]
    """See `selfplay.envs.gymnasium_env`."""

    metadata: ClassVar[dict[str, Any]] = {"render_modes": RENDER_MODES, "render_fps": 2}

    def __init__(self, opponent: Player, *, colour: str, reward: str, illegal: str, render_mode: str | None) -> None:
        check_choice("illegal", illegal, ["lose", "raise"])
        check_choice("render_mode", render_mode, [None, *RENDER_MODES])
        self.render_mode = render_mode
        self.action_space = spaces.Discrete(ACTIONS)
        self.observation_space = spaces.Box(0, 1, PLANES, np.int8)
        settings = {
            "opponent": opponent,
            "colour": colour,
            "reward": reward,
            "illegal": illegal,
            "render_mode": render_mode,
        }
        self.spec = EnvSpec(GYMNASIUM_ID, entry_point=ENTRY_POINT, kwargs=settings)

        colours = ["black", "white"] if colour == "both" else [colour]
        self._game_of_each_colour = [
            VecEnv(1, opponent=opponent, colour=each, reward=reward, auto_reset=False) for each in colours
        ]
        self._game = self._game_of_each_colour[0]
        self._illegal_reward = _WORST_REWARD[reward] if illegal == "lose" else None
        self._needs_reset = True

    @property
    def board(self) -> Board:
        """The current position, with the learner to move."""
        return self._game.boards[0]

    def action_masks(self) -> NDArray[np.bool_]:
        """Whether each action is legal, under the name that maskable trainers look for."""
        return self.board.legal_action_mask

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.int8], dict[str, Any]]:
        start = start_of(options)
        super().reset(seed=seed)
        game = self._game_of_each_colour[self.np_random.integers(len(self._game_of_each_colour))]
        game.reset(start, seed=self.np_random.integers(2**63))
        self._game = game
        self._needs_reset = False
        return self._show(illegal_action=False)

    def step(self, action: int) -> tuple[NDArray[np.int8], float, bool, bool, dict[str, Any]]:
        if self._needs_reset:
            raise gymnasium.error.ResetNeeded("there is no game in play: call reset")
        actions = batch_of_one(action)
        is_illegal = len(actions) == 1 and actions[0] in self.action_space and not self.action_masks()[actions[0]]
        if is_illegal and self._illegal_reward is not None:
            reward, terminated = self._illegal_reward, True
        else:
            # The opponent's first move may have ended the game, which the reset had no way to report.
            unpaid = self._game.state.rewards
            state = self._game.step(actions)
            reward = float((state.rewards + unpaid)[0, state.current_player[0]])
            terminated = bool(state.terminated[0])
        self._needs_reset = terminated
        observation, info = self._show(illegal_action=is_illegal)
        return observation, reward, terminated, False, info

    def render(self) -> str | None:
        return render(self.board, self.render_mode)

    def _show(self, *, illegal_action: bool) -> tuple[NDArray[np.int8], dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        info = {"action_mask": self.action_masks().astype(np.int8), "illegal_action": illegal_action}
        return self.board.observation.astype(np.int8), info
