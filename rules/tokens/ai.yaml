# Model providers, and the search, sandbox and tracing services that agents are built on.

# The anchor is "OpenAI" in base64. Older service keys carry a name after sk-.
openai-api-key:
  service: openai
  kind: API key
  anchor: T3BlbkFJ
  lead: 123
  pattern: 'sk-(?!proj-|svcacct-|admin-)[0-9A-Za-z_-]{16,120}T3BlbkFJ[0-9A-Za-z_-]{16,120}'
  unverified: true
  matches: |
    sk-{{alnum:20}}T3BlbkFJ{{alnum:20}}
    sk-None-{{alnum:20}}T3BlbkFJ{{alnum:20}}
    sk-billing-bot-{{alnum:20}}T3BlbkFJ{{alnum:20}}
  ignores: |
    T3BlbkFJ{{alnum:20}}

openai-project-key:
  service: openai
  kind: project key
  anchor: sk-proj-
  pattern: 'sk-proj-(?=[0-9a-z_-]{0,40}[A-Z])[0-9A-Za-z_-]{40,250}'
  source: https://github.com/openai/openai-agents-js/blob/HEAD/docs/src/content/docs/guides/voice-agents/quickstart.mdx
  matches: |
    sk-proj-{{base64url:74}}T3BlbkFJ{{base64url:74}}
    sk-proj-{{alnum:20}}T3BlbkFJ{{alnum:20}}
  ignores: |
    sk-proj-put-the-key-from-your-dashboard-in-this-place

openai-service-account-key:
  service: openai
  kind: service account key
  anchor: sk-svcacct-
  pattern: 'sk-svcacct-(?=[0-9a-z_-]{0,40}[A-Z])[0-9A-Za-z_-]{40,250}'
  unverified: true
  matches: |
    sk-svcacct-{{base64url:74}}T3BlbkFJ{{base64url:74}}
  ignores: |
    sk-svcacct-{{alnum:6}}

openai-admin-key:
  service: openai
  kind: admin key
  anchor: sk-admin-
  pattern: 'sk-admin-(?=[0-9a-z_-]{0,40}[A-Z])[0-9A-Za-z_-]{40,250}'
  signs: organisation-admin
  source: https://github.com/openai/openai-python/blob/HEAD/api_reference/openapi.transformed.yml
  matches: |
    sk-admin-{{base64url:58}}T3BlbkFJ{{base64url:58}}
  ignores: |
    sk-admin-{{alnum:6}}

# DeepSeek, DashScope, Moonshot, Stability and many gateways share this shape.
openai-compatible-api-key:
  service: unknown
  kind: model provider key
  anchor: sk-
  gate: 'sk-[0-9A-Za-z]{32}'
  pattern: '(?<![_-])sk-(?![0-9A-Za-z]{20}T3BlbkFJ)[0-9A-Za-z]{32,64}(?![_-])'
  source: https://github.com/openai/openai-agents-python/blob/HEAD/docs/index.md
  matches: |
    sk-{{hex:32}}
    sk-7{{alnum:47}}
  ignores: |
    task-{{hex:32}}
    sk-fading-circle
    sk-{{alnum:20}}

anthropic-api-key:
  service: anthropic
  kind: API key
  anchor: sk-ant-api
  pattern: 'sk-ant-api[0-9]{2}-(?=[0-9a-z_-]{0,40}[A-Z])[0-9A-Za-z_-]{40,160}'
  source: https://github.com/anthropics/claude-cookbooks/blob/HEAD/.env.example
  matches: |
    sk-ant-api03-{{base64url:93}}AA
  ignores: |
    sk-ant-api03-your-key-goes-here

anthropic-admin-key:
  service: anthropic
  kind: admin key
  anchor: sk-ant-admin
  pattern: 'sk-ant-admin[0-9]{2}-(?=[0-9a-z_-]{0,40}[A-Z])[0-9A-Za-z_-]{40,160}'
  signs: organisation-admin
  source: https://github.com/anthropics/claude-cookbooks/blob/HEAD/observability/usage_cost_api.ipynb
  matches: |
    sk-ant-admin01-{{base64url:93}}AA
  ignores: |
    sk-ant-admin01-{{alnum:6}}

