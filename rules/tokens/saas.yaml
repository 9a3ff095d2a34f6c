# Commerce, work tools, identity providers, content and maps.

shopify-admin-api-token:
  service: shopify
  kind: admin API token
  anchor: shpat_
  pattern: 'shpat_[0-9A-Fa-f]{32,64}'
  source: https://shopify.dev/changelog/length-of-the-shopify-access-token-is-increasing
  matches: |
    shpat_{{hex:32}}
  ignores: |
    shpat_{{alnum:6}}

shopify-custom-app-token:
  service: shopify
  kind: custom app token
  anchor: shpca_
  pattern: 'shpca_[0-9A-Fa-f]{32,64}'
  source: https://shopify.dev/changelog/length-of-the-shopify-access-token-is-increasing
  matches: |
    shpca_{{hex:32}}
  ignores: |
    shpca_{{alnum:6}}

shopify-private-app-password:
  service: shopify
  kind: private app password
  anchor: shppa_
  pattern: 'shppa_[0-9A-Fa-f]{32,64}'
  source: https://shopify.dev/changelog/length-of-the-shopify-access-token-is-increasing
  matches: |
    shppa_{{hex:32}}
  ignores: |
    shppa_{{alnum:6}}

shopify-app-secret:
  service: shopify
  kind: app secret
  anchor: shpss_
  pattern: 'shpss_[0-9A-Fa-f]{32,64}'
  source: https://shopify.dev/changelog/app-secret-key-length-has-increased
  matches: |
    shpss_{{hex:32}}
  ignores: |
    shpss_{{alnum:6}}

shopify-user-access-token:
  service: shopify
  kind: user access token
  anchor: shpua_
  pattern: 'shpua_[0-9A-Fa-f]{32,64}'
  unverified: true
  matches: |
    shpua_{{hex:32}}
  ignores: |
    shpua_{{alnum:6}}

shopify-theme-access-password:
  service: shopify
  kind: theme access password
  anchor: shptka_
  pattern: 'shptka_[0-9A-Fa-f]{32,64}'
  source: https://github.com/Shopify/cli/blob/HEAD/packages/cli-kit/src/private/node/api/rest.ts
  matches: |
    shptka_{{hex:32}}
  ignores: |
    shptka_{{alnum:6}}

woocommerce-consumer-secret:
  service: woocommerce
  kind: consumer secret
  anchor: cs_0 cs_1 cs_2 cs_3 cs_4 cs_5 cs_6 cs_7 cs_8 cs_9 cs_a cs_b cs_c cs_d cs_e cs_f
  pattern: '(?<!_)cs_[0-9a-f]{40}'
  unverified: true
  matches: |
    cs_{{hex:40}}
  ignores: |
    ck_{{hex:40}}
    docs_{{hex:40}}

ebay-oauth-token:
  service: ebay
  kind: OAuth token
  anchor: 'v^1.1#i^1#'
  pattern: 'v\^1\.1#i\^1#(?:[A-Za-z]\^[0-9]#){3,6}t\^[0-9A-Za-z+/]{40,4000}={0,2}'
  unverified: true
  matches: |
    v^1.1#i^1#r^1#I^3#f^0#p^3#t^Ul4x{{base64:64}}
    v^1.1#i^1#p^1#r^0#I^3#f^0#t^H4sI{{base64:1800}}==
  ignores: |
    v^1.1#i^1#p^3#...

amazon-login-refresh-token:
  service: amazon
  kind: login refresh token
  anchor: 'Atzr|'
  pattern: 'Atzr\|[0-9A-Za-z_-]{100,2048}'
  source: https://github.com/amzn/selling-partner-api-samples/blob/HEAD/use-cases/pricing/docs/DEPLOYMENT.md
  matches: |
    Atzr|IwEB{{base64url:330}}
  ignores: |
    Atzr|IwEB{{alnum:6}}

