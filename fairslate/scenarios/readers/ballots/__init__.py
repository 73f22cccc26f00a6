"""Approval ballots in the formats of the social-choice community."""
