kubeconfig:
  service: kubernetes
  paths: [~/.kube/config]
  moved: ['$KUBECONFIG[]']
  files: [.kube/config]
  # Every kubeconfig with a user has one of these, in YAML or in JSON.
  content: [current-context, client-key-data, client.authentication.k8s.io, "kind: Config\n", "kind: Config\r", '"kind": "Config"']
  code: kubernetes
  copy: kubernetes

kubernetes-pod-token:
  service: kubernetes
  paths: [/var/run/secrets/kubernetes.io/serviceaccount/token]
  files: [kubernetes.io/serviceaccount/token]
  code: kubernetes

# Other kubeconfigs, known by their content, and the caches of login plugins.
kube-folder:
  service: kubernetes
  paths: [~/.kube/*, ~/.kube/config*/**, ~/.kube/clusters/**, ~/.kube/cache/*login/**]
