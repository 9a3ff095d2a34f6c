# What an audit as a whole lacked. {0} and {1} are details, and {line} is a line number.
zone-off: an agent reaches {0}, which was switched off
unread-base: 'the grants at the commit of --base cannot be read: {1}'
unread-commit: 'the commit cannot be read: {0}'
no-repository: there is no git repository here; name the files to audit
swept: 'holds something that {0}'
private-folder: 'may hold a store, and {0}'