amazon-login-access-token:
  service: amazon
  kind: login access token
  anchor: 'Atza|'
  pattern: 'Atza\|[0-9A-Za-z_-]{100,2048}'
  rotates: true
  source: https://developer.amazon.com/docs/login-with-amazon/access-token.html
  matches: |
    Atza|IwEB{{base64url:350}}
  ignores: |
    Atza|IwEB{{alnum:6}}

wix-api-key:
  service: wix
  kind: API key
  anchor: IST.eyJ
  pattern: 'IST\.eyJ[0-9A-Za-z_-]{20,200}\.eyJ[0-9A-Za-z_-]{50,2000}\.[0-9A-Za-z_-]{100,700}'
  unverified: true
  matches: |
    IST.<<base64url {"kid":"{{alnum:8}}","alg":"RS256"}>>.<<base64url {"data":"{{uuid}}","iat":1{{digits:9}}}>>.{{base64url:342}}
  ignores: |
    IST.eyJ{{alnum:6}}

salesforce-access-token:
  service: salesforce
  kind: access token
  anchor: '!AQ !AR'
  lead: 18
  pattern: '(?P<account>00D[0-9A-Za-z]{12}(?:[0-9A-Za-z]{3})?)!A[QR][0-9A-Za-z._]{60,200}'
  rotates: true
  source: https://github.com/forcedotcom/sfdx-core/blob/HEAD/test/unit/util/sfdc.test.ts
  matches: |
    00D{{alnum:12}}!AQ{{alnum:40}}.{{alnum:30}}_{{alnum:22}}
  ignores: |
    00D{{alnum:12}}!AQ{{alnum:8}}

salesforce-refresh-token:
  service: salesforce
  kind: refresh token
  anchor: '5Aep861'
  pattern: '5Aep861[0-9A-Za-z._]{60,120}={0,2}'
  source: https://github.com/forcedotcom/sfdx-core/blob/HEAD/test/unit/org/authInfo.test.ts
  matches: |
    5Aep861{{alnum:40}}.{{alnum:39}}
  ignores: |
    5Aep861{{alnum:6}}

hubspot-private-app-token:
  service: hubspot
  kind: private app token
  anchor: pat-na pat-eu pat-ap
  pattern: 'pat-(?:na|eu|ap)[0-9]-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}'
  unverified: true
  matches: |
    pat-na1-{{uuid}}
    pat-eu1-{{uuid}}
  ignores: |
    pat-na1-{{alnum:6}}

zoho-oauth-token:
  service: zoho
  kind: OAuth token
  anchor: '1000.'
  gate: '1000\.[0-9a-f]{8}'
  pattern: '1000\.[0-9a-f]{32}\.[0-9a-f]{32}'
  unverified: true
  matches: |
    1000.{{hex:32}}.{{hex:32}}
  ignores: |
    1000.{{upper:30}}

atlassian-api-token:
  service: atlassian
  kind: API token
  anchor: ATATT3x
  pattern: 'ATATT3x[0-9A-Za-z_=-]{150,400}'
  unverified: true
  matches: |
    ATATT3xFfGF0{{base64url:171}}={{HEX:8}}
  ignores: |
    ATATT3xFfGF0{{alnum:6}}

trello-token:
  service: trello
  kind: token
  anchor: ATTA0 ATTA1 ATTA2 ATTA3 ATTA4 ATTA5 ATTA6 ATTA7 ATTA8 ATTA9 ATTAa ATTAb ATTAc ATTAd ATTAe ATTAf
  pattern: 'ATTA[0-9a-f]{64}[0-9A-F]{8}'
  unverified: true
  matches: |
    ATTA{{hex:64}}{{HEX:8}}
  ignores: |
    ATTACHMENT

notion-integration-token:
  service: notion
  kind: integration token
  anchor: ntn_
  pattern: 'ntn_[0-9A-Za-z]{40,60}'
  source: https://github.com/makenotion/notion-mcp-server/blob/HEAD/README.md
  matches: |
    ntn_{{digits:11}}{{alnum:35}}
  ignores: |
    ntn_{{alnum:6}}

