"""The live site: a consultation's store, its pages, and the moderator at work behind them."""
