docker:
  service: docker
  paths: [~/.docker/config.json, ~/.dockercfg]
  moved: [$DOCKER_CONFIG/config.json]
  files: [.docker/config.json, .dockercfg, .dockerconfigjson]
  content: ['"auths"', '"credHelpers"', '"credsStore"']
  variables: [DOCKER_AUTH_CONFIG, DOCKER_HOST, CONTAINER_HOST]
  code: docker
  copy: docker

# With no XDG_RUNTIME_DIR, Podman keeps a user's logins below /run/containers.
podman:
  service: docker
  paths:
    - $XDG_RUNTIME_DIR/containers/auth.json
    - /run/containers/*/auth.json
    - /run/user/*/containers/auth.json
    - '{config}/containers/auth.json'
  moved: [$REGISTRY_AUTH_FILE]
  files: [containers/auth.json]
  code: docker
  copy: docker

helm-registry:
  service: docker
  paths: ['{config}/helm/registry/config.json', ~/Library/Preferences/helm/registry/config.json, '{appdata}/helm/registry/config.json']
  moved: [$HELM_REGISTRY_CONFIG, $HELM_CONFIG_HOME/registry/config.json]
  code: docker
  copy: docker

docker-context:
  service: docker
  paths: [~/.docker/contexts/meta/*/meta.json]
  moved: [$DOCKER_CONFIG/contexts/meta/*/meta.json]
  code: docker

podman-connections:
  service: docker
  paths: ['{config}/containers/podman-connections.json', '{appdata}/containers/podman-connections.json']
  moved: [$PODMAN_CONNECTIONS_CONF]
  files: [containers/podman-connections.json]
  code: docker

docker-socket:
  service: docker
  paths:
    - /var/run/docker.sock
    - /run/podman/podman.sock
    - ~/.docker/*/docker.sock
    - ~/.colima/*/docker.sock
    - '{config}/colima/*/docker.sock'
    - $COLIMA_HOME/*/docker.sock
    - ~/.lima/*/sock/docker.sock
    - ~/.lima/*/sock/podman.sock
    - $LIMA_HOME/*/sock/docker.sock
    - $LIMA_HOME/*/sock/podman.sock
    - ~/.orbstack/run/docker.sock
    - ~/.rd/docker.sock
    - $XDG_RUNTIME_DIR/docker.sock
    - $XDG_RUNTIME_DIR/podman/podman.sock
    - /run/user/*/docker.sock
    - /run/user/*/podman/podman.sock
    - '{data}/containers/podman/machine/podman.sock'
    - '{data}/containers/podman/machine/*/podman.sock'
    - $TMPDIR/podman/*-api.sock
  socket: true
  code: docker

docker-tls:
  service: docker
  paths: [~/.docker/key.pem, ~/.docker/contexts/tls/**, $DOCKER_CERT_PATH/key.pem, $DOCKER_CONFIG/contexts/tls/**]
