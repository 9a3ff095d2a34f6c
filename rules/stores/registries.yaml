npm:
  service: npm
  paths: [~/.npmrc, '{config}/npm/npmrc', $XDG_CONFIG_HOME/.npmrc, $PREFIX/etc/npmrc, $NPM_CONFIG_PREFIX/etc/npmrc, $npm_config_prefix/etc/npmrc, $NPM_CONFIG_GLOBALCONFIG, $npm_config_globalconfig, /etc/npmrc, /usr/etc/npmrc, /usr/local/etc/npmrc, '{appdata}/npm/etc/npmrc']
  moved: [$NPM_CONFIG_USERCONFIG, $npm_config_userconfig]
  files: [.npmrc]
  content: [':_password=', ':_auth=']
  format: npmrc
  needs: '*/cafile|*/certfile|*/keyfile'
  keys: &npmrc |
    registry token: at={host} secret=_authToken pair=_auth keep_entry=true
    registry password: at={host} when=_password user=username base64=_password keep_entry=true
    token helper: at={host} helper=tokenHelper keep_entry=true
    client certificate: at={host} file=keyfile keep_entry=true

pnpm:
  service: npm
  paths: ['{config}/pnpm/rc', '{config}/pnpm/auth.ini', ~/Library/Preferences/pnpm/rc, ~/Library/Preferences/pnpm/auth.ini, '{localappdata}/pnpm/config/rc', '{localappdata}/pnpm/config/auth.ini', $PNPM_CONFIG_NPMRC_AUTH_FILE, $pnpm_config_npmrc_auth_file]
  moved: [$PNPM_CONFIG_HOME/auth.ini]
  format: npmrc
  needs: '*/cafile|*/certfile|*/keyfile'
  keys: *npmrc

pnpm-settings:
  service: npm
  paths: ['{config}/pnpm/config.yaml', ~/Library/Preferences/pnpm/config.yaml, '{localappdata}/pnpm/config/config.yaml']
  moved: [$PNPM_CONFIG_HOME/config.yaml]
  format: yaml
  keys: |
    registry token: at=_auth/{host}/* secret=authToken
  variables: [pnpm_config__auth, PNPM_CONFIG__AUTH]
  variable_keys: |
    registry token: at=pnpm_config__auth/{host}/* secret=authToken

yarn-classic:
  service: npm
  paths: [~/.yarnrc]
  files: [.yarnrc]
  format: npmrc
  needs: '*/cafile|*/certfile|*/keyfile'
  keys: *npmrc

yarn:
  service: npm
  paths: [~/.yarnrc.yml]
  files: [.yarnrc.yml]
  format: yaml
  needs: httpsCaFilePath|caFilePath
  keys: |
    registry token: at=.|npmScopes/{profile} host=npmRegistryServer|npmPublishRegistry secret=npmAuthToken pair=npmAuthIdent keep_entry=true
    registry token: at=npmRegistries/{host} secret=npmAuthToken pair=npmAuthIdent keep_entry=true
  variables: [YARN_NPM_AUTH_IDENT]
  variable_keys: |
    registry password: at=YARN_NPM_AUTH_IDENT host=$YARN_NPM_REGISTRY_SERVER pair=.

bun:
  service: npm
  paths: [~/.bunfig.toml, $XDG_CONFIG_HOME/.bunfig.toml]
  files: [bunfig.toml, .bunfig.toml]
  format: toml
  keys: |
    registry token: at=install/registry|install/scopes/{profile} host=url user=username secret=token|password url=.|url keep_entry=true

twine:
  service: pypi
  paths: [~/.pypirc]
  files: [.pypirc]
  format: configparser
  needs: '*/ca_cert|*/client_cert'
  keys: |
    upload credential: at={profile} host=repository user=username~^(?!__token__) secret=password active=$TWINE_REPOSITORY|"pypi"
    keyring login: at={profile} host=repository user=username~^(?!__token__) when=username unless=password

pip:
  service: pypi
  paths: ['{config}/pip/pip.conf', ~/.pip/pip.conf, '{support}/pip/pip.conf', '{appdata}/pip/pip.ini', ~/pip/pip.ini, /etc/pip.conf, /etc/xdg/pip/pip.conf, $VIRTUAL_ENV/pip.conf, $VIRTUAL_ENV/pip.ini, $PIP_CONFIG_FILE]
  files: [pip.conf, pip.ini]
  format: configparser
  needs: '*/cert|*/client-cert'
  keys: |
    index credential: at=* url=index-url|extra-index-url|find-links keep_entry=true
  variables: [PIP_, UV_, POETRY_]
  variable_keys: |
    index credential: at=*INDEX* url=.
    upload credential: at=POETRY_PYPI_TOKEN_{profile} secret=.

