"""Stands in for the database in which LiteLLM's proxy keeps its keys. The checks and errors are the proxy's own."""

import os

from fastapi import Request
from litellm.proxy import proxy_server
from litellm.proxy._types import ProxyException, UserAPIKeyAuth
from litellm.proxy.auth.auth_checks import virtual_key_max_budget_check

KEY = os.environ["PROXY_KEY"]
KEYS = {
    KEY: {},
    f"{KEY}-two-at-once": {"max_parallel_requests": 2},
    f"{KEY}-two-a-window": {"rpm_limit": 2},
    f"{KEY}-spent": {"max_budget": 1.0, "spend": 2.0},
}


async def look_up(request: Request, api_key: str) -> UserAPIKeyAuth:
    if api_key not in KEYS:
        raise ProxyException(message="There is no such key.", type="auth_error", param="key", code=401)
    key = UserAPIKeyAuth(api_key=api_key, **KEYS[api_key])
    await virtual_key_max_budget_check(key, proxy_server.proxy_logging_obj)
    return key
