"""What a simulated consultation showed, round by round and over seeds."""
