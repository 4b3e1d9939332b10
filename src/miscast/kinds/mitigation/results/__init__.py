"""What each method gained and cost, and whether any is good enough."""
