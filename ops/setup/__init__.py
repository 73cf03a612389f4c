"""What the Makefile runs to get its tools. Everything lands in the checkout, under .tools/."""
