"""What stands between a base and the corrections of a home: changed pages, and what came with an export."""
