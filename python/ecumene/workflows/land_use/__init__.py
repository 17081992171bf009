"""Land use and people simulated together, LUISA-style, and validated as LUISA was."""
