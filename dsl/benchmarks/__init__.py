"""Speed, as ratios to a peer in the same run. docs/performance.md gives each method."""
