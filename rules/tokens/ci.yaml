# Build, deployment and job services.
# A leading (?!...) turns away words and identifiers, which a random body never spells.

circleci-personal-token:
  service: circleci
  kind: personal API token
  anchor: CCIPAT_
  pattern: 'CCIPAT_[0-9A-Za-z]{18,24}_[0-9a-f]{40}'
  source: https://github.com/CircleCI-Public/circleci-cli/blob/HEAD/internal/ui/token.go
  matches: |
    CCIPAT_{{alnum:22}}_{{hex:40}}
  ignores: |
    CCIPAT_{{alnum:8}}

# A status badge's URL holds one that is meant to be seen.
circleci-project-token:
  service: circleci
  kind: project API token
  anchor: CCIPRJ_
  pattern: '(?<!&circle-token=)CCIPRJ_[0-9A-Za-z]{18,24}_[0-9a-f]{40}'
  unverified: true
  matches: |
    CCIPRJ_{{alnum:22}}_{{hex:40}}
  ignores: |
    main.svg?style=svg&circle-token=CCIPRJ_{{alnum:22}}_{{hex:40}}

buildkite-api-token:
  service: buildkite
  kind: API access token
  anchor: bkua_
  pattern: 'bkua_(?![a-z_-]{20}|[A-Z_-]{20})(?=[\w.-]{40})[\w-]{4,1000}(?:\.[\w-]{8,2000}){0,2}'
  source: https://github.com/buildkite/docs/blob/HEAD/pages/platform/security/tokens.md
  matches: |
    bkua_{{hex:40}}
    bkua_{{alnum:53}}
  ignores: |
    bkua_name_of_the_token_in_the_settings_of_the_team

buildkite-agent-token:
  service: buildkite
  kind: agent token
  anchor: bkct_ bkar_
  pattern: '(?:bkct_|bkar_)(?![a-z_-]{20}|[A-Z_-]{20})(?=[\w.-]{40})[\w-]{4,1000}(?:\.[\w-]{8,2000}){0,2}'
  source: https://github.com/buildkite/docs/blob/HEAD/pages/platform/security/tokens.md
  matches: |
    bkct_{{alnum:73}}
    bkar_{{alnum:73}}
    bkct_{{alnum:6}}.{{alnum:66}}
  ignores: |
    bkct_name_of_the_token_in_the_settings_of_the_team

buildkite-session-token:
  service: buildkite
  kind: agent session token
  anchor: bkaa_
  pattern: 'bkaa_(?![a-z_-]{20}|[A-Z_-]{20})(?=[\w.-]{40})[\w-]{4,1000}(?:\.[\w-]{8,2000}){0,2}'
  rotates: true
  source: https://github.com/buildkite/docs/blob/HEAD/pages/platform/security/tokens.md
  matches: |
    bkaa_{{alnum:75}}
  ignores: |
    bkaa_name_of_the_token_in_the_settings_of_the_team

buildkite-job-token:
  service: buildkite
  kind: job token
  anchor: bkaj_
  pattern: 'bkaj_(?![a-z_-]{20}|[A-Z_-]{20})(?=[\w.-]{40})[\w-]{4,1000}(?:\.[\w-]{8,2000}){0,2}'
  rotates: true
  source: https://github.com/buildkite/docs/blob/HEAD/pages/platform/security/tokens.md
  matches: |
    bkaj_<<base64url {"alg":"ES256","typ":"JWT"}>>.<<base64url {"sub":"{{uuid}}"}>>.{{base64url:86}}
  ignores: |
    bkaj_name_of_the_token_in_the_settings_of_the_team

buildkite-registry-token:
  service: buildkite
  kind: package registry token
  anchor: bkpt_
  pattern: 'bkpt_(?![a-z_-]{20}|[A-Z_-]{20})(?=[\w.-]{40})[\w-]{4,1000}(?:\.[\w-]{8,2000}){0,2}'
  source: https://github.com/buildkite/docs/blob/HEAD/pages/platform/security/tokens.md
  matches: |
    bkpt_{{base64url:199}}
  ignores: |
    bkpt_name_of_the_token_in_the_settings_of_the_team

