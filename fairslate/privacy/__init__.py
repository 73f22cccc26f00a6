"""Keep personal details out of everything that is published, or sent to a model."""
