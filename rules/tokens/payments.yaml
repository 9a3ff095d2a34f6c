# Payment processors, banks, wallets, and services that sell postage or travel.

square-oauth-application-secret:
  service: square
  kind: OAuth application secret
  anchor: sq0csp- sq0csb-
  lead: 8
  pattern: '(?:sandbox-)?sq0cs[pb]-[0-9A-Za-z_-]{40,50}'
  source: https://github.com/square/connect-api-specification/blob/HEAD/api.json
  matches: |
    sq0csp-{{base64url:43}}
    sandbox-sq0csb-{{base64url:43}}
  ignores: |
    sq0idp-{{base64url:22}}
    sq0csp-{{alnum:8}}

square-legacy-access-token:
  service: square
  kind: legacy access token
  anchor: sq0atp- sq0atb-
  lead: 8
  pattern: '(?:sandbox-)?sq0at[pb]-[0-9A-Za-z_-]{22,60}'
  unverified: true
  matches: |
    sq0atp-{{base64url:22}}
    sandbox-sq0atb-{{base64url:22}}
  ignores: |
    sq0atp-{{alnum:6}}

# Base64 of binary data often starts the same way, but has runs of A or goes on.
square-refresh-token:
  service: square
  kind: refresh token
  anchor: EQAAE EQAAl
  pattern: 'EQAA[El](?![0-9A-Za-z_-]{0,55}AAAA)[0-9A-Za-z_-]{59}(?![_+/=-])'
  source: https://github.com/square/connect-api-specification/blob/HEAD/api.json
  matches: |
    EQAAl{{base64url:59}}
  ignores: |
    EQAAE{{alnum:20}}AAAAAA{{alnum:33}}
    EQAAl{{alnum:59}}+{{alnum:20}}

square-access-token:
  service: square
  kind: access token
  anchor: EAAAE EAAAl
  pattern: 'EAAA[El](?![0-9A-Za-z_-]{0,55}AAAA)[0-9A-Za-z_-]{59}(?![_+/=-])'
  unverified: true
  matches: |
    EAAAl{{base64url:59}}
    EAAAE{{base64url:59}}
  ignores: |
    EAAAE{{alnum:20}}AAAAAA{{alnum:33}}
    EAAAl{{alnum:59}}+{{alnum:20}}

paypal-access-token:
  service: paypal
  kind: access token
  anchor: A21AA A23AA
  pattern: 'A2[13]AA[0-9A-Za-z_-]{80,120}'
  rotates: true
  unverified: true
  matches: |
    A21AA{{base64url:92}}
  ignores: |
    A21AA{{HEX:35}}

braintree-live-access-token:
  service: braintree
  kind: live access token
  anchor: 'access_token$production$'
  pattern: 'access_token\$production\$(?P<account>[0-9a-z]{16})\$[0-9a-f]{32}'
  signs: live-mode
  source: https://github.com/braintree/braintree_python/blob/HEAD/tests/integration/test_credentials_parser.py
  matches: |
    access_token$production${{lower:16}}${{hex:32}}
  ignores: |
    access_token$production${{lower:16}}

braintree-sandbox-access-token:
  service: braintree
  kind: sandbox access token
  anchor: 'access_token$sandbox$'
  pattern: 'access_token\$sandbox\$(?P<account>[0-9a-z]{16})\$[0-9a-f]{32}'
  signs: test-mode
  source: https://github.com/braintree/braintree_python/blob/HEAD/tests/integration/test_credentials_parser.py
  matches: |
    access_token$sandbox${{lower:16}}${{hex:32}}
  ignores: |
    access_token$sandbox${{lower:16}}

# The first part ends in fixed bytes, which base64 spells in one of three ways.
adyen-api-key:
  service: adyen
  kind: API key
  anchor: 'NvuR83LVYjEgiTGAH- b7kfNy1WIxIIkxgBw==- 5HzctViMSCJMYAc=-'
  lead: 200
  pattern: 'AQE[0-9A-Za-z+/]{40,200}={0,2}-[0-9A-Za-z+/]{43}=-(?:i1i)?[!-~]{16}'
  unverified: true
  matches: |
    AQE{{base64:80}}wV1bDb7kfNy1WIxIIkxgBw==-{{base64:43}}=-{{alnum:16}}
    AQE{{base64:80}}EMFdWw2+5HzctViMSCJMYAc=-{{base64:43}}=-i1i{{alnum:7}}#;{{alnum:7}}
  ignores: |
    AQE{{base64:80}}wV1bDb7kfNy1WIxIIkxgBw==-

