# The words that mark a file whose keys are most often made up. A word counts only whole, in any
# letter case: `server_test.go`, `App.Core.Test/` and `UserTests.cs`, but not `latest_settings.py`.

# In the name of the file, or of any folder above it.
tests: test tests testing unittest unittests conftest phpunit
test-data: e2e fixture fixtures testdata mock mocks
examples: example examples sample samples openapi swagger

# In the name of a folder alone.
test-folders: spec specs conformance cypress snapshots cassettes
example-folders: doc docs documentation demo demos tutorial tutorials

# `user_spec.rb` is a test, and `job-spec.yaml` is not.
spec-extensions: rb js jsx mjs cjs ts tsx coffee php scala groovy kt swift lua cr
example-files: readme changelog
example-extensions: md mdx markdown rst adoc apib raml dist
