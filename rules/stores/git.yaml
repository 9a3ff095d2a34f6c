git-config:
  service: git
  paths: [~/.gitconfig, '{config}/git/config']
  moved: [$GIT_CONFIG_GLOBAL]
  files: [.gitconfig]
  content: [extraheader =]
  variables: [GIT_CONFIG_, GIT_ASKPASS, GIT_SSH]
  code: git_config
  copy: git_config

git-system-config:
  service: git
  paths:
    - /etc/gitconfig
    - /usr/local/etc/gitconfig
    - /opt/homebrew/etc/gitconfig
    - /Library/Developer/CommandLineTools/usr/share/git-core/gitconfig
    - $PROGRAMFILES/Git/etc/gitconfig
  moved: [$GIT_CONFIG_SYSTEM]
  code: git_config
  copy: git_config

# Submodules and bare repositories are known by their content.
git-repository:
  service: git
  files: [.git/config, config.worktree, .gitmodules]
  content: [repositoryformatversion =]
  code: git_config
  copy: git_config

git-link:
  service: git
  files: [.git]
  code: git_config

actions-checkout:
  service: github
  paths: [$RUNNER_TEMP/git-credentials-*.config]
  code: git_config
  copy: git_config

git-credentials:
  service: git
  paths: [~/.git-credentials, '{config}/git/credentials']
  files: [.git-credentials]
  code: git_credentials
  copy: git_credentials

# Not every reader of netrc heeds NETRC, so the default stays in effect.
netrc:
  service: unknown
  paths: [$NETRC, ~/.netrc, ~/_netrc]
  files: [.netrc, _netrc]
  code: netrc
  copy: netrc

authinfo:
  service: unknown
  paths: [~/.authinfo]
  files: [.authinfo]
  code: netrc
  copy: netrc

gh:
  service: github
  paths: [~/.config/gh/hosts.yml, '{appdata}/GitHub CLI/hosts.yml']
  moved: [$GH_CONFIG_DIR/hosts.yml, $XDG_CONFIG_HOME/gh/hosts.yml]
  files: [gh/hosts.yml]
  content: [' oauth_token: ']
  code: gh
  copy: gh

hub:
  service: github
  paths: [$HUB_CONFIG, '{config}/hub']
  files: [.config/hub]
  code: gh
  copy: gh

glab:
  service: gitlab
  paths:
    - '{config}/glab-cli/config.yml'
    - '{support}/glab-cli/config.yml'
    - '{localappdata}/glab-cli/config.yml'
    - $XDG_CONFIG_DIRS[]/glab-cli/config.yml
    - /etc/xdg/glab-cli/config.yml
  moved: [$GLAB_CONFIG_DIR/config.yml]
  files: [glab-cli/config.yml]
  content: [' api_protocol: http']
  code: glab
  copy: glab
