"""The parents and the children of a catalogue's rows."""

from typing import NamedTuple, Self

import numpy as np

from mentionary.arrays import Array, offsets_of, owners, spread


class Hierarchy(NamedTuple):
    """Row i has the parents `parents[parent_offsets[i]:parent_offsets[i + 1]]`, and its children likewise."""

    parent_offsets: Array
    parents: Array
    child_offsets: Array
    children: Array
    # How much it says of a row to be this one's child: 1 for an only child, 0 where all rows are, or none is.
    closeness: Array

    @classmethod
    def of(cls, parent_offsets: Array, parents: Array, catalogues: Array) -> Self:
        """Returns the hierarchy of rows with some parents. `catalogues` has the number of each row's."""
        counts, children = np.bincount(parents, minlength=len(catalogues)), owners(parent_offsets)
        closeness = (counts > 0) * (1 - np.log(counts.clip(1)) / np.log1p(np.bincount(catalogues))[catalogues])
        by_parent = children[np.argsort(parents, kind="stable")].astype(np.int32)
        return cls(parent_offsets, parents.astype(np.int32), offsets_of(counts), by_parent, closeness.astype("f4"))

    def parents_of(self, row: int) -> Array:
        """Returns the rows right above one."""
        return self.parents[self.parent_offsets.item(row) : self.parent_offsets.item(row + 1)]

    def children_of(self, row: int) -> Array:
        """Returns the rows right below one."""
        return self.children[self.child_offsets.item(row) : self.child_offsets.item(row + 1)]

    def below(self, rows: Array) -> Array:
        """Returns all the rows below some."""
        is_below = np.zeros(len(self.closeness), bool)
        while len(rows):
            children = self.children[spread(self.child_offsets[rows], self.child_offsets[rows + 1])]
            rows = np.unique(children[~is_below[children]])
            is_below[rows] = True
        return np.flatnonzero(is_below)

    def lineage(self, row: int) -> list[int]:
        """Returns a row and all above it, the nearest first. That is few, however many lie below them."""
        found, seen = [row], {row}
        for each in found:
            found += (new := [parent for parent in self.parents_of(each).tolist() if parent not in seen])
            seen.update(new)
        return found
