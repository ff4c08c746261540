"""What does a build store? These modules name a build, declare an artefact, and open those of one base."""
