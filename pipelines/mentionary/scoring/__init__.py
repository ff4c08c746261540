"""How likely is each candidate? Each kind of evidence has its training, its file and its step here."""
