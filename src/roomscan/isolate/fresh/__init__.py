"""Fresh keys: granted keys that the user's own tools fetch outside the room, and keep renewed.

`plan` works out what to ask, with one module of `sources` for each tool, and runs nothing.
`keeper` asks and renews. Only `mounting` knows how the room is built.
"""
