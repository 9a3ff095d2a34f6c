# Package and image registries.
# A leading (?!...) turns away words and identifiers, which a random body never spells.

npm-access-token:
  service: npm
  kind: access token
  anchor: npm_
  pattern: 'npm_[0-9A-Za-z]{36}'
  checksum: crc32-base62
  source: https://github.blog/security/announcing-npms-new-access-token-format/
  matches: |
    npm_{{crc32-base62:30}}
  ignores: |
    npm_config_registry
    npm_{{alnum:20}}

npm-legacy-token:
  service: npm
  kind: legacy token
  anchor: ':_authToken='
  lead: 310
  pattern: '//(?P<host>[\w.-]{1,100})(?::\d{1,5})?(?:/[\w@%./-]{0,200})?:_authToken=[ \t]{0,8}["'']?(?P<secret>(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}))'
  source: https://github.com/npm/documentation/blob/HEAD/content/cli/v8/configuring-npm/npmrc.mdx
  matches: |
    //registry.npmjs.org/:_authToken=[[{{uuid}}]]
  ignores: |
    //registry.npmjs.org/:_authToken=${NPM_TOKEN}

# A macaroon in base64url, whose first field names the index.
pypi-api-token:
  service: pypi
  kind: API token
  anchor: pypi-AgEIcHlwaS5vcmc
  pattern: 'pypi-AgEIcHlwaS5vcmc[\w-]{50,4000}'
  reveal: pypi
  source: https://github.com/pypi/warehouse/blob/HEAD/warehouse/macaroons/services.py
  matches: |
    pypi-<<base64url \x02\x01\x08pypi.org\x02\x24{{uuid}}\x00\x02\x2a[3,"{{uuid}}"]\x00\x00\x06\x20{{bytes:32}}>>
  ignores: |
    pypi-AgEIcHlwaS5vcmc{{alnum:8}}

testpypi-api-token:
  service: testpypi
  kind: API token
  anchor: pypi-AgENdGVzdC5weXBpLm9yZw
  pattern: 'pypi-AgENdGVzdC5weXBpLm9yZw[\w-]{50,4000}'
  reveal: pypi
  source: https://github.com/pypi/warehouse/blob/HEAD/warehouse/macaroons/services.py
  matches: |
    pypi-<<base64url \x02\x01\x0dtest.pypi.org\x02\x24{{uuid}}\x00\x02\x2a[3,"{{uuid}}"]\x00\x00\x06\x20{{bytes:32}}>>
  ignores: |
    pypi-AgENdGVzdC5weXBpLm9yZw{{alnum:8}}

rubygems-api-key:
  service: rubygems
  kind: API key
  anchor: rubygems_
  pattern: 'rubygems_[0-9a-f]{48}'
  source: https://github.com/rubygems/guides/blob/HEAD/rubygems-org-api.md
  matches: |
    rubygems_{{hex:48}}
  ignores: |
    rubygems_version

crates-api-token:
  service: crates-io
  kind: API token
  anchor: cio
  gate: 'cio[0-9A-Za-z]{32}'
  pattern: '(?<![+/])cio(?![A-Za-z][a-z]{0,40}(?:[A-Z][a-z]{2,20}){0,15}\b)[0-9A-Za-z]{32}(?![+/=])'
  source: https://github.com/rust-lang/crates.io/blob/HEAD/crates/crates_io_database/src/utils/token.rs
  matches: |
    cio{{alnum:32}}
  ignores: |
    cio{{alnum:20}}
    suspicious{{alnum:30}}

crates-publishing-token:
  service: crates-io
  kind: trusted publishing token
  anchor: cio_tp_
  pattern: 'cio_tp_[0-9A-Za-z]{32}'
  rotates: true
  source: https://github.com/rust-lang/crates.io/blob/HEAD/crates/crates_io_trustpub/src/access_token.rs
  matches: |
    cio_tp_{{alnum:32}}
  ignores: |
    cio_tp_{{alnum:8}}

nuget-api-key:
  service: nuget
  kind: API key
  anchor: oy2
  pattern: 'oy2[0-9a-z]{43}'
  source: https://github.com/NuGet/NuGetGallery/blob/HEAD/tests/NuGetGallery.Facts/Authentication/AuthenticationServiceFacts.cs
  matches: |
    oy2{{lower:43}}
  ignores: |
    oy2{{alnum:8}}

jsr-access-token:
  service: jsr
  kind: access token
  anchor: jsrp_ jsrd_ jsrw_
  pattern: '(?:jsrp_|jsrd_|jsrw_)[0-9A-Za-z]{35}'
  source: https://github.com/jsr-io/jsr/blob/HEAD/frontend/docs/api.md
  matches: |
    jsrp_{{alnum:35}}
    jsrd_{{alnum:35}}
    jsrw_{{alnum:35}}
  ignores: |
    jsrp_{{alnum:8}}

clojars-deploy-token:
  service: clojars
  kind: deploy token
  anchor: CLOJARS_
  pattern: 'CLOJARS_[0-9a-z]{60}'
  source: https://github.com/clojars/clojars-web/blob/HEAD/src/clojars/db.clj
  matches: |
    CLOJARS_{{hex:60}}
  ignores: |
    CLOJARS_PASSWORD

