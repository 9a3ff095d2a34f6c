# Hosted databases, warehouses and streams. Passwords in URLs need no rule.
# A leading (?!...) turns away words and identifiers, which a random body never spells.

supabase-secret-key:
  service: supabase
  kind: secret key
  anchor: sb_secret_
  pattern: 'sb_secret_(?![a-z_-]{20}|[A-Z_-]{20})[\w-]{28,64}'
  signs: bypasses-rls
  source: https://github.com/supabase/cli/blob/HEAD/apps/cli-go/pkg/config/apikeys.go
  matches: |
    sb_secret_{{base64url:22}}_{{base64url:8}}
  ignores: |
    sb_secret_name_of_the_token_in_the_settings_of_the_team
    sb_secret_N7UND0Ug{{base64url:23}}

supabase-access-token:
  service: supabase
  kind: access token
  anchor: sbp_
  pattern: 'sbp_(?:oauth_|v0_)?[0-9a-f]{40}'
  source: https://github.com/supabase/cli/blob/HEAD/apps/cli/src/next/auth/token.unit.test.ts
  matches: |
    sbp_{{hex:40}}
    sbp_oauth_{{hex:40}}
    sbp_v0_{{hex:40}}
  ignores: |
    sbp_{{alnum:8}}

planetscale-service-token:
  service: planetscale
  kind: service token
  anchor: pscale_tkn_
  pattern: 'pscale_tkn_(?![a-z_-]{20}|[A-Z_-]{20})[\w=-]{32,64}'
  source: https://github.com/planetscale/cli/blob/HEAD/internal/config/config.go
  matches: |
    pscale_tkn_{{base64url:43}}
  ignores: |
    pscale_tkn_name_of_the_token_in_the_settings_of_the_team

planetscale-password:
  service: planetscale
  kind: database password
  anchor: pscale_pw_
  pattern: 'pscale_pw_(?![a-z_-]{20}|[A-Z_-]{20})[\w=-]{32,64}'
  unverified: true
  matches: |
    pscale_pw_{{base64url:43}}
  ignores: |
    pscale_pw_name_of_the_token_in_the_settings_of_the_team

planetscale-oauth-token:
  service: planetscale
  kind: OAuth token
  anchor: pscale_oauth_
  pattern: 'pscale_oauth_(?:refresh_)?(?![a-z_-]{20}|[A-Z_-]{20})[\w=-]{32,64}'
  unverified: true
  matches: |
    pscale_oauth_{{base64url:43}}
    pscale_oauth_refresh_{{base64url:43}}
  ignores: |
    pscale_oauth_name_of_the_token_in_the_settings_of_the_team

neon-api-key:
  service: neon
  kind: API key
  anchor: napi_
  gate: 'napi_[0-9A-Za-z]{24}'
  pattern: 'napi_[0-9A-Za-z]{56,80}'
  source: https://github.com/neondatabase/agent-skills/blob/HEAD/skills/neon-postgres/references/neon-rest-api/keys.md
  matches: |
    napi_{{lower:64}}
  ignores: |
    napi_create_threadsafe_function

neon-password:
  service: postgres
  kind: Neon password
  anchor: npg_
  pattern: 'npg_(?![a-z]{12})[0-9A-Za-z]{12,16}(?![\w])'
  source: https://github.com/neondatabase/agent-skills/blob/HEAD/skills/neon-postgres/references/neon-rest-api/branches.md
  matches: |
    npg_{{alnum:11}}7
  ignores: |
    npg_sequencelane
    npg_{{alnum:6}}

aiven-password:
  service: aiven
  kind: service password
  anchor: AVNS_
  pattern: 'AVNS_(?![A-Z_]{16})[\w-]{16,32}'
  unverified: true
  matches: |
    AVNS_{{base64url:19}}
  ignores: |
    AVNS_PASSWORD_FROM_CONSOLE

cockroachdb-api-key:
  service: cockroachdb
  kind: cloud API key
  anchor: CCDB1_
  pattern: 'CCDB1_[0-9A-Za-z]{18,24}_[0-9A-Za-z]{36,48}'
  unverified: true
  matches: |
    CCDB1_{{alnum:22}}_{{alnum:40}}
  ignores: |
    CCDB1_{{alnum:8}}

mongodb-atlas-client-secret:
  service: mongodb-atlas
  kind: service account secret
  anchor: mdb_sa_sk_
  pattern: 'mdb_sa_sk_(?![a-z_-]{20}|[A-Z_-]{20})[\w-]{32,64}'
  source: https://github.com/mongodb/atlas-sdk-go/blob/HEAD/openapi/atlas-api-transformed.yaml
  matches: |
    mdb_sa_sk_{{base64url:40}}
  ignores: |
    mdb_sa_sk_name_of_the_token_in_the_settings_of_the_team

clickhouse-api-secret:
  service: clickhouse
  kind: cloud API secret
  anchor: '4b1d'
  pattern: '(?<![+/])4b1d(?![0-9a-f]{20})[0-9A-Za-z]{38}(?![+/=])'
  unverified: true
  matches: |
    4b1d{{alnum:38}}
  ignores: |
    4b1d{{hex:38}}

confluent-api-secret:
  service: confluent
  kind: API secret
  anchor: cflt
  pattern: '(?<![+/])cflt[0-9A-Za-z+/]{60}(?![+/])'
  unverified: true
  matches: |
    cflt{{base64:60}}
  ignores: |
    cflt{{alnum:20}}

