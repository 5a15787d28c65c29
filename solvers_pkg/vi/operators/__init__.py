"""What a method sees of a problem. Nothing here knows a method."""
