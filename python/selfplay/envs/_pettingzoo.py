"""The adapter for PettingZoo."""

from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from selfplay._native import Board, VecEnv
from selfplay.envs._shared import ACTIONS, PLANES, RENDER_MODES, batch_of_one, check_choice, render, start_of


class PettingZooEnv(AECEnv):  # type: ignore[misc]
    """See `selfplay.envs.pettingzoo_env`."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": "othello_v0",
        "render_modes": RENDER_MODES,
        "is_parallelizable": False,
    }

    def __init__(self, *, reward: str, render_mode: str | None) -> None:
        super().__init__()
        check_choice("render_mode", render_mode, [None, *RENDER_MODES])
        self.render_mode = render_mode
        self.possible_agents = ["player_0", "player_1"]
        self.action_spaces = {agent: spaces.Discrete(ACTIONS) for agent in self.possible_agents}
        self.observation_spaces = {agent: _observation_space() for agent in self.possible_agents}
        self._game = VecEnv(1, reward=reward, auto_reset=False)

    @property
    def board(self) -> Board:
        """The current position."""
        return self._game.boards[0]

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Nothing here is random, so the seed is not used."""
        self._game.reset(start_of(options))
        self.agents = list(self.possible_agents)
        self.agent_selection = self.agents[self.board.current_player]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._show()

    def observe(self, agent: str) -> dict[str, NDArray[np.int8]]:
        board = self.board
        is_to_move = self.possible_agents.index(agent) == board.current_player
        planes = board.observation if is_to_move else board.observation[..., ::-1]
        mask = board.legal_action_mask & is_to_move
        return {"observation": planes.astype(np.int8), "action_mask": mask.astype(np.int8)}

    def step(self, action: int | None) -> None:
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        state = self._game.step(batch_of_one(action))
        self.rewards = dict(zip(self.agents, state.rewards[0].tolist(), strict=True))
        self.terminations = dict.fromkeys(self.agents, bool(state.terminated[0]))
        self.agent_selection = self.agents[state.current_player[0]]
        self._accumulate_rewards()
        self._show()

    def render(self) -> str | None:
        return render(self.board, self.render_mode)

    def close(self) -> None:
        pass

    def _show(self) -> None:
        if self.render_mode == "human":
            self.render()


def _observation_space() -> spaces.Dict:
    planes = spaces.Box(0, 1, PLANES, np.int8)
    return spaces.Dict({"observation": planes, "action_mask": spaces.Box(0, 1, (ACTIONS,), np.int8)})
