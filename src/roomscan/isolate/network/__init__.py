"""The room's own network: what it can reach, and how it is joined to the host's."""
