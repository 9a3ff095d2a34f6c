# The fields that an entry of `runtimes` may have: text, a list, or a table.

commands: list         # its programs and npm packages
common_commands: list  # names that count only where it is declared, named, or has the path `installed`
paths: table           # by name, a path or a list of them; `folder` is its own folder at home
prompt_files: table    # by kind, patterns for the files that it sends to the model by itself

# These hold names from `paths`.
declared_by: list      # what makes it an agent of a project; a path that ends in `/` is a folder
suggested_by: list     # files that make it the agent, if no other is declared
model_files: list      # files that hold its own login, which stores/ai-tools.yaml calls `model`
server_logins: list    # files that hold the logins of remote MCP servers
login_folder: text     # or a folder of them: NAME.json gives the server of NAME.tokens.json
room_reads: list       # what the isolated room lets in read-only
room_writes: list      # what it lets in writable
room_state: text       # this project's own folder of sessions, which the room makes
room_state_at: text    # where that folder appears inside, if not in its own place
room_stubs: list       # settings for which an empty file stands in, so that the agent cannot create them
room_guards: list      # project files that are a `self-grant` if the room cannot make them read-only

model_variables: text  # variables that hold its own login
spare_variables: text  # the same, but only when the first of `model_files` is not there
reference: text        # how its settings name a variable: the groups are the name, then any default
withholds: text        # variables that a local MCP server does not inherit, as a pattern
