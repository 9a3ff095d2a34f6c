# Stores of other secrets, and the keys that decrypt them.
# A leading (?!...) turns away words and identifiers, which a random body never spells.

vault-service-token:
  service: vault
  kind: service token
  anchor: hvs.
  pattern: 'hvs\.(?![a-z_-]{20}|[A-Z_-]{20})(?![A-Za-z][a-z]{0,40}(?:[A-Z][a-z]{2,20}){0,15}\b)[\w-]{24,500}(?:\.[0-9A-Za-z]{5}(?!\w))?'
  source: https://github.com/hashicorp/vault/blob/HEAD/sdk/helper/consts/token_consts.go
  matches: |
    hvs.{{alnum:24}}
    hvs.CAES{{base64url:91}}
  ignores: |
    hvs.name_of_the_token_in_the_settings_of_the_team
    hvs.getSecretValueFromTheServer

vault-batch-token:
  service: vault
  kind: batch token
  anchor: hvb.
  pattern: 'hvb\.(?![a-z_-]{20}|[A-Z_-]{20})[\w-]{50,2000}'
  rotates: true
  source: https://github.com/hashicorp/vault/blob/HEAD/sdk/helper/consts/token_consts.go
  matches: |
    hvb.AAAAAQ{{base64url:150}}
  ignores: |
    hvb.name_of_the_token_in_the_settings_of_the_team

vault-recovery-token:
  service: vault
  kind: recovery token
  anchor: hvr.
  pattern: 'hvr\.(?![a-z_-]{20}|[A-Z_-]{20})(?![A-Za-z][a-z]{0,40}(?:[A-Z][a-z]{2,20}){0,15}\b)[\w-]{24,500}'
  signs: raw-storage
  source: https://github.com/hashicorp/vault/blob/HEAD/sdk/helper/consts/token_consts.go
  matches: |
    hvr.{{alnum:24}}
  ignores: |
    hvr.name_of_the_token_in_the_settings_of_the_team

# Before Vault 1.10. In code, `s.` is a common receiver, so a call or a further member is no token.
vault-legacy-service-token:
  service: vault
  kind: legacy service token
  anchor: s.
  gate: 's\.[0-9A-Za-z]{24}\b'
  pattern: '(?<![_.$-])s\.[0-9A-Za-z]{24}(?:\.[0-9A-Za-z]{5})?(?![\w(\[-]|\.\w)'
  reveal: generated
  source: https://github.com/hashicorp/vault/blob/HEAD/sdk/helper/consts/token_consts.go
  matches: |
    s.{{alnum:24}}
    s.{{alnum:24}}.{{alnum:5}}
  ignores: |
    s.maxConcurrentConnections
    s.oauth2TokenSourceFactory
    s.{{alnum:24}}()

vault-legacy-batch-token:
  service: vault
  kind: legacy batch token
  anchor: b.AAAAAQ
  pattern: 'b\.AAAAAQ[\w-]{50,2000}'
  rotates: true
  source: https://github.com/hashicorp/vault/blob/HEAD/sdk/helper/consts/token_consts.go
  matches: |
    b.AAAAAQ{{base64url:150}}
  ignores: |
    b.AAAAAQ

# As `operator init` prints it.
vault-unseal-key:
  service: vault
  kind: unseal key
  anchor: Unseal
  gate: 'Unseal Key'
  pattern: 'Unseal Key(?: [0-9]{1,3})?(?: \((?:hex|base64)\))? {0,4}: {1,4}(?P<secret>[0-9a-f]{64,66}|[0-9A-Za-z+/]{43}[0-9A-Za-z+/=])(?![+/=])'
  source: https://github.com/hashicorp/vault/blob/HEAD/command/operator_init.go
  matches: |
    Unseal Key 1: [[<<base64 {{bytes:33}}>>]]
    Unseal Key: [[<<base64 {{bytes:32}}>>]]
    Unseal Key 2 (hex): [[{{hex:66}}]]
  ignores: |
    Unseal Key 1: $UNSEAL_KEY_1

