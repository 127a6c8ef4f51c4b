"""The base class of a delegation backend. docs/reference/plugins.md has the contract of each member."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

from agent.provider_base import ProviderBase

_ENDPOINT_KEYS = frozenset({"provider", "model", "base_url", "api_key", "api_mode"})

ROUTE_KEYS = _ENDPOINT_KEYS.union(
    ["request_overrides", "reasoning_effort", "service_tier", "fallback_providers", "profile", "label"]
)

RESERVED_TASK_PARAMETERS = _ENDPOINT_KEYS.union(
    ["goal", "context", "index", "output_schema", "images", "group", "role", "toolsets", "acp_command", "acp_args"],
    ["id", "metadata"],
)


class DelegationRouteError(ValueError):
    """Refuses one task. A model reads the message."""


class DelegationProvider(ProviderBase):
    @abstractmethod
    def route_task(self, task: Mapping[str, Any], config: Mapping[str, Any]) -> dict[str, Any]:
        """The route for one task. ``config`` is the ``delegation`` section."""

    def task_parameters(self, config: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
        return {}

    def description(self, config: Mapping[str, Any]) -> str:
        return ""

    def is_available(self) -> bool:
        return True

    @property
    def summary(self) -> str:
        return ""

    @property
    def route_keys(self) -> tuple[str, ...]:
        return ()

    def settings(self, config: Mapping[str, Any]) -> Mapping[str, Any]:
        """``delegation.backends.<name>``, or an empty mapping."""
        blocks = config.get("backends") if isinstance(config, Mapping) else None
        for key, block in blocks.items() if isinstance(blocks, Mapping) else ():
            if key.strip().lower() == self.name.strip().lower() and isinstance(block, Mapping):
                return block
        return {}
