"""Imports Codex."""

from roomscan.agents.runtimes import Runtime

AGENT_ID = "codex"
RUNTIME = Runtime(AGENT_ID)
