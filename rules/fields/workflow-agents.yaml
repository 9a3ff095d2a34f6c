# The fields that an entry of `workflow-agents` may have. Several words are set apart by spaces.
uses: text                   # patterns for the action's name, in lower case and with no version
runtime: text                # its entry in runtimes.yaml
arguments: text              # flags that the action always passes
flags: table                 # by input, the flag that takes its value
arguments_input: text        # the input that holds further flags
last_flags: table            # by input, a flag that wins over those, and its default value
settings_input: text         # the input that replaces the project's settings file
model_inputs: text           # inputs that hold the key to its model
own_token: text              # the input or variable with its GitHub token, if it fetches no App token
job_token_variable: text     # the variable in which it gives the agent the job's token
drops_oidc: flag             # it removes the variables that mint OIDC tokens
signs_in_with: text          # the input that makes it sign in to its model by OIDC
app_writes: text             # the scopes that the App token which it fetches can write to
app_unless: text             # the input that stops it from fetching that token
app_permissions_input: text  # the input that adds scopes to it
app_cure: text               # how to stop it, with {} for the step's place
source: text
