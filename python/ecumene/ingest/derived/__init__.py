"""Layers made from other layers: distances, neighbourhood means and volumes."""