buildkite-portal-token:
  service: buildkite
  kind: portal token
  anchor: bkpat_
  pattern: 'bkpat_(?![a-z_-]{20}|[A-Z_-]{20})(?=[\w.-]{40})[\w-]{4,1000}(?:\.[\w-]{8,2000}){0,2}'
  source: https://github.com/buildkite/docs/blob/HEAD/pages/platform/security/tokens.md
  matches: |
    bkpat_{{alnum:54}}
  ignores: |
    bkpat_name_of_the_token_in_the_settings_of_the_team

buildkite-portal-secret:
  service: buildkite
  kind: portal secret
  anchor: bkps_
  pattern: 'bkps_(?![a-z_-]{20}|[A-Z_-]{20})(?=[\w.-]{40})[\w-]{4,1000}(?:\.[\w-]{8,2000}){0,2}'
  source: https://github.com/buildkite/docs/blob/HEAD/pages/platform/security/tokens.md
  matches: |
    bkps_{{alnum:64}}
  ignores: |
    bkps_name_of_the_token_in_the_settings_of_the_team

harness-personal-token:
  service: harness
  kind: personal access token
  anchor: pat.
  gate: 'pat\.[\w-]{22}\.'
  pattern: 'pat\.(?P<account>[\w-]{22})\.[0-9a-f]{24}\.[0-9A-Za-z]{20}'
  source: https://github.com/harness/mcp-server/blob/HEAD/README.md
  matches: |
    pat.{{base64url:22}}.{{hex:24}}.{{alnum:20}}
  ignores: |
    pat.match(line)

harness-service-token:
  service: harness
  kind: service account token
  anchor: sat.
  pattern: 'sat\.(?P<account>[\w-]{22})\.[0-9a-f]{24}\.[0-9A-Za-z]{20}'
  source: https://github.com/harness/mcp-server/blob/HEAD/README.md
  matches: |
    sat.{{base64url:22}}.{{hex:24}}.{{alnum:20}}
  ignores: |
    sat.{{alnum:22}}

octopus-api-key:
  service: octopus
  kind: API key
  anchor: API-
  pattern: 'API-(?![A-Z]{0,40}(?:KEY|TOKEN))[0-9A-Z]{25,40}(?![\w-])'
  source: https://github.com/OctopusDeploy/go-octopusdeploy/blob/HEAD/pkg/client/api_key_test.go
  matches: |
    API-{{digits:1}}{{upper:31}}
    API-{{digits:1}}{{upper:25}}
  ignores: |
    X-API-KEY
    API-YOUROCTOPUSDEPLOYAPIKEYGOESHERE

# It starts with {"typ": "TCV2"} in base64, but the rest is not a JWT.
teamcity-access-token:
  service: teamcity
  kind: access token
  anchor: eyJ0eXAiOiAiVENWMiJ9.
  pattern: 'eyJ0eXAiOiAiVENWMiJ9\.[\w-]{30,60}\.[\w-]{40,60}'
  unverified: true
  matches: |
    <<base64url {"typ": "TCV2"}>>.<<base64url {{base64url:27}}>>.<<base64url {{uuid}}>>
  ignores: |
    eyJ0eXAiOiAiVENWMiJ9.{{alnum:8}}

sonar-user-token:
  service: sonarqube
  kind: user token
  anchor: squ_
  pattern: 'squ_[0-9a-f]{40}'
  source: https://github.com/SonarSource/sonarqube/blob/HEAD/server/sonar-webserver-auth/src/main/java/org/sonar/server/usertoken/TokenGeneratorImpl.java
  matches: |
    squ_{{hex:40}}
  ignores: |
    squ_{{alnum:8}}

sonar-analysis-token:
  service: sonarqube
  kind: analysis token
  anchor: sqp_ sqa_
  pattern: '(?:sqp_|sqa_)[0-9a-f]{40}'
  source: https://github.com/SonarSource/sonarqube/blob/HEAD/server/sonar-webserver-auth/src/main/java/org/sonar/server/usertoken/TokenGeneratorImpl.java
  matches: |
    sqp_{{hex:40}}
    sqa_{{hex:40}}
  ignores: |
    sqp_{{alnum:8}}

