"""These modules hold the two papers' own components. Each is named after the section that describes it."""
