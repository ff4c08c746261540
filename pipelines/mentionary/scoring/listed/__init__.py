"""How likely is each of a catalogue's entities, against the others and against the wiki's senses?"""
