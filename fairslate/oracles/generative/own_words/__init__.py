"""A slate with no writer: a judge predicts who would approve of participants' own sentences."""
