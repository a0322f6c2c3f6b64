"""Reads linked AMD code objects, for script/isa-report."""
