"""One module for each tool. Its `provide` returns how a granted key is fetched and handed in.

`provide` returns None for a key that is not that tool's to fetch, and raises RefusedError for one
that cannot be fetched safely.
"""
