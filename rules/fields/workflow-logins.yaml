# The fields that an entry of `workflow-logins` may have. Several words are set apart by spaces.
uses: text               # patterns for the action's name, in lower case and with no version
command: text            # or an expression that finds a login in one pipeline of a script
service: text
leaves: text             # where it leaves the key, to end "the step leaves it ..."; none if nowhere
fix: text                # with {} for the step's place; by default, move the step
kind: text               # it makes a key of its own, of this kind
identity: text           # inputs that say whose that key is; never one that holds a secret
keeps: text              # or it keeps the keys in these inputs or variables; by default, all
job_token: flag          # and the job's token, if they hold none
host_input: text         # the inputs that name the host
names_host: flag         # or one of the command's words may name it
variables: text          # those that it sets for later steps
only_variables: flag     # no file holds the key
in_files_with: text      # unless this input is given
only_with: text          # it leaves nothing unless this input is given, and is not `false`
unless_false: text       # nor if this input is `false`
outputs: text            # its outputs that hold the key
permission_prefix: text  # of the inputs that limit a GitHub token to some scopes
widened_by: text         # inputs that take that token to other repositories
fetches_input: text      # it fetches secrets; this input lists them as `PATH KEY | NAME;`
fetches_lines: text      # or this one does, as lines of `ALIAS, ID`
fetches_variables: text  # or they are the variables whose values start with this
exports_unless_false: text  # the input that keeps those out of later steps' variables
code_input: text         # the input with JavaScript that it runs
checks_out: flag         # it brings the repository's files