notion-legacy-integration-token:
  service: notion
  kind: legacy integration token
  anchor: secret_
  gate: 'secret_[0-9A-Za-z]{16}'
  pattern: '(?<![_-])secret_(?=[0-9a-z_-]{0,40}[A-Z])[0-9A-Za-z]{43}(?![_-])'
  source: https://github.com/makenotion/notion-mcp-server/blob/HEAD/README.md
  matches: |
    secret_{{alnum:43}}
  ignores: |
    client_secret_{{alnum:43}}
    secret_access_key

airtable-personal-access-token:
  service: airtable
  kind: personal access token
  anchor: pat
  gate: 'pat[0-9A-Za-z]{14}\.[0-9a-f]{8}'
  pattern: 'pat[0-9A-Za-z]{14}\.[0-9a-f]{64}'
  unverified: true
  matches: |
    pat{{alnum:14}}.{{hex:64}}
  ignores: |
    pat{{alnum:14}}.{{hex:8}}.js

linear-api-key:
  service: linear
  kind: API key
  anchor: lin_api_
  pattern: 'lin_api_[0-9A-Za-z]{36,48}'
  unverified: true
  matches: |
    lin_api_{{alnum:40}}
  ignores: |
    lin_api_{{alnum:6}}

linear-oauth-token:
  service: linear
  kind: OAuth token
  anchor: lin_oauth_
  pattern: 'lin_oauth_[0-9A-Za-z]{40,80}'
  unverified: true
  matches: |
    lin_oauth_{{hex:64}}
  ignores: |
    lin_oauth_{{alnum:6}}

clickup-personal-token:
  service: clickup
  kind: personal token
  anchor: pk_1 pk_2 pk_3 pk_4 pk_5 pk_6 pk_7 pk_8 pk_9
  pattern: 'pk_(?P<principal>[0-9]{4,12})_[0-9A-Z]{32}'
  unverified: true
  matches: |
    pk_4{{digits:7}}_{{upper:32}}
  ignores: |
    pk_4{{alnum:6}}

figma-personal-access-token:
  service: figma
  kind: personal access token
  anchor: figd_
  pattern: 'figd_(?=[0-9a-z_-]{0,40}[A-Z])[0-9A-Za-z_-]{38,60}'
  source: https://github.com/figma/code-connect/blob/HEAD/cli/src/connect/__test__/e2e/test_wizard_e2e.ts
  matches: |
    figd_{{base64url:40}}
  ignores: |
    figd_{{alnum:6}}

figma-oauth-token:
  service: figma
  kind: OAuth token
  anchor: figu_ figur_
  pattern: 'figur?_(?=[0-9a-z_-]{0,40}[A-Z])[0-9A-Za-z_-]{38,60}'
  unverified: true
  matches: |
    figu_{{base64url:40}}
    figur_{{base64url:40}}
  ignores: |
    figu_{{alnum:6}}

miro-access-token:
  service: miro
  kind: access token
  anchor: eyJtaXJvLm9yaWdpbiI6
  pattern: 'eyJtaXJvLm9yaWdpbiI6[0-9A-Za-z]{8,16}_[0-9A-Za-z_-]{27}'
  unverified: true
  matches: |
    <<base64url {"miro.origin":"eu01"}>>_{{base64url:27}}
  ignores: |
    eyJtaXJvLm9yaWdpbiI6ImV1MDEifQ_{{alnum:6}}

canva-client-secret:
  service: canva
  kind: client secret
  anchor: cnvca
  pattern: 'cnvca(?=[0-9a-z_-]{0,40}[A-Z])[0-9A-Za-z_-]{48,60}'
  unverified: true
  matches: |
    cnvca{{base64url:43}}{{hex:8}}
  ignores: |
    cnvcaller_hits

