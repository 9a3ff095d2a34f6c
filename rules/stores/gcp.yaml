gcp-adc:
  service: gcp
  paths: [~/.config/gcloud/application_default_credentials.json, '{appdata}/gcloud/application_default_credentials.json']
  moved: [$CLOUDSDK_CONFIG/application_default_credentials.json]
  files: [application_default_credentials.json]
  code: gcp

gcp-key-file:
  service: gcp
  moved:
    - $GOOGLE_APPLICATION_CREDENTIALS
    - $CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE
    - $GOOGLE_GHA_CREDS_PATH
    - $GOOGLE_CREDENTIALS
    - $GOOGLE_CLOUD_KEYFILE_JSON
    - $GCLOUD_KEYFILE_JSON
    - $GOOGLE_BACKEND_CREDENTIALS
  content: ['"client_email"', 'authorized_user"', '"external_account"', '"source_credentials"']
  variables:
    - CLOUDSDK_AUTH_
    - GOOGLE_OAUTH_ACCESS_TOKEN
    - GOOGLE_CREDENTIALS
    - GOOGLE_CLOUD_KEYFILE_JSON
    - GCLOUD_KEYFILE_JSON
    - GOOGLE_IMPERSONATE_
    - GOOGLE_BACKEND_
  code: gcp

gcloud-credentials:
  service: gcp
  paths: [~/.config/gcloud/credentials.db, '{appdata}/gcloud/credentials.db']
  moved: [$CLOUDSDK_CONFIG/credentials.db]
  files: [gcloud/credentials.db, .gcloud/credentials.db]
  code: gcp

gcloud-access-tokens:
  service: gcp
  paths: [~/.config/gcloud/access_tokens.db, '{appdata}/gcloud/access_tokens.db']
  moved: [$CLOUDSDK_CONFIG/access_tokens.db]
  files: [gcloud/access_tokens.db, .gcloud/access_tokens.db]
  code: gcp

gcloud-configuration:
  service: gcp
  paths: [~/.config/gcloud/configurations/config_*, '{appdata}/gcloud/configurations/config_*']
  moved: [$CLOUDSDK_CONFIG/configurations/config_*]
  content: ['impersonate_service_account = ']
  code: gcp

gcloud-legacy:
  service: gcp
  paths: [~/.config/gcloud/legacy_credentials/*/*, '{appdata}/gcloud/legacy_credentials/*/*']
  moved: [$CLOUDSDK_CONFIG/legacy_credentials/*/*]
  files: [legacy_credentials/*/*]
  code: gcp

gcloud-token-file:
  service: gcp
  moved: [$CLOUDSDK_AUTH_ACCESS_TOKEN_FILE]
  code: gcp

gcloud-folder:
  service: gcp
  paths: [~/.config/gcloud/*.json, '{appdata}/gcloud/*.json', $CLOUDSDK_CONFIG/*.json]
