huggingface:
  service: huggingface
  paths: ['{cache}/huggingface/token', ~/.huggingface/token]
  moved: [$HF_TOKEN_PATH, $HF_HOME/token]
  files: [huggingface/token]
  code: huggingface
  format: lines
  keys: |
    access token: secret=. logout="hf auth logout"

huggingface-tokens:
  service: huggingface
  paths: ['{cache}/huggingface/stored_tokens']
  moved: [$HF_HOME/stored_tokens]
  files: [huggingface/stored_tokens]
  code: huggingface
  format: configparser
  keys: |
    access token: at={profile} secret=hf_token refresh=refresh_token expires=expires_at logout="hf auth logout --token-name {profile}"

doctl:
  service: digitalocean
  paths: ['{config}/doctl/config.yaml', '{support}/doctl/config.yaml', '{appdata}/doctl/config.yaml']
  files: [doctl/config.yaml]
  format: yaml
  keys: |
    access token: profile="default" secret=access-token active=$DIGITALOCEAN_CONTEXT|/context|"default" logout="doctl auth remove --context default" make_default="doctl auth switch --context default"
    access token: at=auth-contexts/{profile} secret=.~^(?!true$) active=$DIGITALOCEAN_CONTEXT|/context logout="doctl auth remove --context {profile}" make_default="doctl auth switch --context {profile}"

fly:
  service: fly
  paths: [~/.fly/config.yml]
  moved: [$FLY_CONFIG_DIR/config.yml]
  files: [.fly/config.yml]
  format: yaml
  keys: |
    access token: secret=access_token parts=metrics_token logout="fly auth logout"
    WireGuard key: at=wire_guard_state/{profile} secret=localprivate active="{profile}" logout="fly auth logout"

