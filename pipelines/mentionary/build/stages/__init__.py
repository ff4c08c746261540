"""Each stage of a build has a module here, which lists its steps and splits them into parts."""
