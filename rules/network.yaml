# The isolated room's own network.

# Where clouds hand out a machine's keys. Nothing in the room reaches these.
metadata:
  - 169.254.0.0/16      # most clouds' instance metadata, and the ECS and EKS endpoints
  - fd00:ec2::/32       # AWS
  - fd20:ce::254/128    # Google Cloud
  - 168.63.129.16/32    # Azure
  - 100.100.100.200/32  # Alibaba Cloud

# A loopback address under one of these names has its port let in. Each is an expression for a
# whole name, in any letter case.
ports:
  # In the environment, and in the `env` table of an agent's settings. An application's own
  # APP_BASE_URL must not match: a server inside could no longer listen on that port.
  variables:
    - (https?|all|npm_config(_https)?)_proxy
    - (anthropic|openai|azure_openai|gemini|google_gemini|google_vertex|codex_oss|copilot_provider)(_\w+)?_(base_url|api_base)
    - ollama_host
  # In an agent's settings and on its command line: a model's or an MCP server's address.
  agent_settings: ['(http|server|base|\w+_base)?_?url']
  # In the settings of git, npm, pip and the granted services.
  tool_settings: ['(https?[-_])?proxy(-url)?']

# Likewise for these variables, if a key of the service is granted.
endpoints: {aws: 'aws_endpoint_url(_\w+)?', vault: 'vault_(agent_)?addr'}

# The port of a granted key for loopback whose entry names none.
default_ports: {postgres: 5432, mysql: 3306, redis: 6379, mongodb: 27017, vault: 8200, ssh: 22}
