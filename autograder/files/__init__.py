"""Writing files safely, and reading archives and tables as people save them."""
