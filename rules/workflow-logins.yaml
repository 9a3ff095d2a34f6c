# Steps that leave a key for later steps. The first entry that matches counts.
# fields/workflow-logins.yaml says what each field means.
checkout:
  uses: actions/checkout
  checks_out: true
  service: github
  keeps: token ssh-key
  job_token: true
  unless_false: persist-credentials
  leaves: in git's settings
  fix: 'set `persist-credentials: false` on the checkout at {}'

aws:
  uses: aws-actions/configure-aws-credentials
  service: aws
  kind: login
  identity: role-to-assume aws-access-key-id
  variables: AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN
  only_variables: true
  in_files_with: aws-profile
  unless_false: output-env-credentials
  outputs: aws-secret-access-key aws-session-token
  leaves: in AWS's variables, or with a profile in ~/.aws

ecr:
  uses: aws-actions/amazon-ecr-login
  service: aws
  kind: registry login
  leaves: in ~/.docker/config.json

google:
  uses: google-github-actions/auth
  service: gcp
  kind: login
  identity: service_account workload_identity_provider
  variables: GOOGLE_APPLICATION_CREDENTIALS
  unless_false: create_credentials_file
  outputs: access_token id_token auth_token
  leaves: in a gha-creds file in the workspace

azure:
  uses: azure/login
  service: azure
  kind: login
  identity: client-id
  leaves: in ~/.azure

kubernetes:
  uses: azure/k8s-set-context azure/aks-set-context google-github-actions/get-gke-credentials
  service: kubernetes
  kind: login
  identity: cluster-name cluster_name context k8s-url
  variables: KUBECONFIG
  leaves: in a kubeconfig

docker:
  uses: docker/login-action redhat-actions/podman-login azure/docker-login
  service: docker
  keeps: password
  host_input: registry login-server
  leaves: in the container tool's list of logins

npm:
  uses: actions/setup-node
  service: npm
  only_with: registry-url
  keeps: NODE_AUTH_TOKEN
  variables: NODE_AUTH_TOKEN
  only_variables: true
  leaves: in NODE_AUTH_TOKEN
  fix: move NODE_AUTH_TOKEN from the step at {} to the step that publishes

ssh:
  uses: webfactory/ssh-agent shimataro/ssh-key-action
  service: ssh
  keeps: ssh-private-key key
  variables: SSH_AUTH_SOCK
  leaves: in ssh-agent or ~/.ssh

github-app:
  uses: actions/create-github-app-token
  service: github
  kind: App token
  identity: app-id client-id owner repositories
  outputs: token
  permission_prefix: permission-
  widened_by: owner repositories

other-github-app:
  uses: tibdex/github-app-token peter-murray/workflow-application-token-action getsentry/action-github-app-token
  service: github
  kind: App token
  identity: app_id application_id organization
  outputs: token installation_access_token

vault:
  uses: hashicorp/vault-action
  fetches_input: secrets
  exports_unless_false: exportenv
  service: vault
  kind: token
  identity: url namespace role
  only_with: exporttoken
  variables: VAULT_TOKEN
  only_variables: true
  outputs: vault_token
  leaves: in VAULT_TOKEN
  fix: remove `exportToken` from the step at {}

secrets-manager:
  uses: aws-actions/aws-secretsmanager-get-secrets
  fetches_lines: secret-ids

1password:
  uses: 1password/load-secrets-action
  fetches_variables: op://
  exports_unless_false: export-env

github-script:
  uses: actions/github-script
  code_input: script

other-login:
  uses: '*login* *auth */auth-* *-auth-* *credentials* *vault-action *load-secrets*'
  leaves: behind, as its name suggests

# Commands in a `run:` step.
gh-command:
  command: '\bgh auth login\b'
  service: github
  names_host: true
  leaves: in gh's list of logins

git-command:
  command: '\bgit (?:config|remote (?:set-url|add)|clone)\b'
  names_host: true
  leaves: in git's settings

aws-command:
  command: '\baws (?:configure|sso login)\b'
  service: aws
  leaves: in ~/.aws

google-command:
  command: '\bgcloud auth (?:activate-service-account|login)\b'
  service: gcp
  kind: login
  leaves: in gcloud's folder

azure-command:
  command: '\baz login\b'
  service: azure
  kind: login
  leaves: in ~/.azure

ecr-command:
  command: '\baws ecr(?:-public)? get-login-password\b'
  service: aws
  kind: registry login
  leaves: in the container tool's list of logins

docker-command:
  command: '\b(?:docker|podman|buildah|skopeo|nerdctl|oras|crane auth|helm registry) login\b'
  names_host: true
  service: docker
  leaves: in the container tool's list of logins

npm-command:
  command: '\b(?:p?npm|yarn) (?:config )?set\b'
  service: npm
  names_host: true
  leaves: in ~/.npmrc

ssh-command:
  command: '\bssh-add\b'
  service: ssh
  leaves: in ssh-agent
