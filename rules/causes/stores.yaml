# Why a store does not parse. {0} and {1} are details, and {line} is a line number.
not-five-fields: line {line} does not have five fields
not-a-port: the second field of line {line} is not a port
not-git-config: line {line} is not valid git config
no-section: line {line} is in no [section]
not-a-setting: a line is not `name = value`
broken-private-key: its private key is cut short, or of an unknown form
stray-brace: line {line} closes no block
open-block: a block is not closed
no-table: it has no table `{0}`
not-a-token: it has another kind of value where a token belongs
no-item-table: it has no table `ItemTable` of keys and values
not-a-table: it has another kind of value where names and values belong
not-a-list: it has another kind of value where a list belongs
too-many-wildcards: a path has wildcards in more than {0} parts
not-a-url: line {line} is not a URL
bad-syntax: line {line} is not valid {0}
long-number: a number is too long
several-documents: it holds more than one YAML document
too-deep-at: it nests too deeply at line {line}
too-many-aliases: its aliases repeat too much at line {line}
too-deep: it nests too deeply
xml-declaration: line {line} declares an entity or attribute
damaged-record: record {0} is damaged
unknown-netrc-word: line {line} has a word that netrc does not know
unparsed-store: cannot be parsed as {0} ({1}), so it was searched only as bytes
too-many-sourced: is sourced after {0:,} other start-up files, so it and the rest were not followed