vault-recovery-key:
  service: vault
  kind: recovery key
  anchor: Recovery
  gate: 'Recovery Key [0-9]'
  pattern: 'Recovery Key [0-9]{1,3}: {1,4}(?P<secret>[0-9A-Za-z+/]{43}[0-9A-Za-z+/=])(?![+/=])'
  source: https://github.com/hashicorp/vault/blob/HEAD/command/operator_init.go
  matches: |
    Recovery Key 3: [[<<base64 {{bytes:33}}>>]]
  ignores: |
    Recovery Key 1: ...

# Of the list that `operator init -format=json` gives, the first stands for all.
vault-listed-unseal-key:
  service: vault
  kind: unseal key
  anchor: '_keys_b64'
  lead: 8
  pattern: '(?:unseal|recovery)_keys_b64"?:[\s\["-]{1,60}(?P<secret>[0-9A-Za-z+/]{43}[0-9A-Za-z+/=])(?![+/=])'
  source: https://github.com/hashicorp/vault/blob/HEAD/command/operator_init.go
  matches: |
    {"unseal_keys_b64": ["[[<<base64 {{bytes:33}}>>]]", "<<base64 {{bytes:33}}>>"]}
  ignores: |
    {"unseal_keys_b64": [], "unseal_shares": 5}

vault-typed-unseal-key:
  service: vault
  kind: unseal key
  anchor: unseal
  lead: 9
  pattern: 'operator unseal(?: -\S{1,100}){0,4} ["'']?(?P<secret>[0-9a-f]{64,66}|[0-9A-Za-z+/]{43}[0-9A-Za-z+/=])(?![+/=])'
  source: https://github.com/openbao/openbao/blob/HEAD/internal/command/operator_unseal.go
  matches: |
    vault operator unseal [[<<base64 {{bytes:33}}>>]]
  ignores: |
    vault operator unseal $UNSEAL_KEY_1

doppler-cli-token:
  service: doppler
  kind: CLI token
  anchor: dp.ct.
  pattern: 'dp\.ct\.[0-9A-Za-z]{40,44}'
  signs: as-the-user
  source: https://docs.doppler.com/docs/Auth-token-formats
  matches: |
    dp.ct.{{alnum:43}}
  ignores: |
    dp.ct.{{alnum:8}}

doppler-personal-token:
  service: doppler
  kind: personal token
  anchor: dp.pt.
  pattern: 'dp\.pt\.[0-9A-Za-z]{40,44}'
  signs: as-the-user
  source: https://docs.doppler.com/docs/Auth-token-formats
  matches: |
    dp.pt.{{alnum:43}}
  ignores: |
    dp.pt.{{alnum:8}}

doppler-service-token:
  service: doppler
  kind: service token
  anchor: dp.st.
  pattern: 'dp\.st\.(?:[a-z0-9_-]{2,35}\.)?[0-9A-Za-z]{40,44}'
  source: https://docs.doppler.com/docs/Auth-token-formats
  matches: |
    dp.st.prd.{{alnum:43}}
    dp.st.{{alnum:43}}
  ignores: |
    dp.st.{{alnum:8}}

doppler-service-account-token:
  service: doppler
  kind: service account token
  anchor: dp.sa.
  pattern: 'dp\.sa\.[0-9A-Za-z]{40,44}'
  source: https://docs.doppler.com/docs/Auth-token-formats
  matches: |
    dp.sa.{{alnum:43}}
  ignores: |
    dp.sa.{{alnum:8}}

doppler-identity-token:
  service: doppler
  kind: service account identity token
  anchor: dp.said.
  pattern: 'dp\.said\.[0-9A-Za-z]{40,44}'
  rotates: true
  source: https://docs.doppler.com/docs/Auth-token-formats
  matches: |
    dp.said.{{alnum:43}}
  ignores: |
    dp.said.{{alnum:8}}

doppler-scim-token:
  service: doppler
  kind: SCIM token
  anchor: dp.scim.
  pattern: 'dp\.scim\.[0-9A-Za-z]{40,44}'
  source: https://docs.doppler.com/docs/Auth-token-formats
  matches: |
    dp.scim.{{alnum:43}}
  ignores: |
    dp.scim.{{alnum:8}}

doppler-audit-token:
  service: doppler
  kind: audit token
  anchor: dp.audit.
  pattern: 'dp\.audit\.[0-9A-Za-z]{40,44}'
  source: https://docs.doppler.com/docs/Auth-token-formats
  matches: |
    dp.audit.{{alnum:43}}
  ignores: |
    dp.audit.{{alnum:8}}

