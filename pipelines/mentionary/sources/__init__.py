"""Where does knowledge come from? Each source of entities has a package here."""
