# Why git gave no answer. {0} and {1} are details, and {line} is a line number.
no-git: git is not installed
git-silent: git {0} did not answer
git-failed: git {0} failed
missing-object: an object is missing
shallow: the history is shallow; run `git fetch --unshallow`
partial-clone: the clone is partial, so old files are missing; fetch them, or clone with no filter
git-opens-a-share: the repository names a path on a network share, which git would open
git-unstarted: git cannot be started
unread-history: 'the history cannot be read: {0}'
missing-staged-object: a staged object is missing
old-git: git {0} is too old; roomscan needs {1} or later
packed-history: is git history that git cannot read in place; clone or unpack it in the tree, or move it out
