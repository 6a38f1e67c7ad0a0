"""World files and policy files: reading them, writing them, and explaining mistakes in them."""
