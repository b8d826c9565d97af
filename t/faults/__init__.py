"""What test_faults.py and test_durability.py share: the commands under test, and the means to make them fail."""
