"""Made-up populations: worlds with exact oracles, and camps in an opinion space."""
