# Application hosts, tunnels and private networks.
# A leading (?!...) turns away words and identifiers, which a random body never spells.

vercel-access-token:
  service: vercel
  kind: personal access token
  anchor: vcp_
  pattern: 'vcp_(?![A-Za-z][a-z]{0,40}(?:[A-Z][a-z]{2,20}){0,15}\b)[0-9A-Za-z]{50,80}'
  source: https://github.com/vercel/vercel/blob/HEAD/packages/cli/src/commands/tokens/add.ts
  matches: |
    vcp_{{alnum:56}}
  ignores: |
    vcp_name_of_the_token_in_the_settings_of_the_team

vercel-integration-token:
  service: vercel
  kind: integration token
  anchor: vci_
  pattern: 'vci_(?![A-Za-z][a-z]{0,40}(?:[A-Z][a-z]{2,20}){0,15}\b)[0-9A-Za-z]{50,80}'
  unverified: true
  matches: |
    vci_{{alnum:56}}
  ignores: |
    vci_name_of_the_token_in_the_settings_of_the_team

vercel-app-token:
  service: vercel
  kind: app access token
  anchor: vca_
  pattern: 'vca_(?![A-Za-z][a-z]{0,40}(?:[A-Z][a-z]{2,20}){0,15}\b)[0-9A-Za-z]{50,80}'
  rotates: true
  source: https://github.com/vercel/vercel/blob/HEAD/packages/cli/test/unit/commands/env/pull.test.ts
  matches: |
    vca_{{alnum:56}}
  ignores: |
    vca_name_of_the_token_in_the_settings_of_the_team

vercel-refresh-token:
  service: vercel
  kind: app refresh token
  anchor: vcr_
  pattern: 'vcr_(?![A-Za-z][a-z]{0,40}(?:[A-Z][a-z]{2,20}){0,15}\b)[0-9A-Za-z]{50,80}'
  source: https://github.com/vercel/vercel/blob/HEAD/packages/cli/test/unit/commands/env/pull.test.ts
  matches: |
    vcr_{{alnum:56}}
  ignores: |
    vcr_name_of_the_token_in_the_settings_of_the_team

vercel-api-key:
  service: vercel
  kind: API key
  anchor: vck_
  pattern: 'vck_(?![A-Za-z][a-z]{0,40}(?:[A-Z][a-z]{2,20}){0,15}\b)[0-9A-Za-z]{50,80}'
  source: https://github.com/vercel/vercel/blob/HEAD/packages/cli/test/unit/commands/ai-gateway/coding-agents-setup.test.ts
  matches: |
    vck_{{alnum:56}}
  ignores: |
    vck_name_of_the_token_in_the_settings_of_the_team

vercel-blob-token:
  service: vercel
  kind: blob read-write token
  anchor: vercel_blob_rw_
  pattern: 'vercel_blob_rw_[0-9A-Za-z]{12,24}_[0-9A-Za-z]{24,48}'
  source: https://github.com/vercel/storage/blob/HEAD/packages/blob/src/index.node.test.ts
  matches: |
    vercel_blob_rw_{{alnum:16}}_{{alnum:30}}
  ignores: |
    vercel_blob_rw_{{alnum:8}}

netlify-access-token:
  service: netlify
  kind: personal access token
  anchor: nfp_
  pattern: 'nfp_(?![a-z_-]{20}|[A-Z_-]{20})\w{36}'
  source: https://answers.netlify.com/t/change-to-the-netlify-authentication-token-format/106146
  matches: |
    nfp_{{alnum:36}}
  ignores: |
    nfp_{{alnum:8}}
    nfp_name_of_the_token_in_the_site_config

netlify-cli-token:
  service: netlify
  kind: CLI token
  anchor: nfc_
  pattern: 'nfc_(?![a-z_-]{20}|[A-Z_-]{20})\w{36}'
  source: https://answers.netlify.com/t/change-to-the-netlify-authentication-token-format/106146
  matches: |
    nfc_{{alnum:36}}
  ignores: |
    nfc_{{alnum:8}}
    nfc_name_of_the_token_in_the_site_config

