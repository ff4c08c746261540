"""The two papers' own components. Each module is named after the section that describes it."""
