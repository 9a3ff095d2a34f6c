# The fields that an entry of `stores` may have: text, a list, or a flag that is true or false.
service: text
paths: list
moved: list
files: list
content: list
format: text
keys: text
code: text
copy: text
needs: text
variables: list
variable_keys: text
socket: flag
stock: list
