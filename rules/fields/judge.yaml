# The fields that an entry of `judge/` may have: text, a list, or a flag that is true or false.
says: text
examples: text
# Only in exceptions.yaml
keys: text
placeholder: flag
value: text
starts: text
contains: text
name: text
user: text
host: text
before: text
file: text
notation: text
when: text
unless: text
