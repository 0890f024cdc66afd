"""Reading and writing tables whose cells are text."""
