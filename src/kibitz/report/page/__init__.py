"""The page of `report`, and that of `--plot FILE.html`."""
