# Metrics, logs, errors, paging, product analytics and feature flags.

grafana-service-account-token:
  service: grafana
  kind: service account token
  anchor: glsa_
  pattern: 'glsa_[0-9A-Za-z]{32}_[0-9A-Fa-f]{8}'
  source: https://github.com/grafana/grafana-com-public-clients/blob/HEAD/go/gcom/api/openapi.yaml
  matches: |
    glsa_{{alnum:32}}_{{hex:8}}
  ignores: |
    glsa_{{alnum:6}}

grafana-cloud-access-policy-token:
  service: grafana
  kind: cloud access policy token
  anchor: glc_
  pattern: 'glc_[0-9A-Za-z+/]{60,500}={0,2}'
  source: https://github.com/grafana/grafana-com-public-clients/blob/HEAD/go/gcom/api/openapi.yaml
  matches: |
    glc_<<base64 {"o":"{{digits:6}}","n":"stack-metrics","k":"{{alnum:24}}","m":{"r":"us"}}>>
  ignores: |
    glc_eyJ{{alnum:6}}

# Base64 of {"k":".
grafana-legacy-api-key:
  service: grafana
  kind: legacy API key
  anchor: eyJrIjoi
  pattern: 'eyJrIjoi[0-9A-Za-z+/]{50,400}={0,2}'
  source: https://github.com/grafana/grafana/blob/HEAD/pkg/components/apikeygen/apikeygen.go
  matches: |
    <<base64 {"k":"{{alnum:32}}","n":"ci","id":1}>>
  ignores: |
    eyJrIjoi{{alnum:6}}

sentry-organisation-token:
  service: sentry
  kind: organisation token
  anchor: sntrys_
  pattern: 'sntrys_[0-9A-Za-z+/]{40,600}={0,2}_[0-9A-Za-z+/]{43}'
  source: https://github.com/getsentry/sentry-cli/blob/HEAD/tests/integration/upload_dart_symbol_map.rs
  matches: |
    sntrys_<<base64 {"iat":1{{digits:9}}.5,"url":"https://sentry.io","region_url":"https://us.sentry.io","org":"shop"}>>_{{base64:43}}
  ignores: |
    sntrys_eyJ{{alnum:6}}

sentry-user-token:
  service: sentry
  kind: user token
  anchor: sntryu_
  pattern: 'sntryu_[0-9a-f]{64}'
  source: https://github.com/getsentry/sentry-cli/blob/HEAD/src/utils/auth_token/test.rs
  matches: |
    sntryu_{{hex:64}}
  ignores: |
    sntryu_your_sentry_token

sentry-application-token:
  service: sentry
  kind: application token
  anchor: sntrya_ sntryi_ sntrym_
  pattern: 'sntry[aim]_[0-9a-f]{64}'
  source: https://github.com/getsentry/sentry/blob/HEAD/src/sentry/types/token.py
  matches: |
    sntrya_{{hex:64}}
    sntryi_{{hex:64}}
    sntrym_{{hex:64}}
  ignores: |
    sntrya_{{alnum:6}}

datadog-personal-access-token:
  service: datadog
  kind: personal access token
  anchor: ddpat_
  pattern: 'ddpat_(?=[0-9a-z_-]{0,40}[A-Z])\w{30,120}'
  source: https://docs.datadoghq.com/ko/account_management/personal-access-tokens/
  matches: |
    ddpat_{{alnum:22}}_{{alnum:38}}
  ignores: |
    ddpat_gateway_secret_for_the_integration_tests

datadog-service-access-token:
  service: datadog
  kind: service access token
  anchor: ddsat_
  pattern: 'ddsat_(?=[0-9a-z_-]{0,40}[A-Z])\w{30,120}'
  source: https://docs.datadoghq.com/ko/account_management/personal-access-tokens/
  matches: |
    ddsat_{{alnum:22}}_{{alnum:38}}
  ignores: |
    ddsat_{{alnum:6}}

