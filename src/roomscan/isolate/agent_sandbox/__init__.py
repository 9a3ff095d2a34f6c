"""`--isolate-with agent`: a folder of the granted keys, and the agent's own sandbox round it.

`layout` works out what the agent may open, as the isolated room does. `contents` decides what goes
into the folder, `agent` adds the launch flags, and `launch` audits that command and runs it.
"""
