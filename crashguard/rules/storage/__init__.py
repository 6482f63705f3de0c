"""Parcels, serialisation, Room and R8."""
