# What git's config may gain during an isolated run. Any other setting is a `widened-grant`.

# Settings, and whole sections, that name no program.
harmless: [user, author, committer, color, advice, pull, push, fetch, rebase, rerere, status, log, tag,
  gc.auto, maintenance, remote.fetch, remote.prune, remote.tagopt, remote.gh-resolved, submodule.active,
  commit.gpgsign, commit.verbose, merge.ff, merge.conflictstyle, core.autocrlf, core.eol, core.filemode,
  core.ignorecase, core.sparsecheckout, core.sparsecheckoutcone, lfs.repositoryformatversion, lfs.access,
  branch.github-pr-owner-number, branch.github-pr-base-branch]

# These are harmless if they name a remote, or an HTTPS or SSH URL.
addresses: [remote.url, remote.pushurl, remote.pushdefault, submodule.url, branch.remote, branch.pushremote]

# An alias is harmless if it is one of these commands, with none but these words and remotes' names. A
# word that ends in `=` may have any value. Others run a program (`rebase -x`), or name a file (`commit -F`).
alias-commands: [add, blame, branch, checkout, cherry-pick, commit, diff, fetch, log, merge, pull, push, rebase,
  remote, reset, restore, rev-parse, shortlog, show, stash, status, switch, tag]
alias-words: ['--', '-1', '-A', '-a', '-am', '-b', '-c', '-d', '-i', '-m', '-p', '-q', '-s', '-sb', '-sn', '-u', '-v',
  '-vv', --abbrev-commit, --abbrev-ref, --abort, --all, --amend, --branch, --cached, --color, --continue, --date=,
  --decorate, --ff-only, --force-with-lease, --format=, --graph, --hard, --mixed, --name-only, --name-status,
  --no-edit, --no-ff, --no-merges, --oneline, --patch, --pretty=, --prune, --rebase, --short, --show-current,
  --show-toplevel, --soft, --sort=, --staged, --stat, --word-diff, HEAD, HEAD^, HEAD~, HEAD~1, list, pop]
