ssh-key:
  service: ssh
  paths: [~/.ssh/**]
  code: ssh

ssh-config:
  service: ssh
  paths: [~/.ssh/config, /etc/ssh/ssh_config, $PROGRAMDATA/ssh/ssh_config]
  files: [.ssh/config]
  code: ssh
  copy: ssh

ssh-agent:
  service: ssh
  paths:
    - ~/.ssh/agent/s.*
    - ~/.1password/agent.sock
    - ~/Library/Group Containers/2BUA8C4S2C.com.1password/t/agent.sock
  variables: [SSH_AUTH_SOCK]
  socket: true
  code: ssh