# Not marked as rotating: `claude setup-token` issues one that lasts a year.
anthropic-oauth-access-token:
  service: anthropic
  kind: OAuth access token
  anchor: sk-ant-oat
  pattern: 'sk-ant-oat[0-9]{2}-(?=[0-9a-z_-]{0,40}[A-Z])[0-9A-Za-z_-]{40,200}'
  source: https://github.com/anthropics/anthropic-sdk-python/blob/HEAD/examples/workload_identity.py
  matches: |
    sk-ant-oat01-{{base64url:93}}AA
  ignores: |
    sk-ant-oat01-{{alnum:6}}

anthropic-oauth-refresh-token:
  service: anthropic
  kind: OAuth refresh token
  anchor: sk-ant-ort
  pattern: 'sk-ant-ort[0-9]{2}-(?=[0-9a-z_-]{0,40}[A-Z])[0-9A-Za-z_-]{40,200}'
  rotates: true
  unverified: true
  matches: |
    sk-ant-ort01-{{base64url:93}}AA
  ignores: |
    sk-ant-ort01-{{alnum:6}}

anthropic-session-key:
  service: anthropic
  kind: session key
  anchor: sk-ant-sid
  pattern: 'sk-ant-sid[0-9]{2}-(?=[0-9a-z_-]{0,40}[A-Z])[0-9A-Za-z_-]{40,200}'
  unverified: true
  matches: |
    sk-ant-sid01-{{base64url:93}}AA
  ignores: |
    sk-ant-sid01-{{alnum:6}}

huggingface-access-token:
  service: huggingface
  kind: access token
  anchor: hf_
  pattern: 'hf_[0-9A-Za-z]{34,40}'
  source: https://github.com/huggingface/huggingface.js/blob/HEAD/packages/hub/src/utils/checkCredentials.ts
  matches: |
    hf_{{letters:34}}
    hf_{{alnum:34}}
  ignores: |
    hf_hub_download
    hf_{{letters:20}}

huggingface-organisation-token:
  service: huggingface
  kind: organisation token
  anchor: api_org_
  pattern: 'api_org_[0-9A-Za-z]{34}'
  source: https://github.com/huggingface/huggingface_hub/blob/HEAD/tests/test_utils_headers.py
  matches: |
    api_org_{{letters:34}}
  ignores: |
    api_org_{{alnum:6}}

openrouter-api-key:
  service: openrouter
  kind: API key
  anchor: sk-or-v1-
  pattern: 'sk-or-v1-[0-9A-Za-z]{56,80}'
  source: https://github.com/OpenRouterTeam/typescript-sdk/blob/HEAD/.speakeasy/in.openapi.yaml
  matches: |
    sk-or-v1-{{hex:64}}
  ignores: |
    sk-or-v1-{{alnum:6}}

groq-api-key:
  service: groq
  kind: API key
  anchor: gsk_
  pattern: 'gsk_[0-9A-Za-z]{48,60}'
  source: https://github.com/groq/groq-api-cookbook/blob/HEAD/tutorials/07-agents/langroid-llm-agents/README.md
  matches: |
    gsk_{{alnum:20}}WGdyb3FY{{alnum:24}}
  ignores: |
    gsk_{{alnum:6}}

xai-api-key:
  service: xai
  kind: API key
  anchor: xai-
  pattern: 'xai-(?:token-)?[0-9A-Za-z]{70,120}'
  unverified: true
  matches: |
    xai-{{alnum:80}}
  ignores: |
    xai-grok-beta

replicate-api-token:
  service: replicate
  kind: API token
  anchor: r8_
  pattern: 'r8_[0-9A-Za-z]{35,40}'
  source: https://github.com/replicate/replicate-go/blob/HEAD/README.md
  matches: |
    r8_{{alnum:37}}
  ignores: |
    r8_{{alnum:6}}

perplexity-api-key:
  service: perplexity
  kind: API key
  anchor: pplx-
  pattern: 'pplx-[0-9A-Za-z]{40,60}'
  unverified: true
  matches: |
    pplx-{{alnum:48}}
    pplx-{{hex:48}}
  ignores: |
    pplx-70b-online

together-api-key:
  service: together
  kind: API key
  anchor: tgp_v1_
  pattern: 'tgp_v1_[0-9A-Za-z_-]{40,50}'
  unverified: true
  matches: |
    tgp_v1_{{base64url:43}}
  ignores: |
    tgp_v1_{{alnum:6}}

