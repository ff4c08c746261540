"""What is a step of linking? These modules hold the protocol, and the state that the steps hand on."""