adobe-client-secret:
  service: adobe
  kind: client secret
  anchor: p8e-
  pattern: 'p8e-(?=[0-9a-z_-]{0,40}[A-Z])[0-9A-Za-z_-]{32}'
  unverified: true
  matches: |
    p8e-K{{base64url:31}}
  ignores: |
    p8e-K{{alnum:6}}

frame-io-developer-token:
  service: frame-io
  kind: developer token
  anchor: fio-u-
  pattern: 'fio-u-[0-9A-Za-z_-]{64}'
  unverified: true
  matches: |
    fio-u-{{base64url:64}}
  ignores: |
    fio-u-{{alnum:6}}

dropbox-access-token:
  service: dropbox
  kind: access token
  anchor: sl.u. sl.A sl.B sl.C
  pattern: 'sl\.(?:u\.)?(?=[0-9a-z_-]{0,40}[A-Z])[0-9A-Za-z_-]{120,2500}'
  rotates: true
  unverified: true
  matches: |
    sl.u.AF{{base64url:1300}}
    sl.B{{base64url:135}}
  ignores: |
    ssl.CERT_REQUIRED

postman-api-key:
  service: postman
  kind: API key
  anchor: PMAK-
  pattern: 'PMAK-[0-9a-f]{24}-[0-9a-f]{34}'
  source: https://github.com/postmanlabs/postman-mcp-server/blob/HEAD/src/telemetry/client.ts
  matches: |
    PMAK-{{hex:24}}-{{hex:34}}
  ignores: |
    PMAK-{{alnum:6}}

postman-collection-access-key:
  service: postman
  kind: collection access key
  anchor: PMAT-
  pattern: 'PMAT-[0-9A-Z]{26}'
  unverified: true
  matches: |
    PMAT-{{upper:26}}
  ignores: |
    PMAT-{{alnum:6}}

typeform-personal-access-token:
  service: typeform
  kind: personal access token
  anchor: tfp_
  pattern: 'tfp_[0-9A-Za-z]{40,48}_[0-9A-Za-z]{10,16}'
  unverified: true
  matches: |
    tfp_{{alnum:44}}_{{alnum:14}}
  ignores: |
    tfp_distributions

cal-com-api-key:
  service: cal-com
  kind: API key
  anchor: cal_live_
  pattern: 'cal_live_[0-9a-f]{32}'
  unverified: true
  matches: |
    cal_live_{{hex:32}}
  ignores: |
    cal_live_{{alnum:6}}

make-webhook:
  service: make
  kind: webhook
  anchor: '.make.com/ .make.celonis.com/ .integromat.com/'
  lead: 24
  pattern: 'https://hook\.(?:[0-9a-z-]{2,10}\.make(?:\.celonis)?|integromat)\.com/[0-9a-z]{32}'
  unverified: true
  matches: |
    https://hook.eu1.make.com/{{lower:32}}
    https://hook.us1.make.celonis.com/{{lower:32}}
    https://hook.we.make.com/{{lower:32}}
    https://hook.integromat.com/{{lower:32}}
  ignores: |
    https://www.make.com/en/help

ifttt-webhook-key:
  service: ifttt
  kind: webhook key
  anchor: 'maker.ifttt.com/'
  pattern: 'maker\.ifttt\.com/(?:use|trigger/[\w{}$%-]{1,80}/(?:json/)?with/key)/(?P<secret>(?=[0-9a-z_-]{0,40}[A-Z])[0-9A-Za-z_-]{21,44})'
  unverified: true
  matches: |
    https://maker.ifttt.com/trigger/door/with/key/[[K{{base64url:21}}]]
  ignores: |
    https://maker.ifttt.com/trigger/door/with/key/{key}

liveblocks-secret-key:
  service: liveblocks
  kind: secret key
  anchor: sk_prod_ sk_dev_
  pattern: 'sk_(?:prod|dev)_(?=[0-9a-z_-]{0,40}[A-Z])[0-9A-Za-z_-]{64}(?![_-])'
  unverified: true
  matches: |
    sk_prod_{{base64url:64}}
    sk_dev_{{base64url:64}}
  ignores: |
    pk_prod_{{base64url:64}}

