# What a day's work in the isolated room needs. Paths are written as in stores/README.md.

# In the room, each is a folder of the project's private state, by this name.
caches:
  bun: [$BUN_INSTALL_CACHE_DIR, ~/.bun/install/cache]
  cargo-git: [$CARGO_HOME/git, ~/.cargo/git]
  cargo-registry: [$CARGO_HOME/registry, ~/.cargo/registry]
  composer: ['{cache}/composer']
  corepack: [$COREPACK_HOME, '{cache}/node/corepack']
  go-build: [$GOCACHE, '{cache}/go-build']
  go-modules: [$GOMODCACHE, ~/go/pkg/mod]
  gradle: [$GRADLE_USER_HOME/caches, ~/.gradle/caches]
  gradle-wrapper: [$GRADLE_USER_HOME/wrapper, ~/.gradle/wrapper]
  maven: [~/.m2/repository]
  node-gyp: ['{cache}/node-gyp']
  npm: [$npm_config_cache, $NPM_CONFIG_CACHE, ~/.npm]
  nuget: [$NUGET_PACKAGES, ~/.nuget/packages]
  pip: [$PIP_CACHE_DIR, '{cache}/pip']
  playwright: ['{cache}/ms-playwright']
  pnpm: ['{cache}/pnpm']
  pnpm-store: ['{data}/pnpm/store']
  poetry: [$POETRY_CACHE_DIR, '{cache}/pypoetry']
  pre-commit: [$PRE_COMMIT_HOME, '{cache}/pre-commit']
  uv: [$UV_CACHE_DIR, '{cache}/uv']
  uv-python: ['{data}/uv/python']
  yarn: [$YARN_CACHE_FOLDER, '{cache}/yarn']
  yarn-berry: [~/.yarn/berry/cache]

# The answers in Claude Code's ~/.claude.json that are kept: at its top, and in a project's entry.
answers:
  user: [hasCompletedOnboarding]
  project: [hasTrustDialogAccepted, hasCompletedProjectOnboarding, hasClaudeMdExternalIncludesApproved]

# Files and folders of certificate authorities, beside those in isolate.yaml.
certificates: [$GIT_SSL_CAINFO, $GIT_SSL_CAPATH, $PIP_CERT, '$SSL_CERT_DIR[]', $CARGO_HTTP_CAINFO, $NPM_CONFIG_CAFILE, $npm_config_cafile]

scripts:
  # An argument of a server or hook is its script if it can be executed, or ends in one of these.
  endings: [.py, .js, .mjs, .cjs, .ts, .mts, .sh, .bash, .rb, .pl, .php, .jar, .dll]
  # A folder with one of these is the script's package, and comes in whole.
  package-markers: [package.json, pyproject.toml, requirements.txt, deno.json, Gemfile, pyvenv.cfg]
  # These need a socket that the room lacks unless it is granted.
  container-programs: [docker, podman]

git:
  # The settings of a branch that git in the room can change. None names a program.
  branch-settings: [remote, pushremote, merge, rebase, description, vscode-merge-base, gh-merge-base]
  # These commands never write git's config, so the wrapper starts them directly.
  plain-commands: [add, blame, cat-file, check-ignore, commit, describe, diff, for-each-ref, grep, log, ls-files, ls-tree, merge-base, rev-list, rev-parse, show, status, symbolic-ref]
  # These put files in the index. Where a file is hidden, the wrapper takes its stand-in out again.
  staging-commands: [add, stage, update-index]
  # These overwrite ignored files, so to them a hidden file is untracked and never ignored.
  checkout-commands: [am, checkout, cherry-pick, merge, pull, read-tree, rebase, reset, revert, switch]
  # Beside a worktree that the room cannot see, `git gc` must leave its read-only record alone.
  beside-unseen-worktrees: [gc.reflogExpire=never, gc.reflogExpireUnreachable=never]
  # A worktree that is made outside during the run has no read-only record.
  always: [gc.worktreePruneExpire=never]
