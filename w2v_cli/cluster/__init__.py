"""All that touches Ray. It knows no stage, and is imported only when --ray is given."""
