"""The columns of the word statistics."""

# Each is a share. A word joins a side if it is in the link of a capitalised neighbour there; add 1 for the word
# with a capital. So `President` does not join to the right, `New` does, and `of` sometimes.
CAPITAL, JOINS_LEFT, JOINS_RIGHT, BEFORE_LINK, AFTER_LINK = 0, 1, 3, 5, 6
# For a short word: of the links that end with it, those that mean the same without it.
OPTIONAL = AFTER_LINK + 1
SHARES = OPTIONAL + 1
SEEN = SHARES  # the logarithm of its count, from 0 to 1