packagist-token:
  service: packagist
  kind: repository token
  anchor: packagist_ort_ packagist_out_ packagist_uut_ packagist_cut_
  pattern: '(?:packagist_ort_|packagist_out_|packagist_uut_|packagist_cut_)[0-9a-f]{68}'
  unverified: true
  matches: |
    packagist_ort_{{hex:68}}
    packagist_out_{{hex:68}}
    packagist_uut_{{hex:68}}
    packagist_cut_{{hex:68}}
  ignores: |
    packagist_ort_{{alnum:8}}

packagist-api-secret:
  service: packagist
  kind: API secret
  anchor: packagist_acs_
  pattern: 'packagist_acs_[0-9a-f]{40,100}'
  unverified: true
  matches: |
    packagist_acs_{{hex:72}}
  ignores: |
    packagist_acs_{{alnum:8}}

open-vsx-access-token:
  service: open-vsx
  kind: access token
  anchor: ovsxat_ ovsxp_
  pattern: '(?:ovsxat_|ovsxp_)(?![a-z_-]{20}|[A-Z_-]{20})[\w-]{36,64}'
  unverified: true
  matches: |
    ovsxat_{{uuid}}
    ovsxp_{{uuid}}
    ovsxat_{{alnum:43}}
  ignores: |
    ovsxat_name_of_the_token_in_the_settings_of_the_team

docker-personal-token:
  service: docker
  kind: personal access token
  anchor: dckr_pat_
  pattern: 'dckr_pat_(?![a-z_-]{20}|[A-Z_-]{20})[\w-]{24,64}'
  unverified: true
  matches: |
    dckr_pat_{{base64url:27}}
  ignores: |
    dckr_pat_name_of_the_token_in_the_settings_of_the_team

docker-organisation-token:
  service: docker
  kind: organisation access token
  anchor: dckr_oat_
  pattern: 'dckr_oat_(?![a-z_-]{20}|[A-Z_-]{20})[\w-]{24,64}'
  unverified: true
  matches: |
    dckr_oat_{{base64url:32}}
  ignores: |
    dckr_oat_name_of_the_token_in_the_settings_of_the_team

azure-container-registry-key:
  service: azure
  kind: container registry key
  anchor: '+ACR'
  lead: 42
  pattern: '(?<![+/])[0-9A-Za-z+/]{42}\+ACR[A-D][0-9A-Za-z+/]{5}(?![+/])'
  unverified: true
  matches: |
    {{base64:42}}+ACRC{{base64:5}}
  ignores: |
    {{base64:12}}+ACRC{{base64:5}}

artifactory-api-key:
  service: artifactory
  kind: API key
  anchor: AKCp
  pattern: '(?<![+/])AKCp[0-9A-Za-z]{9,100}(?![+/=])'
  source: https://github.com/jfrog/jfrog-client-go/blob/HEAD/http/httpclient/client.go
  matches: |
    AKCp{{alnum:69}}
  ignores: |
    AKCp{{alnum:4}}
    {{base64:20}}/AKCp{{alnum:30}}+{{base64:20}}

# The prefix is "reftkn:" in base64.
artifactory-reference-token:
  service: artifactory
  kind: reference token
  anchor: cmVmdGtuOj
  pattern: 'cmVmdGtuOj[0-9A-Za-z]{50,80}'
  unverified: true
  matches: |
    <<base64 reftkn:01:{{digits:10}}:{{alnum:27}}>>
  ignores: |
    cmVmdGtuOj{{alnum:8}}

# Artifactory takes the encrypted form in place of the password. The prefixes are weak, so the
# value must stand alone and not have the length of a wrapped line of base64.
artifactory-credential:
  service: artifactory
  kind: encrypted password or key
  anchor: A
  gate: 'A(?:P[0-9A-F]|KC)[0-9A-Za-z]{10}'
  pattern: '(?<![^\s=:"''>])A(?=[A-Z0-9]{0,55}[a-z])(?![A-Z]{1,6}[a-z]{2,20}(?:[A-Z][a-z]{1,20}){0,15}\d{0,3}\b)(?:P[0-9A-F][0-9A-Za-z]{10,53}|KC(?!p)(?:[0-9A-Za-z]{70}|[0-9A-Za-z]{10,53}))(?![^\s@"''<\\,;])'
  unverified: true
  matches: |
    password=[[AP6{{alnum:24}}]]
    "[[APB{{alnum:35}}]]"
    key: [[AKC7{{alnum:69}}]]
  ignores: |
    APACHE2LICENSEVERSION
    APACRegionSettingsProviderFactory
    {{base64:20}}+AP6{{alnum:24}}/{{base64:20}}

# Cloudsmith's source shows the prefix and not the length.
cloudsmith-api-key:
  service: cloudsmith
  kind: API key
  anchor: csa_
  pattern: 'csa_[0-9A-Za-z]{24,64}'
  reveal: generated
  source: https://github.com/cloudsmith-io/cloudsmith-cli/blob/HEAD/cloudsmith_cli/core/tests/test_config.py
  matches: |
    csa_{{alnum:36}}
    csa_{{hex:40}}
  ignores: |
    csa_resolved
    csa_cloudSecurityAllianceControls

modrinth-personal-access-token:
  service: modrinth
  kind: personal access token
  anchor: mrp_
  pattern: 'mrp_[0-9A-Za-z]{60}'
  source: https://github.com/modrinth/code/blob/HEAD/apps/labrinth/src/routes/internal/pats.rs
  matches: |
    mrp_{{alnum:60}}
  ignores: |
    mrp_production
