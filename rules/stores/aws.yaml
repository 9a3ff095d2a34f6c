aws-credentials:
  service: aws
  paths: [~/.aws/credentials]
  moved: [$AWS_SHARED_CREDENTIALS_FILE]
  files: [.aws/credentials]
  content: [aws_secret_access_key, source_profile, sso_account_id, credential_process, web_identity_token_file]
  variables: [AWS_]
  code: aws
  copy: aws

aws-config:
  service: aws
  paths: [~/.aws/config]
  moved: [$AWS_CONFIG_FILE]
  files: [.aws/config]
  code: aws
  copy: aws

aws-sso-cache:
  service: aws
  paths: [~/.aws/sso/cache/*.json]
  content: ['"startUrl"']
  code: aws_cache

aws-cli-cache:
  service: aws
  paths: [~/.aws/cli/cache/*.json, ~/.aws/boto/cache/*.json]
  content: ['"AssumedRoleUser": {', '"ProviderType": "sso"']
  code: aws_cache

aws-login-cache:
  service: aws
  paths: [~/.aws/login/cache/*.json]
  moved: [$AWS_LOGIN_CACHE_DIRECTORY/*.json]
  content: ['"dpopKey":']
  code: aws_cache

aws-credential-file:
  service: aws
  moved: [$AWS_CREDENTIAL_FILE]
  code: aws

boto:
  service: aws
  paths: [~/.boto, /etc/boto.cfg]
  moved: [$BOTO_CONFIG]
  code: aws

# Backups such as credentials.bak are known by their content.
aws-folder:
  service: aws
  paths: [~/.aws/*]
