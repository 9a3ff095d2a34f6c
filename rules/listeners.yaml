# Programs that listen on this machine and act with a key for whoever connects. A process counts
# if it is the user's own and is listening now. The first entry that fits applies.
#
# programs           an expression for the whole name of the program, or of the script that it runs
# arguments, unless  expressions that must and must not be found in its arguments, joined by spaces
# unix_socket        it listens at a path, and not at a port
# random_port        its port changes with each start, so the port is no part of its id
# port_in_arguments  for a daemon of any user, whose sockets cannot be listed: group 1 is its port
# cloud              it opens a cloud or a cluster, so it is an error even if it goes round no grant

kubectl-proxy:
  service: kubernetes
  kind: API proxy
  programs: kubectl([.-].+)?|oc|k3s|k0s
  arguments: (^| )proxy( |$)
  cloud: true
kubectl-proxy-socket:
  service: kubernetes
  kind: API proxy
  programs: kubectl([.-].+)?|oc|k3s|k0s
  arguments: (^| )proxy( |$)
  unix_socket: true
  cloud: true
kubectl-port-forward:
  service: kubernetes
  kind: port forward
  programs: kubectl([.-].+)?|oc|k3s|k0s
  arguments: (^| )port-forward( |$)
kubernetes-client-port-forward:
  service: kubernetes
  kind: port forward
  programs: k9s|kubefwd

# An ssh client listens at a port only for -L, -D and their like in its config.
ssh-tunnel:
  service: ssh
  kind: tunnel
  programs: ssh
ssh-master:
  service: ssh
  kind: master connection
  programs: ssh
  unix_socket: true

cloud-sql-proxy:
  service: gcp
  kind: database proxy
  programs: cloud[-_]sql[-_]proxy([.-].+)?|alloydb-auth-proxy([.-].+)?
  cloud: true
cloud-sql-proxy-socket:
  service: gcp
  kind: database proxy
  programs: cloud[-_]sql[-_]proxy([.-].+)?|alloydb-auth-proxy([.-].+)?
  unix_socket: true
  cloud: true
gcloud-tunnel:
  service: gcp
  kind: tunnel
  programs: gcloud(\.py)?
  arguments: (^| )start-iap-tunnel( |$)
  cloud: true
cloud-run-proxy:
  service: gcp
  kind: Cloud Run proxy
  programs: cloud-run-proxy
  cloud: true
gce-metadata-server:
  service: gcp
  kind: credential server
  programs: gce_metadata_server
  cloud: true

aws-vault-server:
  service: aws
  kind: credential server
  programs: aws-vault
  arguments: (^| )(--(ecs-|ec2-)?server|-s)( |$)
  random_port: true
  cloud: true
aws-sso-server:
  service: aws
  kind: credential server
  programs: aws-sso
  arguments: (^| )ecs (server|run)( |$)
  cloud: true
aws-signing-helper:
  service: aws
  kind: credential server
  programs: aws_signing_helper
  arguments: (^| )serve( |$)
  cloud: true
aws-sigv4-proxy:
  service: aws
  kind: signing proxy
  programs: aws-sigv4-proxy
  cloud: true
aws-session-manager:
  service: aws
  kind: port forward
  programs: session-manager-plugin
  cloud: true

vault-proxy:
  service: vault
  kind: API proxy
  programs: vault|bao
  arguments: ^(agent|proxy)( |$)

docker-over-tcp:
  service: docker
  kind: daemon over TCP
  programs: dockerd
  unless: --tlsverify(=true)?( |$)
  port_in_arguments: '(?:-H|--host)[ =]?tcp://\S*:(\d{1,5})(?: |$)'
docker-socket-relay:
  service: docker
  kind: daemon over TCP
  programs: socat
  arguments: (docker|podman)\.sock
podman-over-tcp:
  service: docker
  kind: daemon over TCP
  programs: podman
  arguments: (^| )system service( |$)