uv:
  service: pypi
  paths: ['{data}/uv/credentials/credentials.toml', '{appdata}/uv/data/credentials/credentials.toml', '{appdata}/uv/credentials/credentials.toml']
  moved: [$UV_CREDENTIALS_DIR/credentials.toml]
  files: [uv/credentials/credentials.toml]
  format: toml
  keys: |
    index credential: at=credential host=service user=username~^(?!__token__) secret=password|token

uv-settings:
  service: pypi
  paths: ['{config}/uv/uv.toml', '{appdata}/uv/uv.toml', $UV_CONFIG_FILE]
  format: toml
  keys: |
    index credential: at=.|pip url=index/url|index-url|extra-index-url|publish-url keep_entry=true

poetry:
  service: pypi
  paths: ['{config}/pypoetry/auth.toml', '{support}/pypoetry/auth.toml', ~/Library/Preferences/pypoetry/auth.toml, '{appdata}/pypoetry/auth.toml']
  moved: [$POETRY_CONFIG_DIR/auth.toml]
  files: [pypoetry/auth.toml]
  content: ['[http-basic.']
  format: toml
  keys: |
    upload credential: at=pypi-token/{profile} secret=. active="pypi" logout="poetry config --unset pypi-token.{profile}"
    index credential: at=http-basic/{profile} user=username secret=password active="{profile}" logout="poetry config --unset http-basic.{profile}"
    keyring login: at=http-basic/{profile} user=username when=username unless=password active="{profile}" logout="poetry config --unset http-basic.{profile}"
    client certificate: at=certificates/{profile} file=client-cert active="{profile}"

cargo:
  service: crates-io
  paths: [~/.cargo/credentials.toml, ~/.cargo/credentials, ~/.cargo/config.toml, ~/.cargo/config]
  moved: [$CARGO_HOME/credentials.toml, $CARGO_HOME/credentials, $CARGO_HOME/config.toml, $CARGO_HOME/config]
  files: [.cargo/credentials.toml, .cargo/credentials, .cargo/config.toml, .cargo/config]
  format: toml
  keys: |
    registry token: at=registry secret=token logout="cargo logout" keep_entry=true
    registry token: at=registries/{profile} secret=token|secret-key~^(?:Bearer\s|Basic\s)?(.+) active="{profile}" logout="cargo logout --registry {profile}" keep_entry=true
    credential provider: at=registry|registries/{profile} helper=credential-provider|global-credential-providers~^(?!cargo:token$) keep_entry=true

rubygems:
  service: rubygems
  paths: [~/.gem/credentials, '{data}/gem/credentials']
  files: [gem/credentials, .gem/credentials]
  format: yaml
  keys: |
    API key: at=:{profile} secret=.~^(?:Bearer\s)?(.+) active="rubygems_api_key"
    API key: at={host} unless="{host}"~^: secret=.~^(?:Bearer\s)?(.+)

gemrc:
  service: rubygems
  paths: [~/.gemrc, '{config}/gem/gemrc', '$GEMRC[]']
  format: yaml
  keys: |
    source credential: url=:sources|sources

# A setting and a host are both names with dots. Where a name could be either, the value decides.
bundler:
  service: rubygems
  paths: [~/.bundle/config, $BUNDLE_APP_CONFIG/config]
  moved: [$BUNDLE_CONFIG, $BUNDLE_USER_CONFIG, $BUNDLE_USER_HOME/config]
  files: [.bundle/config]
  format: yaml
  keys: &bundler |
    source credential: at=BUNDLE_{host} dot="__" pair=. when="{host}"~^(?!(?:build|local|mirror)__|gem__(?:[a-z]+_)?[a-z]+$|.*:).*[^_]__[^_] logout="bundle config unset {host}"
    source credential: at=BUNDLE_{host} dot="__" pair=.~^[\w.%@+-]+:[^\s/\\]+$ when="{host}"~^(?:(?:build|local|mirror|gem)__[^:]+|(?!(?:with|without|only|im\w+|tag)$)[a-z\d]+(?:___[a-z\d]+)*)$ logout="bundle config unset {host}"
    mirror credential: at=BUNDLE_MIRROR__* url=.
    source credential: at=BUNDLE_HTTP{url} host="{url}"~//([^/]+) dot="__" pair=. when="{url}"~^S?://
  variables: [BUNDLE_]
  variable_keys: *bundler

