# Facts about a key, by code. `privilege` marks a real sign of wide power, and {} is a detail.
full-storage-account: {says: full access to the storage account, privilege: true}
full-account: {says: full access to the account, privilege: true}
joins-cluster: {says: joins machines to the cluster, privilege: true}
all-user-accounts: {says: every account of the user, privilege: true}
team-keys: {says: manages the keys and environments of a team, privilege: true}
raw-storage: {says: raw access to the storage, privilege: true}
as-the-user: {says: everything the user can reach, privilege: true}
all-workspace-projects: {says: manages every project of the workspace, privilege: true}
bypasses-rls: {says: bypasses row-level security, privilege: true}
all-apps: {says: manages every app of the organisation, privilege: true}
organisation-admin: {says: organisation admin key, privilege: true}
live-mode: {says: live mode}
test-mode: {says: test mode}
full-live-data: {says: full access to live data, privilege: true}
all-organisation-accounts: {says: spans every account of the organisation, privilege: true}
any-audience: {says: mints a token for any audience}
writes-caches: {says: writes caches and artifacts}
host-root: {says: amounts to root on its host, privilege: true}
runs: {says: 'runs {}'}
keyring: {says: needs the desktop's keyring}
mfa: {says: asks for MFA}
system-masters: {says: 'system:masters bypasses authorisation', privilege: true}
kubeadm-cluster-admins: {says: 'kubeadm:cluster-admins is bound to cluster-admin', privilege: true}
service-role: {says: service_role bypasses row-level security, privilege: true}
all-account-projects: {says: every project of the account, privilege: true}
named-projects: {says: 'limited to {}'}
some-projects: {says: limited to some projects}
publisher-projects: {says: limited to a trusted publisher's projects}
passphrase: {says: has a passphrase}
no-passphrase: {says: no passphrase}
hardware-key: {says: needs a hardware key}
listener: {says: any program on this machine can use it}
no-cloud-identity: {says: no identity in that cloud}
writes: {says: 'writes {}'}
writes-nothing: {says: writes nothing}
default-permissions: {says: "has the repository's default permissions"}
