"""How would the wiki write a text whose case says nothing? These modules restore its case before it is linked."""