# login.json names the keyring login in effect; each file in accounts is one to switch to.
heroku:
  service: heroku
  paths: ['{data}/heroku/login.json', '{localappdata}/heroku/login.json', ~/.config/heroku/accounts/*, ~/.heroku/accounts/*]
  moved: [$HEROKU_DATA_DIR/login.json]
  format: yaml
  keys: |
    keyring login: principal=account when=account logout="heroku logout"
    keyring login: principal=username|:username when=username|:username unless=password|:password active="none"
    API key: principal=username|:username secret=password|:password active="none"

vercel:
  service: vercel
  paths: ['{data}/com.vercel.cli/*.json', '{support}/com.vercel.cli/*.json', '{appdata}/xdg.data/com.vercel.cli/*.json', '{appdata}/com.vercel.cli/Data/*.json', '{data}/now/auth.json', '{support}/now/auth.json', ~/.now/auth.json, ~/.vercel/auth.json]
  files: [com.vercel.cli/auth.json, .vercel/auth.json]
  format: json
  keys: |
    login: principal=userId secret=token refresh=refreshToken parts=dpop/key/d expires=expiresAt logout="vercel logout"
    keyring login: when=credStorage~keyring logout="vercel logout"
    keyring login: when=credStorage|$VERCEL_TOKEN_STORAGE~auto|keyring unless=@auth.json:token|@credentials.json:token logout="vercel logout"

netlify:
  service: netlify
  paths: ['{config}/netlify/config.json', ~/Library/Preferences/netlify/config.json, '{appdata}/netlify/Config/config.json', ~/.netlify/config.json]
  files: [netlify/config.json]
  format: json
  keys: |
    access token: at=users/{profile} principal=email secret=auth/token active=/userId
    token kept by Netlify: at=users/*/auth/github service="github" principal=user secret=token

wrangler:
  service: cloudflare
  paths: [~/.wrangler/config/*.toml, '{config}/.wrangler/config/*.toml', ~/Library/Preferences/.wrangler/config/*.toml, '{appdata}/xdg.config/.wrangler/config/*.toml']
  files: [.wrangler/config/default.toml]
  code: wrangler
  format: toml
  keys: |
    login: secret=oauth_token refresh=refresh_token expires=expiration_time logout="wrangler logout"
    API token: secret=api_token

wrangler-encrypted:
  service: cloudflare
  paths: [~/.wrangler/config/*.enc, '{config}/.wrangler/config/*.enc', ~/Library/Preferences/.wrangler/config/*.enc, '{appdata}/xdg.config/.wrangler/config/*.enc']
  code: wrangler
  copy: wrangler
  format: json
  keys: |
    keyring login: when=ciphertext harmless=ciphertext|iv|tag logout="wrangler logout"

cloudflared-login:
  service: cloudflare
  paths: [$TUNNEL_ORIGIN_CERT, ~/.cloudflared/cert.pem, ~/.cloudflare-warp/cert.pem, ~/cloudflare-warp/cert.pem, /etc/cloudflared/cert.pem, /usr/local/etc/cloudflared/cert.pem]
  content: [BEGIN ARGO TUNNEL TOKEN]
  format: pem
  keys: |
    tunnel login: at=ARGO_TUNNEL_TOKEN account=accountID secret=apiToken parts=serviceKey

cloudflared-tunnel:
  service: cloudflare
  paths: [$TUNNEL_CRED_FILE, ~/.cloudflared/*.json, ~/.cloudflare-warp/*.json, ~/cloudflare-warp/*.json, /etc/cloudflared/*.json, /usr/local/etc/cloudflared/*.json]
  content: ['"TunnelSecret"']
  format: json
  keys: |
    tunnel credentials: account=AccountTag principal=TunnelID secret=TunnelSecret
  variables: [TUNNEL_CRED_CONTENTS]
  variable_keys: |
    tunnel credentials: at=TUNNEL_CRED_CONTENTS account=AccountTag principal=TunnelID secret=TunnelSecret

supabase:
  service: supabase
  paths: [~/.supabase/access-token]
  moved: [$SUPABASE_HOME/access-token]
  files: [.supabase/access-token]
  format: lines
  keys: |
    access token: secret=. logout="supabase logout"

railway:
  service: railway
  paths: [~/.railway/config.json]
  files: [.railway/config.json]
  format: json
  keys: |
    token: at=user secret=token logout="railway logout"
    login: at=user secret=accessToken refresh=refreshToken expires=tokenExpiresAt logout="railway logout"

stripe:
  service: stripe
  paths: ['{config}/stripe/config.toml']
  files: [stripe/config.toml]
  format: toml
  keys: |
    test key: at={profile}|profiles/{profile} account=account_id secret=test_mode_api_key|secret_key|api_key expires=test_mode_key_expires_at active=$STRIPE_PROJECT_NAME|"default" logout="stripe logout --project-name {profile}"
    live key: at={profile}|profiles/{profile} account=account_id secret=live_mode_api_key~^[^*]+$ expires=live_mode_key_expires_at logout="stripe logout --project-name {profile}"
    live key in the keyring: at={profile}|profiles/{profile} account=account_id when=live_mode_api_key~\* unless=@credentials.json:{profile}.live_mode_api_key harmless=live_mode_api_key expires=live_mode_key_expires_at logout="stripe logout --project-name {profile}"
    keyring login: at={profile}|profiles/{profile} account=account_id when=account_id unless=test_mode_api_key|live_mode_api_key|secret_key|api_key|@credentials.json:uat active=$STRIPE_PROJECT_NAME|"default" logout="stripe logout --project-name {profile}"

# What would be in the keyring, where there is none.
stripe-credentials:
  service: stripe
  paths: ['{config}/stripe/credentials.json']
  format: json
  keys: |
    live key: at={profile}.live_mode_api_key secret=. logout="stripe logout --project-name {profile}"
    login: account=oauth_active_context/account_id secret=uat refresh=oauth_refresh_token expires=oauth_uat_expires_at logout="stripe logout"

aliyun:
  service: alibaba
  paths: [~/.aliyun/config.json]
  files: [.aliyun/config.json]
  format: json
  keys: |
    access key: at=profiles profile=name key_id=access_key_id secret=access_key_secret parts=sts_token active=$ALIBABACLOUD_PROFILE|$ALIBABA_CLOUD_PROFILE|$ALICLOUD_PROFILE|/current logout="aliyun configure delete --profile {profile}" make_default="aliyun configure switch --profile {profile}"
    role: at=profiles profile=name account=ram_role_arn~::(\d+): principal=ram_role_arn|ram_role_name when=ram_role_arn|ram_role_name unless=access_key_secret active=$ALIBABACLOUD_PROFILE|$ALIBABA_CLOUD_PROFILE|$ALICLOUD_PROFILE|/current
    credential process: at=profiles profile=name helper=process_command active=$ALIBABACLOUD_PROFILE|$ALIBABA_CLOUD_PROFILE|$ALICLOUD_PROFILE|/current
    credential URL: at=profiles profile=name helper=credentials_uri active=$ALIBABACLOUD_PROFILE|$ALIBABA_CLOUD_PROFILE|$ALICLOUD_PROFILE|/current
    login: at=profiles profile=name secret=oauth_access_token refresh=oauth_refresh_token expires=oauth_access_token_expire active=$ALIBABACLOUD_PROFILE|$ALIBABA_CLOUD_PROFILE|$ALICLOUD_PROFILE|/current logout="aliyun configure delete --profile {profile}" make_default="aliyun configure switch --profile {profile}"
    access token: at=profiles profile=name host=cloud_sso_sign_in_url account=cloud_sso_account_id secret=access_token|bearer_token expires=cloud_sso_access_token_expire active=$ALIBABACLOUD_PROFILE|$ALIBABA_CLOUD_PROFILE|$ALICLOUD_PROFILE|/current logout="aliyun configure delete --profile {profile}" make_default="aliyun configure switch --profile {profile}"

ibmcloud:
  service: ibm
  paths: [~/.bluemix/config.json, ~/.ibmcloud/config.json]
  moved: [$IBMCLOUD_CONFIG_HOME/config.json, $IBMCLOUD_HOME/.bluemix/config.json, $IBMCLOUD_HOME/.ibmcloud/config.json, $BLUEMIX_HOME/.bluemix/config.json, $BLUEMIX_HOME/.ibmcloud/config.json]
  files: [.bluemix/config.json, .ibmcloud/config.json]
  format: json
  keys: |
    login: account=Account/GUID secret=IAMToken~^(?:Bearer\s)?(.+) refresh=IAMRefreshToken logout="ibmcloud logout"

hcloud:
  service: hetzner
  paths: ['{config}/hcloud/cli.toml', '{appdata}/hcloud/cli.toml']
  moved: [$HCLOUD_CONFIG]
  files: [hcloud/cli.toml]
  format: toml
  keys: |
    API token: at=contexts profile=name secret=token active=$HCLOUD_CONTEXT|/active_context logout="hcloud context delete {profile}" make_default="hcloud context use {profile}"

scaleway:
  service: scaleway
  paths: ['{config}/scw/config.yaml', '{config}/scw/config.yml']
  moved: [$SCW_CONFIG_PATH]
  files: [scw/config.yaml, scw/config.yml]
  format: yaml
  keys: |
    API key: at=.|profiles/{name} profile="{name}"|"default" account=default_organization_id key_id=access_key secret=secret_key active=$SCW_PROFILE|/active_profile|"default"

linode:
  service: linode
  paths: ['{config}/linode-cli', '{config}/linode-cli/*', ~/.linode-cli]
  moved: [$LINODE_CLI_CONFIG]
  format: ini
  keys: |
    access token: at={profile} secret=token active=/DEFAULT/default-user logout="linode-cli remove-user {profile}" make_default="linode-cli set-user {profile}"
    object storage key: at={user} profile="{user}/obj" key_id=plugin-obj-access-key secret=plugin-obj-secret-key

doppler:
  service: doppler
  paths: [~/.doppler/.doppler.yaml, ~/.doppler.yaml]
  moved: [$DOPPLER_CONFIG_DIR/.doppler.yaml]
  files: [.doppler.yaml]
  code: doppler
  format: yaml
  keys: |
    token: at=scoped/{profile} secret=token~^(?!secret2?-) logout="doppler logout --scope {profile}" keep_entry=true
    keyring login: at=scoped/{profile} when=token~^secret2?- harmless=token logout="doppler logout --scope {profile}" keep_entry=true

salesforce:
  service: salesforce
  paths: [~/.sfdx/*.json, ~/.sf/*.json]
  format: json
  keys: |
    login: host=instanceUrl account=orgId principal=username secret=accessToken refresh=refreshToken parts=clientSecret|password logout="sf org logout --target-org {principal}"
    client app login: at=clientApps/{profile} host=/instanceUrl account=/orgId principal=/username secret=accessToken refresh=refreshToken parts=clientSecret
    JWT signing key: host=instanceUrl account=orgId principal=username file=privateKey
    encryption key: profile="key" when=service~sfdx secret=key active="{profile}"

openstack:
  service: openstack
  paths: ['{config}/openstack/*.y*ml', '{config}/openstack/*.json', '{support}/openstack/*.y*ml', '{support}/openstack/*.json', '{localappdata}/OpenStack/openstack/*.y*ml', '{localappdata}/OpenStack/openstack/*.json', /etc/openstack/*.y*ml, /etc/openstack/*.json, /etc/xdg/openstack/*.y*ml]
  moved: [$OS_CLIENT_CONFIG_FILE, $OS_CLIENT_SECURE_FILE]
  # The SDK reads one in the working folder too. A pattern leaves installed packages out.
  files: [openstack/clouds.yaml, openstack/secure.yaml, clouds.y*ml]
  format: yaml
  keys: |
    credential: at=clouds/{profile}/auth host=auth_url account=project_id|project_name principal=username|application_credential_id secret=password|application_credential_secret|token active=$OS_CLOUD
