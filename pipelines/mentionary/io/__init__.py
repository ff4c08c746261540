"""How do users' files come in and go out? These modules read documents and labels, and write results."""
