# The fields that an entry of `tokens` may have: text, a list, or a flag that is true or false.
service: text
kind: text
anchor: text
lead: text
pattern: text
matches: text
ignores: text
signs: text
gate: text
rotates: flag
reveal: text
guess: flag
checksum: text
source: text
unverified: flag
# The pattern when stored ids were made, if it has grown since. Empty for a later rule.