# Only the scheme of the header marks it.
okta-api-token:
  service: okta
  kind: API token
  anchor: SSWS
  pattern: 'SSWS {1,4}(?P<secret>00[0-9A-Za-z_-]{40})'
  source: https://github.com/okta/okta-management-openapi-spec/blob/HEAD/dist/current/oauth-minimal.yaml
  matches: |
    Authorization: SSWS [[00{{base64url:40}}]]
  ignores: |
    Authorization: SSWS ${api_token}

# Base64 of "key_" tells it from a Stripe key.
workos-api-key:
  service: workos
  kind: API key
  anchor: sk_a2V5X sk_test_a2V5X sk_live_a2V5X
  pattern: 'sk_(?:test_|live_)?a2V5X[0-9A-Za-z]{60,100}'
  unverified: true
  matches: |
    sk_<<base64url key_01{{upper:24}},{{alnum:25}}>>
    sk_test_<<base64url key_01{{upper:24}},{{alnum:25}}>>
  ignores: |
    sk_a2V5X{{alnum:6}}

stytch-project-secret:
  service: stytch
  kind: project secret
  anchor: secret-live- secret-test-
  pattern: 'secret-(?:live|test)-(?=[0-9a-z_-]{0,40}[A-Z])[0-9A-Za-z_-]{35}=?'
  source: https://github.com/stytchauth/stytch-node/blob/HEAD/README.md
  matches: |
    secret-live-{{base64url:35}}=
    secret-test-{{base64url:35}}=
  ignores: |
    test-secret-test-secret-test-secret-test-secret-0000

ory-project-api-key:
  service: ory
  kind: project API key
  anchor: ory_pat_ ory_apikey_
  pattern: 'ory_(?:pat|apikey)_[0-9A-Za-z]{28,64}'
  source: https://github.com/ory/docs/blob/HEAD/docs/kratos/manage-identities/20_create-users-identities.mdx
  matches: |
    ory_pat_{{alnum:32}}
  ignores: |
    ory_pat_{{alnum:6}}

ory-workspace-api-key:
  service: ory
  kind: workspace API key
  anchor: ory_wak_
  pattern: 'ory_wak_[0-9A-Za-z]{28,64}'
  signs: all-workspace-projects
  source: https://github.com/ory/docs/blob/HEAD/docs/guides/manage-project-via-api.mdx
  matches: |
    ory_wak_{{alnum:32}}
  ignores: |
    ory_wak_{{alnum:6}}

ory-session-token:
  service: ory
  kind: session token
  anchor: ory_st_
  pattern: 'ory_st_[0-9A-Za-z]{32}'
  rotates: true
  source: https://github.com/ory/docs/blob/HEAD/docs/security-compliance/token-formats.mdx
  matches: |
    ory_st_{{alnum:32}}
  ignores: |
    ory_st_{{alnum:6}}

ory-oauth-token:
  service: ory
  kind: OAuth token
  anchor: ory_at_ ory_rt_
  pattern: 'ory_[ar]t_[0-9A-Za-z_-]{43}\.[0-9A-Za-z_-]{43}'
  rotates: true
  source: https://github.com/ory/docs/blob/HEAD/docs/hydra/self-hosted/quickstart.mdx
  matches: |
    ory_at_{{base64url:43}}.{{base64url:43}}
    ory_rt_{{base64url:43}}.{{base64url:43}}
  ignores: |
    ory_at_{{alnum:6}}

permit-api-key:
  service: permit
  kind: API key
  anchor: permit_key_
  pattern: 'permit_key_[0-9A-Za-z]{70,100}'
  source: https://github.com/permitio/permit-cli/blob/HEAD/source/lib/auth.ts
  matches: |
    permit_key_{{alnum:86}}
  ignores: |
    permit_key_rotated

