"""What can be done with a release? These modules edit, compare, promote, roll back, verify and clean up."""
