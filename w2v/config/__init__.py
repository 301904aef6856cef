"""Every setting, declared once: its option, its check, its keyword and its help follow."""