fireworks-api-key:
  service: fireworks
  kind: API key
  anchor: fw_
  pattern: 'fw_(?![a-z]{1,12}(?:[A-Z][a-z]{2,12}){1,7}\b)(?=[0-9a-z_-]{0,40}[A-Z])[0-9A-Za-z]{22,26}'
  source: https://github.com/fw-ai/cookbook/blob/HEAD/advisor/README.md
  matches: |
    fw_3Z{{alnum:22}}
  ignores: |
    fw_updateAvailableForDevice
    fw_version

cerebras-api-key:
  service: cerebras
  kind: API key
  anchor: csk-
  pattern: 'csk-[0-9a-z]{44,52}'
  unverified: true
  matches: |
    csk-{{lower:48}}
  ignores: |
    csk-live-indicator

nvidia-api-key:
  service: nvidia
  kind: API key
  anchor: nvapi-
  pattern: 'nvapi-(?=[0-9a-z_-]{0,40}[A-Z])[0-9A-Za-z_-]{60,90}'
  source: https://github.com/NVIDIA/NeMo-Agent-Toolkit/blob/HEAD/examples/notebooks/launchables/GPU_Cluster_Sizing_with_NeMo_Agent_Toolkit.ipynb
  matches: |
    nvapi-{{base64url:64}}
  ignores: |
    nvapi-{{alnum:6}}

moonshot-kimi-code-key:
  service: moonshot
  kind: Kimi Code key
  anchor: sk-kimi-
  pattern: 'sk-kimi-[0-9A-Za-z]{48,80}'
  unverified: true
  matches: |
    sk-kimi-{{alnum:64}}
  ignores: |
    sk-kimi-{{alnum:6}}

baidu-qianfan-api-key:
  service: baidu
  kind: Qianfan API key
  anchor: 'bce-v3/ALTAK'
  pattern: 'bce-v3/ALTAK(?:SP)?-[0-9A-Za-z]{16,32}/[0-9a-f]{40}'
  unverified: true
  matches: |
    bce-v3/ALTAK-{{alnum:21}}/{{hex:40}}
  ignores: |
    bce-v3/ALTAK-{{alnum:6}}

voyage-api-key:
  service: voyage
  kind: API key
  anchor: pa-
  pattern: '(?<![_-])pa-(?=[0-9a-z_-]{0,40}[A-Z])[0-9A-Za-z_-]{43}(?![_-])'
  unverified: true
  matches: |
    pa-{{base64url:43}}
  ignores: |
    pa-IN

jina-api-key:
  service: jina
  kind: API key
  anchor: jina_
  pattern: 'jina_[0-9a-f]{32}[0-9A-Za-z_-]{28}'
  source: https://github.com/jina-ai/MCP/blob/HEAD/README.md
  matches: |
    jina_{{hex:32}}{{base64url:28}}
  ignores: |
    jina_embeddings_v3

elevenlabs-api-key:
  service: elevenlabs
  kind: API key
  anchor: sk_
  gate: 'sk_[0-9a-f]{48}'
  pattern: 'sk_[0-9a-f]{48}'
  unverified: true
  matches: |
    sk_{{hex:48}}
  ignores: |
    sk_{{hex:32}}
    task_{{hex:48}}

cartesia-api-key:
  service: cartesia
  kind: API key
  anchor: sk_car_
  pattern: 'sk_car_(?:admin_)?(?=[0-9a-z_-]{0,40}[A-Z])[0-9A-Za-z]{20,32}'
  source: https://github.com/cartesia-ai/cartesia-mcp/blob/HEAD/cartesia_mcp/sdk_setup.py
  matches: |
    sk_car_K{{alnum:21}}
    [[sk_car_admin_Q{{alnum:21}}]].{{alnum:40}}
  ignores: |
    task_car_realtime

luma-api-key:
  service: luma
  kind: API key
  anchor: luma-
  pattern: 'luma-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}'
  unverified: true
  matches: |
    luma-{{uuid}}-{{uuid}}
  ignores: |
    luma-{{uuid}}

anyscale-api-key:
  service: anyscale
  kind: API key
  anchor: esecret_
  pattern: 'esecret_[0-9a-z]{24,32}'
  unverified: true
  matches: |
    esecret_{{lower:26}}
  ignores: |
    esecret_{{alnum:6}}

