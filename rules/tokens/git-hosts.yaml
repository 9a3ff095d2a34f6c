# Git hosts and code search. GitHub's tokens are in core.yaml.
# A leading (?!...) turns away words and identifiers, which a random body never spells.

# Personal, project and group tokens look alike. Routable ones end in a length and a checksum.
gitlab-access-token:
  service: gitlab
  kind: access token
  anchor: glpat-
  pattern: 'glpat-(?![a-z_-]{20}|[A-Z_-]{20})[\w-]{20,300}(?:(?:\.[0-9a-z]{2})?\.[0-9a-z]{9}(?![0-9A-Za-z]))?'
  reveal: gitlab
  source: https://github.com/gitlabhq/gitlabhq/blob/HEAD/doc/security/tokens/_index.md
  matches: |
    glpat-{{base64url:20}}
    glpat-{{base64url:35}}.01.0z{{lower:7}}
    glpat-{{base64url:35}}.0z{{lower:7}}
  ignores: |
    glpat-name-of-the-token-in-the-settings-of-the-team

gitlab-deploy-token:
  service: gitlab
  kind: deploy token
  anchor: gldt-
  pattern: 'gldt-(?![a-z_-]{20}|[A-Z_-]{20})[\w-]{20,300}'
  source: https://github.com/gitlabhq/gitlabhq/blob/HEAD/doc/security/tokens/_index.md
  matches: |
    gldt-{{base64url:20}}
  ignores: |
    gldt-name-of-the-token-in-the-settings-of-the-team

gitlab-runner-token:
  service: gitlab
  kind: runner token
  anchor: glrt- glrtr-
  pattern: '(?:glrt-|glrtr-)(?![a-z_-]{20}|[A-Z_-]{20})[\w-]{20,300}(?:(?:\.[0-9a-z]{2})?\.[0-9a-z]{9}(?![0-9A-Za-z]))?'
  reveal: gitlab
  source: https://github.com/gitlabhq/gitlabhq/blob/HEAD/doc/security/tokens/_index.md
  matches: |
    glrt-{{base64url:20}}
    glrtr-{{base64url:20}}
    glrt-t1_{{base64url:20}}
    glrt-{{base64url:50}}.01.1e{{lower:7}}
  ignores: |
    glrt-name-of-the-token-in-the-settings-of-the-team

gitlab-runner-registration-token:
  service: gitlab
  kind: runner registration token
  anchor: GR1348941
  pattern: 'GR1348941(?![a-z_-]{20}|[A-Z_-]{20})[\w-]{20,300}'
  unverified: true
  matches: |
    GR1348941{{base64url:20}}
  ignores: |
    GR1348941name-of-the-token-in-the-settings-of-the-team

gitlab-job-token:
  service: gitlab
  kind: CI job token
  anchor: glcbt-
  pattern: 'glcbt-(?![a-z_-]{20}|[A-Z_-]{20})[\w-]{20,500}(?:\.eyJ[\w-]{20,4000}\.[\w-]{20,1400})?'
  rotates: true
  source: https://github.com/gitlabhq/gitlabhq/blob/HEAD/doc/security/tokens/_index.md
  matches: |
    glcbt-64_{{base64url:20}}
    glcbt-<<base64url {"kid":"{{base64url:43}}","alg":"RS256"}>>.<<base64url {"jti":"{{uuid}}"}>>.{{base64url:342}}
  ignores: |
    glcbt-name-of-the-token-in-the-settings-of-the-team

gitlab-trigger-token:
  service: gitlab
  kind: pipeline trigger token
  anchor: glptt-
  pattern: 'glptt-(?![a-z_-]{20}|[A-Z_-]{20})[\w-]{20,300}'
  source: https://github.com/gitlabhq/gitlabhq/blob/HEAD/doc/security/tokens/_index.md
  matches: |
    glptt-{{hex:40}}
    glptt-{{base64url:20}}
  ignores: |
    glptt-name-of-the-token-in-the-settings-of-the-team

gitlab-oauth-secret:
  service: gitlab
  kind: OAuth application secret
  anchor: gloas-
  pattern: 'gloas-(?![a-z_-]{20}|[A-Z_-]{20})[\w-]{20,300}'
  source: https://github.com/gitlabhq/gitlabhq/blob/HEAD/doc/security/tokens/_index.md
  matches: |
    gloas-{{hex:64}}
  ignores: |
    gloas-name-of-the-token-in-the-settings-of-the-team

gitlab-agent-token:
  service: gitlab
  kind: Kubernetes agent token
  anchor: glagent-
  pattern: 'glagent-(?![a-z_-]{20}|[A-Z_-]{20})[\w-]{20,1024}(?:(?:\.[0-9a-z]{2})?\.[0-9a-z]{9}(?![0-9A-Za-z]))?'
  reveal: gitlab
  source: https://github.com/gitlabhq/gitlabhq/blob/HEAD/doc/security/tokens/_index.md
  matches: |
    glagent-{{base64url:50}}
  ignores: |
    glagent-name-of-the-token-in-the-settings-of-the-team

gitlab-feed-token:
  service: gitlab
  kind: feed token
  anchor: glft-
  pattern: 'glft-(?![a-z_-]{20}|[A-Z_-]{20})[\w-]{20,300}'
  source: https://github.com/gitlabhq/gitlabhq/blob/HEAD/doc/security/tokens/_index.md
  matches: |
    glft-{{base64url:20}}
  ignores: |
    glft-name-of-the-token-in-the-settings-of-the-team

