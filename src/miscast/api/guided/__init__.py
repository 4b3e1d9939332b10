"""What the app asks and shows on the way from a folder to an export. None of it is public."""
