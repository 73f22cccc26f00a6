"""What people raised in their written answers, and how often. A theme says nothing of support."""
