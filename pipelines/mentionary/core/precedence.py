"""Where a candidate can come from. A later source outranks an earlier one.

Each source claims a share of a mention's probability, from what those that outrank it have left. Blocked and merged
entities are taken out of every claim, so `block` and `merge` outrank them all.
"""

(
    WIKI,
    CATALOGUE,
    ANTECEDENT,  # the longer name, the long form or the surer use of the same name
    SYMBOLS,  # the title that a name is together with its `!` or `*`
    EXAMPLES,  # what they teach about other sentences
    RULE,  # `always` and `never`
    OWN_SENTENCE,  # of an example
) = range(7)
SOURCES = OWN_SENTENCE + 1
# From here on, a claim is a user's own, and keeps its probability as its score.
FIRST_OF_USERS = EXAMPLES

# In place of a row of the known entities, for a candidate that a rule has removed.
BLOCKED_ROW = -2
# In place of a probability, for a candidate that no longer counts.
WITHDRAWN = -1.0
