github-actions-job:
  service: github-actions
  variables: [ACTIONS_ID_TOKEN_, ACTIONS_RUNTIME_TOKEN]
  code: ci

gitlab-job:
  service: gitlab
  variables: [CI_JOB_TOKEN, CI_DEPLOY_PASSWORD]
  code: ci

azure-pipelines-job:
  service: azure-devops
  variables: [SYSTEM_OIDCREQUESTURI]
  code: ci

buildkite-job:
  service: buildkite
  variables: [BUILDKITE_AGENT_ACCESS_TOKEN]
  code: ci

docker-sandbox:
  variables: [SBX_CRED_]
  code: docker_sandbox
