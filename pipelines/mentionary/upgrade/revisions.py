"""What a new build must not inherit from a base of an earlier revision."""

from dataclasses import replace

from mentionary.settings import Recipe


def shares_slots(revision: int) -> bool:
    """Tells whether a base gave words with the same low bits one weight. Only a new basis can part them."""
    return revision < 7


def inherited_recipe(recipe: Recipe, revision: int) -> Recipe:
    """Returns a base's recipe for its refresh. Red links were once kept unless a user said otherwise."""
    return replace(recipe, keep_missing_targets=None) if revision < 7 and recipe.keep_missing_targets else recipe
