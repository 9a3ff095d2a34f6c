# The fields that an entry of `listeners` may have: text, or a flag that is true or false.
service: text
kind: text
programs: text
arguments: text
unless: text
unix_socket: flag
random_port: flag
port_in_arguments: text
cloud: flag
