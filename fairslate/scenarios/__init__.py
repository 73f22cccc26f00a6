"""Where a population comes from: files, synthetic worlds and bundled examples."""
