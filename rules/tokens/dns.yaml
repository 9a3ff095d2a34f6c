# DNS hosts, registrars and the networks in front of a site.

# Forty characters and a checksum whose method is not published.
cloudflare-global-key:
  service: cloudflare
  kind: global API key
  anchor: cfk_
  pattern: 'cfk_[0-9A-Za-z]{40,56}'
  signs: full-account
  source: https://developers.cloudflare.com/fundamentals/api/get-started/token-formats
  matches: |
    cfk_{{alnum:40}}{{hex:8}}
  ignores: |
    cfk_{{alnum:8}}

cloudflare-user-token:
  service: cloudflare
  kind: user API token
  anchor: cfut_
  pattern: 'cfut_[0-9A-Za-z]{40,56}'
  source: https://developers.cloudflare.com/fundamentals/api/get-started/token-formats
  matches: |
    cfut_{{alnum:40}}{{hex:8}}
  ignores: |
    cfut_{{alnum:8}}

cloudflare-account-token:
  service: cloudflare
  kind: account API token
  anchor: cfat_
  pattern: 'cfat_[0-9A-Za-z]{40,56}'
  source: https://developers.cloudflare.com/fundamentals/api/get-started/token-formats
  matches: |
    cfat_{{alnum:40}}{{hex:8}}
  ignores: |
    cfat_{{alnum:8}}

cloudflare-oauth-token:
  service: cloudflare
  kind: OAuth access token
  anchor: cfoat_
  pattern: 'cfoat_[\w-]{40,60}\.[\w-]{40,60}'
  rotates: true
  unverified: true
  matches: |
    cfoat_{{base64url:43}}.{{base64url:43}}
  ignores: |
    cfoat_{{alnum:8}}

cloudflare-refresh-token:
  service: cloudflare
  kind: OAuth refresh token
  anchor: cfort_
  pattern: 'cfort_[\w-]{40,60}\.[\w-]{40,60}'
  unverified: true
  matches: |
    cfort_{{base64url:43}}.{{base64url:43}}
  ignores: |
    cfort_{{alnum:8}}

cloudflare-origin-ca-key:
  service: cloudflare
  kind: origin CA key
  anchor: v1.0-
  pattern: 'v1\.0-[0-9a-f]{24}-[0-9a-f]{140,160}'
  unverified: true
  matches: |
    v1.0-{{hex:24}}-{{hex:146}}
  ignores: |
    v1.0-{{hex:24}}

# Base64 of {"a":"<account, 32 hex>","t":"<tunnel>","s":"<secret>"}.
cloudflare-tunnel-token:
  service: cloudflare
  kind: tunnel token
  anchor: eyJhIjoi
  pattern: 'eyJhIjoi[0-9A-Za-z]{43}iLCJ[z0]Ijoi[0-9A-Za-z+/]{80,400}={0,2}'
  source: https://github.com/cloudflare/cloudflared/blob/HEAD/connection/connection.go
  matches: |
    <<base64 {"a":"{{hex:32}}","s":"<<base64 {{bytes:32}}>>","t":"{{uuid}}"}>>
    <<base64 {"a":"{{hex:32}}","t":"{{uuid}}","s":"<<base64 {{uuid}}>>"}>>
    <<base64 {"a":"{{hex:32}}","s":"<<base64 {{bytes:64}}>>","t":"{{uuid}}","e":"fed"}>>
  ignores: |
    <<base64 {"a":"{{hex:32}}","name":"{{alnum:90}}"}>>

dnsimple-account-token:
  service: dnsimple
  kind: account token
  anchor: dnsimple_a_
  pattern: 'dnsimple_a_[0-9A-Za-z]{28,64}'
  unverified: true
  matches: |
    dnsimple_a_{{alnum:32}}
  ignores: |
    dnsimple_a_{{alnum:8}}

dnsimple-user-token:
  service: dnsimple
  kind: user token
  anchor: dnsimple_u_
  pattern: 'dnsimple_u_[0-9A-Za-z]{28,64}'
  signs: all-user-accounts
  unverified: true
  matches: |
    dnsimple_u_{{alnum:32}}
  ignores: |
    dnsimple_u_{{alnum:8}}

porkbun-secret-key:
  service: porkbun
  kind: secret API key
  anchor: sk1_
  pattern: 'sk1_[0-9a-f]{64}'
  unverified: true
  matches: |
    sk1_{{hex:64}}
  ignores: |
    sk1_{{alnum:8}}

duckdns-token:
  service: duckdns
  kind: token
  anchor: duckdns.org/update
  pattern: 'duckdns\.org/update\?(?:[^\s"'']{0,300}&)?token=(?P<secret>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})'
  unverified: true
  matches: |
    https://www.duckdns.org/update?domains=home&token=[[{{uuid}}]]
  ignores: |
    https://www.duckdns.org/update?domains=home&token=$TOKEN