databricks-access-token:
  service: databricks
  kind: personal access token
  anchor: dapi
  pattern: 'dapi[0-9a-f]{32}(?:-\d)?'
  source: https://github.com/databricks/cli/blob/HEAD/acceptance/bundle/templates/dbt-sql/output/my_dbt_sql/profile_template.yml
  matches: |
    dapi{{hex:32}}
    dapi{{hex:32}}-2
  ignores: |
    dapi{{alnum:8}}

databricks-oauth-secret:
  service: databricks
  kind: OAuth secret
  anchor: dose
  pattern: 'dose[0-9a-f]{32}'
  unverified: true
  matches: |
    dose{{hex:32}}
  ignores: |
    dose{{alnum:8}}

xata-api-key:
  service: xata
  kind: API key
  anchor: xau_
  pattern: 'xau_(?![A-Za-z][a-z]{0,40}(?:[A-Z][a-z]{2,20}){0,15}\b)[0-9A-Za-z]{30,48}'
  source: https://github.com/xataio/client-ts/blob/HEAD/packages/cli/src/commands/init/index.ts
  matches: |
    xau_{{alnum:33}}
  ignores: |
    xau_{{alnum:8}}

astra-application-token:
  service: astra
  kind: application token
  anchor: 'AstraCS:'
  pattern: 'AstraCS:[0-9A-Za-z]{20,30}:[0-9a-f]{64}'
  source: https://github.com/datastax/astrapy/blob/HEAD/README.md
  matches: |
    AstraCS:{{letters:24}}:{{hex:64}}
  ignores: |
    AstraCS:{{letters:24}}

influxdb-token:
  service: influxdb
  kind: API token
  anchor: apiv3_
  pattern: 'apiv3_(?![a-z_-]{20}|[A-Z_-]{20})[\w-]{80,100}'
  source: https://github.com/influxdata/influxdb/blob/HEAD/influxdb3/src/commands/serve.rs
  matches: |
    apiv3_{{base64url:86}}
  ignores: |
    apiv3_name_of_the_token_in_the_settings_of_the_team

tinybird-token:
  service: tinybird
  kind: token
  anchor: p.eyJ1Ijog
  pattern: 'p\.eyJ1Ijog[\w-]{80,400}\.[\w-]{43}'
  unverified: true
  matches: |
    p.<<base64url {"u": "{{uuid}}", "id": "{{uuid}}", "host": "eu_shared"}>>.{{base64url:43}}
  ignores: |
    p.eyJ1Ijog{{alnum:12}}

convex-deploy-key:
  service: convex
  kind: deploy key
  anchor: '|eyJ2Mi'
  lead: 128
  pattern: '(?:prod|dev|preview|project):[a-z0-9:-]{3,120}\|eyJ2Mi[0-9A-Za-z+/]{30,200}={0,2}'
  source: https://github.com/get-convex/convex-js/blob/HEAD/src/cli/lib/deployment.ts
  matches: |
    prod:happy-otter-123|<<base64 {"v2":"{{hex:32}}"}>>
    preview:team:shop|<<base64 {"v2":"{{hex:32}}"}>>
  ignores: |
    prod:happy-otter-123|eyJ2Mi...

prisma-api-key:
  service: prisma
  kind: database API key
  anchor: '.prisma-data.net/?api_key='
  lead: 10
  pattern: 'accelerate\.prisma-data\.net/\?api_key=(?P<secret>eyJ[\w-]{10,200}\.[\w-]{20,2000}\.[\w-]{20,200})'
  unverified: true
  matches: |
    prisma://accelerate.prisma-data.net/?api_key=[[<<base64url {"alg":"HS256","typ":"JWT"}>>.<<base64url {"api_key":"{{uuid}}","tenant_id":"{{hex:64}}"}>>.{{base64url:43}}]]
  ignores: |
    prisma://accelerate.prisma-data.net/?api_key=API_KEY

azure-cosmos-db-key:
  service: azure
  kind: Cosmos DB key
  anchor: ACDb
  lead: 76
  pattern: '(?<![+/])[0-9A-Za-z+/]{76}ACDb[0-9A-Za-z+/]{6}=='
  unverified: true
  matches: |
    {{base64:76}}ACDb{{base64:5}}A==
  ignores: |
    {{base64:12}}ACDb{{base64:5}}A==

azure-redis-key:
  service: azure
  kind: Redis access key
  anchor: AzCa
  lead: 33
  pattern: '(?<![+/])[0-9A-Za-z+/]{33}AzCa[A-P][0-9A-Za-z+/]{5}='
  unverified: true
  matches: |
    {{base64:33}}AzCaB{{base64:5}}=
  ignores: |
    {{base64:12}}AzCaB{{base64:5}}=

elastic-cloud-api-key:
  service: elastic-cloud
  kind: API key
  anchor: essu_
  pattern: 'essu_[0-9A-Za-z+/_-]{60,400}={0,2}'
  reveal: generated
  source: https://github.com/logstash-plugins/logstash-output-elasticsearch/blob/HEAD/lib/logstash/outputs/elasticsearch/http_client_builder.rb
  matches: |
    essu_<<base64 <<base64 {{base64url:20}}:{{base64url:22}}>>\x00\x00\x00\x00{{bytes:4}}>>
  ignores: |
    essu_your_api_key
