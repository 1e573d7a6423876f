"""What the rules mean in numbers: exact odds, simulation and differences between packs."""
