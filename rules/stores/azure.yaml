azure-token-cache:
  service: azure
  paths: [~/.azure/msal_token_cache.json]
  moved: [$AZURE_CONFIG_DIR/msal_token_cache.json]
  files: [msal_token_cache.json]
  content: ['"home_account_id":']
  code: azure

# accessTokens.json is the store of CLI releases before 2.30.
azure-service-principals:
  service: azure
  paths: [~/.azure/service_principal_entries.json, ~/.azure/accessTokens.json]
  moved: [$AZURE_CONFIG_DIR/service_principal_entries.json, $AZURE_CONFIG_DIR/accessTokens.json]
  files: [service_principal_entries.json, .azure/accessTokens.json]
  content: ['"activeDirectoryEndpointUrl":']
  variables: [AZURE_, ARM_, IDENTITY_ENDPOINT, MSI_ENDPOINT]
  code: azure
  copy: azure

azure-encrypted:
  service: azure
  paths: [~/.azure/msal_token_cache.bin, ~/.azure/service_principal_entries.bin]
  moved: [$AZURE_CONFIG_DIR/msal_token_cache.bin, $AZURE_CONFIG_DIR/service_principal_entries.bin]
  files: [msal_token_cache.bin, service_principal_entries.bin]
  code: azure

azure-profile:
  service: azure
  paths: [~/.azure/azureProfile.json]
  moved: [$AZURE_CONFIG_DIR/azureProfile.json]
  files: [azureProfile.json]
  code: azure

azd-user:
  service: azure
  paths: [~/.azd/auth.json]
  moved: [$AZD_CONFIG_DIR/auth.json]
  files: [.azd/auth.json]
  variables: [AZD_AUTH_ENDPOINT]
  code: azd

# Windows encrypts the files of these two stores, and ends their names in .bin.
azd-token-cache:
  service: azure
  paths: [~/.azd/auth/msal/cache*.json, ~/.azd/auth/msal/cache*.bin]
  moved: [$AZD_CONFIG_DIR/auth/msal/cache*.json, $AZD_CONFIG_DIR/auth/msal/cache*.bin]
  files: [.azd/auth/msal/cache.json, .azd/auth/msal/cache.bin]
  code: azd

azd-service-principal:
  service: azure
  paths: [~/.azd/auth/cred*.json, ~/.azd/auth/cred*.bin]
  moved: [$AZD_CONFIG_DIR/auth/cred*.json, $AZD_CONFIG_DIR/auth/cred*.bin]
  files: [.azd/auth/cred*.json, .azd/auth/cred*.bin]
  code: azd

azure-folder:
  service: azure
  paths:
    - ~/.azure/*.json*
    - ~/.azure/azd/**
    - ~/.azure/msazure.login/**
    - ~/.azd/auth/**
    - ~/.IdentityService/msal.cache*
    - $AZURE_AUTH_LOCATION
