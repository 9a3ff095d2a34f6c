# A session opens every item of an unlocked vault, for as long as its tool accepts it.

1password-session:
  service: 1password
  variables: [OP_SESSION]
  variable_keys: |
    session token: at=OP_SESSION|OP_SESSION_* secret=.~^\S{20,}$

bitwarden-session:
  service: bitwarden
  variables: [BW_SESSION]
  variable_keys: |
    session key: at=BW_SESSION secret=.
