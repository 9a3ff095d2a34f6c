# What the isolated room holds beside the tree and the granted keys. Paths are written as in
# stores/README.md. A file that holds an ungranted key is copied without it, or left out.
# What it holds of each agent's own files is in runtimes.yaml.

system:
  read: [/usr, /bin, /sbin, /lib, /lib32, /lib64, /libx32, /etc, /opt, /nix, /snap, /sys]
  # Of those, these are read like any folder that is let in, unless home is made up.
  audited: [/etc]
  # Links in these are not followed: they are many, and stay in the system.
  programs: [/usr/bin, /usr/sbin, /bin, /sbin]
  # These often lead out of /etc, to /run.
  linked: [/etc/resolv.conf, /etc/localtime, /run/current-system, /var/run]
  # These must be root's or the user's own, and in a user namespace root's files are nobody's.
  owned: [/etc/ssh/ssh_config.d/*.conf, /etc/crypto-policies/back-ends/openssh.config]
  private: [/tmp, /var/tmp, /run]
  # Root could read these without any capability.
  hidden: [/etc/shadow*, /etc/gshadow*, /etc/ssh/ssh_host_*_key, /etc/ssl/private, /etc/pki/tls/private, /etc/krb5.keytab]

variables:
  private: [TMPDIR, XDG_RUNTIME_DIR]
  removed: [
    # These lead to the desktop's keyring, keyboard and terminals.
    DBUS_SESSION_BUS_ADDRESS, DISPLAY, WAYLAND_DISPLAY, XAUTHORITY, TMUX, STY, KITTY_LISTEN_ON,
    # These hold a packed copy of other variables.
    DIRENV_DIFF, __MISE_DIFF, __MISE_SESSION,
  ]

tools:
  # A folder with one of these is an installation, and is let in whole.
  markers: [pyvenv.cfg, conda-meta, shims, include/node, lib/python3*/os.py, pkg/tool, lib/jvm.cfg, lib/rustlib, Cellar]
  # Otherwise these are let in beside a `bin` folder.
  siblings: [lib, lib64, libexec]
  # In an installation, these may hold a login.
  settings: [etc/npmrc, pip.conf, versions/*/pip.conf, installs/*/*/etc/npmrc, versions/*/envs/*/pip.conf, versions/*/envs/*/bin/*activate]
  # WSL puts Windows's own folders on PATH.
  ignored: ['/mnt/?/*']
  # Folders that a program on PATH needs, by that program.
  needs:
    volta: [$VOLTA_HOME, ~/.volta]
    rustup: [$RUSTUP_HOME, ~/.rustup]
    pyenv: [$PYENV_ROOT, ~/.pyenv]
    node: [$NVM_DIR/nvm.sh, $NVM_DIR/alias]

# For `--isolate-with agent`. The variable that points a tool at its copy is in its store's entry.
agent_sandbox:
  # Readable beside `system.read`.
  system: [/home/linuxbrew, /Applications, /Library, /System/Library]
  # Closed beside home. Codex's profile closes all that it does not open.
  closed: [/tmp, /var/tmp, /dev/shm, /run/user, /mnt, /media, /srv, /Volumes]
  # These also move a tool's programs and caches, or an agent's own state.
  never_set: [
    CARGO_HOME, COMPOSER_HOME, DOTNET_CLI_HOME, GRADLE_USER_HOME, HF_HOME, PULUMI_HOME, SOOT_HOME,
    XDG_CONFIG_HOME, CLAUDE_CONFIG_DIR, CLAUDE_SECURESTORAGE_CONFIG_DIR, CODEX_HOME, COPILOT_HOME,
    GEMINI_CLI_HOME,
  ]
  # The tool does not start unless it can write this folder. So only commands get the variable: a
  # program outside the sandbox would run whatever the agent had put there.
  writable: [AZURE_CONFIG_DIR, CLOUDSDK_CONFIG]
  # Domains that a service's tools need, beside its `hosts` in services.yaml.
  hosts:
    azure: [login.microsoftonline.com, core.windows.net]

# Settings that are let in always, and those that come with a granted key of a service.
settings:
  always:
    - ~/.gitconfig
    - '{config}/git/config'
    - '{config}/git/ignore'
    - '{config}/git/attributes'
    - $GIT_CONFIG_GLOBAL
    - ~/.npmrc
    - $NPM_CONFIG_USERCONFIG
    - '{config}/pip/pip.conf'
    - '{config}/uv/uv.toml'
    - ~/.tool-versions
    - ~/.python-version
    - $SSL_CERT_FILE
    - $CURL_CA_BUNDLE
    - $REQUESTS_CA_BUNDLE
    - $NODE_EXTRA_CA_CERTS
    - $AWS_CA_BUNDLE
  aws: [~/.aws/config, $AWS_CONFIG_FILE]
  azure: [~/.azure/azureProfile.json, ~/.azure/config, $AZURE_CONFIG_DIR/azureProfile.json]
  crates-io: [~/.cargo/config.toml, $CARGO_HOME/config.toml]
  gcp: ['{config}/gcloud/active_config', '{config}/gcloud/configurations/config_*']
  github: ['{config}/gh/config.yml', $GH_CONFIG_DIR/config.yml]
  kubernetes: ['$KUBECONFIG[]']
  ssh: [~/.ssh/config, ~/.ssh/known_hosts, ~/.ssh/*.pub]
