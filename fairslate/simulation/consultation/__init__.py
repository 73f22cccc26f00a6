"""A simulated town that writes, votes and changes its mind, round by round."""