1password-service-account-token:
  service: 1password
  kind: service account token
  anchor: ops_eyJ
  pattern: 'ops_eyJ[\w+/-]{200,3000}={0,2}'
  unverified: true
  matches: |
    ops_<<base64 {"signInAddress":"my.1password.com","email":"{{lower:13}}@1passwordserviceaccounts.com","srpX":"{{hex:64}}","muk":{"k":"{{base64url:43}}"}}>>
  ignores: |
    ops_eyJ{{alnum:8}}

1password-secret-key:
  service: 1password
  kind: account secret key
  anchor: A3-
  pattern: 'A3-[0-9A-Z]{6}-[0-9A-Z]{6}-?[0-9A-Z]{5}(?:-[0-9A-Z]{5}){3}'
  unverified: true
  matches: |
    A3-{{upper:6}}-{{upper:6}}-{{upper:5}}-{{upper:5}}-{{upper:5}}-{{upper:5}}
    A3-{{upper:6}}-{{upper:11}}-{{upper:5}}-{{upper:5}}-{{upper:5}}
  ignores: |
    A3-{{upper:6}}

# Version, id, client secret and, after the colon, the decryption key.
bitwarden-access-token:
  service: bitwarden
  kind: machine account token
  anchor: ':'
  lead: 69
  gate: ':[0-9A-Za-z+/]{22}=='
  pattern: '0\.[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\.[0-9A-Za-z]{30}:[0-9A-Za-z+/]{22}=='
  source: https://github.com/bitwarden/sdk-sm/blob/HEAD/crates/fake-server/README.md
  matches: |
    0.{{uuid}}.{{alnum:30}}:{{base64:22}}==
  ignores: |
    0.{{uuid}}.{{alnum:30}}

infisical-service-token:
  service: infisical
  kind: service token
  anchor: st.
  gate: 'st\.[0-9a-f]{8}'
  pattern: 'st\.(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{24})\.[0-9a-f]{32}(?:\.[0-9a-f]{32})?'
  source: https://github.com/Infisical/cli/blob/HEAD/packages/cmd/token.go
  matches: |
    st.{{uuid}}.{{hex:32}}.{{hex:32}}
    st.{{hex:24}}.{{hex:32}}.{{hex:32}}
  ignores: |
    st.{{uuid}}

phase-token:
  service: phase
  kind: token
  anchor: 'pss_service:v pss_user:v'
  pattern: '(?:pss_service:v|pss_user:v)\d(?::[0-9a-f]{64}){4}'
  source: https://github.com/phasehq/cli/blob/HEAD/src/pkg/config/config_test.go
  matches: |
    pss_service:v2:{{hex:64}}:{{hex:64}}:{{hex:64}}:{{hex:64}}
    pss_user:v2:{{hex:64}}:{{hex:64}}:{{hex:64}}:{{hex:64}}
  ignores: |
    pss_service:v2:{{hex:64}}

dotenv-vault-key:
  service: dotenv-vault
  kind: decryption key
  anchor: 'dotenv://:key_'
  pattern: 'dotenv://:(?P<secret>key_[0-9a-f]{64})'
  source: https://github.com/dotenv-org/dotenv-vault/blob/HEAD/test/lib/main.test.ts
  matches: |
    dotenv://:[[key_{{hex:64}}]]@dotenv.org/vault/.env.vault?environment=production
  ignores: |
    dotenv://:key_1234@dotenv.org/vault/.env.vault

age-identity:
  service: age
  kind: secret key
  anchor: AGE-SECRET-KEY-1 AGE-SECRET-KEY-PQ-1
  pattern: '(?:AGE-SECRET-KEY-1|AGE-SECRET-KEY-PQ-1)[0-9A-Z]{58}'
  source: https://github.com/FiloSottile/age/blob/HEAD/doc/age.1.html
  matches: |
    AGE-SECRET-KEY-1{{upper:58}}
    AGE-SECRET-KEY-PQ-1{{upper:58}}
  ignores: |
    AGE-SECRET-KEY-1{{alnum:8}}
