"""Plays a study's games on a Dask cluster.

The client packs the rules (`packing`) and hands out stretches of games (`runner`). Each Dask worker (`crew`) passes
them to processes of its own (`player`), since open rules take over a whole interpreter.
"""