datadog-application-key:
  service: datadog
  kind: application key
  anchor: ddapp_
  pattern: 'ddapp_[0-9A-Za-z]{30,80}'
  source: https://docs.datadoghq.com/ko/account_management/personal-access-tokens/
  matches: |
    ddapp_{{alnum:34}}
  ignores: |
    ddapp_{{alnum:6}}

new-relic-user-key:
  service: new-relic
  kind: user key
  anchor: NRAK-
  pattern: 'NRAK-[0-9A-Z]{27}'
  source: https://github.com/newrelic/newrelic-cli/blob/HEAD/internal/utils/utils_test.go
  matches: |
    NRAK-{{upper:27}}
  ignores: |
    NRJS-{{hex:19}}

new-relic-licence-key:
  service: new-relic
  kind: licence key
  anchor: NRAL
  lead: 36
  pattern: '[0-9A-Za-z]{36}NRAL'
  source: https://github.com/newrelic/newrelic-cli/blob/HEAD/internal/utils/utils_test.go
  matches: |
    {{hex:32}}FFFFNRAL
    eu01xx{{hex:26}}FFFFNRAL
  ignores: |
    {{hex:12}}NRAL

new-relic-admin-or-rest-key:
  service: new-relic
  kind: admin or REST key
  anchor: NRAA- NRRA-
  pattern: 'NRAA-[0-9a-f]{27}|NRRA-[0-9a-f]{42}'
  unverified: true
  matches: |
    NRAA-{{hex:27}}
    NRRA-{{hex:42}}
  ignores: |
    NRAA-{{alnum:6}}

new-relic-insights-key:
  service: new-relic
  kind: insights key
  anchor: NRII- NRIQ-
  pattern: 'NRI[IQ]-[0-9A-Za-z_-]{25,40}'
  unverified: true
  matches: |
    NRII-{{base64url:32}}
    NRIQ-{{base64url:32}}
  ignores: |
    NRII-{{alnum:6}}

# The first two parts alone are a public identifier.
dynatrace-token:
  service: dynatrace
  kind: token
  anchor: dt0c0 dt0s0 dt0s1
  pattern: 'dt0[cs][0-9]{2}\.[0-9A-Za-z]{8,24}\.[0-9A-Za-z]{64,96}'
  source: https://github.com/Dynatrace/dynatrace-operator/blob/HEAD/pkg/util/dttoken/token.go
  matches: |
    dt0c01.{{base32:24}}.{{base32:64}}
    dt0s16.{{base32:8}}.{{base32:64}}
  ignores: |
    dt0c01.{{base32:24}}

# The third letter varies. The id, the first 32 characters, is not secret by itself.
honeycomb-ingest-key:
  service: honeycomb
  kind: ingest key
  anchor: ik_
  lead: 3
  pattern: 'hc[a-z]ik_[0-9a-z]{58}'
  source: https://github.com/honeycombio/libhoney-go/blob/HEAD/libhoney_test.go
  matches: |
    hcaik_01{{lower:56}}
    hcxik_01{{lower:56}}
  ignores: |
    hcaik_01{{lower:24}}

honeycomb-management-key:
  service: honeycomb
  kind: management key
  anchor: mk_
  lead: 3
  pattern: 'hc[a-z]mk_[0-9a-z]{26}:[0-9a-z]{32}'
  signs: team-keys
  unverified: true
  matches: |
    hcamk_01{{lower:24}}:{{lower:32}}
  ignores: |
    hcamk_01{{lower:24}}

axiom-api-token:
  service: axiom
  kind: API token
  anchor: xaat-
  pattern: 'xaat-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}'
  source: https://github.com/axiomhq/axiom-go/blob/HEAD/internal/config/token.go
  matches: |
    xaat-{{uuid}}
  ignores: |
    xaat-{{alnum:6}}

axiom-personal-access-token:
  service: axiom
  kind: personal access token
  anchor: xapt-
  pattern: 'xapt-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}'
  source: https://github.com/axiomhq/axiom-go/blob/HEAD/internal/config/token.go
  matches: |
    xapt-{{uuid}}
  ignores: |
    xapt-{{alnum:6}}

