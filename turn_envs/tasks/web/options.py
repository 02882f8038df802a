"""The options of any task on the web."""

from typing import Literal

from turn_envs.core.world import Options


class WebOptions(Options, frozen=True, kw_only=True):
    browser: Literal["fast", "chromium"] = "fast"
    view: Literal["tree", "html"] = "tree"
    render_mode: Literal["ansi", "human", "rgb_array"] | None = None  # type: ignore[assignment]

    def __post_init__(self) -> None:
        if self.render_mode and not self.can_render(self.render_mode):
            raise ValueError('The option render_mode can be "rgb_array" only with browser="chromium".')

    def can_render(self, mode: str) -> bool:
        return mode != "rgb_array" or self.browser == "chromium"
