"""What is known of two rows beside their titles."""
