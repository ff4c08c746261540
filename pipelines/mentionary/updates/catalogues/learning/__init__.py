"""What does a catalogue learn from unlabelled texts? Its own sure links are the weak labels."""