paddle-live-api-key:
  service: paddle
  kind: live API key
  anchor: pdl_live_apikey_
  pattern: 'pdl_live_apikey_[0-9a-z]{26}_[0-9A-Za-z]{22}_[0-9A-Za-z]{3}'
  signs: live-mode
  source: https://developer.paddle.com/api-reference/about/authentication/
  matches: |
    pdl_live_apikey_{{lower:26}}_{{alnum:22}}_{{alnum:3}}
  ignores: |
    pdl_live_apikey_{{lower:10}}****

paddle-sandbox-api-key:
  service: paddle
  kind: sandbox API key
  anchor: pdl_sdbx_apikey_
  pattern: 'pdl_sdbx_apikey_[0-9a-z]{26}_[0-9A-Za-z]{22}_[0-9A-Za-z]{3}'
  signs: test-mode
  unverified: true
  matches: |
    pdl_sdbx_apikey_{{lower:26}}_{{alnum:22}}_{{alnum:3}}
  ignores: |
    pdl_sdbx_apikey_{{alnum:6}}

paddle-webhook-secret:
  service: paddle
  kind: webhook secret
  anchor: pdl_ntfset_
  pattern: 'pdl_ntfset_[0-9a-z]{26}_[0-9A-Za-z+/]{24,64}'
  unverified: true
  matches: |
    pdl_ntfset_{{lower:26}}_{{base64:32}}
  ignores: |
    pdl_ntfset_{{lower:26}}

checkout-com-sandbox-secret-key:
  service: checkout-com
  kind: sandbox secret key
  anchor: sk_sbox_
  pattern: 'sk_sbox_[0-9a-z]{26}[0-9a-z*#$=]'
  signs: test-mode
  source: https://github.com/checkout/checkout-sdk-python/blob/HEAD/checkout_sdk/default_sdk.py
  matches: |
    sk_sbox_{{lower:27}}
  ignores: |
    pk_sbox_{{lower:27}}
    sk_sbox_replace_me

# Other vendors use this prefix too, some for public keys.
mollie-live-api-key:
  service: mollie
  kind: live API key
  anchor: live_
  pattern: '(?<![_-])live_(?=[0-9a-z]{0,29}[A-Z])(?=[A-Za-z]{0,29}[0-9])[0-9A-Za-z]{30}(?![_-])'
  guess: true
  signs: live-mode
  source: https://github.com/mollie/mollie-api-php/blob/HEAD/tests/Http/PendingRequestTest.php
  matches: |
    live_7K{{alnum:28}}
  ignores: |
    pk_live_7K{{alnum:28}}
    live_{{hex:27}}
    live_connectionsPerWorkerProcessMax

flutterwave-live-secret-key:
  service: flutterwave
  kind: live secret key
  anchor: FLWSECK-
  pattern: 'FLWSECK-[0-9a-f]{32}-(?:[0-9a-z]{8,20}-)?X'
  signs: live-mode
  source: https://github.com/Flutterwave/Node-v3/blob/HEAD/lib/security.js
  matches: |
    FLWSECK-{{hex:32}}-X
    FLWSECK-{{hex:32}}-{{hex:11}}vt-X
  ignores: |
    FLWPUBK-{{hex:32}}-X

flutterwave-test-secret-key:
  service: flutterwave
  kind: test secret key
  anchor: FLWSECK_TEST-
  pattern: 'FLWSECK_TEST-[0-9a-f]{32}-X'
  signs: test-mode
  source: https://github.com/Flutterwave/Node-v3/blob/HEAD/test/rave.telemetry.test.js
  matches: |
    FLWSECK_TEST-{{hex:32}}-X
  ignores: |
    FLWPUBK_TEST-{{hex:32}}-X

plaid-access-token:
  service: plaid
  kind: access token
  anchor: access-production- access-development-
  pattern: 'access-(?:production|development)-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}'
  signs: live-mode
  source: https://plaid.com/docs/quickstart/glossary/
  matches: |
    access-production-{{uuid}}
    access-development-{{uuid}}
  ignores: |
    access-production-logs

plaid-sandbox-access-token:
  service: plaid
  kind: sandbox access token
  anchor: access-sandbox-
  pattern: 'access-sandbox-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}'
  signs: test-mode
  source: https://github.com/plaid/plaid-openapi/blob/HEAD/2020-09-14.yml
  matches: |
    access-sandbox-{{uuid}}
  ignores: |
    link-sandbox-{{uuid}}

