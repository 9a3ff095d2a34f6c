# What git's config may gain during an isolated run. Any other setting is a `widened-grant`.

# Settings, and whole sections, that name no program.
harmless: [user, author, committer, color, advice, pull, push, fetch, rebase, rerere, status, log, tag,
  gc.auto, maintenance, remote.fetch, remote.prune, remote.tagopt, remote.gh-resolved, submodule.active,
  commit.gpgsign, commit.verbose, merge.ff, merge.conflictstyle, core.autocrlf, core.eol, core.filemode,
  core.ignorecase, core.sparsecheckout, core.sparsecheckoutcone, lfs.repositoryformatversion, lfs.access,
  branch.github-pr-owner-number, branch.github-pr-base-branch]

# These are harmless if they name a remote, or an HTTPS or SSH URL.
addresses: [remote.url, remote.pushurl, remote.pushdefault, submodule.url, branch.remote, branch.pushremote]
