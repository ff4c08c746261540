"""How does a table become a catalogue? These modules match its rows to the wiki, and publish it."""
