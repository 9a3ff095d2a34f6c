# Why the content of a file went unread. {0} and {1} are details, and {line} is a line number.
unknown-archive: is a {0} archive, which roomscan cannot open
encrypted: is encrypted
vault: is a {0}, whose entries are encrypted
zip-method: is compressed by a method other than deflate
long-tar-header: has a tar header of over {0} MB
damaged-database: is a SQLite database that cannot be read
unread-log: has a write-ahead log, and one of the two {0}
inflates-too-far: unpacks to more than {0} MB plus {1} times its size
too-many-members: holds more than {0:,} files
large-nested: is a nested archive or database of over {0} MB
too-many-keys: holds more than {0:,} keys
nested-too-deep: nests archives or encodings more than {0} deep
too-many-places: holds keys in more than {0:,} places
damaged: is a damaged {0} file
too-large-to-parse: 'is too large to parse: over {0} MB'
large-possible-store: 'may be a store of keys, and is too large to parse: over {0} MB'
in-encoded-content: encoded content {0}
flooded: has over {0:,} possible keys in 1 MB
many-tables: has over {0} tables with different columns of secrets
large-part: has a compressed part of over {0} MB
