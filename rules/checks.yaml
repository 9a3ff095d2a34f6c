# The text of each check, for `roomscan explain`, SARIF help and docs/checks.md.
# After a change, run docs/generate_checks.py. `level` is the highest severity that it can have.
second-key:
  title: Another key in reach could bypass a grant or a deny
  level: error
  example: >-
    An agent with a shell is granted the AWS profile `readonly`, and `~/.aws/credentials` also holds
    `admin`. When AWS refuses `DeleteBucket`, the agent retries with `--profile admin`.
  risk: >-
    An agent that is denied a call looks for another way to finish its task. With a second key the
    same call succeeds, whatever limits you set on the granted key.
  raised: >-
    The agent can reach an ungranted key for a service for which it has a grant or a deny. That
    includes the key behind a granted role, the SSO login behind a granted profile, a role that a
    granted key can assume, and another identity in the same store or folder of kubeconfigs. Three
    more cases count: another value under a granted variable's name; one of several identities for a
    service, if it is not the one that the tools use by default; and Soot's operator token. In a
    workflow's job, the key may be a secret in scope, an earlier step's login, or a key for a denied
    service that the agent's own step names.
  severity: >-
    Error. A guess or a local key is a warning, unless its host matches a grant or a deny. A cloud
    machine's possible instance role is a warning, if that cloud is granted or denied.
  fix: >-
    Start the agent with `roomscan run --isolate`, or take the key out of the room. If the key is at
    home or in the environment, you can instead sandbox the agent's shell, or take away the tool
    that reaches the key. If the agent is meant to have the key, run `roomscan grant`.

stray-key:
  title: An agent can reach a key that nobody granted it
  level: error
  example: >-
    A documentation agent works in a checkout whose git-ignored `.env` holds a live Stripe key.
  risk: >-
    The agent can act on a service that nobody planned for it to touch. It can also read the key
    into a prompt, a log or a commit.
  raised: >-
    The agent can reach a key that is not granted to it, and that is not a second key.
  severity: >-
    It depends on where the key is, and the last step of the finding's route gives the reason. In a
    file in the tree that git does not track, it is an error. In a tracked file, it is an error if
    something shows which real system it opens, or if it is a random value outside tests, docs and
    examples. At home, in the environment or in a workflow's job, it is an error if it opens a
    cloud, or a cluster that is not on loopback. Otherwise it is a warning. A guess is at most a
    warning and a local key a note, but any key whose host matches a grant or a deny is an error.
  fix: >-
    Move the key out of the agent's reach, or grant it. For test data, run `roomscan accept --under`
    on its folder, or put the comment `pragma: allowlist secret` on its line.

exposed-grant:
  title: An agent can get at a granted key by a way that was not granted
  level: error
  example: >-
    A refund tool waits for an operator's approval, and takes its Stripe key from a file in the
    tree. The agent reads that file and calls Stripe with `curl`.
  risk: >-
    An approval protects the tool, and not the key. With the key's value, the agent makes the call
    itself and nobody is asked.
  raised: >-
    An agent can read a key that was meant only for a tool, such as a Soot's credential binding or
    an MCP server's key. It is also raised for a copy of a granted key elsewhere in the tree, and
    for an agent that can read its own model login where that login opens a denied service. In a
    workflow's job, the GitHub token of the agent's action counts as such a login.
  severity: >-
    Error if the tool is restricted and an agent that can read the key has a shell or `http` to use
    it with. A tool is restricted if it waits for approval, and an MCP server if one of its tools is
    denied or set to ask. Also an error for a server's key, or a copy, in a file that git does not
    ignore. Otherwise a warning.
  fix: >-
    Keep the value outside the tree and outside every folder that the agent's file tools can read.
    Sandbox or take away any shell that reaches it.

wrong-identity:
  title: The key that would be used is not the one that was granted
  level: error
  example: >-
    `AWS_PROFILE` names the granted profile `readonly`, but `AWS_ACCESS_KEY_ID` and its secret are
    still exported from a deploy. The SDK uses those.
  risk: >-
    Every call runs with another identity's permissions, or in another account. The agent does not
    even have to look for a key.
  raised: >-
    The service's tools would use another key than the granted one, or the granted key no longer
    has the account, role, user, host or id that its grant pins. It is also raised for an MCP server
    that is given no key and would fall back on another login, and for a workflow's job that may not
    write contents but whose action fetches an App token that can.
  severity: >-
    Error. If a key does not reveal its account, so that the pin cannot be checked, it is a warning;
    with `--isolate` or `--destructive` that is an error too. A job's App token is a warning.
  fix: >-
    Unset or remove the key that takes precedence, or make the granted one the default. If the key
    was replaced on purpose, grant it again or change the pin.

