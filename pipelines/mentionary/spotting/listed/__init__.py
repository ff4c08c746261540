"""Is a phrase that is spelt like one of a catalogue's names meant as that name?"""