runpod-api-key:
  service: runpod
  kind: API key
  anchor: rpa_
  pattern: 'rpa_[0-9A-Za-z]{44,52}'
  source: https://github.com/runpod/docs/blob/HEAD/public-endpoints/ai-coding-tools.mdx
  matches: |
    rpa_{{upper:40}}{{lower:6}}
  ignores: |
    rpa_{{alnum:6}}

wandb-api-key:
  service: wandb
  kind: API key
  anchor: wandb_v1_
  pattern: 'wandb_v1_(?=[0-9a-z_-]{0,40}[A-Z])\w{70,90}'
  unverified: true
  matches: |
    wandb_v1_{{alnum:27}}_{{alnum:49}}
  ignores: |
    wandb_v1_never_print_me

kaggle-api-token:
  service: kaggle
  kind: API token
  anchor: KGAT_
  pattern: 'KGAT_[0-9A-Za-z]{30,64}'
  unverified: true
  matches: |
    KGAT_{{hex:32}}
  ignores: |
    KGAT_your_token_here

langsmith-personal-access-token:
  service: langsmith
  kind: personal access token
  anchor: lsv2_pt_
  pattern: 'lsv2_pt_[0-9a-f]{32}_[0-9a-f]{10}'
  source: https://github.com/langchain-ai/langsmith-sdk/blob/HEAD/python/langsmith/anonymizer.py
  matches: |
    lsv2_pt_{{hex:32}}_{{hex:10}}
  ignores: |
    lsv2_pt_{{alnum:6}}

langsmith-service-key:
  service: langsmith
  kind: service key
  anchor: lsv2_sk_
  pattern: 'lsv2_sk_[0-9a-f]{32}_[0-9a-f]{10}'
  source: https://github.com/langchain-ai/langsmith-sdk/blob/HEAD/python/langsmith/anonymizer.py
  matches: |
    lsv2_sk_{{hex:32}}_{{hex:10}}
  ignores: |
    lsv2_sk_{{alnum:6}}

langfuse-secret-key:
  service: langfuse
  kind: secret key
  anchor: sk-lf-
  pattern: 'sk-lf-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}'
  source: https://github.com/langfuse/langfuse/blob/HEAD/web/public/generated/api/openapi.yml
  matches: |
    sk-lf-{{uuid}}
  ignores: |
    pk-lf-{{uuid}}

helicone-api-key:
  service: helicone
  kind: API key
  anchor: sk-helicone-
  pattern: 'sk-helicone-(?:[a-z]{2,5}-){0,3}[0-9a-z]{7}(?:-[0-9a-z]{7}){3}'
  unverified: true
  matches: |
    sk-helicone-{{lower:7}}-{{lower:7}}-{{lower:7}}-{{lower:7}}
    sk-helicone-eu-{{lower:7}}-{{lower:7}}-{{lower:7}}-{{lower:7}}
  ignores: |
    sk-helicone-{{alnum:6}}

llamacloud-api-key:
  service: llamacloud
  kind: API key
  anchor: llx-
  pattern: 'llx-[0-9A-Za-z]{44,56}'
  source: https://github.com/run-llama/llama_cloud_services/blob/HEAD/parse.md
  matches: |
    llx-{{alnum:48}}
  ignores: |
    llx-{{alnum:6}}

mem0-api-key:
  service: mem0
  kind: API key
  anchor: m0-
  gate: 'm0-[0-9A-Za-z]{12}'
  pattern: 'm0-[0-9A-Za-z]{40}'
  source: https://github.com/mem0ai/mem0/blob/HEAD/docs/integrations/codex.mdx
  matches: |
    m0-{{alnum:40}}
  ignores: |
    m0-{{alnum:6}}

pinecone-api-key:
  service: pinecone
  kind: API key
  anchor: pcsk_
  pattern: 'pcsk_[0-9A-Za-z]{4,8}_[0-9A-Za-z]{56,70}'
  source: https://github.com/pinecone-io/cli/blob/HEAD/internal/pkg/cli/command/config/set.go
  matches: |
    pcsk_{{alnum:6}}_{{alnum:63}}
  ignores: |
    pcsk_{{alnum:6}}

