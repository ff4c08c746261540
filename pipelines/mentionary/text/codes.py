"""The numbers in which text is described. Kernels and the modules that call them both take them from here."""

# The classes of characters. A word is a run of the first four.
LOWER_LETTER, UPPER_LETTER, DIGIT, MARK, SOLO, KATAKANA = range(1, 7)
SPACE, NEWLINE, DOT, STOP, JOINER, SUFFIX, PUNCTUATION = range(7, 14)

# The gap before a token, from weakest to strongest. A PERIOD is settled later, as OPEN or SENTENCE.
OPEN, BROKEN, PERIOD, SENTENCE, PARAGRAPH, SECTION = range(6)

# Columns of a vocabulary: keys of the normal form, the exact spelling and the lower-cased spelling; and the case.
WORD, FORM, CASELESS, CASE, ABBREVIATION = range(5)
LOWER_CASE, CAPITALISED, ALL_CAPITALS, NO_CASE = range(4)

# A phrase's shape: the case of its first and last word, or that punctuation runs through it. The first word of
# a sentence is capitalised whatever it is, so it has shapes of its own.
LOWER, LOWER_THEN_CAPITAL, CAPITAL_THEN_LOWER, CAPITAL, OPENING_THEN_LOWER, OPENING, SHOUTED, PUNCTUATED = range(8)
SHAPES = 8
# A phrase's key is multiplied by this before each word's is added.
MULTIPLIER = 0x5851F42D4C957F2D

# A context takes whole sentences, until each side has more words.
SIDE_WORDS = 50
# Text with no sentence ends, such as a long list, would otherwise make every context as long as itself.
MAX_SIDE_WORDS = 150

# Each use of a mention starts with these four features; its distinct context words follow.
FORM_FEATURE, CASELESS_FEATURE, LEFT, RIGHT, FIRST_WORD = range(5)

# The term in a free slot of a hash table.
FREE = 0xFFFFFFFF

# Words in more than half of all articles say nothing about a sense.
MIN_IDF = 0.7