plaid-processor-token:
  service: plaid
  kind: processor token
  anchor: processor-production-
  pattern: 'processor-production-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}'
  signs: live-mode
  source: https://github.com/plaid/plaid-openapi/blob/HEAD/2020-09-14.yml
  matches: |
    processor-production-{{uuid}}
  ignores: |
    processor-production-{{alnum:6}}

# The public key is the same prefix and a UUID.
mercado-pago-access-token:
  service: mercado-pago
  kind: access token
  anchor: APP_USR-
  pattern: 'APP_USR-[0-9]{8,20}-[0-9]{6}-[0-9a-f]{32}(?:-|__[A-Z_]{3,8}__-)(?P<account>[0-9]{5,14})'
  source: https://github.com/mercadopago/sdk-nodejs/blob/HEAD/src/types.ts
  matches: |
    APP_USR-{{digits:16}}-{{digits:6}}-{{hex:32}}-{{digits:10}}
  ignores: |
    APP_USR-{{uuid}}

xendit-live-secret-key:
  service: xendit
  kind: live secret key
  anchor: xnd_production_
  pattern: 'xnd_production_[0-9A-Za-z+/]{30,100}={0,2}'
  signs: live-mode
  source: https://github.com/xendit/xendit-node/blob/HEAD/index.ts
  matches: |
    xnd_production_{{alnum:63}}
  ignores: |
    xnd_public_production_{{alnum:63}}

xendit-test-secret-key:
  service: xendit
  kind: test secret key
  anchor: xnd_development_
  pattern: 'xnd_development_[0-9A-Za-z+/]{30,100}={0,2}'
  signs: test-mode
  source: https://github.com/xendit/xendit-node/blob/HEAD/index.ts
  matches: |
    xnd_development_{{alnum:63}}
  ignores: |
    xnd_public_development_{{alnum:63}}

midtrans-server-key:
  service: midtrans
  kind: server key
  anchor: Mid-server-
  lead: 3
  pattern: '(?:SB-)?Mid-server-(?=[0-9a-z_-]{0,40}[A-Z])[0-9A-Za-z_-]{24}'
  source: https://github.com/Midtrans/midtrans-nodejs-client/blob/HEAD/examples/expressApp/app.js
  matches: |
    Mid-server-K{{base64url:23}}
    SB-Mid-server-K{{base64url:23}}
  ignores: |
    Mid-client-{{base64url:16}}
    Mid-server-key-from-your-dashboards

omise-secret-key:
  service: omise
  kind: secret key
  anchor: skey_
  pattern: 'skey_(?:test_)?[0-9][0-9a-z]{18,20}'
  source: https://github.com/omise/omise-python/blob/HEAD/README.md
  matches: |
    skey_5{{lower:18}}
    skey_test_5{{lower:18}}
  ignores: |
    pkey_test_5{{lower:18}}

cashfree-secret-key:
  service: cashfree
  kind: secret key
  anchor: cfsk_ma_
  pattern: 'cfsk_ma_(?:prod|test)_[0-9a-f]{32}_[0-9a-f]{8}'
  unverified: true
  matches: |
    cfsk_ma_prod_{{hex:32}}_{{hex:8}}
    cfsk_ma_test_{{hex:32}}_{{hex:8}}
  ignores: |
    cfsk_ma_prod_{{alnum:6}}

klarna-api-key:
  service: klarna
  kind: API key
  anchor: klarna_live_api_ klarna_test_api_
  pattern: 'klarna_(?:live|test)_api_[0-9A-Za-z+/]{60,300}={0,2}'
  unverified: true
  matches: |
    klarna_live_api_{{base64:155}}
    klarna_test_api_{{base64:155}}
  ignores: |
    klarna_test_api_key_enabled
    klarna_live_client_{{base64:155}}

sumup-secret-key:
  service: sumup
  kind: secret key
  anchor: sup_sk_
  pattern: 'sup_sk_[0-9A-Za-z]{28,64}'
  unverified: true
  matches: |
    sup_sk_{{alnum:33}}
  ignores: |
    sup_pk_{{alnum:33}}

# The leading $ is left out: shells and env files escape or double it.
asaas-api-key:
  service: asaas
  kind: API key
  anchor: aact_
  pattern: 'aact_(?:prod_|hmlg_)?[0-9A-Za-z+/]{80,250}={0,2}'
  unverified: true
  matches: |
    $[[aact_prod_{{base64:154}}==]]
    $[[aact_{{base64:140}}]]
  ignores: |
    $aact_prod_{{alnum:8}}

