"""What can be done with a release? These modules compare, promote, roll back, verify and clean up."""