contentful-personal-access-token:
  service: contentful
  kind: personal access token
  anchor: CFPAT-
  pattern: 'CFPAT-[0-9A-Za-z_-]{40,64}'
  source: https://github.com/contentful/contentful-cli/blob/HEAD/test/proxy/README.md
  matches: |
    CFPAT-{{base64url:43}}
    CFPAT-{{hex:64}}
  ignores: |
    CFPAT-{{alnum:6}}

gitbook-api-token:
  service: gitbook
  kind: API token
  anchor: gb_api_
  pattern: 'gb_api_[0-9A-Za-z]{36,48}'
  unverified: true
  matches: |
    gb_api_{{alnum:40}}
  ignores: |
    gb_api_{{alnum:6}}

readme-api-key:
  service: readme
  kind: API key
  anchor: rdme_
  pattern: 'rdme_[0-9a-z]{64,80}'
  source: https://github.com/readmeio/rdme/blob/HEAD/src/lib/types/openapiDoc.ts
  matches: |
    rdme_{{lower:70}}
  ignores: |
    rdme_{{alnum:6}}

outline-api-key:
  service: outline
  kind: API key
  anchor: ol_api_
  pattern: 'ol_api_[0-9A-Za-z]{38}'
  source: https://github.com/outline/outline/blob/HEAD/server/models/ApiKey.ts
  matches: |
    ol_api_{{alnum:38}}
  ignores: |
    ol_api_{{alnum:6}}

cloudinary-api-secret:
  service: cloudinary
  kind: API secret
  anchor: 'cloudinary://'
  pattern: 'cloudinary://[0-9]{12,18}:(?P<secret>[0-9A-Za-z_-]{24,32})@(?P<account>[0-9a-z_-]{1,64})'
  source: https://github.com/cloudinary/pycloudinary/blob/HEAD/cloudinary/__init__.py
  matches: |
    cloudinary://{{digits:15}}:[[{{base64url:27}}]]@acme
  ignores: |
    cloudinary://API_KEY:API_SECRET@CLOUD_NAME

mapbox-secret-token:
  service: mapbox
  kind: secret token
  anchor: sk.eyJ
  pattern: 'sk\.eyJ[0-9A-Za-z_-]{30,300}\.[0-9A-Za-z_-]{20,24}'
  source: https://github.com/mapbox/mcp-server/blob/HEAD/test/resources/ui-apps/MapAppUIResource.test.ts
  matches: |
    sk.<<base64url {"u":"shop","a":"{{lower:25}}"}>>.{{base64url:22}}
  ignores: |
    pk.eyJ1Ijoi{{alnum:60}}.{{base64url:22}}

yandex-oauth-token:
  service: yandex
  kind: OAuth token
  anchor: y0_ y1_ y2_ y3_
  pattern: 'y[0-3]_[A_](?=[0-9a-z_-]{0,40}[A-Z])[0-9A-Za-z_-]{50,80}'
  unverified: true
  matches: |
    y0_Ag{{base64url:53}}
    y0__x{{base64url:56}}
  ignores: |
    y0_axis

plane-api-token:
  service: plane
  kind: API token
  anchor: plane_api_
  pattern: 'plane_api_[0-9a-f]{32}'
  source: https://github.com/makeplane/plane/blob/HEAD/apiserver/plane/db/models/api.py
  matches: |
    plane_api_{{hex:32}}
  ignores: |
    control_plane_api_endpoint

weblate-api-token:
  service: weblate
  kind: API token
  anchor: wlu_ wlp_
  pattern: 'wl[up]_[0-9A-Za-z]{36}'
  source: https://github.com/WeblateOrg/weblate/blob/HEAD/weblate/utils/token.py
  matches: |
    wlu_{{alnum:36}}
    wlp_{{alnum:36}}
  ignores: |
    wlp_install_dir