polar-access-token:
  service: polar
  kind: access token
  anchor: polar_oat_ polar_pat_
  pattern: 'polar_[op]at_[0-9A-Za-z]{40,50}'
  source: https://github.com/polarsource/polar/blob/HEAD/server/polar/kit/crypto.py
  matches: |
    polar_oat_{{alnum:43}}
    polar_pat_{{alnum:43}}
  ignores: |
    polar_oat_test_only

toss-payments-secret-key:
  service: toss-payments
  kind: secret key
  anchor: live_sk_ live_gsk_
  pattern: 'live_g?sk_[0-9A-Za-z]{26,32}'
  signs: live-mode
  unverified: true
  matches: |
    live_sk_{{alnum:28}}
    live_gsk_{{alnum:28}}
  ignores: |
    live_ck_{{alnum:28}}

wompi-private-key:
  service: wompi
  kind: private key
  anchor: prv_prod_
  pattern: 'prv_prod_[0-9A-Za-z]{30,40}'
  signs: live-mode
  unverified: true
  matches: |
    prv_prod_{{alnum:32}}
  ignores: |
    pub_prod_{{alnum:32}}

mercury-api-token:
  service: mercury
  kind: API token
  anchor: mercury_production_ mercury_sandbox_
  pattern: 'mercury_(?:production|sandbox)_[a-z]{2,6}_[0-9A-Za-z]{36,60}_yrucrem'
  unverified: true
  matches: |
    secret-token:[[mercury_production_wma_{{alnum:45}}_yrucrem]]
    mercury_sandbox_wma_{{alnum:45}}_yrucrem
  ignores: |
    secret-token:mercury_sandbox_smoke_yrucrem

brex-user-token:
  service: brex
  kind: user token
  anchor: bxt_
  pattern: 'bxt_[0-9A-Za-z]{30,64}'
  unverified: true
  matches: |
    bxt_{{alnum:36}}
  ignores: |
    bxt_token

ramp-client-secret:
  service: ramp
  kind: client secret
  anchor: ramp_sec_
  pattern: 'ramp_sec_[0-9A-Za-z]{40,64}'
  unverified: true
  matches: |
    ramp_sec_{{alnum:48}}
  ignores: |
    ramp_id_{{alnum:40}}
    ramp_sec_per_week

duffel-access-token:
  service: duffel
  kind: access token
  anchor: duffel_live_ duffel_test_
  pattern: 'duffel_(?:live|test)_[0-9A-Za-z_-]{43}'
  unverified: true
  matches: |
    duffel_live_{{base64url:43}}
    duffel_test_{{base64url:43}}
  ignores: |
    duffel_live_{{alnum:6}}

easypost-live-api-key:
  service: easypost
  kind: live API key
  anchor: EZAK
  pattern: 'EZAK[0-9A-Za-z]{54}'
  signs: live-mode
  unverified: true
  matches: |
    EZAK{{hex:32}}{{alnum:22}}
  ignores: |
    EZAK{{alnum:6}}

easypost-test-api-key:
  service: easypost
  kind: test API key
  anchor: EZTK
  pattern: 'EZTK[0-9A-Za-z]{54}'
  signs: test-mode
  unverified: true
  matches: |
    EZTK{{hex:32}}{{alnum:22}}
  ignores: |
    EZTK{{alnum:6}}

shippo-api-token:
  service: shippo
  kind: API token
  anchor: shippo_live_ shippo_test_
  pattern: 'shippo_(?:live|test)_[0-9A-Fa-f]{40}'
  source: https://github.com/goshippo/shippo-python-sdk/blob/HEAD/README.md
  matches: |
    shippo_live_{{hex:40}}
    shippo_test_{{hex:40}}
  ignores: |
    shippo_live_{{alnum:6}}

bitcoin-extended-private-key:
  service: bitcoin
  kind: extended private key
  anchor: xprv9 xprvA yprvA zprvA
  pattern: '[xyz]prv[9A][0-9A-Za-z]{106}'
  source: https://github.com/bitcoin/bips/blob/HEAD/bip-0032.mediawiki
  matches: |
    xprv9{{alnum:106}}
    zprvA{{alnum:106}}
  ignores: |
    xpub6{{alnum:106}}

sui-private-key:
  service: sui
  kind: private key
  anchor: suiprivkey1
  pattern: 'suiprivkey1[0-9a-z]{59}'
  source: https://github.com/MystenLabs/ts-sdks/blob/HEAD/packages/typescript/src/cryptography/keypair.ts
  matches: |
    suiprivkey1{{lower:59}}
  ignores: |
    suiprivkey1{{alnum:6}}