posthog-personal-api-key:
  service: posthog
  kind: personal API key
  anchor: phx_
  pattern: 'phx_[0-9A-Za-z]{40,60}'
  source: https://github.com/PostHog/posthog-python/blob/HEAD/.env.example
  matches: |
    phx_{{alnum:47}}
  ignores: |
    phc_{{alnum:43}}
    phx_join

posthog-project-secret-key:
  service: posthog
  kind: project secret key
  anchor: phs_
  gate: 'phs_[0-9A-Za-z]{16}'
  pattern: 'phs_[0-9A-Za-z]{40,60}'
  source: https://github.com/PostHog/posthog-python/blob/HEAD/examples/remote_config.py
  matches: |
    phs_{{alnum:47}}
  ignores: |
    phs_{{alnum:6}}

logfire-token:
  service: logfire
  kind: token
  anchor: pylf_v
  pattern: 'pylf_v[0-9]_[a-z]{2,12}_(?:[0-9a-f-]{36}_)?[0-9A-Za-z]{36,80}'
  source: https://github.com/pydantic/logfire/blob/HEAD/tests/conftest.py
  matches: |
    pylf_v1_us_{{alnum:44}}
    pylf_v2_eu_{{uuid}}_{{alnum:44}}
  ignores: |
    pylf_v1_local_test_token

pagerduty-oauth-token:
  service: pagerduty
  kind: OAuth token
  anchor: 'pdus+_ pdeu+_'
  pattern: 'pd(?:us|eu)\+_[0-9A-Za-z]{5,12}_[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}'
  unverified: true
  matches: |
    pdus+_{{upper:7}}_{{uuid}}
    pdeu+_{{upper:7}}_{{uuid}}
  ignores: |
    pdus+_{{alnum:6}}

coralogix-api-key:
  service: coralogix
  kind: API key
  anchor: cxtp_ cxup_
  pattern: 'cx[tu]p_[0-9A-Za-z]{28,48}'
  unverified: true
  matches: |
    cxtp_{{alnum:30}}
    cxup_{{alnum:30}}
  ignores: |
    cxtp_YourSendYourDataAPIKey

rootly-api-key:
  service: rootly
  kind: API key
  anchor: rootly_
  pattern: 'rootly_[0-9a-f]{64}'
  unverified: true
  matches: |
    rootly_{{hex:64}}
  ignores: |
    rootly_{{alnum:6}}

sumo-logic-collector-url:
  service: sumo-logic
  kind: collector URL
  anchor: 'sumologic.com/receiver/'
  pattern: 'sumologic\.com/receiver/v1/(?:http|otlp|trace)/(?P<secret>[0-9A-Za-z_-]{80,250}={0,2})'
  unverified: true
  matches: |
    https://collectors.sumologic.com/receiver/v1/http/[[ZaVnC4dhaV{{base64url:116}}==]]
  ignores: |
    https://collectors.sumologic.com/receiver/v1/http/TOKEN

# Any name followed by a UUID has this shape.
launchdarkly-server-sdk-key:
  service: launchdarkly
  kind: server SDK key
  anchor: sdk-0 sdk-1 sdk-2 sdk-3 sdk-4 sdk-5 sdk-6 sdk-7 sdk-8 sdk-9 sdk-a sdk-b sdk-c sdk-d sdk-e sdk-f
  pattern: '(?<![_-])sdk-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}'
  guess: true
  source: https://github.com/launchdarkly/ld-relay/blob/HEAD/internal/sharedtest/testdata_envs.go
  matches: |
    sdk-{{uuid}}
  ignores: |
    mob-{{uuid}}
    aws-sdk-{{uuid}}

segment-public-api-token:
  service: segment
  kind: public API token
  anchor: sgp_
  pattern: 'sgp_[0-9A-Za-z]{64}'
  unverified: true
  matches: |
    sgp_{{alnum:64}}
  ignores: |
    sgp_{{hex:40}}