maven:
  service: maven
  paths: [~/.m2/settings.xml, ~/.m2/settings-security.xml, $MAVEN_HOME/conf/settings.xml, $M2_HOME/conf/settings.xml, /etc/maven/settings.xml]
  files: [.m2/settings.xml, .mvn/settings.xml]
  content: [maven.apache.org/SETTINGS]
  stock: [proxypass, repopwd]
  format: xml
  keys: |
    server password: at=servers/server|proxies/proxy profile=id host=host user=username secret=password|passphrase~^(?!.*(?<!\$)\{[^{}]{20,}\}) active="{profile}"
    encrypted server password: at=servers/server|proxies/proxy profile=id host=host user=username secret=password|passphrase~(?<!\$)\{([^{}]{20,})\} active="{profile}"
    server header: at=servers/server profile=id secret=configuration/httpHeaders/property/value|configuration/httpConfiguration/*/headers/property/value~^(?:\w+\s)?(?!application/|\S*/\d+\.\d)(\S{16,})$ active="{profile}"
    master password: profile="master" secret=master~(?<!\$)\{([^{}]+)\} active="{profile}"

gradle:
  service: gradle
  paths: [~/.gradle/gradle.properties]
  moved: [$GRADLE_USER_HOME/gradle.properties]
  files: [gradle.properties]
  format: properties
  keys: |
    password: at={name}Password profile="{name}"~(.*[^._]) service="{profile}" user=/{name}Username|/{name}User secret=. active="{profile}"
    header token: at={profile}AuthHeaderValue service="{profile}" secret=.~^(?:\w+\s)?(.+) active="{profile}"
  variables: [ORG_GRADLE_PROJECT_]
  variable_keys: |
    header token: at=ORG_GRADLE_PROJECT_{profile}AuthHeaderValue service="{profile}" secret=.~^(?:\w+\s)?(.+)

nuget:
  service: nuget
  paths: [~/.nuget/NuGet/NuGet.Config, '{config}/NuGet/NuGet.Config', '{appdata}/NuGet/NuGet.Config', ~/.nuget/NuGet/config/*onfig, ~/.nuget/config/*onfig, '{config}/NuGet/config/*onfig', '{appdata}/NuGet/config/*onfig']
  moved: [$DOTNET_CLI_HOME/.nuget/NuGet/NuGet.Config]
  files: [nuget.config]
  format: xml
  keys: |
    feed password: at=packageSourceCredentials/{profile} host=/packageSources/{profile} user=Username secret=ClearTextPassword active="{profile}" logout="dotnet nuget remove source {profile}"
    encrypted feed password: at=packageSourceCredentials/{profile} host=/packageSources/{profile} when=Password user=Username secret=Password active="{profile}" logout="dotnet nuget remove source {profile}"
    encrypted API key: at=apikeys/{host} secret=.
  variables: [NuGetPackageSourceCredentials_]
  variable_keys: |
    feed password: at=NuGetPackageSourceCredentials_{profile} user=.~Username=([^;]+) secret=.~Password=([^;]+)

composer:
  service: packagist
  paths: [~/.composer/auth.json, '{config}/composer/auth.json', '{appdata}/Composer/auth.json']
  moved: [$COMPOSER_HOME/auth.json]
  content: ['"http-basic":']
  format: json
  keys: |
    repository credential: at=http-basic/{host}|bearer/{host} user=username secret=password|.
    token: at=github-oauth/{host}|gitlab-oauth/{host}|gitlab-token/{host}|forgejo-token/{host} service="{host}" secret=.|token
    OAuth consumer: at=bitbucket-oauth/{host} service="{host}" key_id=consumer-key secret=consumer-secret parts=access-token

helm:
  service: helm
  paths: ['{config}/helm/repositories.yaml', ~/Library/Preferences/helm/repositories.yaml, '{appdata}/helm/repositories.yaml']
  moved: [$HELM_REPOSITORY_CONFIG, $HELM_CONFIG_HOME/repositories.yaml]
  content: [pass_credentials_all]
  format: yaml
  needs: repositories/caFile|repositories/certFile
  keys: |
    repository password: at=repositories profile=name host=url user=username secret=password url=url active="{profile}" logout="helm repo remove {profile}" keep_entry=true
    client certificate: at=repositories profile=name host=url file=keyFile active="{profile}" keep_entry=true

ansible-galaxy:
  service: ansible
  paths: [~/.ansible/galaxy_token]
  moved: [$ANSIBLE_GALAXY_TOKEN_PATH, $ANSIBLE_HOME/galaxy_token]
  format: yaml
  keys: |
    Galaxy token: secret=token|.
