"""The changes that turn a store's file into its copy, whatever the file's format."""

from collections.abc import Callable, Hashable
from typing import Any

# The names and list indexes that lead from the top of a parsed file to one field.
Address = tuple[Hashable, ...]


class Edits:
    """`is_unwanted` picks further values to remove, wherever they lie."""

    def __init__(self, is_unwanted: Callable[[str], bool]) -> None:
        self.removed: set[Address] = set()
        self.replaced: dict[Address, str] = {}
        self.granted_secrets: set[Address] = set()  # these must stay as their tool reads them
        self._is_unwanted = is_unwanted

    def removes(self, address: Address) -> bool:
        """Whether this field goes, by itself or with a table that holds it."""
        return any(address[:length] in self.removed for length in range(len(address) + 1))

    def text(self, address: Address, value: str) -> str | None:
        """What the copy has in place of one value; None if the field goes."""
        if self.removes(address):
            return None
        if address in self.replaced:
            return self.replaced[address]
        return None if self._is_unwanted(value) else value

    def applied_to(self, value: Any, address: Address = ()) -> Any:
        """Nested mappings and lists, as the copy has them."""
        if isinstance(value, dict):
            return {
                name: self.applied_to(child, (*address, name))
                for name, child in value.items()
                if self._keeps(child, (*address, name))
            }
        if isinstance(value, list):
            return [
                self.applied_to(child, (*address, index))
                for index, child in enumerate(value)
                if self._keeps(child, (*address, index))
            ]
        return self.text(address, value) if isinstance(value, str) else value

    def _keeps(self, value: object, address: Address) -> bool:
        if isinstance(value, str):
            return self.text(address, value) is not None
        return address not in self.removed
