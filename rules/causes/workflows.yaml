# What in a workflow is not understood. {0} is a detail, and {line} is a line number.
workflow-not-yaml: may run an agent, and is not YAML that can be read (line {line})
workflow-malformed: may run an agent, and has a job or step that is not understood (line {line})
workflow-too-large: may run an agent, and is larger than 1 MB
workflow-unreadable: may run an agent, and cannot be read
unread-workflow: the job {0} calls a workflow that may run an agent, and is not in the tree
unread-action: the job {0} uses a local action that is not in the tree, or is nested too deeply
unread-step: the flags or settings of a step that runs {0} are not understood
computed-env: an agent's job has an `env` that is one expression, so its secrets are not known
too-many-steps: with all that they call, the workflows have more than {0:,} steps
