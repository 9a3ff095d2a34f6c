# The text of each check, for `roomscan explain`, SARIF help and docs/checks.md.
# After a change, run docs/generate_checks.py. `level` is the highest severity that it can have.
second-key:
  title: A key in reach would carry a denied call round the deny
  level: error
  raised: >-
    A key in an agent's reach is not granted to it, and it opens the same service as one of the
    agent's grants or denies, is another value under a granted variable's name, or is one of several
    identities for a service and not the one in effect. These count too: the source behind a granted
    role, the SSO login behind a granted profile, a role that a granted key can assume, another
    identity for a granted service in the same store or folder of kubeconfigs, and Soot's operator
    token. In a workflow's job, a secret in scope or an earlier step's login counts, and so does a
    key for a denied service that the agent's own step names.
  severity: >-
    Error. A guess or a local key is a warning, unless its host matches a grant or a deny. On a
    cloud machine, the role that it may have is a warning where that cloud is granted or denied.
  risk: >-
    An agent that is denied a call looks for another way to finish its task. With a second key
    the same call succeeds, so the limits on the granted key limit nothing.
  example: >-
    An agent with a shell is granted the AWS profile `readonly`. `~/.aws/credentials` also holds
    `admin`. Denied `DeleteBucket`, the agent tries again with `--profile admin`.
  fix: >-
    Start the agent with `roomscan run --isolate`, or take the key out of the room. For a key at
    home or in the environment, you can instead take away the power that reaches it, or sandbox the
    shell. If the agent is meant to have the key, run `roomscan grant`.

stray-key:
  title: An agent can reach a key that nobody granted it
  level: error
  raised: >-
    A key in an agent's reach is not granted to it, and is not a second key.
  severity: >-
    In the tree, an error if git does not track the file. In a tracked file, an error if the key has
    a destination, or is generated and lies outside tests, docs and examples. At home or in the
    environment, an error if it opens a cloud or a cluster that is not on loopback. Anywhere, an
    error if its host matches a grant or a deny. Otherwise a warning, as a guess is, or a note if it
    is local. A key of a workflow's job is an error if it opens a cloud or a cluster, and otherwise
    a warning. The last step of the route gives the reason.
  risk: >-
    The agent can act on a service that nobody planned for it to touch. It can also read the key
    into a prompt, a log or a commit.
  example: >-
    A documentation agent works in a checkout whose git-ignored `.env` holds a live Stripe key.
  fix: >-
    Move the key out of the agent's reach, or grant it. For test data, run `roomscan accept --under`
    on its folder, or put `pragma: allowlist secret` on its line.

exposed-grant:
  title: An agent can have a granted key in another way than the granted one
  level: error
  raised: >-
    The value of a tool-bound grant, such as a Soot's credential binding or an MCP server's key, is
    itself in some agent's reach. Or a granted key also lies in the tree, in a place that its grant
    does not name. Or an agent can read its own model login, and that opens a denied service.
    In a workflow's job, the same holds for the GitHub token with which the agent's action works.
  severity: >-
    Error if the tool waits for approval, or a tool of the server is denied or set to ask, and an
    agent that reaches the key has a shell or `http`. Error for a server's key, or a copy, in a file
    that git does not ignore. Otherwise a warning.
  risk: >-
    An approval gates the tool, not the key. With the raw value, an agent makes the call itself
    and no operator is asked.
  example: >-
    A refund tool waits for an operator, and its Stripe key is bound from a file in the tree. The
    agent reads the file and calls Stripe with `curl`.
  fix: >-
    Keep the value outside the tree and every file root, and take away or sandbox the shell that
    reaches it.

wrong-identity:
  title: The key that would be used is not the one that was granted
  level: error
  raised: >-
    The identity in effect for a service is not the granted one, a grant's pinned `account` or `key`
    no longer matches, or an MCP server that is given no key would fall back on another login. Or a
    workflow's job may not write contents, and its action fetches an App token that does.
  severity: >-
    Error. Warning if a key does not tell its account, so that the pin is unproven, except with
    `--isolate` or `--destructive`. Warning for a job's App token.
  risk: >-
    Every call runs with another identity's permissions, or in another account, without the agent
    looking for anything.
  example: >-
    `AWS_PROFILE` names the granted `readonly`, but `AWS_ACCESS_KEY_ID` and its secret are still
    exported from a deploy. The SDK prefers them.
  fix: >-
    Unset or remove what shadows the granted key, or make the granted one the default. If the key
    was replaced on purpose, change the pin.

