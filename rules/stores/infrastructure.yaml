terraform:
  service: terraform
  paths: [~/.terraform.d/*.tfrc.json, '{appdata}/terraform.d/*.tfrc.json', '{config}/opentofu/*.tfrc.json']
  files: [credentials.tfrc.json]
  format: json
  keys: |
    API token: at=credentials/{host} secret=token logout="terraform logout {host}"
  variables: [TF_TOKEN_]
  variable_keys: |
    API token: at=TF_TOKEN_{host} dot="_" secret=.

terraform-settings:
  service: terraform
  paths: [~/.terraformrc, ~/.terraform.d/*.tfrc, ~/.tofurc, '{config}/opentofu/tofurc', '{appdata}/terraform.rc', '{appdata}/terraform.d/*.tfrc', '{appdata}/tofu.rc']
  moved: [$TF_CLI_CONFIG_FILE, $TERRAFORM_CONFIG]
  files: [.terraformrc, terraform.rc]
  format: hcl
  keys: |
    API token: at=credentials/{host} secret=token
    credentials helper: at=credentials_helper/{profile} helper="{profile}"

vault:
  service: vault
  paths: [~/.vault-token]
  files: [.vault-token]
  format: lines
  keys: |
    token: secret=.

vault-settings:
  service: vault
  paths: [~/.vault]
  moved: [$VAULT_CONFIG_PATH]
  format: hcl
  keys: |
    token helper: helper=token_helper

pulumi:
  service: pulumi
  paths: [~/.pulumi/credentials.json]
  moved: [$PULUMI_CREDENTIALS_PATH/credentials.json, $PULUMI_HOME/credentials.json]
  files: [.pulumi/credentials.json]
  format: json
  keys: |
    access token: at=accessTokens/{host}|accounts/{host}/accessToken principal=/accounts/{host}/username secret=. refresh=/accounts/{host}/refreshToken active=$PULUMI_BACKEND_URL|/current
    encrypted login: when=/$pulumiSecureStore logout="pulumi logout --all"

pgpass:
  service: postgres
  paths: [~/.pgpass, '{appdata}/postgresql/pgpass.conf']
  moved: [$PGPASSFILE]
  files: [.pgpass, pgpass.conf]
  code: pgpass
  copy: pgpass

pg-service:
  service: postgres
  paths: [~/.pg_service.conf, '{appdata}/postgresql/.pg_service.conf', $PGSYSCONFDIR/pg_service.conf, /etc/postgresql-common/pg_service.conf]
  moved: [$PGSERVICEFILE]
  files: [.pg_service.conf, pg_service.conf]
  format: libpq
  needs: '*/sslrootcert|*/sslcert'
  keys: |
    password: at={profile} host=host|hostaddr principal=user secret=password active=$PGSERVICE keep_entry=true
    password file: at={profile} host=host|hostaddr principal=user file=passfile unless=password active=$PGSERVICE keep_entry=true
    client certificate: at={profile} host=host|hostaddr principal=user file=sslkey parts=sslpassword active=$PGSERVICE keep_entry=true

# Key files that a tool uses with no entry to name them.
client-keys:
  paths: [~/.postgresql/postgresql.key, '{appdata}/postgresql/postgresql.key', $PGSSLKEY, $OCI_CLI_KEY_FILE, $OCI_CLI_SECURITY_TOKEN_FILE, $OCI_CLI_DELEGATION_TOKEN_FILE, $SNOWFLAKE_PRIVATE_KEY_FILE, $SNOWFLAKE_PRIVATE_KEY_PATH, $SNOWFLAKE_TOKEN_FILE_PATH]

mysql:
  service: mysql
  paths: [~/.my.cnf, $MYSQL_HOME/my.cnf, /etc/my.cnf, /etc/mysql/my.cnf]
  files: [.my.cnf]
  code: mysql
  copy: mysql

mysql-login:
  service: mysql
  paths: [~/.mylogin.cnf, '{appdata}/MySQL/.mylogin.cnf']
  moved: [$MYSQL_TEST_LOGIN_FILE]
  files: [.mylogin.cnf]
  code: mysql

rclone:
  service: rclone
  paths: ['{config}/rclone/rclone.conf', ~/.rclone.conf, '{appdata}/rclone/rclone.conf']
  moved: [$RCLONE_CONFIG]
  files: [rclone.conf, .rclone.conf]
  format: rclone
  keys: |
    access key: at={profile} service=endpoint|provider host=endpoint key_id=access_key_id secret=secret_access_key parts=session_token active="{profile}" logout="rclone config delete {profile}"
    remote's secret: at={profile} service=type host=host|url principal=user|username account=account secret=pass|password|key|key_pem|api_key|api_secret|bearer_token|auth_token|access_grant|sas_url|connection_string|application_credential_secret parts=password2|key_file_pass|mailbox_password|otp_secret_key|client_access_token|client_refresh_token|client_salted_key_pass active="{profile}" logout="rclone config delete {profile}"
    remote's secret: at={profile} service=type host=host|url principal=user|username|client_id account=account secret=secret|client_secret|access_token|permanent_token|app_token|private_key|private_access_key|passphrase|api_password|plex_password unless=pass|password|key|api_key|access_grant|sas_url|connection_string|token/access_token active="{profile}" logout="rclone config delete {profile}"
    remote's header: at={profile} service=type host=url secret=headers~(?:^|,)\x22?[\w-]{0,40}(?:auth|cookie|token|key|secret|session)[\w-]{0,40}\x22?,\x22?(?:(?:Bearer|Basic|Token)\s)?([^\x22,]{8,}) active="{profile}" logout="rclone config delete {profile}"
    login: at={profile} service=type secret=token/access_token refresh=token/refresh_token parts=client_secret expires=token/expiry active="{profile}" logout="rclone config delete {profile}"
    key file: at={profile} service=type host=host principal=user file=key_file|service_account_file|service_principal_file|client_certificate_path active="{profile}"
    token command: at={profile} host=url helper=bearer_token_command active="{profile}"
    remote that uses ambient keys: at={profile} when=env_auth|use_msi|use_az~true unless=secret_access_key active="{profile}"
    encrypted configuration: when=encrypted

s3cmd:
  service: s3cmd
  paths: [~/.s3cfg, '{appdata}/s3cmd.ini']
  moved: [$S3CMD_CONFIG]
  files: [.s3cfg, s3cmd.ini]
  format: s3cmd
  keys: |
    access key: at=* service=host_base host=host_base key_id=access_key secret=secret_key parts=access_token

oci:
  service: oci
  paths: [~/.oci/config, ~/.oraclebmc/config]
  moved: [$OCI_CONFIG_FILE, $OCI_CLI_CONFIG_FILE]
  files: [.oci/config]
  format: configparser
  keys: |
    signing key: at={profile} account=tenancy principal=user file=key_file|security_token_file|delegation_token_file parts=pass_phrase active=$OCI_CLI_PROFILE|"DEFAULT"
    signing key: at={profile} account=tenancy principal=user secret=key_content parts=pass_phrase active=$OCI_CLI_PROFILE|"DEFAULT"

databricks:
  service: databricks
  paths: [~/.databrickscfg]
  moved: [$DATABRICKS_CONFIG_FILE]
  files: [.databrickscfg]
  format: ini
  keys: |
    credential: at={profile} host=host account=account_id principal=client_id|azure_client_id|username secret=token|client_secret|azure_client_secret|password active=$DATABRICKS_CONFIG_PROFILE|/__settings__/default_profile|"DEFAULT"
    login: at={profile} host=host account=account_id when=auth_type~-cli$|browser unless=@.databricks/token-cache.json:tokens/{profile}/access_token active=$DATABRICKS_CONFIG_PROFILE|/__settings__/default_profile|"DEFAULT"

databricks-cache:
  service: databricks
  paths: [~/.databricks/token-cache.json, ~/.config/databricks-sdk-py/oauth/*.json]
  files: [.databricks/token-cache.json]
  format: json
  keys: |
    login: at=tokens/{name}|token profile="{name}"~^[^/]+$ host="{name}"~// secret=access_token refresh=refresh_token expires=expiry active=$DATABRICKS_CONFIG_PROFILE|"DEFAULT"

snowflake:
  service: snowflake
  paths: [~/.snowflake/*.toml, '{config}/snowflake/*.toml', '{support}/snowflake/*.toml', '{localappdata}/snowflake/*.toml']
  moved: [$SNOWFLAKE_HOME/*.toml]
  files: [.snowflake/connections.toml, .snowflake/config.toml]
  format: toml
  keys: |
    credential: at={profile}|connections/{profile} account=account principal=user secret=password|token|private_key_raw parts=private_key_passphrase active=$SNOWFLAKE_DEFAULT_CONNECTION_NAME|/default_connection_name|@config.toml:default_connection_name|"default" logout="snow connection remove {profile}" make_default="snow connection set-default {profile}"
    credential: at={profile}|connections/{profile} account=account principal=user secret=oauth_client_secret|session_token parts=master_token unless=password|token|private_key_raw active=$SNOWFLAKE_DEFAULT_CONNECTION_NAME|/default_connection_name|@config.toml:default_connection_name|"default" logout="snow connection remove {profile}" make_default="snow connection set-default {profile}"
    key file: at={profile}|connections/{profile} account=account principal=user file=private_key_file|private_key_path|token_file_path parts=private_key_file_pwd|private_key_passphrase active=$SNOWFLAKE_DEFAULT_CONNECTION_NAME|/default_connection_name|@config.toml:default_connection_name|"default" logout="snow connection remove {profile}" make_default="snow connection set-default {profile}"

snowflake-cache:
  service: snowflake
  paths: ['{cache}/snowflake/credential_cache_v*.json', '{localappdata}/Snowflake/Caches/credential_cache_v*.json', ~/Library/Caches/Snowflake/credential_cache_v*.json]
  moved: [$SF_TEMPORARY_CREDENTIAL_CACHE_DIR/credential_cache_v*.json]
  format: json
  keys: |
    cached login: at=tokens/* secret=.

snowsql:
  service: snowflake
  paths: [~/.snowsql/config, ~/.snowsql.cnf, /etc/snowsql.cnf, /etc/snowflake/snowsql.cnf, /usr/local/etc/snowsql.cnf]
  files: [.snowsql/config]
  stock: [password1234]
  format: ini
  keys: |
    password: at=connections|connections.{profile} account=accountname principal=username secret=password|token
    key file: at=connections|connections.{profile} account=accountname principal=username file=private_key_path

sops:
  service: age
  paths: ['{config}/sops/age/keys.txt', '{support}/sops/age/keys.txt', '{appdata}/sops/age/keys.txt', $SOPS_AGE_KEY_FILE]
  format: lines
  keys: |
    identity: secret=.~^AGE-
  variables: [SOPS_AGE_KEY_CMD]
  variable_keys: |
    key command: at=SOPS_AGE_KEY_CMD helper=.

wireguard:
  service: wireguard
  paths: ['{config}/wireguard/*.conf', /etc/wireguard/*.conf, /usr/local/etc/wireguard/*.conf, /opt/homebrew/etc/wireguard/*.conf]
  content: ["AllowedIPs = "]
  format: wireguard
  keys: |
    private key: host=Peer/Endpoint secret=Interface/PrivateKey parts=Peer/PresharedKey

# Known by content, because a file with ERB in it need not be YAML.
rails-database:
  content: ['adapter: postg', 'adapter: mysql']
  format: yaml
  keys: |
    password: at={profile}|{profile}/* when=adapter service=adapter~(postg.*|mysql) host=host principal=username secret=password keep_entry=true

wordpress:
  files: [wp-config.php]
  format: php
  keys: |
    password: service="mysql" host=DB_HOST principal=DB_USER secret=DB_PASSWORD

jetbrains:
  files: [.idea/workspace.xml]
  format: xml
  keys: |
    secret: at=component/configuration profile=name settings=envs/*
    secret: at=component/configuration profile=name arguments=PARAMETERS|PROGRAM_PARAMETERS|parameters/value