tavily-api-key:
  service: tavily
  kind: API key
  anchor: tvly-
  pattern: 'tvly-(?:dev-|prod-)?(?:[0-9A-Za-z]{4,8}-)?[0-9A-Za-z]{30,64}'
  source: https://github.com/tavily-ai/tavily-python/blob/HEAD/README.md
  matches: |
    tvly-{{alnum:32}}
    tvly-dev-{{alnum:32}}
    tvly-prod-{{alnum:6}}-{{alnum:42}}
  ignores: |
    tvly-prod-YOUR-KEY-HERE

firecrawl-api-key:
  service: firecrawl
  kind: API key
  anchor: fc-0 fc-1 fc-2 fc-3 fc-4 fc-5 fc-6 fc-7 fc-8 fc-9 fc-a fc-b fc-c fc-d fc-e fc-f
  pattern: '(?<![_-])fc-[0-9a-f]{32}'
  source: https://github.com/firecrawl/firecrawl/blob/HEAD/apps/api/src/lib/parseApi.ts
  matches: |
    fc-{{hex:32}}
  ignores: |
    fc-daygrid-event

apify-api-token:
  service: apify
  kind: API token
  anchor: apify_api_
  pattern: 'apify_api_[0-9A-Za-z]{32,40}'
  source: https://github.com/apify/apify-cli/blob/HEAD/src/commands/auth/login.ts
  matches: |
    apify_api_{{alnum:36}}
  ignores: |
    apify_api_{{alnum:6}}

browserbase-api-key:
  service: browserbase
  kind: API key
  anchor: bb_live_
  pattern: 'bb_live_(?=[0-9a-z_-]{0,40}[A-Z])[0-9A-Za-z_-]{27}(?![_-])'
  source: https://github.com/browserbase/skills/blob/HEAD/skills/browser/EXAMPLES.md
  matches: |
    bb_live_K{{base64url:26}}
  ignores: |
    bb_live_K{{alnum:6}}

e2b-api-key:
  service: e2b
  kind: API key
  anchor: e2b_
  pattern: 'e2b_[0-9a-f]{32,48}'
  source: https://github.com/e2b-dev/infra/blob/HEAD/DEV-LOCAL.md
  matches: |
    e2b_{{hex:40}}
  ignores: |
    e2b_code_interpreter

e2b-access-token:
  service: e2b
  kind: access token
  anchor: sk_e2b_
  pattern: 'sk_e2b_[0-9a-f]{32,48}'
  source: https://github.com/e2b-dev/infra/blob/HEAD/DEV-LOCAL.md
  matches: |
    sk_e2b_{{hex:40}}
  ignores: |
    sk_e2b_{{alnum:6}}

daytona-api-key:
  service: daytona
  kind: API key
  anchor: dtn_
  pattern: 'dtn_[0-9a-f]{64}'
  unverified: true
  matches: |
    dtn_{{hex:64}}
  ignores: |
    dtn_{{alnum:6}}

cursor-api-key:
  service: cursor
  kind: API key
  anchor: crsr_
  pattern: 'crsr_[0-9A-Za-z]{32,100}'
  source: https://github.com/cursor/cookbook/blob/HEAD/sdk/agent-kanban/src/lib/agents/server.ts
  matches: |
    crsr_{{hex:64}}
  ignores: |
    crsr_your_api_key_here

context7-api-key:
  service: context7
  kind: API key
  anchor: ctx7sk-
  pattern: 'ctx7sk-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}'
  source: https://github.com/upstash/context7/blob/HEAD/docs/howto/api-keys.mdx
  matches: |
    ctx7sk-{{uuid}}
  ignores: |
    ctx7sk-{{alnum:6}}

# Brave's source shows the prefix and not the length.
brave-search-api-key:
  service: brave
  kind: Search API key
  anchor: BSA
  gate: 'BSA[0-9A-Za-z_-]{24}'
  pattern: '(?<![_+/-])BSA[0-9A-Za-z_-]{24,32}(?![\w+/=-])'
  reveal: generated
  source: https://github.com/brave/brave-search-cli/blob/HEAD/README.md
  matches: |
    BSA{{base64url:28}}
  ignores: |
    BSA_REPORTING_THRESHOLD_IN_CENTS
    BSAComplianceReportGenerator
    {{base64:20}}/BSA{{alnum:28}}+{{base64:20}}