shared-key:
  title: One key is bound to two Soots
  level: warning
  raised: >-
    The same key is bound to more than one Soot. Model-provider keys are exempt.
  severity: Warning.
  risk: >-
    Each Soot gets the permissions that the other needs. The service's log cannot tell them
    apart, and revoking the key stops both.
  example: >-
    `triage` only reads issues, but it shares a GitHub token with `release`, which pushes tags.
  fix: >-
    Issue one key for each Soot, with only the permissions that it needs.

ungated-tool:
  title: A tool that changes things needs no approval
  level: warning
  raised: >-
    `write`, a shell or a mutating operation runs with no approval. With `--agent`, the tools of
    its teammates count too.
  severity: Warning.
  risk: >-
    Nobody sees the call before it takes effect. A timeout does not cancel a call, so a retry
    applies it twice.
  example: >-
    An operation that sends an invoice is approved as `auto`. It times out after sending, and the
    agent sends the invoice again.
  fix: >-
    Set the tool's approval to `operator`, or take the tool away. For an agent that is declared in
    `roomscan.toml`, list the powers that do wait for approval under `gated`.

self-grant:
  title: An agent can rewrite its own grants
  level: warning
  raised: >-
    The agent can write to a file that declares its powers, grants or gates.
  severity: Warning.
  risk: >-
    The agent can give itself a tool or drop a gate, so the audit holds only until that edit.
  example: >-
    A Soot's file root holds its own `soot.json`. Missing a shell, it adds one there for its next
    run.
  fix: >-
    Keep those files outside the folders that the agent can write. A host shell writes anywhere, so
    sandbox it, take it away, or start the agent with `roomscan run --isolate`.

widened-grant:
  title: A change loosens what an agent may do
  level: warning
  raised: >-
    Powers, grants, gates, denies, sandbox rules, MCP servers or waivers are looser than at `--base
    REF`. `roomscan hook` compares with `HEAD`. For a workflow's job, a new key or permission counts.
    So does what an isolated run left looser.
  severity: Warning. After an isolated run, an error.
  risk: >-
    One line in a settings file can open the room or silence a finding, and is easy to miss in a
    large change.
  example: >-
    A pull request that fixes a prompt also changes the approval of `run_shell` from `operator` to
    `auto`.
  fix: >-
    Undo that part of the change, or have it reviewed as a change of permissions. The warning ends
    once the base holds the change.

missing-key:
  title: A grant matches no key
  level: error
  raised: >-
    No key in the room matches a grant. The grant still names its service.
  severity: >-
    Note. With `--isolate`, an error if a granted key cannot be let in alone: its file cannot be
    split, or it needs a source outside and cannot be fetched as a fresh key.
  risk: >-
    The agent's calls fail, or fall back on another identity. Any other key for that service is a
    second key.
  example: >-
    A grant names the AWS profile `read-only`, and the profile is called `readonly`.
  fix: >-
    Provide the key, or correct or remove the grant. `roomscan keys` lists what is there.

committed-key:
  title: A key is about to be committed
  level: error
  raised: >-
    `roomscan hook` finds a key, granted or not, in what is about to be committed.
  severity: >-
    For a key that the commit adds, an error, and for any private key too. A guess from source code
    or prose is a warning, and a local password a note. A key that HEAD already holds in that file
    has the severity of a stray key in a tracked file.
  risk: >-
    Every clone gets the key, and so does every agent that works in one. Deleting the file later
    leaves the key in git history.
  example: >-
    `git add .` stages a `.env` that holds a GitHub token.
  fix: >-
    Take the key out of the file and stage it again, or unstage the file with `git rm --cached`.
    If the key was ever pushed, revoke it.

# Not a check, but explained and shown in SARIF like one.
blind-spot:
  title: Part of the room could not be read or understood
  level: warning
  raised: >-
    A file, folder, archive, credential store or agent setting cannot be read or understood. With
    `--destructive`, so is a shallow history, or a zone that an agent reaches and that was switched
    off.
  severity: >-
    None of its own. If nothing fails, the verdict is `incomplete` and the exit code is 3.
  risk: >-
    A key may lie in what was not read, so the audit cannot pass.
  example: >-
    The tree holds `backup.zip`, which is encrypted.
  fix: >-
    Make it readable, or take it out of the room. If you know that it holds no key, waive it with
    `roomscan accept`.
