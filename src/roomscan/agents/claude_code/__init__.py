"""Imports Claude Code."""

from roomscan.agents.runtimes import Runtime

AGENT_ID = "claude-code"
RUNTIME = Runtime(AGENT_ID)
