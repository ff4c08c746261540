"""A catalogue is read from where its owner keeps it: a table, an ontology or a database."""

# Stands for the argument of `catalogue load`, since a command line shows its password to all who list processes.
SOURCE_VARIABLE = "MENTIONARY_CATALOGUE_SOURCE"