dependency-track-api-key:
  service: dependency-track
  kind: API key
  anchor: odt_
  pattern: 'odt_(?![A-Za-z][a-z]{0,40}(?:[A-Z][a-z]{2,20}){0,15}\b)(?:(?:[0-9A-Za-z]{8}_)?[0-9A-Za-z]{32}|[0-9A-Za-z]{5}_[0-9A-Za-z]{27})'
  source: https://github.com/DependencyTrack/dependency-track/blob/HEAD/alpine/alpine-infra/src/main/java/alpine/security/ApiKeyDecoder.java
  matches: |
    odt_{{alnum:8}}_{{alnum:32}}
    odt_{{alnum:5}}_{{alnum:27}}
    odt_{{alnum:32}}
  ignores: |
    odt_{{alnum:8}}
    odt_convertDocumentIntoPlainTextFile

prefect-api-key:
  service: prefect
  kind: API key
  anchor: pnu_ pnb_
  pattern: '(?:pnu_|pnb_)(?![A-Za-z][a-z]{0,40}(?:[A-Z][a-z]{2,20}){0,15}\b)[0-9A-Za-z]{36,48}'
  source: https://github.com/PrefectHQ/prefect/blob/HEAD/src/prefect/cli/cloud/__init__.py
  matches: |
    pnu_{{alnum:36}}
    pnb_{{alnum:36}}
  ignores: |
    pnu_{{alnum:8}}

trigger-dev-access-token:
  service: trigger-dev
  kind: personal access token
  anchor: tr_pat_
  pattern: 'tr_pat_[0-9A-Za-z]{36,48}'
  source: https://github.com/triggerdotdev/trigger.dev/blob/HEAD/apps/webapp/app/services/personalAccessToken.server.ts
  matches: |
    tr_pat_{{lower:40}}
  ignores: |
    tr_pat_{{alnum:8}}

trigger-dev-secret-key:
  service: trigger-dev
  kind: secret key
  anchor: tr_prod_ tr_stg_ tr_dev_ tr_preview_
  pattern: '(?:tr_prod_|tr_stg_|tr_dev_|tr_preview_)(?:sk_)?(?![A-Za-z][a-z]{0,40}(?:[A-Z][a-z]{2,20}){0,15}\b)[0-9A-Za-z]{20,48}'
  source: https://github.com/triggerdotdev/trigger.dev/blob/HEAD/docs/v3-openapi.yaml
  matches: |
    tr_prod_{{alnum:20}}
    tr_stg_{{alnum:20}}
    tr_dev_{{alnum:20}}
    tr_preview_{{alnum:20}}
    tr_prod_{{alnum:24}}
  ignores: |
    tr_prod_environment_secret_key

inngest-signing-key:
  service: inngest
  kind: signing key
  anchor: signkey-prod- signkey-test- signkey-branch-
  pattern: '(?:signkey-prod-|signkey-test-|signkey-branch-)[0-9a-f]{64}'
  source: https://github.com/inngest/inngest-js/blob/HEAD/packages/inngest/src/test/helpers.ts
  matches: |
    signkey-prod-{{hex:64}}
    signkey-test-{{hex:64}}
    signkey-branch-{{hex:64}}
  ignores: |
    signkey-prod-{{alnum:8}}

dbt-cloud-token:
  service: dbt
  kind: API token
  anchor: dbtc_ dbtu_
  pattern: '(?:dbtc_|dbtu_)(?![a-z_-]{20}|[A-Z_-]{20})[\w-]{40,80}'
  unverified: true
  matches: |
    dbtc_{{base64url:50}}
    dbtu_{{base64url:50}}
  ignores: |
    dbtc_name_of_the_token_in_the_settings_of_the_team

infracost-api-key:
  service: infracost
  kind: API key
  anchor: ico-
  pattern: 'ico-(?![A-Za-z][a-z]{0,40}(?:[A-Z][a-z]{2,20}){0,15}\b)[0-9A-Za-z]{32}'
  unverified: true
  matches: |
    ico-{{alnum:32}}
  ignores: |
    ico-{{alnum:8}}

chromatic-project-token:
  service: chromatic
  kind: project token
  anchor: chpt_
  pattern: 'chpt_[0-9a-f]{15,40}'
  unverified: true
  matches: |
    chpt_{{hex:15}}
  ignores: |
    chpt_{{alnum:8}}