gitlab-mail-token:
  service: gitlab
  kind: incoming mail token
  anchor: glimt-
  pattern: 'glimt-(?:(?![a-z_-]{20}|[A-Z_-]{20})[\w-]{20,300}|[a-z]{20}[0-9a-z]{0,8})'
  source: https://github.com/gitlabhq/gitlabhq/blob/HEAD/doc/security/tokens/_index.md
  matches: |
    glimt-{{lower:25}}
  ignores: |
    glimt-name-of-the-token-in-the-settings-of-the-team

gitlab-scim-token:
  service: gitlab
  kind: SCIM token
  anchor: glsoat-
  pattern: 'glsoat-(?![a-z_-]{20}|[A-Z_-]{20})[\w-]{20,300}'
  source: https://github.com/gitlabhq/gitlabhq/blob/HEAD/doc/security/tokens/_index.md
  matches: |
    glsoat-{{base64url:20}}
  ignores: |
    glsoat-name-of-the-token-in-the-settings-of-the-team

gitlab-feature-flags-token:
  service: gitlab
  kind: feature flags client token
  anchor: glffct-
  pattern: 'glffct-(?![a-z_-]{20}|[A-Z_-]{20})[\w-]{20,300}'
  source: https://github.com/gitlabhq/gitlabhq/blob/HEAD/doc/security/tokens/_index.md
  matches: |
    glffct-{{base64url:20}}
  ignores: |
    glffct-name-of-the-token-in-the-settings-of-the-team

gitlab-workspace-token:
  service: gitlab
  kind: workspace token
  anchor: glwt-
  pattern: 'glwt-(?![a-z_-]{20}|[A-Z_-]{20})[\w-]{20,300}'
  source: https://github.com/gitlabhq/gitlabhq/blob/HEAD/doc/security/tokens/_index.md
  matches: |
    glwt-{{base64url:20}}
  ignores: |
    glwt-name-of-the-token-in-the-settings-of-the-team

gitlab-session-cookie:
  service: gitlab
  kind: session cookie
  anchor: '_gitlab_session='
  pattern: '_gitlab_session=(?P<secret>(?:[\w-]{1,40}-)?[0-9a-f]{32})'
  rotates: true
  source: https://github.com/gitlabhq/gitlabhq/blob/HEAD/doc/security/tokens/_index.md
  matches: |
    _gitlab_session=[[{{hex:32}}]]
  ignores: |
    _gitlab_session={{alnum:8}}

bitbucket-app-password:
  service: bitbucket
  kind: app password
  anchor: ATBB
  pattern: 'ATBB[0-9A-Za-z]{24}[0-9A-F]{8}'
  unverified: true
  matches: |
    ATBB{{alnum:24}}{{HEX:8}}
  ignores: |
    ATBB{{alnum:8}}

bitbucket-access-token:
  service: bitbucket
  kind: access token
  anchor: ATCTT3
  pattern: 'ATCTT3[\w=-]{100,400}'
  unverified: true
  matches: |
    ATCTT3xFfGN0{{base64url:171}}={{HEX:8}}
  ignores: |
    ATCTT3{{alnum:8}}

bitbucket-data-center-token:
  service: bitbucket
  kind: data center access token
  anchor: BBDC-
  pattern: 'BBDC-[0-9A-Za-z+/]{40,64}'
  unverified: true
  matches: |
    BBDC-{{base64:44}}
  ignores: |
    BBDC-{{HEX:4}}-{{HEX:12}}

azure-devops-access-token:
  service: azure-devops
  kind: personal access token
  anchor: JQQJ9
  lead: 52
  pattern: '[0-9A-Za-z]{52}JQQJ9[9DH][0-9A-Za-z]{18}AZDO[0-9A-Za-z]{4}'
  unverified: true
  matches: |
    {{alnum:52}}JQQJ99BA{{alnum:16}}AZDO{{alnum:4}}
  ignores: |
    {{alnum:52}}JQQJ99BA{{alnum:16}}ACOG{{alnum:4}}

gitea-oauth-secret:
  service: gitea
  kind: OAuth application secret
  anchor: gto_
  pattern: 'gto_[a-z2-7]{52}'
  unverified: true
  matches: |
    gto_{{base32-lower:52}}
  ignores: |
    gto_{{alnum:8}}

sourcegraph-access-token:
  service: sourcegraph
  kind: access token
  anchor: sgp_ sgph_
  pattern: 'sgph?_(?:[0-9A-Za-z]{1,32}_)?[0-9A-Fa-f]{40}'
  source: https://github.com/sourcegraph/src-cli/blob/HEAD/lib/accesstoken/personal_access_token.go
  matches: |
    sgp_{{hex:16}}_{{hex:40}}
    sgp_local_{{hex:40}}
    sgp_{{hex:40}}
    sgph_{{alnum:10}}_{{HEX:40}}
  ignores: |
    sgp_{{alnum:8}}

sourcegraph-gateway-token:
  service: sourcegraph
  kind: gateway token
  anchor: sgd_ slk_
  pattern: '(?:sgd_|slk_)[0-9a-f]{64}'
  unverified: true
  matches: |
    sgd_{{hex:64}}
    slk_{{hex:64}}
  ignores: |
    sgd_{{alnum:8}}