netlify-oauth-token:
  service: netlify
  kind: OAuth access token
  anchor: nfo_
  gate: 'nfo_\w{36}'
  pattern: 'nfo_(?![a-z_-]{20}|[A-Z_-]{20})\w{36}'
  source: https://answers.netlify.com/t/change-to-the-netlify-authentication-token-format/106146
  matches: |
    nfo_{{alnum:36}}
  ignores: |
    nfo_{{alnum:8}}
    nfo_name_of_the_token_in_the_site_config

netlify-session-token:
  service: netlify
  kind: web session token
  anchor: nfu_
  pattern: 'nfu_(?![a-z_-]{20}|[A-Z_-]{20})\w{36}'
  source: https://answers.netlify.com/t/change-to-the-netlify-authentication-token-format/106146
  matches: |
    nfu_{{alnum:36}}
  ignores: |
    nfu_{{alnum:8}}
    nfu_name_of_the_token_in_the_site_config

netlify-build-token:
  service: netlify
  kind: build token
  anchor: nfb_
  pattern: 'nfb_(?![a-z_-]{20}|[A-Z_-]{20})\w{36}'
  rotates: true
  source: https://answers.netlify.com/t/change-to-the-netlify-authentication-token-format/106146
  matches: |
    nfb_{{alnum:36}}
  ignores: |
    nfb_{{alnum:8}}
    nfb_name_of_the_token_in_the_site_config

netlify-build-hook:
  service: netlify
  kind: build hook
  anchor: api.netlify.com/build_hooks/
  pattern: 'api\.netlify\.com/build_hooks/(?P<secret>[0-9a-f]{24})'
  source: https://docs.netlify.com/configure-builds/build-hooks
  matches: |
    api.netlify.com/build_hooks/[[{{hex:24}}]]
  ignores: |
    api.netlify.com/build_hooks/{{alnum:8}}

vercel-deploy-hook:
  service: vercel
  kind: deploy hook
  anchor: '/integrations/deploy/'
  lead: 17
  pattern: 'api\.vercel\.com/v1/integrations/deploy/(?P<secret>\w{20,60}/[0-9A-Za-z]{10,24})'
  source: https://github.com/vercel/vercel/blob/HEAD/packages/cli/test/unit/commands/deploy-hooks/index.test.ts
  matches: |
    https://api.vercel.com/v1/integrations/deploy/[[prj_{{alnum:28}}/{{alnum:10}}]]
  ignores: |
    https://api.vercel.com/v1/integrations/deploy/prj_{{alnum:28}}

heroku-api-token:
  service: heroku
  kind: API token
  anchor: HRKU-
  pattern: 'HRKU-(?![a-z_-]{20}|[A-Z_-]{20})[\w-]{36,100}'
  source: https://github.com/heroku/cli/blob/HEAD/src/lib/types/fir.d.ts
  matches: |
    HRKU-AA{{base64url:58}}
    HRKU-{{uuid}}
  ignores: |
    HRKU-name-of-the-token-in-the-settings-of-the-team

# The macaroons that discharge it follow after commas, and are part of the key.
fly-macaroon:
  service: fly
  kind: access token
  anchor: fm2_ fm1r_ fm1a_
  pattern: 'fm(?:2|1[ra])_[\w+/=-]{100,1900}(?:,fm(?:2|1[ra])_[\w+/=-]{50,1900}){0,3}'
  source: https://github.com/superfly/macaroon/blob/HEAD/format.go
  matches: |
    FlyV1 [[fm2_{{base64:600}}==,fm2_{{base64:200}}]]
    fm1r_{{base64:300}}
    fm1a_{{base64:300}}
  ignores: |
    fm2_{{alnum:20}}

fly-personal-token:
  service: fly
  kind: personal access token
  anchor: fo1_
  pattern: 'fo1_(?![a-z_-]{20}|[A-Z_-]{20})[\w-]{43}'
  source: https://github.com/superfly/macaroon/blob/HEAD/format.go
  matches: |
    fo1_{{base64url:43}}
  ignores: |
    fo1_name_of_the_token_in_the_settings_of_the_team

