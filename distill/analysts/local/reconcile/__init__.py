"""How a new claim bears on earlier ones. See relations.py."""
