"""How tables and plots are laid out and drawn, for the page and the export alike."""