render-api-key:
  service: render
  kind: API key
  anchor: rnd_
  pattern: 'rnd_(?![A-Za-z][a-z]{0,40}(?:[A-Z][a-z]{2,20}){0,15}\b)[0-9A-Za-z]{24,36}(?!_)'
  source: https://github.com/render-oss/cli/blob/HEAD/internal/fakes/renderapi/server.go
  matches: |
    rnd_{{alnum:28}}
  ignores: |
    rnd_generatorForTheCurrentThread
    rnd_seed

render-deploy-hook:
  service: render
  kind: deploy hook
  anchor: api.render.com/deploy/
  pattern: 'api\.render\.com/deploy/[a-z]{3}-[0-9a-z]{16,24}\?key=(?P<secret>[\w-]{10,40})'
  unverified: true
  matches: |
    https://api.render.com/deploy/srv-{{lower:20}}?key=[[{{base64url:11}}]]
  ignores: |
    https://api.render.com/deploy/srv-{{lower:20}}?key=$KEY

deno-personal-token:
  service: deno
  kind: personal access token
  anchor: ddp_
  pattern: 'ddp_(?![A-Za-z][a-z]{0,40}(?:[A-Z][a-z]{2,20}){0,15}\b)[0-9A-Za-z]{36,48}'
  unverified: true
  matches: |
    ddp_{{alnum:36}}
  ignores: |
    ddp_communicationHookForGradientAveraging

deno-organisation-token:
  service: deno
  kind: organisation token
  anchor: ddo_
  pattern: 'ddo_(?![A-Za-z][a-z]{0,40}(?:[A-Z][a-z]{2,20}){0,15}\b)[0-9A-Za-z]{36,48}'
  source: https://github.com/denoland/docs/blob/HEAD/subhosting/api/authentication.md
  matches: |
    ddo_{{alnum:36}}
  ignores: |
    ddo_{{alnum:8}}

scalingo-api-token:
  service: scalingo
  kind: API token
  anchor: tk-us-
  pattern: 'tk-us-(?![a-z_-]{20}|[A-Z_-]{20})[\w-]{48,64}'
  source: https://github.com/Scalingo/go-scalingo/blob/HEAD/README.md
  matches: |
    tk-us-{{base64url:48}}
  ignores: |
    tk-us-name-of-the-token-in-the-settings-of-the-team

tailscale-api-key:
  service: tailscale
  kind: API access token
  anchor: tskey-api-
  pattern: 'tskey-api-[0-9A-Za-z]{6,24}-[0-9A-Za-z]{16,80}'
  source: https://tailscale.com/docs/reference/key-prefixes.md
  matches: |
    tskey-api-k{{alnum:10}}CNTRL-{{alnum:33}}
  ignores: |
    tskey-api-k{{alnum:10}}CNTRL

tailscale-auth-key:
  service: tailscale
  kind: auth key
  anchor: tskey-auth-
  pattern: 'tskey-auth-[0-9A-Za-z]{6,24}-[0-9A-Za-z]{16,80}'
  source: https://tailscale.com/docs/reference/key-prefixes.md
  matches: |
    tskey-auth-k{{alnum:10}}CNTRL-{{alnum:33}}
  ignores: |
    tskey-auth-k{{alnum:10}}CNTRL

tailscale-client-key:
  service: tailscale
  kind: OAuth client secret
  anchor: tskey-client-
  pattern: 'tskey-client-[0-9A-Za-z]{6,24}-[0-9A-Za-z]{16,80}'
  source: https://tailscale.com/docs/reference/key-prefixes.md
  matches: |
    tskey-client-k{{alnum:10}}CNTRL-{{alnum:33}}
  ignores: |
    tskey-client-k{{alnum:10}}CNTRL

tailscale-scim-key:
  service: tailscale
  kind: SCIM key
  anchor: tskey-scim-
  pattern: 'tskey-scim-[0-9A-Za-z]{6,24}-[0-9A-Za-z]{16,80}'
  source: https://tailscale.com/docs/reference/key-prefixes.md
  matches: |
    tskey-scim-k{{alnum:10}}CNTRL-{{alnum:33}}
  ignores: |
    tskey-scim-k{{alnum:10}}CNTRL

