"""What only the Python API needs: the objects that its functions take and return."""
