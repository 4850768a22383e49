"""Results as Altair charts. A topic's module has `charts(result)`, which `report/plots.py` finds by name."""