shared-key:
  title: One key is bound to two Soots
  level: warning
  example: >-
    The Soot `triage` only reads issues, but it shares a GitHub token with `release`, which pushes
    tags.
  risk: >-
    Each Soot gets the permissions that the other needs. The service's log cannot tell them apart,
    and revoking the key stops both.
  raised: >-
    The same key is bound to more than one Soot. Model-provider keys are exempt.
  severity: Warning.
  fix: >-
    Issue one key for each Soot, with only the permissions that it needs.

ungated-tool:
  title: A tool that changes things needs no approval
  level: warning
  example: >-
    A tool that sends an invoice has the approval `auto`. It times out after sending, and the agent
    sends the invoice again.
  risk: >-
    Nobody sees the call before it takes effect. A timeout does not cancel a call, so a retry
    applies it twice.
  raised: >-
    A tool that writes files, a shell, or an operation that changes something can run with no
    person's approval. With `--agent`, the tools of that agent's teammates count too.
  severity: Warning.
  fix: >-
    Require an approval for the tool, or take the tool away. For a Soot, set its approval to
    `operator`. For an agent that is declared in `roomscan.toml`, list the powers that wait for
    approval under `gated`.

self-grant:
  title: An agent can rewrite its own grants
  level: warning
  example: >-
    A Soot can write in the folder that holds its own `soot.json`. It lacks a shell, so it adds one
    there for its next run.
  risk: >-
    The agent can give itself a tool or remove an approval, and the audit's verdict then no longer
    holds.
  raised: >-
    The agent can write to a file that declares its tools, grants or approvals.
  severity: Warning.
  fix: >-
    Keep those files outside the folders that the agent can write. A host shell writes anywhere, so
    sandbox it, take it away, or start the agent with `roomscan run --isolate`.

widened-grant:
  title: A change loosens what an agent may do
  level: warning
  example: >-
    A pull request that fixes a prompt also changes the approval of `run_shell` from `operator` to
    `auto`.
  risk: >-
    One line in a settings file can open the room or silence a finding, and is easy to miss in a
    large change.
  raised: >-
    Powers, grants, approvals, denies, sandbox rules, MCP servers or waivers are looser than before.
    `--base REF` compares with that commit, `roomscan hook` with `HEAD`, and an isolated run with
    its own start. For a workflow's job, a new key or permission counts too.
  severity: >-
    Warning. After an isolated run, an error.
  fix: >-
    Undo that part of the change, or have it reviewed as a change of permissions. The warning ends
    once the change is merged into the base. After an isolated run, undo the change or run `roomscan
    accept` outside the room.

missing-key:
  title: A grant matches no key
  level: error
  example: >-
    A grant names the AWS profile `read-only`, but the profile is called `readonly`.
  risk: >-
    The agent's calls fail, or fall back on another identity. The grant still counts for its
    service, so any other key for that service is a second key.
  raised: >-
    No key in the room matches a grant. With `--isolate`, it is also raised if a granted key cannot
    be let in without ungranted ones: its file cannot be split, or it depends on a login outside and
    cannot be fetched as a fresh key.
  severity: >-
    A grant that matches nothing is a note. A key that cannot be let into the isolated room is an
    error.
  fix: >-
    Provide the key, or correct or remove the grant. `roomscan keys` lists what is there.

committed-key:
  title: A key is about to be committed
  level: error
  example: >-
    `git add .` stages a `.env` that holds a GitHub token.
  risk: >-
    Every clone gets the key, and so does every agent that works in one. Deleting the file later
    leaves the key in git history.
  raised: >-
    `roomscan hook` finds a key, granted or not, in what is about to be committed.
  severity: >-
    Error for a key that the commit adds. A guess from source code or prose is only a warning,
    unless it is a private key, and a local password is a note. A key that `HEAD` already holds in
    that file has the severity of a stray key in a tracked file.
  fix: >-
    Take the key out of the file and stage it again, or unstage the file with `git rm --cached`. If
    the key was ever pushed, revoke it.

# Not a check, but explained and shown in SARIF like one.
blind-spot:
  title: Part of the room could not be read or understood
  level: warning
  example: >-
    The tree holds `backup.zip`, which is encrypted.
  risk: >-
    A key may lie in what was not read, so the audit cannot pass.
  raised: >-
    A file, folder, archive, credential store or agent setting cannot be read or understood. With
    `--destructive`, a shallow git history counts too, and so does `--no-home` or `--no-env` if an
    agent reaches what it leaves out.
  severity: >-
    A warning in SARIF. It never fails an audit, but it prevents a pass: if nothing else fails, the
    verdict is `incomplete` and the exit code is 3.
  fix: >-
    Make it readable, or take it out of the room. If you know that it holds no key, run `roomscan
    accept` with its id.
