"""Vector files: a module for each format, and `sniffing`, which tells them apart."""