tailscale-webhook-key:
  service: tailscale
  kind: webhook secret
  anchor: tskey-webhook-
  pattern: 'tskey-webhook-[0-9A-Za-z]{6,24}-[0-9A-Za-z]{16,80}'
  source: https://tailscale.com/docs/reference/key-prefixes.md
  matches: |
    tskey-webhook-k{{alnum:10}}CNTRL-{{alnum:33}}
  ignores: |
    tskey-webhook-k{{alnum:10}}CNTRL

netbird-access-token:
  service: netbird
  kind: personal access token
  anchor: nbp_
  pattern: 'nbp_(?![A-Za-z][a-z]{0,40}(?:[A-Z][a-z]{2,20}){0,15}\b)[0-9A-Za-z]{36}'
  source: https://github.com/netbirdio/netbird/blob/HEAD/management/server/auth/manager_test.go
  matches: |
    nbp_{{alnum:36}}
  ignores: |
    nbp_{{alnum:8}}

headscale-key:
  service: headscale
  kind: key
  anchor: hskey-api- hskey-auth-
  pattern: '(?:hskey-api-|hskey-auth-)(?![a-z_-]{20}|[A-Z_-]{20})[\w-]{60,100}'
  source: https://github.com/juanfont/headscale/blob/HEAD/hscontrol/db/oauth.go
  matches: |
    hskey-api-{{base64url:12}}-{{base64url:64}}
    hskey-auth-{{base64url:12}}-{{base64url:64}}
  ignores: |
    hskey-api-name-of-the-token-in-the-settings-of-the-team

defined-networking-api-key:
  service: defined-networking
  kind: API key
  anchor: dnkey-
  pattern: 'dnkey-[0-9A-Za-z]{26}-[0-9A-Za-z]{52}'
  unverified: true
  matches: |
    dnkey-{{base32:26}}-{{base32:52}}
  ignores: |
    dnkey-{{base32:26}}

# The key's number, and a secret with no mark.
truenas-api-key:
  service: truenas
  kind: API key
  anchor: '-'
  lead: 4
  gate: '[0-9]-[0-9a-f]{0,12}[g-zA-Z][0-9A-Za-z]{51,63}(?:[^0-9A-Za-z+/=\n]|(?m:$))'
  pattern: '(?<![_./+-])[1-9][0-9]{0,3}-(?=[0-9a-z]{0,40}[A-Z])(?=[0-9A-Z]{0,40}[a-z])[0-9A-Za-z]{64}(?![_/+=-])'
  guess: true
  source: https://github.com/truenas/api_client/blob/HEAD/truenas_api_client/auth_api_key.py
  matches: |
    1-{{alnum:64}}
    212-{{alnum:64}}
  ignores: |
    1-{{hex:64}}
    sha512-{{alnum:64}}

portainer-api-key:
  service: portainer
  kind: API key
  anchor: ptr_
  gate: 'ptr_[0-9A-Za-z+/]{43}='
  pattern: 'ptr_[0-9A-Za-z+/]{43}='
  reveal: generated
  source: https://github.com/portainer/portainer/blob/HEAD/api/apikey/service.go
  matches: |
    ptr_<<base64 {{bytes:32}}>>
  ignores: |
    ptr_offset=4

pterodactyl-api-key:
  service: pterodactyl
  kind: API key
  anchor: ptla_ ptlc_
  pattern: 'ptl[ac]_[0-9A-Za-z]{43}'
  source: https://github.com/pterodactyl/panel/blob/HEAD/app/Models/ApiKey.php
  matches: |
    ptla_{{alnum:43}}
    ptlc_{{alnum:43}}
  ignores: |
    ptlc_{{alnum:11}}

gitpod-personal-access-token:
  service: gitpod
  kind: personal access token
  anchor: gitpod_pat_
  pattern: 'gitpod_pat_[0-9A-Za-z_-]{43}\.[0-9A-Za-z]{40}'
  source: https://github.com/gitpod-io/gitpod/blob/HEAD/components/public-api-server/pkg/auth/personal_access_token.go
  matches: |
    gitpod_pat_{{base64url:43}}.{{alnum:40}}
  ignores: |
    gitpod_pat_signature.value
