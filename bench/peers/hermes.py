"""Runs the job on stdin through Hermes Agent's delegate_task, and writes the answers and their cost to descriptor 3."""

import json
import os
import resource
import socket
import sys
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit


def connect_only_to(url: str) -> None:
    """Ends the run before Hermes looks up or connects to anything but the server. An audit hook would slow it down."""
    server = urlsplit(url)

    def guard(owner: object, name: str, address_of: Callable[..., Any]) -> None:
        original = getattr(owner, name)

        def guarded(*args: Any, **options: Any) -> Any:
            address = address_of(*args, **options)
            if address[:2] != (server.hostname, server.port):
                os.write(2, f"Hermes tried to reach {address}. Turn that off in its runner.\n".encode())
                os._exit(1)
            return original(*args, **options)

        setattr(owner, name, guarded)

    guard(socket, "getaddrinfo", lambda host, port, *_, **__: (host, port))
    guard(socket.socket, "connect", lambda _, address: address)
    guard(socket.socket, "connect_ex", lambda _, address: address)


def cpu_ms() -> float:
    """Includes the shell commands with which Hermes reads files."""
    return sum(os.times()[:4]) * 1000


def main() -> None:
    job = json.load(sys.stdin)
    connect_only_to(job["url"])
    # Hermes reads its home and starts its plugins when it is imported.
    from run_agent import AIAgent
    from tools.delegate_tool import delegate_task

    loaded_cpu_ms, loaded_at = cpu_ms(), time.monotonic()
    parent = AIAgent(
        provider="custom",
        base_url=job["url"],
        api_key=job["key"],
        model=job["model"],
        enabled_toolsets=["file", "delegation"],
        quiet_mode=True,
        skip_context_files=True,
        skip_memory=True,
    )
    answers: list[str] = []
    # A call with more tasks than may run at once is refused.
    for start in range(0, len(job["goals"]), job["concurrency"]):
        tasks = [{"goal": goal} for goal in job["goals"][start : start + job["concurrency"]]]
        result = json.loads(delegate_task(tasks=tasks, parent_agent=parent))
        if "results" not in result:
            sys.exit(f"delegate_task failed: {result}")
        answers += [entry["summary"] if entry["status"] == "completed" else str(entry) for entry in result["results"]]

    usage = {
        "runCpuMs": cpu_ms() - loaded_cpu_ms,
        "runWallMs": (time.monotonic() - loaded_at) * 1000,
        "peakRssBytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024),
    }
    with open(3, "w") as report:
        json.dump({"answers": answers, "usage": usage}, report)


if __name__ == "__main__":
    main()
